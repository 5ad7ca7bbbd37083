"""Prompt sections in Python: module-level strings, and the entries of module-level dicts."""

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
_ASSIGNMENT = re.compile(rb"[\r\n](?:(\w+)|[ \t]+([A-Z_\d]+))(?::[^=\n]+)? *=(?! *\d)(?=(.{0,60}))", re.DOTALL)
_NOT_TEXT = re.compile(r"[A-Z].*|compile|frozenset|set|list|tuple|int|float|bool|object|defaultdict|getLogger|field")
_LEAST_WORDS = 8


def may_hold_sections(path: str, data: bytes) -> bool:
    assignments = _ASSIGNMENT.findall(b"\n" + data.removeprefix(BOM.encode()))
    return "prompt" in path.lower() or any(
        _PROMPT_NAME.search((name or indented).decode()) or b"You are " in value
        for name, indented, value in assignments
    )


def sections(names: Names, module: Module) -> Iterator[Found]:
    seen = set()
    for name, place in _assignments(module):
        if name in seen or _NOT_FOR_A_MODEL.search(name):
            continue
        named_so = bool(_PROMPT_NAME.search(name))
        if not (named_so or "prompt" in module.path.lower() or _addresses_a_model(place.node)):
            continue
        variable = Variable(module, module.tree, name)
        module.mentions(name)
        for section, value, slot in _texts(names, variable, place):
            text = slot.text if isinstance(slot, Locked) else slot.template.text
            words = len(re.sub(r"\{.*?\}", "", text).split())
            if isinstance(slot, Locked) and words < _LEAST_WORDS:
                wanted = bool(_ENDS_LIKE_ONE.search(name)) and _may_be_text(value.node)
            else:
                wanted = words >= (2 if named_so else _LEAST_WORDS) or (
                    named_so and not text.isascii() and len(text) > 7
                )
            if wanted:
                seen.add(name)
                yield found("section", section, module.path, value.node.lineno, slot)


def _texts(names: Names, variable: Variable, place: Place) -> Iterator[tuple[str, Place, Slot | Locked]]:
    """The variable's own text, or those of its entries."""
    pending: list[tuple[tuple[str, ...], Entry]] = [((), Entry(place))]
    while pending:
        keys, entry = pending.pop()
        if is_dict(entry.place.node) and len(keys) < 3:
            pending += [((*keys, key), item) for key, item in reversed(entries(names, entry).items())]
        elif _may_be_text(entry.place.node) and not entry.shared:
            slot = slot_at(names, entry.place, syntax_of(names, place), guess)
            if isinstance(slot, Slot) and (reason := reassignment(names, variable) or override(names, place, keys)):
                slot = Locked(reason, slot.template.text)
            yield ":".join((variable.name, *keys)), entry.place, slot


def _assignments(module: Module) -> Iterator[tuple[str, Place]]:
    """Those of the module itself, under `if`, `try` and `with` too."""
    pending: list[ast.AST] = [*reversed(module.tree.body)]
    while pending:
        match pending.pop():
            case ast.Assign([ast.Name(name), *_], value) | ast.AnnAssign(ast.Name(name), value=ast.expr() as value):
                yield name, Place(module, value)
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
