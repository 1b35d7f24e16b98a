"""Plays trials against the stand-in from this process, over real HTTP, as the runner and a small agent would."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from agenteval_action.errors import Location
from agenteval_action.files.validation import validate
from agenteval_action.masking import Masker
from agenteval_action.model.case import Case
from agenteval_action.model.run import Run
from agenteval_action.model.stand_in import ModelSettings
from agenteval_action.stand_in import open_stand_in

KEY = "real-key-0123456789abcdef"
KEYS = {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY[::-1]}
TOOL = {"type": "function", "function": {"name": "find_order", "description": "Look up an order."}}


class Refused(Exception):
    pass


def case(id="order", **keys):
    return validate(Case, {"id": id, "input": "Where is A1?", **keys}, lambda _: Location("agenteval.yml", 7))


def calling(name, **arguments):
    return {"tool_calls": [{"name": name, "arguments": arguments}]}


def user(text):
    return {"role": "user", "content": text}


def result(message, text, index=0):
    return {"role": "tool", "tool_call_id": message["tool_calls"][index]["id"], "content": text}


@contextmanager
def standing_in(mode, root, cases, environ=KEYS, masker=None, **settings):
    """`mode` may also be `record`."""
    record, mode = mode == "record", mode.replace("record", "replay")
    masker = masker or Masker.from_environment(environ)
    with open_stand_in(ModelSettings(mode, **settings), mode, root, cases, environ, masker, record) as stand_in:
        yield stand_in


def play(mode, root, agent, played=None, **options):
    played = played or case()
    with standing_in(mode, root, [played], **options) as stand_in:
        return play_in(stand_in.new_lane(), played, agent)


def play_in(lane, played, agent):
    aborted = []
    lane.begin(played, 0, lambda: aborted.append(True))
    own = Run(case=played.id, trial=0, duration_ms=12)
    try:
        answer = agent(Client(lane.environment))
        own = answer if isinstance(answer, Run) else own
        own.output = answer if isinstance(answer, str) else own.output
    except Refused as refusal:
        own.error = str(refusal)
    run = lane.finish(own)
    run.metadata["aborted"] = bool(aborted)
    return run


class Client:
    def __init__(self, environment):
        self.url = urlsplit(environment["OPENAI_BASE_URL"])
        self.key = environment["OPENAI_API_KEY"]

    @contextmanager
    def open(self, path, body, headers=()):
        auth = {"x-api-key": self.key} if path == "/messages" else {"authorization": f"Bearer {self.key}"}
        with closing(HTTPConnection(self.url.netloc, timeout=10)) as connection:
            data = json.dumps(body).encode() if isinstance(body, dict) else body
            headers = {"content-type": "application/json", **auth, **dict(headers)}
            connection.request("POST", self.url.path + path, data, headers)
            yield connection.getresponse()

    def post(self, path, body, headers=()):
        with self.open(path, body, headers) as response:
            text = response.read().decode()
        if response.status != 200:
            raise Refused(f"{response.status} {text}")
        return text if "event-stream" in response.getheader("content-type") else json.loads(text)

    def chat(self, *messages, headers=(), **settings):
        request = {"model": "gpt-4.1", "tools": [TOOL], "messages": messages, **settings}
        return self.post("/chat/completions", request, headers)["choices"][0]["message"]


def agent(prompt="You answer questions about orders.", found="shipped", **settings):
    """The usual loop, on Chat Completions."""

    def answer(client):
        messages = [{"role": "system", "content": prompt}, user("Where is A1?")]
        while (message := client.chat(*messages, **settings)).get("tool_calls"):
            messages += [message, *(result(message, found, index) for index in range(len(message["tool_calls"])))]
        return message["content"]

    return answer
