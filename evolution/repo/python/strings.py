"""The value of a string expression, and the place at which to change it."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass, field

from evolution.repo.found import Locked, Slot, Splice
from evolution.repo.python.modules import Place, excerpt
from evolution.repo.python.names import Names, Variable
from evolution.repo.python.usage import called, reassignment, syntax_of
from evolution.repo.templates import FORMAT, PERCENT, PLAIN, SURROGATE, Syntax, Template

MAX_CHARACTERS = 1_000_000
MAX_NAMES = 1_000

Tidy = Callable[[str], str]
_TIDIERS: dict[str, Tidy] = {"dedent": textwrap.dedent, "cleandoc": inspect.cleandoc}


@dataclass
class Reader:
    """Evaluates one string. What it cannot know stands in the value as a mark, with the reason noted."""

    names: Names
    marks: dict[str, str] = field(default_factory=dict)
    reasons: list[str] = field(default_factory=list)
    followed: int = 0

    def value(self, place: Place, within: tuple[Place, ...] = ()) -> str:
        match place.node:
            case ast.Constant(str(value)):
                if SURROGATE.search(value):
                    self.reasons.append("it holds a lone surrogate, which is not text")
                return SURROGATE.sub("\ufffd", value)
            case ast.FormattedValue():
                return self._mark(_field(place.node))
            case ast.JoinedStr(pieces):
                return self._joined("", place, pieces, within)
            case ast.BinOp(op=ast.Add()):
                return self._joined("", place, operands(place.node), within)
            case ast.Call(ast.Attribute(ast.Constant(str(glue)), "join"), [ast.List(pieces) | ast.Tuple(pieces)]):
                return self._joined(glue, place, pieces, within)
            case ast.Name() | ast.Attribute():
                return self._named(place, within)
        if tidied := _tidied(place.node):
            return tidied[1](self.value(place.at(tidied[0]), within))
        return self._unknown(place, f"it is computed from `{excerpt(place.node)}`")

    def _joined(self, glue: str, place: Place, pieces: list[ast.expr], within: tuple[Place, ...]) -> str:
        value = glue.join(self.value(place.at(piece), within) for piece in pieces)
        if len(value) > MAX_CHARACTERS:
            return self._unknown(place, f"it is over the limit of {MAX_CHARACTERS:,} characters")
        return value

    def _named(self, place: Place, within: tuple[Place, ...]) -> str:
        variable = self.names.variable(place)
        self.followed += 1
        if not variable or not variable.values or variable.values[0] in within or self.followed > MAX_NAMES:
            return self._unknown(place, f"it comes from `{excerpt(place.node)}`, which is known only at run time")
        if reason := reassignment(self.names, variable):
            self.reasons.append(reason)
        value = self.value(variable.values[0], (*within, variable.values[0]))
        # Another string's fields may mean nothing here, so it stays whole.
        return self._mark(f"{{{ast.unparse(place.node)}}}") if SURROGATE.search(value) else value

    def _unknown(self, place: Place, reason: str) -> str:
        self.reasons.append(reason)
        return self._mark(f"{{{excerpt(place.node)}}}")

    def _mark(self, field: str) -> str:
        if len(self.marks) >= MAX_NAMES:
            self.reasons.append(f"it has over {MAX_NAMES:,} placeholders")
            return ""
        mark = next((mark for mark, known in self.marks.items() if known == field), chr(0xD800 + len(self.marks)))
        self.marks[mark] = field
        return mark


def constant(names: Names, place: Place) -> str | None:
    """A string's value, if all of it is known."""
    reader = Reader(names)
    value = reader.value(place)
    return None if reader.reasons or reader.marks else value


def slot_at(
    names: Names, place: Place, syntax: Syntax | None = None, guess: Callable[[str], Syntax] = lambda _: PLAIN
) -> Slot | Locked:
    """A name that nothing else uses is followed to its string. A shared one is left alone, and replaced here."""
    place, wrapped, tidiers, filled = _innermost(names, place)

    def tidy(value: str) -> str:
        for tidier in reversed(tidiers):
            value = tidier(value)
        return value

    reader = Reader(names)
    padded = reader.value(place)
    value = tidy(padded)
    template = Template(value, filled or syntax or syntax_of(names, place) or guess(value), reader.marks)
    if reader.reasons:
        return Locked(reader.reasons[0], template.text)
    if SURROGATE.search(value) and not re.search(r"\w", value):
        return Locked(f"it is computed from `{excerpt(place.node)}`", template.text)
    if place.module.encoding != "utf-8":
        return Locked(f"{place.module.path} is in {place.module.encoding}; save it as UTF-8", template.text)

    def splice(new: str) -> Splice:
        from evolution.repo.python.writing import replace_string

        named = (node for node in operands(place.node) if isinstance(node, ast.Name | ast.Attribute))
        constants = {ast.unparse(node): reader.value(place.at(node)) for node in named}
        for stored in (_padded_like(padded, value, new) if tidiers else new, new):
            if tidy(stored) == new:
                return replace_string(place, stored, reader.marks, constants)
        return replace_string(wrapped, new, reader.marks, constants)

    return Slot(place.module.path, place.module.span(place.node)[0], template, splice)


def operands(node: ast.expr) -> list[ast.expr]:
    """The terms of a sum."""
    terms = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        terms.append(node.right)
        node = node.left
    return [node, *reversed(terms)]


def _innermost(names: Names, place: Place) -> tuple[Place, Place, list[Tidy], Syntax | None]:
    """The bare string, the same with the calls that tidy it on the spot, all that tidy it, and how it is filled in."""
    wrapped, syntax = place, None
    tidiers: list[Tidy] = []
    for _ in range(MAX_NAMES):
        if tidied := _tidied(place.node):
            place = place.at(tidied[0])
            tidiers.append(tidied[1])
        elif not syntax and (filled := _filled(place.node)):
            place = wrapped = place.at(filled[0])
            syntax, tidiers = filled[1], []
        elif (variable := names.variable(place)) and variable.values and _is_private(names, variable, place):
            place = wrapped = variable.values[0]
        else:
            break
    return place, wrapped, tidiers, syntax


def _is_private(names: Names, variable: Variable, user: Place) -> bool:
    return names.uses(variable) == [user] and not reassignment(names, variable)


def _tidied(node: ast.expr) -> tuple[ast.expr, Tidy] | None:
    match node:
        case ast.Call(ast.Attribute(inner, "strip" | "lstrip" | "rstrip" as method), [], []):
            return inner, getattr(str, method)
        case ast.Call(ast.Attribute(inner, "strip" | "lstrip" | "rstrip" as method), [ast.Constant(str(ends))], []):
            return inner, lambda value: getattr(value, method)(ends)
        case ast.Call(function, [inner], []) if called(function) in _TIDIERS:
            return inner, _TIDIERS[called(function)]
    return None


def _filled(node: ast.expr) -> tuple[ast.expr, Syntax] | None:
    match node:
        case ast.Call(ast.Attribute(inner, "format" | "format_map")):
            return inner, FORMAT
        case ast.BinOp(inner, ast.Mod()):
            return inner, PERCENT
    return None


def _field(node: ast.FormattedValue) -> str:
    code = ast.unparse(node.value)
    code = f"({code})" if code.startswith(("{", "lambda")) else code
    conversion = f"!{chr(node.conversion)}" if node.conversion > 0 else ""
    pieces = node.format_spec.values if isinstance(node.format_spec, ast.JoinedStr) else []
    spec = "".join(_field(p) if isinstance(p, ast.FormattedValue) else ast.literal_eval(p) for p in pieces)
    return f"{{{code}{conversion}{':' if spec else ''}{spec}}}"


def _padded_like(padded: str, value: str, new: str) -> str:
    """A new value with the margins that tidying takes off the old one."""
    if not value.strip():
        return new
    lead = "".join(padded[: -len(padded.lstrip())].rpartition("\n")[:2])
    before, after = (len(text.rstrip().split("\n")[-1]) for text in (padded, value))
    return lead + textwrap.indent(new.strip("\n"), " " * (before - after)) + padded[len(padded.rstrip()) :]
