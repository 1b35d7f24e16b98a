import subprocess
import sys

import pytest

USERS_TESTS = """\
import json, os
from agenteval_action import should

def agent(question):
    from openai import OpenAI

    client, messages = OpenAI(), [{"role": "user", "content": question}]
    while (reply := client.chat.completions.create(model="any", messages=messages).choices[0].message).tool_calls:
        messages.append(reply)
        messages += [{"role": "tool", "tool_call_id": call.id, "content": "Error: gone"} for call in reply.tool_calls]
    return reply.content

def test_wiring(scripted_model, assert_no_leak):
    scripted_model.script({"tool_calls": [{"name": "order", "arguments": {"id": 7}}]}, "I could not find it.")
    assert agent("Where is order 7?") == "I could not find it."
    assert_no_leak(scripted_model.requests[1]["messages"][-1]["content"])
    should(scripted_model.run, error_pattern="^Error").have_called_tool("order").with_argument("id", 7).with_error()

def test_the_environment_is_put_back():
    assert "127.0.0.1" not in os.environ.get("OPENAI_BASE_URL", "")

def test_that_fails(scripted_model):
    scripted_model.script("Hello")
    agent("Hi")
    should(scripted_model.run).have_called_tool("order", because="it must look")
"""


@pytest.mark.sdk
def test_a_users_tests_find_the_plugin_and_drive_the_real_client(tmp_path):
    (tmp_path / "test_agent.py").write_text(USERS_TESTS)
    printed = subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert "1 failed, 2 passed" in printed
    assert "Because: it must look" in printed
    assert "run_checks.py" not in printed  # the traceback ends in the user's own test


def test_the_fixtures_are_registered(scripted_model, assert_no_leak):
    assert scripted_model.requests == []
    with pytest.raises(AssertionError, match="a stack trace"):
        assert_no_leak("Traceback (most recent call last):")
