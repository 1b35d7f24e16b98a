import json
from pathlib import Path

import pytest

from agenteval_action.cli import main
from agenteval_action.files.yaml_text import read_yaml


class Repository:
    """An empty working folder, and the command as a user types it there."""

    def __init__(self, capsys):
        self._capsys = capsys
        self.environ = {}

    def __call__(self, *words):
        code = main(list(map(str, words)), self.environ)
        printed = self._capsys.readouterr()
        self.output = printed.out + printed.err
        return code

    def log(self, runs, name="logs.jsonl"):
        Path(name).write_text("".join(json.dumps(run) + "\n" for run in runs), encoding="utf-8")
        return name

    def cases(self, stem="drafted"):
        return read_yaml(Path(f"agenteval/cases/{stem}.yml")).value

    def suite(self):
        return read_yaml(Path("agenteval.yml")).value

    def written(self):
        files = [Path("agenteval.yml"), *Path("agenteval").rglob("*.*"), *Path(".github").rglob("*.yml")]
        return {file.as_posix(): file.read_text(encoding="utf-8") for file in files if file.exists()}

    def scores(self):
        cases = json.loads(Path("agenteval-results/results.json").read_text(encoding="utf-8"))["cases"]
        return {
            case["id"]: {name: m["score"] for name, m in case["metrics"].items() if m.get("score") is not None}
            for case in cases
        }


@pytest.fixture
def agenteval(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Repository(capsys)


@pytest.fixture
def chat():
    """Builds a run in OpenAI's form from a question and (tool, arguments, result) triples."""

    def build(question, *calls, answer="Done.", **keys):
        messages = [{"role": "user", "content": question}]
        for name, arguments, result in calls:
            call = {"id": "c", "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append({"role": "tool", "tool_call_id": "c", "content": result})
        return {"messages": [*messages, {"role": "assistant", "content": answer}], **keys}

    return build
