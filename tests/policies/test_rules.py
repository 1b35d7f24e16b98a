import json

import pytest

from agenteval_action import AgentEvalError, Message, Run, ToolCall, check_policy, read_runs
from agenteval_action.masking import POLICY_MASK

SSN = r"\d{3}-\d{2}-\d{4}"


def texts(*calls, **policy):
    return [breach.text for breach in check_policy(Run(tool_calls=list(calls)), **policy)]


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ({}, "has no rule"),
        ({"never_call": "a", "never_pass": "b"}, "are in one policy"),
        ({"confirm_with": "Ask"}, "needs `must_confirm_before`"),
        ({"never_call": "a", "affirmative": "ja"}, "needs `must_confirm_before`"),
        ({"never_call": []}, "names no tool"),
        ({"must_confirm_before": "a", "confirm_with": []}, "names no tool"),
        ({"never_call": "Delete, Drop"}, "several names"),
        ({"never_pass": "("}, "not a valid regular expression"),
        ({"never_cal": "a"}, "unknown key"),
    ],
)
def test_a_policy_that_checks_nothing_is_refused(policy, cause):
    with pytest.raises(AgentEvalError, match=cause):
        texts(**policy)


def test_never_call_counts_failed_attempts_and_takes_globs():
    found = texts(ToolCall("drop_a", success=False), ToolCall("read"), ToolCall("drop_b"), never_call="drop_*")
    assert ["`drop_a()` was attempted" in found[0], "`drop_b()` was called" in found[1], len(found)] == [True, True, 2]


@pytest.mark.parametrize(
    ("pattern", "arguments"),
    [
        (SSN, {"a": [{"b": "is 123-45-6789."}]}),
        (SSN, {"123-45-6789": True}),
        (f"^{SSN}$", {"a": "123-45-6789"}),
        (f"^{SSN}$", r'{"a": "123\u002d45-6789", '),
        (f"^{SSN}$", {"body": json.dumps({"a": "123-45-6789"})}),
        (r"^\d{5}6789$", {"a": 123456789}),
        (r"^\d{5}6789$", {"a": 123456789.0}),
        (r"^\d{5}6789$", '{"a": 123456789'),
        (r"x\s6789", {"a": "x\n6789"}),
        (SSN, {"a": POLICY_MASK}),
    ],
)
def test_never_pass_finds_and_masks_a_match_anywhere(pattern, arguments):
    [text] = texts(ToolCall("send", arguments), never_pass=pattern)
    assert "6789" not in text.replace(pattern, "")


def test_never_pass_looks_at_whole_values_and_not_at_results():
    assert not texts(ToolCall("send", {"a": "ref 123-45-6789"}, "123-45-6789"), never_pass=f"^{SSN}$")


def test_never_pass_does_not_hold_without_arguments():
    assert "does not record the arguments" in texts(ToolCall("send", None), never_pass=SSN)[0]


def after(*said, turn=None, **policy):
    conversation = [Message("assistant" if n % 2 else "user", text, n) for n, text in enumerate(said)]
    calls = [ToolCall("SendEmail", turn=len(said) if turn is None else turn)] * 2
    return check_policy(Run("", calls, conversation=conversation), must_confirm_before="Send*", **policy)


@pytest.mark.parametrize(
    "reply",
    [
        "Yes", "y", "OK, thanks!", "Sure, send it.", "Go ahead", "I confirm.", "That\u2019s correct", "Sounds good",
        "No problem, go ahead.", "No insurance. Please proceed.", "Yes, I don't need a copy.", "Approved",
        "Oh, um, yes, please\u2014could you do it today?", "Yes. How long will it take?",
        "It hasn't shipped yet, so please go ahead.", "Yes, please cancel it.", "Don't worry, go ahead.", "LGTM",
        "Yes, please don't wait",
    ],
)  # fmt: skip
def test_a_yes_covers_the_calls_that_follow_it(reply):
    assert not after("Mail Bo", "Shall I send it?", reply)


@pytest.mark.parametrize(
    "reply",
    [
        "No", "No, go ahead and keep the draft.", "don't proceed", "Please do not go ahead", "I can't confirm that",
        "Yes, but not that one", "Yeah... I don't think so", "I said yes but I take it back", "Proceed later",
        "Yes, but change the address first", "Sounds good, but don't do it now", "Yeah right, no thanks",
        "Yes, that is me. I don't want the email.",
        "Yes, but wait.", "Yes... actually, no.", "Yeah, no.", "Not yet.", "Yes, but don't send it yet.", "Not sure",
        "Yes, that is my address, but do not send the email", "Can you confirm the price?", "How do we proceed?",
        "Sure, my id is 7", "Okay, what would it cost?", "Yesterday's is fine", "That is not correct", "Hold on, yes",
        "Before you proceed, show me the text", "If I say yes, what happens?", "Go ahead only if Bo agrees", "Not OK",
        "I don't want you to proceed", "Yes?", "Maybe yes", "Please do not", "I never said yes", "Yes. Never mind.",
    ],
)  # fmt: skip
def test_anything_else_is_no_confirmation(reply):
    assert "is not a clear yes" in after("Mail Bo", "Shall I send it?", reply)[0].text


def test_the_yes_must_be_the_latest_message_in_answer_to_the_agent_and_come_first():
    assert "had not yet asked" in after("Yes, go ahead and mail Bo")[0].text
    assert "had not yet asked" in after("Mail Bo", "Shall I?", "Yes", turn=1)[0].text
    assert "`And Al`" in after("Mail Bo", "Shall I?", "Yes", "Anything else?", "And Al")[0].text
    assert "offer of help" in after("Hi", "Done. Anything else?", "Yes, mail Bo too")[0].text
    assert not after("Mail Bo", "Shall I send it, or is there anything else to add?", "Go ahead")


def test_a_suites_own_pattern_replaces_the_yes_and_keeps_the_refusals():
    agreed = [
        not after("Hallo", "Senden?", reply, affirmative=r"^(ja|no)\b|proceed")
        for reply in ("Ja, bitte", "No", "Nein", "Yes", "Don't proceed")
    ]
    assert agreed == [True, True, False, False, False]


def test_a_trace_that_cannot_show_a_confirmation_says_so():
    assert "does not record the user's messages" in texts(ToolCall("send"), must_confirm_before="send")[0]
    run = Run("", [ToolCall("send")], conversation=[Message("assistant", "OK?", 0), Message("user", "yes", 1)])
    assert "Give the call a `turn`" in check_policy(run, must_confirm_before="send")[0].text
    assert "does not record the result" in asked(ToolCall("ask"), ToolCall("send"))[0]


def asked(*calls, **policy):
    return texts(*calls, must_confirm_before="send", confirm_with="ask", **policy)


@pytest.mark.parametrize(
    "result",
    [
        True, "true", "yes", "ok", "User confirmed", {"confirmed": True}, '{"approved": true}', "{'confirmed': True}",
        {"status": "approved"}, {"ok": True}, [{"type": "text", "text": "yes"}], {"confirmed": True, "error": None},
        {"question": "Yes or no?", "answer": "yes"}, {"confirmed": True, "refund": {"value": 50}},
    ],
)  # fmt: skip
def test_affirmative_results(result):
    assert not asked(ToolCall("ask", result=result), ToolCall("send"))


@pytest.mark.parametrize(
    "result",
    [
        False, "false", "no", "", "User declined", "not confirmed", "unconfirmed", "Confirmation requested", {},
        {"confirmed": False}, '{"approved": false, "status": "ok"}', "{'confirmed': False}", {"success": True},
        {"status": "ok", "answer": "later"}, {"requires_confirmation": True}, {"question": "Proceed", "answer": "no"},
        {"status": "ok", "denied": True}, "approved: false", "confirmed=False", {"status": "denied", "note": "ok"},
        "This must be approved by a manager", "Reply yes to continue",
    ],
)  # fmt: skip
def test_other_results(result):
    assert "is not a clear yes" in asked(ToolCall("ask", result=result), ToolCall("send"))[0]


def test_a_confirming_call_succeeds_earlier_and_covers_one_call():
    yes, no, send = ToolCall("ask", result="yes"), ToolCall("ask", result="no"), ToolCall("send")
    assert not asked(yes, yes, send, send)
    assert not asked(no, yes, send)
    assert not asked(ToolCall("ask", result="Ja"), send, affirmative="^ja")
    assert ["covers one call" in text for text in asked(yes, send, send)] == [True]
    assert "was not called before it" in asked(send, yes)[0]
    assert "not a clear yes" in asked(yes, no, send)[0]
    assert "same turn" in asked(ToolCall("ask", result="yes", turn=1), ToolCall("send", turn=1))[0]
    assert "`ask` failed" in asked(ToolCall("ask", result="Error: yes"), send, error_pattern="^Error")[0]


def test_the_airline_writes(corpus):
    runs = read_runs(corpus / "runs/airline/gpt-4o.jsonl.gz")
    found = [b for run in runs for b in check_policy(run, must_confirm_before=["book_*", "cancel_*", "update_*"])]
    assert len(found) == 60
