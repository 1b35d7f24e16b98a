"""A provider on loopback that shares no code with the stand-in. It looks up order A1, then answers.

Its ids are random and its streams come a few characters at a time, as a real provider's do.
"""

import json
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ANSWER = "Order A1 has shipped ✓"
ARGUMENTS = '{"order_id":"A1"}'


def pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def new_id(prefix):
    return f"{prefix}_{uuid.uuid4().hex}"


def chat(request, answer, arguments):
    head = {"id": new_id("chatcmpl"), "created": 1790000000, "model": "served-1"}
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    if request["messages"][-1]["role"] == "tool":
        reason, message, deltas = "stop", {"content": answer}, [{"content": piece} for piece in pieces(answer)]
    else:
        call = {"id": new_id("call"), "type": "function", "function": {"name": "find_order", "arguments": arguments}}
        parts = [call | {"function": {"name": "find_order", "arguments": ""}}]
        parts += [{"function": {"arguments": piece}} for piece in pieces(arguments)]
        reason, message = "tool_calls", {"content": None, "tool_calls": [call]}
        deltas = [{"tool_calls": [{"index": 0, **part}]} for part in parts]
    choice = {"index": 0, "finish_reason": reason}
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in ({"role": "assistant"}, *deltas)]
    events = [{"choices": [piece]} for piece in (*choices, choice | {"delta": {}})]
    if request.get("stream_options"):
        events.append({"choices": [], "usage": usage})
    whole = {"object": "chat.completion", "choices": [choice | {"message": {"role": "assistant", **message}}]}
    return head | whole | {"usage": usage}, [
        *(head | {"object": "chat.completion.chunk"} | e for e in events),
        "[DONE]",
    ]


def responses(request, answer, arguments):
    if "function_call_output" in json.dumps(request["input"][-1]):
        part = {"type": "output_text", "text": answer, "annotations": []}
        item = {"type": "message", "id": new_id("msg"), "role": "assistant", "status": "completed", "content": [part]}
        opened, text = item | {"content": []}, {"content_index": 0, "logprobs": []}
        middle = [{"type": "response.content_part.added", "part": part | {"text": ""}, "content_index": 0}]
        middle += [{"type": "response.output_text.delta", "delta": piece, **text} for piece in pieces(answer)]
        middle.append({"type": "response.output_text.done", "text": answer, **text})
    else:
        item = {"type": "function_call", "id": new_id("fc"), "call_id": new_id("call"), "name": "find_order"}
        opened, item = item | {"arguments": ""}, item | {"arguments": arguments, "status": "completed"}
        middle = [{"type": "response.function_call_arguments.delta", "delta": piece} for piece in pieces(arguments)]
    usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    head = {"id": new_id("resp"), "object": "response", "created_at": 1790000000, "model": "served-1"}
    head |= {"tools": request.get("tools", []), "tool_choice": "auto", "parallel_tool_calls": True}
    whole = head | {"status": "completed", "output": [item], "usage": usage}
    events = [
        {"type": "response.created", "response": head | {"status": "in_progress", "output": []}},
        {"type": "response.output_item.added", "output_index": 0, "item": opened},
        *(event | {"item_id": item["id"], "output_index": 0} for event in middle),
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]
    return whole, [event | {"sequence_number": number} for number, event in enumerate(events)]


def messages(request, answer, arguments):
    if "tool_result" in json.dumps(request["messages"][-1]):
        reason, block = "end_turn", {"type": "text", "text": answer}
        opened, deltas = block | {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(answer)]
    else:
        opened = {"type": "tool_use", "id": new_id("toolu"), "name": "find_order", "input": {}}
        reason, block = "tool_use", opened | {"input": json.loads(arguments)}
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in ("", *pieces(arguments))]
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 7}
    head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "served-1"}
    ending = {"stop_reason": reason, "stop_sequence": None}
    events = [
        {"type": "message_start", "message": head | {"content": [], "usage": usage | {"output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": opened},
        {"type": "ping"},
        *({"type": "content_block_delta", "index": 0, "delta": delta} for delta in deltas),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 7}},
        {"type": "message_stop"},
    ]
    return head | ending | {"content": [block], "usage": usage}, events


APIS = {"/v1/chat/completions": chat, "/v1/responses": responses, "/v1/messages": messages}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.seen.append({name.lower(): value for name, value in self.headers.items()})
        fault = self.server.faults.pop(0) if self.server.faults else None
        if isinstance(fault, int):
            key = self.headers.get("authorization")
            return self.send_json(fault, {"error": {"message": f"refused {key}"}}, location="/v1/elsewhere")
        if self.path == "/v1/embeddings":
            return self.send_json(200, {"data": [{"embedding": [0.25, 0.5]}]})
        whole, events = APIS[self.path](request, self.server.answer, self.server.arguments)
        if not request.get("stream"):
            return self.send_json(200, {"detail": "hello"} if fault == "nonsense" else whole)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream; charset=utf-8")
        self.send_header("transfer-encoding", "chunked")
        self.end_headers()
        for event in events[:3] if fault == "cut" else events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
            assert self.server.flowing.wait(10)
        self.wfile.write(b"0\r\n\r\n")
        return None

    def send_json(self, status, body, **headers):
        data = json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", "content-length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@contextmanager
def serve_provider():
    """`faults` spoils the next replies: a status, "cut" or "nonsense". Clear `flowing` to pause a stream."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.faults, server.answer, server.arguments = [], [], ANSWER, ARGUMENTS
        server.flowing = threading.Event()
        server.flowing.set()
        origin = f"http://127.0.0.1:{server.server_port}"
        server.upstream = {"openai": f"{origin}/v1", "anthropic": origin}
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
