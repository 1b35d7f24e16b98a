"""A message inside a typed log entry, as the agent SDKs of Anthropic and OpenAI save them."""

from agenteval_action.traces import formats
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats.recognition import LOG_LINE_KEYS, Node, is_trace
from agenteval_action.traces.values import amount, model_in, tokens_of


def read(builder: RunBuilder, entry: Node) -> None:
    message = next(entry[key] for key in LOG_LINE_KEYS if is_trace(entry.get(key)))
    said = len(builder.run.conversation)
    formats.read(builder, message)
    # What a sub-agent is told and says never reaches the user. Its calls are the run's all the same.
    if said and (entry.get("isSidechain") or entry.get("parent_tool_use_id")):
        del builder.run.conversation[said:]


def read_totals(builder: RunBuilder, entry: Node) -> None:
    """An SDK's own account of the session so far. Its messages are logged before their last token is counted."""
    run, entry = builder.run, entry.get("payload") or entry
    tokens = tokens_of(entry.get("usage") or (entry.get("info") or {}).get("total_token_usage"))
    if tokens and tokens.total >= sum(counted.total for counted in builder.usage.values()):
        run.tokens = tokens
    run.model = run.model or model_in(entry)
    if "total_cost_usd" in entry:
        run.cost_usd = amount(entry["total_cost_usd"])
        run.duration_ms = (run.duration_ms or 0) + (amount(entry.get("duration_ms")) or 0) or None
        run.error = f"the session ended with `{entry.get('subtype')}`" if entry.get("is_error") else None
