"""Prompt sections in Python: the strings of modules and classes, and the entries of their dicts."""

import ast
import re
from collections.abc import Iterator

from evolution.repo.found import BOM, Found, Locked, Slot, found
from evolution.repo.python.modules import Module, Place
from evolution.repo.python.names import Names, Variable
from evolution.repo.python.strings import slot_at
from evolution.repo.python.usage import called, override, reassignment, syntax_of
from evolution.repo.python.values import Entry, entries, is_dict
from evolution.repo.templates import guess

_WORDS = (
    "prompt|guidance|guideline|identity|hint|instruction|persona|personality|personalities|preamble|nudge|reminder|soul"
    "|system_message|system_template"
)
_PROMPT_NAME = re.compile(rf"(?:^|_)(?:{_WORDS})s?(?:_|\d|$)|^_?system$", re.IGNORECASE)
_ENDS_LIKE_ONE = re.compile(rf"(?:{_WORDS})s?(?:_(?:template|text|section|block|prefix|suffix|v?\d+))?$", re.IGNORECASE)
_NOT_FOR_A_MODEL = re.compile(
    r"^__|_(re|regex|pattern|sql|url|path|file|dir|key|id|error|help|label|marker)s?$", re.IGNORECASE
)
# A name at the margin, a class's string, or an indented constant; then the start of its value.
_ASSIGNMENT = re.compile(
    rb"""\n(?:(\w+)|(?: {4}|\t)(\w+)(?=[^=\n]*= *\(?\s*[fr]?["'])|[ \t]+([A-Z_\d]+))"""
    rb"(?::[^=\n]+)? *=(?! *\d)(?=(?s:(.{0,60})))"
)
_NOT_TEXT = re.compile(r"[A-Z].*|compile|frozenset|set|list|tuple|int|float|bool|object|defaultdict|getLogger|field")
_LEAST_WORDS = 8


def may_hold_sections(path: str, data: bytes) -> bool:
    assignments = _ASSIGNMENT.findall(b"\n" + data.removeprefix(BOM.encode()))
    return "prompt" in path.lower() or any(
        _PROMPT_NAME.search(b"".join(name).decode()) or b"You are " in value for *name, value in assignments
    )


def sections(names: Names, module: Module, sought: str | None) -> Iterator[Found]:
    """One that is sought by name is given even if it no longer looks like a prompt."""
    seen = set()
    for variable, place in _assignments(module, module.tree):
        name = f"{variable.scope.name}.{variable.name}" if isinstance(variable.scope, ast.ClassDef) else variable.name
        if variable in seen or not (sought.partition(":")[0] == name if sought else _is_candidate(variable, place)):
            continue
        module.mentions(variable.name)
        for keys, value, slot in _texts(names, variable, place):
            if sought or _is_prompt(variable, slot):
                seen.add(variable)
                yield found("section", ":".join((name, *keys)), module.path, value.node.lineno, slot)


def _is_candidate(variable: Variable, value: Place) -> bool:
    if _NOT_FOR_A_MODEL.search(variable.name):
        return False
    return (
        bool(_PROMPT_NAME.search(variable.name))
        or "prompt" in value.module.path.lower()
        or _addresses_a_model(value.node)
    )


def _is_prompt(variable: Variable, slot: Slot | Locked) -> bool:
    words = len(re.sub(r"\{.*?\}", "", slot.text).split())
    if words >= _LEAST_WORDS:
        return True
    if isinstance(slot, Locked):
        return bool(_ENDS_LIKE_ONE.search(variable.name)) and variable.scope is variable.module.tree
    # Some scripts put no spaces between words.
    return bool(_PROMPT_NAME.search(variable.name)) and (words > 1 or (len(slot.text) > 7 and not slot.text.isascii()))


def _texts(names: Names, variable: Variable, place: Place) -> Iterator[tuple[tuple[str, ...], Place, Slot | Locked]]:
    """The variable's own text, or those of its entries."""
    pending: list[tuple[tuple[str, ...], Entry]] = [((), Entry(place))]
    while pending:
        keys, entry = pending.pop()
        if is_dict(entry.place.node) and len(keys) < 3:
            pending += [((*keys, key), item) for key, item in reversed(entries(names, entry).items())]
        elif _may_be_text(entry.place.node) and not entry.shared:
            slot = slot_at(names, entry.place, syntax_of(names, place), guess)
            if isinstance(slot, Slot) and (reason := reassignment(names, variable) or override(names, place, keys)):
                slot = Locked(reason, slot.text)
            yield keys, entry.place, slot


def _assignments(module: Module, scope: ast.Module | ast.ClassDef) -> Iterator[tuple[Variable, Place]]:
    """Those of a module and its classes, under `if`, `try` and `with` too."""
    pending: list[ast.AST] = [*reversed(scope.body)]
    while pending:
        match pending.pop():
            case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                yield Variable(module, scope, name), Place(module, value)
            case ast.ClassDef() as inner:
                yield from _assignments(module, inner)
            case ast.If() | ast.Try() | ast.ExceptHandler() | ast.With() as block:
                pending += reversed(list(ast.iter_child_nodes(block)))


def _addresses_a_model(node: ast.AST) -> bool:
    while isinstance(node, ast.JoinedStr | ast.BinOp | ast.Call | ast.Attribute):
        inner = node.args if isinstance(node, ast.Call) and called(node.func) in ("dedent", "cleandoc") else None
        node = next(iter(inner or ast.iter_child_nodes(node)), ast.Constant(None))
    return isinstance(node, ast.Constant) and str(node.value).lstrip().startswith("You are ")


def _may_be_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value):
            return isinstance(value, str)
        case ast.Call(function):
            return not _NOT_TEXT.fullmatch(called(function))
        case ast.BinOp(left, ast.Add() | ast.Mod()):
            return isinstance(left, ast.BinOp) or _may_be_text(left)
        case ast.IfExp(body=first) | ast.BoolOp(values=[first, *_]):
            return _may_be_text(first)
    return isinstance(node, ast.JoinedStr | ast.Name | ast.Attribute | ast.Subscript)
