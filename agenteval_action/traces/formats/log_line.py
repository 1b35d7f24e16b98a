"""A message inside a typed log entry, as the agent SDKs of Anthropic and OpenAI save them."""

from agenteval_action.traces import formats
from agenteval_action.traces.builder import RunBuilder
from agenteval_action.traces.formats.recognition import LOG_LINE_KEYS, Node, is_trace


def read(builder: RunBuilder, entry: Node) -> None:
    message = next(entry[key] for key in LOG_LINE_KEYS if is_trace(entry.get(key)))
    said = len(builder.run.conversation)
    formats.read(builder, message)
    # What a sub-agent is told and says never reaches the user. Its calls are the run's all the same.
    if said and (entry.get("isSidechain") or entry.get("parent_tool_use_id")):
        del builder.run.conversation[said:]
