"""Microsoft Agent Framework and Microsoft.Extensions.AI messages, from Python or .NET, and durable agent state."""

import re
from typing import cast

from agenteval_action.model.run import as_text
from agenteval_action.traces import formats
from agenteval_action.traces.builder import Role, RunBuilder
from agenteval_action.traces.formats.recognition import ROLES, Node
from agenteval_action.traces.unknown import refuse_calls
from agenteval_action.traces.values import first, result_of

# .NET does not serialise a tool's exception, so this text is all that is left of it.
_FAILURES = ("Error: Function failed.", "Error: Requested function ", "Error: Argument parsing failed.")
_HOSTED_ARGUMENTS = ("inputs", "commands", "actions", "queries")


def read(builder: RunBuilder, node: Node) -> None:
    node = _folded(node)
    if "role" in node and "contents" in node:
        _read_message(builder, node)
        return
    for entry in node["data"]["conversationHistory"] if "data" in node else [node]:
        formats.read(builder, entry.get("messages") or [])
        builder.account(entry)


def _folded(node: Node) -> Node:
    """The same keys come in PascalCase, camelCase and snake_case."""
    return {key.replace("_", "").lower(): value for key, value in node.items()}


def _read_message(builder: RunBuilder, message: Node) -> None:
    named = message["role"]
    speaker = ROLES[(_folded(named)["value"] if isinstance(named, dict) else named).lower()]
    role = cast(Role, "system" if speaker == "tool" else speaker)
    if speaker != "tool":
        builder.begin(role)
    for content in message["contents"] or ():
        _read_content(builder, role, {"type": "text", "text": content} if isinstance(content, str) else content)


def _read_content(builder: RunBuilder, role: Role, original: Node) -> None:
    content = _folded(original)
    kind = (first(content, "$type", "type") or "").replace("_", "").lower()
    if not kind:  # serialised without its discriminator
        kind = "text" if "callid" not in content else "functioncall" if "name" in content else "functionresult"
    if kind == "text":
        builder.say(role, content.get("text"))
    elif kind == "functioncall":
        builder.call(content.get("name"), content.get("arguments") or {}, content.get("callid"))
    elif kind.endswith("toolcall"):
        name = first(content, "toolname", "name") or re.sub(r"(?i)_?tool_?call$", "", first(original, "$type", "type"))
        arguments = content.get("arguments") or {key: content[key] for key in _HOSTED_ARGUMENTS if content.get(key)}
        builder.call(name, arguments, _id_of(content))
    elif kind.endswith(("functionresult", "toolresult")):
        result, exception = result_of(first(content, "result", "output", "outputs", "items")), content.get("exception")
        failed = exception or (isinstance(result, str) and result.startswith(_FAILURES))
        builder.answer(result, _id_of(content), success=False if failed else None).error = as_text(exception) or None
    elif kind == "usage":
        builder.account({"usage": first(content, "usagedetails", "details", "usage")})
    elif "approval" not in kind:  # an approved call is logged again when it is made
        refuse_calls(original, f"the content `{kind}`")


def _id_of(content: Node) -> object:
    return first(content, "callid", "imageid")
