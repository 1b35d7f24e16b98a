import ast
import datetime
import enum
import subprocess
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest

from agenteval_action.model.run import Tokens
from agenteval_action.traces import framework_objects, read_runs
from tests.traces.samples import BEDROCK, assert_is_the_story, read

SPAN_FILES = {"otlp", "collector", "console"}


def made_by(framework, sdk_python, out):
    script = Path(__file__).with_name("real_agents.py")
    subprocess.run([sdk_python, script, framework, framework_objects.__file__, out], check=True, timeout=120)
    return {path.stem: list(read_runs(path)) for path in out.iterdir()}


@pytest.mark.sdk
@pytest.mark.parametrize(
    ("framework", "files"),
    [
        ("langgraph", {"result", "dumpd", "to_dict", *SPAN_FILES}),
        ("pydantic_ai", {"result", "saved", *SPAN_FILES}),
        ("agent_framework", {"result", "saved", *SPAN_FILES}),
        ("openai_agents", {"result"}),
    ],
)
def test_a_real_agents_result_and_spans(framework, files, sdk_python, tmp_path):
    made = made_by(framework, sdk_python, tmp_path)
    assert made.keys() == files
    for (run,) in made.values():
        run.tool_calls.sort(key=lambda call: (call.turn, call.failed))  # parallel calls start in either order
        assert_is_the_story(run)
        assert run.tokens == Tokens(300, 30)


@pytest.mark.sdk
def test_the_providers_own_objects(sdk_python, tmp_path):
    made = made_by("provider_sdks", sdk_python, tmp_path)
    cities = [[call.arguments["city"] for call in run.tool_calls] for (run,) in made.values()]
    assert cities == [["Oslo", "Atlantis"]] * 5


def test_a_users_own_objects_become_json():
    class Sky(enum.Enum):
        CLEAR = "clear"

    @dataclass
    class Reply:
        output: object
        tool_calls: tuple

    answer = {Sky.CLEAR: datetime.date(2027, 1, 2), 1: float("nan"), "image": b"\xff\x00"}
    run = read(framework_objects.to_plain(Reply(answer, ({"name": "f"},))))
    assert run.output == '{"clear": "2027-01-02", "1": null, "image": "<2 bytes>"}'
    assert run.tool_calls[0].name == "f"


def test_a_strands_result_gives_the_calls_of_its_latest_invocation():
    def cycle(messages):
        return SimpleNamespace(children=[SimpleNamespace(message=message) for message in [*messages, None]])

    cycles = [cycle(BEDROCK[1:3]), cycle(BEDROCK[3:5]), cycle(BEDROCK[5:])]
    latest = SimpleNamespace(cycles=[1, 2, 3], usage={"inputTokens": 300, "outputTokens": 30})
    metrics = SimpleNamespace(traces=cycles * 2, agent_invocations=[None, latest])
    assert_is_the_story(run := read(framework_objects.to_plain(SimpleNamespace(message=BEDROCK[-1], metrics=metrics))))
    assert run.tokens == Tokens(300, 30)


def test_it_needs_only_python_3_9():
    tree = ast.parse(Path(framework_objects.__file__).read_text(), feature_version=(3, 9))
    assert "agenteval_action" not in ast.unparse(tree)
