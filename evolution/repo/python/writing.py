"""Putting a new string in the place of an old one, laid out as a person would do it, so that the patch is small."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import libcst as cst
from libcst import matchers
from libcst.metadata import CodePosition, MetadataWrapper, PositionProvider

from evolution.errors import Refused
from evolution.repo.found import Splice
from evolution.repo.python.literals import Speller
from evolution.repo.python.modules import Place

_LEAST_WIDTH, _MOST_WIDTH = 88, 120
_LEAST_ROOM = 40
_LEAST_KEPT = 20


@dataclass(frozen=True)
class _Old:
    """The expression that is replaced."""

    node: cst.BaseExpression
    bare: tuple[int, int]
    bracketed: tuple[int, int]
    """With its own parentheses, if it has any."""
    before: str
    """What stands before it on its line."""
    newline: str
    step: str


def replace_string(place: Place, value: str, marks: Mapping[str, str], constants: Mapping[str, str]) -> Splice:
    """`constants` gives the values of the names in the old expression. Each stays for as long as its text does."""
    old = _locate(place)
    code = place.module.source[slice(*old.bare)]
    literals = list(_literals(old.node))
    prefix, quote = (literals[0].prefix, literals[0].quote) if literals else ("", '"')
    speller = Speller(quote[0], marks)
    if len(quote) == 3 and literals == [old.node]:
        block = speller.block(value, raw="r" in prefix, continued=bool(re.match(r"\w*.{3}\\[\r\n]", code)))
        return Splice(*old.bare, block.replace("\n", old.newline))

    old_lines = (old.before + code).splitlines()
    width = min(max(_LEAST_WIDTH, *map(len, old_lines)), _MOST_WIDTH)
    margin = old.before[: len(old.before) - len(old.before.lstrip())]
    comments = [comment.value for comment in _comments(old.node.with_changes(lpar=(), rpar=()))]
    starts_line = margin == old.before and not place.module.source[: old.bare[0]].rstrip().endswith("\\")
    in_place = starts_line and (bool(old.node.lpar) or not constants)
    indent = margin if in_place else margin + old.step
    kept = {text: name for name, text in constants.items() if text.strip()}
    lines = _lines(value, kept, _kept_lines(literals), speller, max(width - len(indent), _LEAST_ROOM))
    if in_place:
        return Splice(*old.bare, (old.newline + indent).join([*comments, *lines]))
    if len(lines) == 1 and not comments and len(old.before + lines[0]) < max(width, len(old_lines[0]) + 1):
        return Splice(*old.bare, lines[0])
    comments = [comment.value for comment in _comments(old.node)]
    body = "".join(f"{old.newline}{indent}{line}" for line in [*comments, *lines])
    return Splice(*old.bracketed, f"({body}{old.newline}{margin})")


def _locate(place: Place) -> _Old:
    module, node = place
    # LibCST is slow, so it is given only the statements on the lines around the string.
    first, last = node.lineno, node.end_lineno or 0
    for statement in [*module.tree.body, *reversed(module.tree.body)]:
        top = min(part.lineno for part in [statement, *getattr(statement, "decorator_list", ())])
        if top <= last and first <= (statement.end_lineno or 0):
            first, last = min(first, top), max(last, statement.end_lineno or 0)
    starts = module.line_starts[first - 1 : last + 1]

    def offset(position: CodePosition) -> int:
        return starts[position.line - 1] + position.column

    try:
        parsed = cst.parse_module(module.source[starts[0] : starts[-1]])
        positions = MetadataWrapper(parsed, unsafe_skip_copy=True).resolve(PositionProvider)
    except (cst.ParserSyntaxError, cst.CSTValidationError, RecursionError) as error:
        raise Refused(f"LibCST cannot parse the statement at {place}, so its text cannot be written.") from error
    spans = {found: (offset(where.start), offset(where.end)) for found, where in positions.items()}
    bare = module.span(node)
    old = next((found for found, span in spans.items() if span == bare and isinstance(found, cst.BaseExpression)), None)
    if old is None:
        raise Refused(f"LibCST does not find the string at {place}, so it cannot be written.")
    bracketed = (spans[old.lpar[0]][0], spans[old.rpar[-1]][1]) if old.lpar else bare
    before = module.source[module.line_starts[node.lineno - 1] : bare[0]]
    newline = re.search(r"\r\n?|\n", module.source[bare[0] :] + module.source[: bare[0]])
    return _Old(old, bare, bracketed, before, newline[0] if newline else "\n", "\t" if before[:1] == "\t" else "    ")


def _literals(node: cst.BaseExpression) -> Iterator[cst.SimpleString | cst.FormattedString]:
    if isinstance(node, cst.SimpleString | cst.FormattedString):
        yield node
    elif isinstance(node, cst.ConcatenatedString | cst.BinaryOperation):
        yield from _literals(node.left)
        yield from _literals(node.right)


def _comments(node: cst.CSTNode) -> list[cst.Comment]:
    return [cst.ensure_type(comment, cst.Comment) for comment in matchers.findall(node, matchers.Comment())]


def _kept_lines(literals: list[cst.SimpleString | cst.FormattedString]) -> dict[str, str]:
    """The source of each line of a wrapped string, by its value."""
    simple = [literal for literal in literals if isinstance(literal, cst.SimpleString) and len(literal.quote) == 1]
    lines = {str(literal.evaluated_value): literal.value for literal in simple if "\n" not in literal.value}
    return {text: code for text, code in lines.items() if len(text) >= _LEAST_KEPT and len(literals) > 1}


def _lines(value: str, names: Mapping[str, str], literals: Mapping[str, str], speller: Speller, room: int) -> list[str]:
    kept = {**literals, **names}
    pattern = "|".join(map(re.escape, sorted(kept, key=len, reverse=True))) or "(?!)"
    lines: list[str] = []
    after_name = False
    for piece in filter(None, re.split(f"({pattern})", value)):
        first, *rest = [kept[piece]] if piece in kept else speller.wrapped(piece, room)
        lines += [f"+ {first}" if lines and (after_name or piece in names) else first, *rest]
        after_name = piece in names
    return lines or [speller.line("")]
