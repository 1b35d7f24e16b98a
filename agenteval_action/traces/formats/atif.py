"""The Agent Trajectory Interchange Format."""

from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.parts import read_content
from agenteval_action.traces.formats.recognition import Node
from agenteval_action.traces.values import amount, first, result_of, tokens_of

_ROLES: dict[str, Role] = {"system": "system", "user": "user", "agent": "assistant"}


def read(builder: RunBuilder, trajectory: Node) -> None:
    builder.account(trajectory.get("agent") or {})
    _read_steps(builder, trajectory, is_main=True)
    totals = trajectory.get("final_metrics") or {}
    stated = tokens_of({"input": totals.get("total_prompt_tokens"), "output": totals.get("total_completion_tokens")})
    # The totals also cover sub-agents that are saved in other files.
    if stated and stated.total >= sum(tokens.total for tokens in builder.usage.values()):
        builder.run.tokens = stated
    builder.run.cost_usd = amount(totals.get("total_cost_usd")) or builder.run.cost_usd


def _read_steps(builder: RunBuilder, trajectory: Node, *, is_main: bool) -> None:
    embedded = list(trajectory.get("subagent_trajectories") or ())
    for step in trajectory["steps"]:
        role, copied = _ROLES[step["source"]], step.get("is_copied_context")
        if copied and (not is_main or role == "assistant"):
            continue
        builder.begin(role)
        if is_main:
            read_content(builder, role, step.get("message"))
        results = (step.get("observation") or {}).get("results") or []
        _read_calls(builder, step, results)
        metrics = step.get("metrics") or {}
        builder.account({"usage": metrics, "model": step.get("model_name")})
        builder.spend(metrics.get("cost_usd"))
        for result in results:
            wanted = [reference.get("trajectory_id") for reference in result.get("subagent_trajectory_ref") or ()]
            for subagent in [subagent for subagent in embedded if subagent.get("trajectory_id") in wanted]:
                embedded.remove(subagent)
                _read_steps(builder, subagent, is_main=False)
    for subagent in embedded:
        _read_steps(builder, subagent, is_main=False)


def _read_calls(builder: RunBuilder, step: Node, results: list[Node]) -> None:
    calls = step.get("tool_calls") or []
    for call in calls:
        builder.call(call.get("function_name"), call.get("arguments"), call.get("tool_call_id"))
    for position, result in enumerate(results):
        call_id = result.get("source_call_id")
        # An observation with no id is the environment's own, unless there is one for each call.
        if call_id is None and len(results) == len(calls):
            call_id = calls[position].get("tool_call_id")
        if call_id is not None:
            # Before a result could have `extra`, a step of one call carried its flag.
            extra = result.get("extra") or (step.get("extra") if len(calls) == 1 else None) or {}
            is_error = first(extra, "is_error", "tool_result_is_error")
            builder.answer(result_of(result.get("content")), call_id, success=False if is_error else None)
