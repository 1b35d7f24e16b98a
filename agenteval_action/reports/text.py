"""Keeps text from users and agents as text, wherever it is shown."""

import re

# Control characters, lone surrogates, non-characters, and the marks that turn the direction of text around.
_UNPRINTABLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])|^[-+#=](?!\d)")
# Where GitHub would make a mention, a reference, an emoji or a link. An invisible joiner stops that.
_AUTOMATIC = re.compile(r"@(?=\w)|#(?=\d)|:(?=//|[\w+-]+:)|(?<=www)(?=\.)|(?<=GH)(?=-\d)", re.IGNORECASE)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


def printable(text: str) -> str:
    """Safe in XML and in a terminal. Line breaks stay."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, "\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    return text if text.isprintable() else " ".join(printable(text).split())


def plain(text: str) -> str:
    """One line of a log, which no runner takes for a command."""
    line = one_line(text).replace("##[", "## [")
    return line.replace("::", ": :", 1) if line.lstrip().startswith("::") else line


def markdown(text: str, in_table: bool = False) -> str:
    """One line of GitHub Markdown. What stands between backticks is set as code; nothing else is markup."""
    parts = one_line(text).strip().split("`")
    if len(parts) % 2 == 0:
        parts[-2:] = ["`".join(parts[-2:])]
    shown = [code(part, in_table) if index % 2 else _prose(part) for index, part in enumerate(parts)]
    # Two spans that touch would run together.
    return "".join(part or (" " if 0 < index < len(shown) - 1 else "") for index, part in enumerate(shown))


def code(text: str, in_table: bool = False) -> str:
    """A code span. Only in a table does a pipe need a backslash, and only there is the backslash hidden."""
    text = one_line(text)
    if not text.strip():
        return ""
    text = _without_tags(text)
    fence = "`" * (_longest_backticks(text) + 1)
    padding = " " if "`" in text else ""
    if in_table:
        text = text.replace("\\|", "\\\u200d|").replace("|", "\\|")
    return f"{fence}{padding}{text}{padding}{fence}"


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def _without_tags(text: str) -> str:
    """A code span is safe in Markdown, but not in a template that sets it inside raw HTML, such as a `<summary>`."""
    return re.sub(r"<(?=[/!a-zA-Z])", "<\u200d", text)


def _prose(text: str) -> str:
    text = re.sub(r"^\d+(?=[.)] )", "\\g<0>\u200d", text)  # or it would start a numbered list
    return _MARKUP.sub(lambda match: _ENTITIES.get(match[0], "\\" + match[0]), _AUTOMATIC.sub("\\g<0>\u200d", text))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
