import json

import pytest

from agenteval_action.agents.conversation import Conversation
from agenteval_action.agents.replies import read_reply
from agenteval_action.model.agent import HttpSettings
from agenteval_action.model.run import Run, Tokens

CALL = {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "look", "arguments": "{}"}}]}
RESULT = {"role": "tool", "tool_call_id": "1", "content": "found"}
DONE = {"role": "assistant", "content": "Done"}
WORK = [CALL, RESULT, DONE]


def user(text):
    return {"role": "user", "content": text}


def join(*replies):
    conversation = Conversation(Run())
    for reply in replies:
        conversation.add("yes", read_reply(json.dumps(reply)), 10)
    return conversation.run


def timeline(run):
    steps = [(message.turn, message.role) for message in run.conversation if message.role != "system"]
    steps += [(call.turn, call.name) for call in run.tool_calls]
    assert len({turn for turn, _ in steps}) == len(steps)
    return [name for _, name in sorted(steps)]


# Every turn is alike, which is the hardest case for telling a repeat from something new.
STYLES = {
    "own form": lambda turn: {"output": "Done", "tool_calls": ["look"]},
    "new messages": lambda turn: WORK,
    "new messages with the user's": lambda turn: [user("yes"), *WORK],
    "whole history": lambda turn: [user("yes"), *WORK] * turn,
    "whole history without the user's": lambda turn: WORK * turn,
    "a changing prompt": lambda turn: [{"role": "system", "content": str(turn)}, *[user("Q: YES"), *WORK] * turn],
    "our history": lambda turn: [*[user("yes"), DONE] * (turn - 1), user("yes"), *WORK],
    "a window": lambda turn: [user("yes"), *WORK] * min(turn, 2),
}


@pytest.mark.parametrize("style", STYLES)
def test_each_call_counts_once(style):
    run = join(*map(STYLES[style], (1, 2, 3)))
    assert timeline(run) == ["user", "look", "assistant"] * 3
    assert (run.output, run.duration_ms) == ("Done", 30)


def test_a_call_that_waited_for_approval_gets_its_result():
    run = join([user("yes"), CALL], [user("yes"), CALL, user("yes"), RESULT, DONE])
    assert [call.result for call in run.tool_calls] == ["found"]


def test_an_earlier_answer_is_not_the_answer_to_a_later_turn():
    first = [{"role": "system", "content": "1"}, user("yes"), DONE]
    assert join(first, [*first[1:], user("yes"), CALL]).output == ""


def test_calls_of_one_model_turn_stay_together():
    both = {"role": "assistant", "tool_calls": CALL["tool_calls"] * 2}
    assert [call.turn for call in join("hello", [both, DONE]).tool_calls] == [3, 3]


def test_totals_are_sums_unless_a_part_is_unknown():
    known = {"output": "ok", "cost_usd": 0.25, "tokens": {"input": 3, "output": 1}, "duration_ms": 1}
    run = join(known, known)
    assert (run.cost_usd, run.tokens, run.duration_ms) == (0.5, Tokens(6, 2), 2)
    run = join(known, "ok", known)
    assert (run.cost_usd, run.tokens, run.duration_ms) == (None, None, 12)


def test_a_crash_ends_the_conversation_and_names_its_turn(project, serve):
    url = serve(lambda request, _: {"error": "lost"} if request["history"] else WORK)
    (run,) = project.run(["a", "b", "c"], http=HttpSettings(url))
    assert run.error == "turn 2 of 3: lost"
    assert timeline(run) == ["user", "look", "assistant", "user"]
