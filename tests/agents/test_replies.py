import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agenteval_action.agents.driver import AgentFailure
from agenteval_action.agents.replies import read_reply

RUN = {"output": "Done ```", "tool_calls": [{"name": "refund", "result": {"output": "inner", "error": None}}]}
MESSAGES = [
    {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "refund", "arguments": "{}"}}]},
    {"role": "tool", "tool_call_id": "1", "content": "ok"},
    {"role": "assistant", "content": "Done ```"},
]
FORMS = [
    json.dumps(RUN),
    json.dumps(RUN, indent=2),
    json.dumps(MESSAGES, indent=2),
    json.dumps({"messages": MESSAGES}),
    "\n".join(map(json.dumps, MESSAGES)),
]
LOGS = [
    "starting up",
    "[INFO] ready {port=1}",
    '{"level": "warn", "error": "retrying", "output": "x"}',
    '{"event": "model call"}',
    'payload: {"cut": ',
    '{"cut": [',
    'said {"oops',
    "DEBUG {'tool_calls': [{'name': 'refund'}]}",
    "\x1b[32mok\x1b[0m",
    "[1, 2]",
    "```",
]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("around", ["{}", "\ufeff{}\r\n", "starting\n{}\nbye", f"{{}}\n{LOGS[2]}", f"{LOGS[7]}\n{{}}"])
def test_a_run_among_log_lines(form, around):
    run = read_reply(around.replace("{}", form)).run
    assert ([call.name for call in run.tool_calls], run.output) == (["refund"], "Done ```")


def test_a_log_line_about_a_call_needs_the_run_to_have_calls():
    log = '{"event": "tool_call", "tool": "refund", "args": {}}'
    assert len(read_reply(f"{log}\n{FORMS[0]}").run.tool_calls) == 1
    with pytest.raises(AgentFailure):
        read_reply(f"{log}\nDone")


def test_a_run_after_a_print_without_a_line_break():
    assert read_reply(f"Loading...{FORMS[0]}bye").run.tool_calls


noise = st.lists(st.sampled_from(LOGS) | st.text('{}[]":,\\` a\n', max_size=8), max_size=4).map("\n".join)


@given(noise, st.sampled_from(FORMS), noise, st.sampled_from(["\n", "", " "]))
def test_logs_never_hide_the_calls(before, form, after, gap):
    try:
        run = read_reply(gap.join([before, form, after])).run
    except AgentFailure:
        return
    assert [call.name for call in run.tool_calls] == ["refund"]


@pytest.mark.parametrize(
    "text",
    [
        FORMS[0][:-12],
        str(RUN),
        f"```json\n{FORMS[0]}\n```",
        json.dumps(RUN).replace("null", "NaN"),
        "{ output: 'Done', tool_calls: [ { name: 'refund' } ] }",
        '{"answer": "ok", "steps": [{"action": "Drop", "action_input": {"id": 1}}]}',
        '{"response": "ok", "steps": [{"tool": "Drop"}]}',
        '{"answer": "ok", "tools": ["Drop"]}',
        json.dumps({"my": {"own": {"wrapper": RUN}}}),
        FORMS[0] + "\n" + FORMS[0].replace("refund", "cancel"),
        '{"a" ' * 1000,
        "log\n" + '{"a":' * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_what_may_hold_calls_is_never_a_plain_answer(text):
    with pytest.raises(AgentFailure):
        read_reply(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sales were $1.2M.\n\nAnything else?",
        "42",
        '[{"role": "user", "content": "a logged prompt"}]\nThe answer.',
        '{"city": "Rome", "nights": 2}',
        '[{"city": "Rome"}]',
        '{"answer": "Rome", "steps": ["Fly", "Walk"]}',
        '"Quoted", she said.',
        'The server said {"error": "not found"} twice.',
        'Like this:\n```json\n{"output": 3}\n```',
    ],
)
def test_a_plain_answer_stays_as_it_is(text):
    run = read_reply(text + "\n").run
    assert (run.output, run.tool_calls, run.error) == (text, [], None)


def test_a_run_without_calls_and_a_json_string():
    assert read_reply('log\n{"output": "hi"}\nlog').run.output == "hi"
    assert read_reply('"hi"').run.output == "hi"
    assert read_reply(json.dumps(FORMS[0])).run.tool_calls


@pytest.mark.parametrize("text", ["", " \r\n", "null", '""'])
def test_an_empty_reply(text):
    assert read_reply(text) is None


def test_what_a_function_returns_is_not_searched_for_a_run():
    text = 'Here:\n{"output": "x"}\nThat is the config.'
    assert read_reply(text, returned=True).run.output == text
