"""Find the chains of relations in a text, such as `A = 3 * 4 = 12`, and note which of their sides are surely whole."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from evolution.checks.parser import MAX_TOKENS, Parsed, parse, parse_prefix
from evolution.checks.tokens import ANNOTATION, Token, tokenize
from evolution.checks.tree import Node
from evolution.checks.vocabulary import (
    AMOUNTS,
    CONDITIONAL,
    CONNECTIVES,
    LINKS,
    NEGATING,
    OPERATIVE,
    REJECTING,
    SUPPOSING,
    is_measure,
)


class Side(NamedTuple):
    """One expression of a chain. It is `sure` if it has one reading and nothing beside it could belong to it."""

    tree: Node
    text: str
    tokens: Sequence[Token]
    sure: bool

    @property
    def start(self) -> int:
        return self.tokens[0].start

    @property
    def end(self) -> int:
        return self.tokens[-1].end

    @property
    def unlabelled(self) -> Sequence[Token]:
        """The tokens before the unit or noun at the end."""
        last = self.tree.last
        if last.op != "label":
            return self.tokens
        parts = [part.partition("^")[0] for part in last.text.split()]
        starts = [i for i, token in enumerate(self.tokens) if token.text == parts[0]]
        return self.tokens[: starts[-parts.count(parts[0])]]


class Chain(NamedTuple):
    """Sides, the relations between them, and the words of the sentence before them.

    A chain may have one side only, when what stands across the sign is prose: "the total cost = 12".
    """

    sides: list[Side]
    relations: list[str]
    lead: list[str]


class Reading:
    """A text, its tokens, its words in lower case and its chains."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = _join_lines(tokenize(text))
        self.words = {token.text.lower() for token in self.tokens if token.kind == "word"}
        self.chains = list(self._chains(self.tokens))
        self.annotations = [
            chain for match in ANNOTATION.finditer(text) for chain in self._chains(tokenize(text, *match.span(1)))
        ]

    def side(self, tokens: Sequence[Token], parsed: Parsed, *, whole: bool = True) -> Side:
        tokens = tokens[: parsed.length]
        return Side(parsed.tree, self.excerpt(tokens[0].start, tokens[-1].end), tokens, whole and not parsed.ambiguous)

    def excerpt(self, start: int, end: int) -> str:
        """A part of the text on one line, with any brace that it opens closed."""
        text = " ".join(self.text[start:end].split())
        return text + "}" * (text.count("{") - text.count("}"))

    def expressions(self, tokens: Sequence[Token]) -> Iterator[Side]:
        """Every expression among the tokens, whether or not it is in a chain."""
        at = 0
        while at < len(tokens):
            rest = tokens[at : at + MAX_TOKENS]
            parsed = None if rest[0].kind in ("word", "stop") else parse_prefix(rest)
            if parsed:
                yield self.side(rest, parsed)
            at += parsed.length if parsed else 1

    def is_supposed(self, chain: Chain) -> bool:
        """Whether the text may be trying the chain out, or rejecting it, rather than asserting it."""
        if self.words & REJECTING or SUPPOSING.intersection(chain.lead):
            return True
        after = [token for token in self.tokens if token.start >= chain.sides[-1].end]
        # In "3 * 4 = 12 eggs, not 7" it is the 7 that is denied.
        contrasts = {
            word.start
            for before, word, number in zip(after, after[1:], after[2:], strict=False)
            if before.text == "," and word.text == "not" and number.kind == "number"
        }
        later = _words([token for token in after if token.start not in contrasts])
        if any(token.kind == "name" for token in self.tokens):
            return bool(self.words & NEGATING or CONDITIONAL.intersection(chain.lead) or later[:1] == ["or"])
        # With no variable to try values for, "if" and "not" are mostly a part of the story.
        return bool(NEGATING.intersection(later + chain.lead[-1:]) or CONDITIONAL.intersection(chain.lead[-1:]))

    def outside_chains(self) -> list[Token]:
        spans = [(chain.sides[0].start, chain.sides[-1].end) for chain in self.chains]
        return [token for token in self.tokens if not any(start <= token.start < end for start, end in spans)]

    def _chains(self, tokens: list[Token]) -> Iterator[Chain]:
        for clause, lead in _clauses(tokens):
            signs = [i for i, token in enumerate(clause) if token.kind == "relation"]
            if not signs:
                continue
            chain = None
            for before, after in pairwise([-1, *signs, len(clause)]):
                segment = clause[before + 1 : after]
                if before >= 0 and (head := self._head(segment)):
                    if chain:
                        chain.relations.append(clause[before].text)
                    chain = chain or Chain([], [], lead + _words(clause[:before]))
                    chain.sides.append(head)
                    if len(head.tokens) == len(segment) and after < len(clause):
                        continue
                if chain:
                    yield chain
                tail = self._tail(segment) if after < len(clause) else None
                chain = tail and Chain([tail], [], lead + _words(clause[: after - len(tail.tokens)]))

    def _head(self, segment: list[Token]) -> Side | None:
        """The expression that follows a sign."""
        parsed = parse_prefix(segment)
        if parsed is None:
            return None
        return self.side(segment, parsed, whole=_ends_cleanly(segment[parsed.length - 1], segment[parsed.length :]))

    def _tail(self, segment: list[Token]) -> Side | None:
        """The longest expression that comes before a sign."""
        for start in range(max(0, len(segment) - MAX_TOKENS), len(segment)):
            if segment[start].kind != "word" and (parsed := parse(segment[start:])):
                # In "the time for 3 laps = ..." the number is a part of a name.
                is_in_name = parsed.tree.is_numeral and not (LINKS | CONNECTIVES).issuperset(_words(segment[:start]))
                is_in_name |= _is_heading(segment[:start], segment[start:])
                whole = not is_in_name and _starts_cleanly(segment[:start], segment[start])
                return self.side(segment[start:], parsed, whole=whole)
        return None


def _words(tokens: Sequence[Token]) -> list[str]:
    return [token.text.lower() for token in tokens if token.kind == "word"]


def _join_lines(tokens: list[Token]) -> list[Token]:
    """A line that starts with a sign, or follows one, continues the line before."""
    joined: list[Token] = []
    for token in tokens:
        while joined and joined[-1].text == "\n" and (token.kind == "relation" or token.text in ("+", "*")):
            joined.pop()
        if not (token.text == "\n" and joined and joined[-1].text in ("+", "-", "*", "/", "÷")):
            joined.append(token)
    return joined


def _clauses(tokens: list[Token]) -> Iterator[tuple[list[Token], list[str]]]:
    """Runs of tokens between stops, each with the earlier words of its sentence."""
    lead: list[str] = []
    start = depth = 0
    for i, token in enumerate([*tokens, Token("stop", ".", -1, -1)]):
        depth = max(0, depth + (token.kind == "open") - (token.kind == "close"))
        if token.kind == "stop" and not (depth and token.text == ","):
            yield tokens[start:i], lead
            lead = [] if token.text == "." else (lead + _words(tokens[start:i]))[-MAX_TOKENS:]
            start, depth = i + 1, 0


def _is_heading(before: list[Token], side: list[Token]) -> bool:
    """Whether a dash may follow a name, as in "Day 3 - 5 + 2", or mark a range, as in "pages 10-20"."""
    if not before or before[-1].kind != "word" or len(side) < 3 or side[1].text != "-":
        return False
    word, (first, dash, second) = before[-1].text, side[:3]
    if word.lower() in LINKS | CONNECTIVES or not (first.text.isdecimal() and second.kind == "number"):
        return False
    is_rising = float(first.text) < float(second.text)
    is_range = len(side) == 3 and first.end == dash.start and dash.end == second.start
    return is_rising if is_range else len(side) > 3 and (is_measure(word) or (is_rising and word.istitle()))


def _starts_cleanly(before: list[Token], first: Token) -> bool:
    if before and before[-1].text == "(":
        return len(before) == 1 or before[-2].kind == "word"
    if not before:
        return True
    if before[-1].kind != "word" or first.text == "-" or (first.kind == "open" and before[-1].end == first.start):
        return False
    if is_measure(before[-1].text) and len(before) > 1 and before[-2].kind != "word":  # 2 kg (3 m/s)
        return False
    recent = [token.text.lower() for token in before[-2:]]
    if recent[-1] == "of":
        return recent[0] in AMOUNTS
    return OPERATIVE.isdisjoint(recent) and recent[-1] not in ("by", "from", "into")


def _ends_cleanly(last: Token, after: list[Token]) -> bool:
    if not after or after[0].text == ")":
        return True
    if after[0].kind != "word" and (after[0].text != "(" or after[0].start == last.end):
        return False
    if last.kind == "name" and len(after[0].text) == 2 and after[0].text not in LINKS:  # the "ab" of "pi ab"
        return False
    # "2 hours and 15 minutes"
    is_compound = is_measure(last.text) and any(token.kind == "number" for token in after[:2])
    return not is_compound and OPERATIVE.isdisjoint(_words(after[:3]))
