import asyncio
import inspect
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from agenteval_action import read_run, record_call, record_run, record_tool


@record_tool
def search(query, limit=10, **filters):
    if not query:
        raise ValueError("no query")
    return [query]


@record_tool(name="Fetch")
async def fetch(page):
    await asyncio.sleep(0)
    return page


def test_calls_results_and_errors_are_recorded():
    with record_run() as run:
        search("q3", year=2027).append("changed later")
        with pytest.raises(ValueError, match="no query"):
            search("")
        with record_call("Format", {"as": "pdf"}) as call:
            call.result = "done"
        run.output = "Here"
    assert search("outside") == ["outside"]
    assert [(c.name, c.arguments, c.result, c.error, c.turn) for c in run.tool_calls] == [
        ("search", {"query": "q3", "year": 2027}, ["q3"], None, 0),
        ("search", {"query": ""}, None, "ValueError: no query", 1),
        ("Format", {"as": "pdf"}, "done", None, 2),
    ]
    assert run.duration_ms >= run.tool_calls[0].duration_ms >= 0
    assert read_run(run).tool_calls == run.tool_calls  # so an agent can return it to a suite


def test_a_tool_keeps_its_signature_and_its_values():
    class Shop:
        @record_tool
        def total(self, prices, basket):
            return sum(prices)

    basket = []
    basket += [basket]
    with record_run() as run:
        assert Shop().total(iter([1, 2]), basket) == 3
    assert run.tool_calls[0].arguments == {"prices": "<list_iterator>", "basket": ["..."]}
    assert list(inspect.signature(fetch).parameters) == ["page"]
    assert inspect.iscoroutinefunction(fetch)


def test_a_crash_is_recorded_and_raised():
    with pytest.raises(KeyError), record_run() as run:
        raise KeyError("x")
    assert run.error == "KeyError: 'x'"


def test_concurrent_tasks_do_not_mix_and_parallel_calls_share_a_turn():
    async def agent(number):
        with record_run() as run:
            await asyncio.gather(fetch(number), fetch(number))
            await asyncio.to_thread(search, number)
        return [(*call.arguments.values(), call.turn) for call in run.tool_calls]

    async def agents():
        return await asyncio.gather(*map(agent, range(1, 9)))

    assert asyncio.run(agents()) == [[(n, 0), (n, 0), (n, 1)] for n in range(1, 9)]


def test_a_thread_pools_calls_reach_the_open_recording_and_those_around_it():
    with record_run() as outer, record_run() as inner, ThreadPoolExecutor(4) as pool:
        list(pool.map(search, range(1, 201)))
    assert len(outer.tool_calls) == len(inner.tool_calls) == 200


def test_threads_do_not_mix_and_a_call_of_unknown_origin_spoils_every_candidate():
    barrier = threading.Barrier(3, timeout=10)

    def agent(query):
        with record_run() as run:
            barrier.wait()
            search(query)
            barrier.wait()
        return run

    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(agent, "ab")
        barrier.wait()
        search("whose?")
        barrier.wait()
    runs = list(runs)
    assert [[call.arguments["query"] for call in run.tool_calls] for run in runs] == [["a"], ["b"]]
    assert all("belongs to no recording" in run.error for run in runs)
