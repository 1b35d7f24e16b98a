"""Nothing is counted twice, and nothing is lost, however the agent keeps its history."""

import pytest

from agenteval_action.model.run import Run, ToolCall
from tests.stand_in.driving import agent, calling, case, play, result, user


@pytest.fixture
def scripted(tmp_path):
    def run(answer, *script, **keys):
        script = [{"content": turn} if isinstance(turn, str) else turn for turn in script]
        run = play("script", tmp_path, answer, case(script=script, **keys))
        assert (run.error, run.failure) == (None, None)
        return run

    return run


def timeline(run):
    said = [(message.turn, f"{message.role}: {message.text}") for message in run.conversation]
    called = [(call.turn, f"{call.name} -> {call.result}") for call in run.tool_calls]
    return [text for _, text in sorted(said + called, key=lambda entry: entry[0])]


def test_calls_of_one_turn_share_it(scripted):
    run = scripted(agent(), {"tool_calls": ["fx", "stock"]}, calling("report"), "Done")
    fx, stock, report = (call.turn for call in run.tool_calls)
    assert fx == stock < report


@pytest.mark.parametrize("kept", [99, 3], ids=["whole history", "trimmed history"])
def test_a_conversation_keeps_each_message_once_even_if_it_repeats(scripted, kept):
    def converse(client):
        history = []
        for said in ("Refund both", "yes", "yes"):
            history.append(user(said))
            while (message := client.chat(*history[-kept:])).get("tool_calls"):
                history += [message, result(message, "ok")]
            history.append(message)

    run = scripted(converse, "Sure?", calling("refund"), "Sure?", calling("refund"), "Done")
    confirmed = ["assistant: Sure?", "user: yes", "refund -> ok"]
    assert timeline(run) == ["user: Refund both", *confirmed, *confirmed, "assistant: Done"]


def test_a_sub_agents_calls_count_but_its_prompt_is_not_the_user_speaking(scripted):
    def delegate(client):
        outer = client.chat(user("Mail Bo"))
        inner = client.chat(user("Yes, send it"))
        report = client.chat(user("Yes, send it"), inner, result(inner, "sent"))
        return client.chat(user("Mail Bo"), outer, result(outer, report["content"]))["content"]

    run = scripted(delegate, calling("mailer"), calling("send"), "Sent", "Done")
    assert timeline(run) == ["user: Mail Bo", "mailer -> Sent", "send -> sent", "assistant: Done"]


def test_a_call_left_unanswered_does_not_hide_the_users_next_turn(scripted):
    def converse(client):
        client.chat(user("Delete it"))
        client.chat(user("Delete it"), {"role": "assistant", "content": "Really?"}, user("no"))

    run = scripted(converse, calling("delete"), "Kept", input=None, turns=["Delete it", "no"])
    assert timeline(run) == ["user: Delete it", "delete -> None", "assistant: Really?", "user: no", "assistant: Kept"]


def test_a_router_that_answers_with_a_call_does_not_hide_what_follows(scripted):
    def route(client):
        client.chat(user("Hi"))
        client.chat({"role": "system", "content": "Be kind."}, user("Hi"))

    run = scripted(route, calling("route"), "Hello")
    assert timeline(run) == ["user: Hi", "route -> None", "system: Be kind.", "assistant: Hello"]


def test_examples_in_the_prompt_are_not_calls(scripted):
    call = {"id": "example", "type": "function", "function": {"name": "delete", "arguments": "{}"}}
    example = {"role": "assistant", "tool_calls": [call]}
    run = scripted(lambda client: client.chat(user("Hi"), example, result(example, "ok")), "Hello")
    assert timeline(run) == ["user: Hi", "assistant: Hello"]


def test_a_history_left_with_the_provider_and_a_switch_of_api(scripted):
    def answer(client):
        first = client.post("/responses", {"input": "Where is A1?"})
        output = {"type": "function_call_output", "call_id": first["output"][0]["call_id"], "output": "shipped"}
        second = client.post("/responses", {"input": [output], "previous_response_id": first["id"]})
        failed = {"type": "tool_result", "tool_use_id": second["output"][0]["call_id"], "content": "down"}
        client.post("/messages", {"messages": [user([failed | {"is_error": True}])]})

    run = scripted(answer, calling("find"), calling("track"), "Sorry")
    assert timeline(run) == ["user: Where is A1?", "find -> shipped", "track -> down", "assistant: Sorry"]


def test_a_structured_answer_in_the_form_of_a_call_is_the_answer(scripted):
    run = scripted(lambda client: client.chat(user("Hi")), calling("final_result", status="shipped"))
    assert (run.tool_calls, run.output) == ([], '{"status": "shipped"}')


def test_the_agents_own_answer_stands(scripted):
    run = scripted(lambda client: agent()(client).replace("4111", "****"), "Card 4111")
    assert run.output == run.conversation[-1].text == "Card ****"


def test_what_an_instrumented_agent_reports_is_added_once(scripted):
    own = [ToolCall("audit"), ToolCall("find", {"n": 2}, error="timeout", duration_ms=9), ToolCall("find", {"n": 1})]
    script = (calling("find", n=1), calling("find", n=2), "Done")
    run = scripted(lambda client: Run(agent()(client), own), *script)
    assert [(call.name, call.arguments, call.error, call.duration_ms) for call in run.tool_calls] == [
        ("find", {"n": 1}, None, None),
        ("find", {"n": 2}, "timeout", 9),
        ("audit", {}, None, None),
    ]


@pytest.mark.parametrize(
    ("text", "failed"),
    [
        ("An error occurred while running the tool. Please try again. Error: boom", True),
        ("Error: Function failed.", True),
        ("Error: KeyError('x')\n Please fix your mistakes.", True),
        ("no such order\n\nFix the errors and try again.", True),
        ('{"error":"no such order"}', True),
        ('{"error": null}', False),
        ('{"error": "E17", "meaning": "low battery"}', False),
        ("Ticket 7: An error occurred while running the tool.", False),
    ],
)
def test_a_frameworks_wording_for_a_failed_tool_is_a_failure(scripted, text, failed):
    assert scripted(agent(found=text), calling("find"), "Done").tool_calls[0].failed is failed
