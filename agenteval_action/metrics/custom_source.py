"""What a user's metric function is made of, read from its files without running them."""

import ast
from collections.abc import Iterator
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from agenteval_action.files.digests import digest


class Source(NamedTuple):
    digest: str  # of the function and what it uses, so that an edit to its neighbour keeps its scores comparable
    may_read_case: bool


def module_file(root: Path, module: str) -> Path:
    path = root.joinpath(*module.split("."))
    return path / "__init__.py" if (path / "__init__.py").is_file() else path.parent / f"{path.name}.py"


def read_source(root: Path, module: str, name: str) -> Source:
    used = list(_statements(root, module_file(root, module), {name}, set()))
    takes_only_the_run = any(
        isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        and node.name == name
        and len(node.args.posonlyargs + node.args.args) == 1
        for node, _ in used
    )
    return Source(digest(sorted({text for _, text in used})), not takes_only_the_run)


def _statements(
    root: Path, file: Path, names: set[str] | None, seen: set[tuple[Path, int]]
) -> Iterator[tuple[ast.stmt, str]]:
    """The top-level statements behind the names (None: all), followed through imports within the suite's folder."""
    try:
        text = decode_source(file.read_bytes())
        body = ast.parse(text).body
    except (OSError, SyntaxError, ValueError):
        return  # a library, or a fault that loading will report
    bound = [_names_bound(node) for node in body]
    wanted = set().union(*bound) if names is None else set(names)
    while fresh := [i for i in range(len(body)) if bound[i] & wanted and (file, i) not in seen]:
        for index in fresh:
            seen.add((file, index))
            node = body[index]
            wanted |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            yield node, "\n".join(text.split("\n")[first - 1 : node.end_lineno])
            for imported, its_names in _imports(node, root, file):
                yield from _statements(root, imported, its_names, seen)


def _names_bound(node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return {node.name}
    if isinstance(node, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
    stored = {part.id for part in ast.walk(node) if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
    return stored.union(*(_names_bound(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)))


def _imports(node: ast.stmt, root: Path, file: Path) -> Iterator[tuple[Path, set[str] | None]]:
    for part in ast.walk(node):
        if isinstance(part, ast.Import):
            yield from ((module_file(root, alias.name), None) for alias in part.names)
        elif isinstance(part, ast.ImportFrom):
            start = file.parents[min(part.level, len(file.parents)) - 1] if part.level else root
            yield module_file(start, part.module or ""), {alias.name for alias in part.names}
            yield from ((module_file(start, f"{part.module or ''}.{alias.name}"), None) for alias in part.names)
