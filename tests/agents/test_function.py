import json
import os
import sys
from pathlib import Path

import pytest

from agenteval_action.agents import function
from agenteval_action.model.run import Message

TARGET = "agent:answer"


def test_a_run_comes_through_whatever_the_agent_prints_or_reads(project):
    project.write("""
        import os, subprocess, sys
        print('{"output": "from the import"}')
        def answer(question):
            print('\\x1e{"reply": "stray"}', end="")
            os.write(1, b"from C\\n")
            assert sys.stdin.read() == ""
            return {"output": question + " 好", "tool_calls": [{"name": "search", "arguments": {"q": question}}]}
    """)
    project.write("print('a launcher', flush=True)", "site/sitecustomize.py")
    project.environ["PYTHONPATH"] = str(project.root / "site")
    (run,) = project.run("é", python=TARGET)
    assert (run.case, run.trial, run.input, run.output, run.error) == ("c0", 0, "é", "é 好", None)
    assert [(call.name, call.arguments, call.turn) for call in run.tool_calls] == [("search", {"q": "é"}, 1)]
    assert run.conversation == [Message("user", "é", 0), Message("assistant", "é 好", 2)]


def test_each_mishap_costs_one_run(project):
    project.environ["API_TOKEN"] = "hunter2-hunter2"
    project.write("""
        import os, sys, threading
        def answer(question):
            if question == "raise":
                raise ValueError("bad token " + os.environ["API_TOKEN"])
            if question == "die":
                print("out of luck", file=sys.stderr)
                os._exit(7)
            if question == "exit":
                threading.Timer(600, print).start()
                sys.exit("no key")
            while question == "flood":
                print("x" * 100_000)
            return {"none": None, "broken": {"tool_calls": [{"arguments": {}}]}}.get(question, "fine")
    """)
    runs = project.run("raise", "die", "exit", "flood", "none", "broken", "well", python=TARGET)
    headlines = [run.error and run.error.splitlines()[0] for run in runs]
    assert headlines[:3] == [
        "the agent raised an exception: ValueError: bad token ***",
        "the agent exited with status 7: out of luck",
        "the agent exited with status 1: SystemExit: no key",
    ]
    assert "agent.py" in runs[0].error and "worker.py" not in runs[0].error
    assert "more than the limit" in headlines[3]
    assert "reply was empty" in headlines[4]
    assert "cannot be read" in headlines[5]
    assert (runs[6].error, runs[6].output) == (None, "fine")


def test_a_hang_costs_one_run_and_the_import_is_not_timed(project):
    project.write("""
        import time
        time.sleep(0.4)
        def answer(question):
            print("waiting for the model")
            time.sleep(600 * (question == "hang"))
            return "fine"
    """)
    hung, well = project.run("hang", "well", python=TARGET, timeout=0.3)
    assert hung.error == "the agent timed out after 0.3 s (`agent.timeout`): waiting for the model"
    assert (well.error, well.output) == (None, "fine")
    assert well.duration_ms < 400


def test_a_worker_and_its_event_loop_last_across_rounds_and_exit_cleanly(project):
    project.write("""
        import asyncio, atexit, os
        atexit.register(lambda: open("flushed", "w").close())
        loops = set()
        async def answer(question):
            loops.add(asyncio.get_running_loop())
            return f"{os.getpid()} {len(loops)}"
    """)
    with project.open(python=TARGET) as runner:
        outputs = {run.output for _ in range(3) for run in runner.run(project.jobs("a", "b"))}
    (output,) = outputs
    assert output.endswith(" 1")
    assert (project.root / "flushed").exists()


def test_a_function_gets_what_it_declares(project):
    project.write("""
        def answer(question, history, *, conversation, trial=None):
            return {"output": question.upper(), "seen": history, "name": conversation, "number": trial}
    """)
    talk, single = project.run(["a", "b"], "c", python=TARGET)
    assert talk.metadata["seen"] == [{"role": "user", "content": "a"}, {"role": "assistant", "content": "A"}]
    assert (single.metadata["seen"], single.metadata["number"]) == ([], 0)
    assert talk.metadata["name"] != single.metadata["name"]


def test_half_a_surrogate_pair_does_not_reach_the_reports(project):
    project.write("answer = lambda question: 'a' + chr(0xD800)")
    assert project.run("?", python=TARGET)[0].output == "a\ufffd"


def test_streams_and_structured_input(project):
    project.write("""
        async def pieces():
            yield "as"
            yield "ync"
        def answer(question):
            return pieces() if question["async"] else (letter for letter in "sync")
    """)
    runs = project.run({"async": True}, {"async": False}, python=TARGET)
    assert [(run.output, json.loads(run.input)["async"]) for run in runs] == [("async", True), ("sync", False)]


@pytest.mark.parametrize(
    ("target", "imports"),
    [("src/agent.py:bot.answer", "import runner"), ("src/agent.py:bot.answer", "from . import runner")],
)
def test_a_file_imports_its_neighbours_and_none_of_ours(project, target, imports):
    project.write("WHO = 'theirs'", "src/runner.py")
    if "from" in imports:
        project.write("", "src/__init__.py")
    source = f"""
        import importlib.util
        {imports}
        class bot:
            answer = lambda question: f"{{runner.WHO}} {{importlib.util.find_spec('process_tree')}}"
    """
    project.write(source, "src/agent.py")
    assert project.run("?", python=target)[0].output == "theirs None"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("def other(question): pass", "has no attribute 'answer'"),
        ("answer = 3", "is a int, not a function"),
        ("import time; time.sleep(600)", "the import timed out"),
    ],
)
def test_an_agent_that_cannot_load_is_tried_once(project, monkeypatch, source, cause):
    if "sleep" in source:
        monkeypatch.setattr(function, "START_SECONDS", 0.2)
    project.write(f"with open('loads', 'a') as file: file.write('x')\n{source}")
    runs = project.run(*"abcdefgh", python=TARGET, timeout=0.2)
    assert len(runs) == 8
    assert all(cause in run.error.splitlines()[0] for run in runs)
    assert sum(len(path.read_text()) for path in project.root.glob("loads")) <= 1


def test_the_other_workers_take_over_from_one_that_cannot_load(project):
    project.write("import os; os.mkdir('lock')\nanswer = str.upper")
    assert [run.output for run in project.run(*"abcd", python=TARGET, concurrency=3)] == list("ABCD")


def test_the_interpreter_is_the_users(project):
    project.write("import sys\nanswer = lambda question: sys.prefix")
    project.environ["PATH"] = str(project.root)
    assert "`python` was not found" in project.run("?", python=TARGET)[0].error
    relative = os.path.relpath(sys.executable, project.root)
    assert Path(project.run("?", python=TARGET, interpreter=relative)[0].output).samefile(sys.prefix)


@pytest.mark.sdk
def test_a_framework_result_from_an_interpreter_with_nothing_of_ours(project, sdk_python):
    project.write("""
        import importlib.util
        from pydantic_ai import Agent
        assert importlib.util.find_spec("agenteval_action") is None
        agent, memory = Agent("test"), {}
        @agent.tool_plain
        def weather(city: str) -> str:
            return "sunny"
        async def answer(question, conversation):
            result = await agent.run(question, message_history=memory.get(conversation))
            memory[conversation] = result.all_messages()
            return result if question != "all" else result.all_messages()
    """)
    new, whole = project.run(["hi", "new"], ["hi", "all"], python=TARGET, interpreter=str(sdk_python))
    for run in (new, whole):
        assert run.error is None
        assert [(call.name, call.result) for call in run.tool_calls] == [("weather", "sunny")]
        assert [message.role for message in run.conversation] == ["user", "assistant"] * 2


@pytest.mark.sdk
def test_a_graph_that_returns_its_whole_thread_is_counted_once(project, sdk_python):
    project.write("""
        from langchain_core.messages import AIMessage, ToolMessage
        from langgraph.checkpoint.memory import InMemorySaver
        from langgraph.graph import START, MessagesState, StateGraph
        usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
        def work(state):
            call = AIMessage("", tool_calls=[{"name": "look", "args": {}, "id": "1"}], usage_metadata=usage)
            return {"messages": [call, ToolMessage("found", tool_call_id="1"), AIMessage("Done", usage_metadata=usage)]}
        graph = StateGraph(MessagesState).add_node(work).add_edge(START, "work").compile(InMemorySaver())
        def answer(question, conversation):
            return graph.invoke({"messages": [("user", question)]}, {"configurable": {"thread_id": conversation}})
    """)
    project.environ["LANGSMITH_TRACING"] = "false"
    (run,) = project.run(["yes"] * 3, python=TARGET, interpreter=str(sdk_python))
    assert (run.error, [call.turn for call in run.tool_calls], run.tokens.total) == (None, [1, 4, 7], 66)
