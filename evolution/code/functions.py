"""Which function of a file to suspect, and how to put a rewritten one in its place."""

import ast
import re
import textwrap
from collections import Counter

from evolution.code.frozen import Function, dotted, scoped
from evolution.code.sources import parse
from evolution.excerpts import lines

_FENCED = re.compile(r"^ *```\w*\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


def functions(source: str) -> dict[str, Function]:
    """Functions and methods by dotted name. One that is nested goes with the function around it."""
    return {
        dotted(*scope, node): node
        for node, scope in scoped(parse(source))
        if isinstance(node, Function) and not any(isinstance(outer, Function) for outer in scope)
    }


def suspects(source: str, brief: str, failure: str) -> list[str]:
    """The likeliest first: where the traceback ends, what the brief and the test name, and what those call."""
    found = functions(source)
    frames = re.findall(r"^\S+:\d+: in (\w+)$", failure, re.MULTILINE)
    told, shown = set(re.findall(r"\w+", brief.casefold())), set(re.findall(r"\w+", failure))
    weights: Counter[str] = Counter()
    for name, node in found.items():
        weights[name] = 4 * (node.name in frames[-1:]) + 2 * (node.name in shown) + 3 * (node.name.casefold() in told)
    reached = [name for name, weight in weights.most_common() if weight]
    for caller in reached:
        used = {getattr(node, "id", None) or getattr(node, "attr", None) for node in ast.walk(found[caller])}
        reached += [name for name, node in found.items() if node.name in used and name not in reached]
    return reached or list(found)


def text_of(source: str, node: ast.stmt) -> str:
    """Without its decorators, and at the left margin."""
    return _shifted(source, node, "")


def surroundings(source: str) -> str:
    """The imports and constants of a file."""
    kinds = ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign
    return "".join(text_of(source, node) for node in parse(source).body if isinstance(node, kinds))


def replaced(source: str, name: str, reply: str) -> str:
    """The source with the function that a reply holds, and any import that it needs. Unchanged if it holds none."""
    old = functions(source)[name]
    for block in reversed([textwrap.dedent(block) for block in _FENCED.findall(reply) or [reply]]):
        try:
            new = next((node for node in functions(block).values() if node.name == old.name), None)
        except SyntaxError:
            continue
        if new and _statements(new) != _statements(old):
            rows = lines(source)
            margin = rows[old.lineno - 1][: old.col_offset]
            written = lines(_shifted(block, new, margin))
            if ast.get_docstring(old) and not ast.get_docstring(new) and new.body[0].lineno > new.lineno:
                place = new.body[0].lineno - new.lineno
                written.insert(place, _shifted(source, old.body[0], re.split(r"\S", written[place])[0]))
            rows[old.lineno - 1 : old.end_lineno] = written
            return _with_imports("".join(rows), block, new)
    return source


def _statements(function: Function) -> list[str]:
    """What a function does, apart from its comments, its docstring and its layout."""
    return [ast.dump(statement) for statement in function.body[bool(ast.get_docstring(function)) :]]


def _shifted(source: str, node: ast.stmt, margin: str) -> str:
    """A statement at another margin. The inside of a string that spans lines stays, unless it is a docstring."""
    docstrings = {each.value for each in ast.walk(node) if isinstance(each, ast.Expr)}
    strings = [each for each in ast.walk(node) if isinstance(each, ast.Constant | ast.JoinedStr)]
    inside = {n for each in strings if each not in docstrings for n in range(each.lineno, each.end_lineno or 0)}
    rows = lines(source.removesuffix("\n") + "\n")
    old = re.split(r"\S", rows[node.lineno - 1])[0]
    return "".join(
        rows[n] if n in inside or not rows[n].strip() else margin + rows[n].removeprefix(old)
        for n in range(node.lineno - 1, node.end_lineno or 0)
    )


def _with_imports(source: str, block: str, function: Function) -> str:
    tree, rows = parse(source), lines(source)
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    known = {*functions(source), *(name for node in imports for name in _bound(node))}
    needed = [
        f"{ast.unparse(node)}\n"
        for node in parse(block).body
        if isinstance(node, ast.Import | ast.ImportFrom) and _bound(node) & used - known
    ]
    if needed and imports:
        rows.insert(imports[-1].end_lineno or 0, "".join(needed))
    elif needed and ast.get_docstring(tree):
        rows.insert(tree.body[0].end_lineno or 0, "".join(["\n", *needed]))
    elif needed:
        rows.insert(int(source.startswith("#!")), "".join([*needed, "\n\n"]))
    return "".join(rows)


def _bound(node: ast.Import | ast.ImportFrom) -> set[str]:
    return {alias.asname or alias.name.partition(".")[0] for alias in node.names}
