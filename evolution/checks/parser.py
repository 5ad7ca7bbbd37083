"""Read an expression off the front of a run of tokens, and say where it stops and whether it could be misread."""

from collections.abc import Sequence
from typing import NamedTuple

from evolution.checks.tokens import Token
from evolution.checks.tree import Node, apply, name, number
from evolution.checks.vocabulary import LINKS, OPERATIVE, SCALES, UNIT_SYMBOLS

# Bounds the depth of a tree, and so the recursion of all that walks one.
MAX_TOKENS = 250
MAX_LABEL_WORDS = 4
_END = Token("stop", "", -1, -1)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Parsed(NamedTuple):
    tree: Node
    length: int
    ambiguous: bool


class _Unreadable(Exception):
    pass


def parse_prefix(tokens: Sequence[Token]) -> Parsed | None:
    """The expression with which the tokens begin."""
    parser = _Parser(tokens[:MAX_TOKENS])
    try:
        tree = parser.sum()
    except (_Unreadable, RecursionError):
        return None
    return Parsed(tree, parser.at, parser.ambiguous) if parser.at < MAX_TOKENS else None


def parse(tokens: Sequence[Token]) -> Parsed | None:
    """The expression that uses all of the tokens."""
    parsed = parse_prefix(tokens)
    return parsed if parsed and parsed.length == len(tokens) else None


class _Parser:
    """Recursive descent, one method for each level of precedence."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = list(tokens)
        self.at = 0
        self.ambiguous = False

    def peek(self, ahead: int = 0) -> Token:
        index = self.at + ahead
        return self.tokens[index] if 0 <= index < len(self.tokens) else _END

    def take(self) -> Token:
        self.at += 1
        return self.peek(-1)

    def accept(self, *texts: str) -> bool:
        found = self.peek().text in texts
        self.at += found
        return found

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise _Unreadable

    def touching(self, ahead: int = 0) -> bool:
        return self.peek(ahead - 1).end == self.peek(ahead).start

    def sum(self) -> Node:
        tree = self.product()
        while self.peek().text in ("+", "-") and not self.peek(-1).kind == self.peek(1).kind == "word":  # a hyphen
            tree = apply(self.take().text, tree, self.product())
        return tree

    def product(self) -> Node:
        tree, divided = self.signed(), False
        while True:
            if self.peek().text in ("/", "÷"):
                tree, divided = self.quotient(tree, divided=divided), True
            elif self.accept("*") or self.accept_of(tree):
                self.ambiguous |= divided and (self.peek().text, self.peek(1).text) == ("10", "^")  # 6 / 3 * 10^8
                tree, divided = apply("*", tree, self.signed()), False
            elif self.starts_factor():
                self.ambiguous |= divided  # 1/2x
                tree = apply("*", tree, self.juxtaposed())
            else:
                return tree

    def quotient(self, dividend: Node, *, divided: bool) -> Node:
        tight = self.touching() and self.peek().text == "/"
        self.take()
        divisor = self.signed()
        self.ambiguous |= divided and tight  # 6/1/2
        if not tight and self.peek().text == "/" and self.touching():  # 6 ÷ 1/2
            divisor = self.quotient(divisor, divided=True)
        if tight and not dividend.has("label") and divisor.op == "label":  # 1/2 kg is half a kilogram
            return divisor._replace(args=(apply("/", dividend, *divisor.args),))
        return apply("/", dividend, divisor)

    def juxtaposed(self) -> Node:
        """A factor with no sign before it. P(x) may be a call instead, and "12 (3 * 4)" a remark."""
        before, bracketed, spaced = self.peek(-1), self.peek().text == "(", not self.touching()
        factor = self.power()
        may_call = before.kind == "name" and (before.text[0].isupper() or not factor.args)
        self.ambiguous |= bracketed and (may_call or (spaced and before.kind != "close"))
        return factor

    def accept_of(self, left: Node) -> bool:
        """The "of" in "20% of 50" and "1/3 of 9"."""
        return left.op in ("%", "/") and self.peek(1).kind in ("number", "open") and self.accept("of")

    def starts_factor(self) -> bool:
        before, token = self.peek(-1), self.peek()
        is_remark = token.text == "(" and self.peek(1).kind == "word"
        if is_remark or (before.kind == "word" and before.text != "degrees"):
            return False
        return token.kind in ("name", "function", "open") and not self.at_differential()

    def at_differential(self) -> bool:
        return self.peek().text == "d" and self.peek(1).kind == "name"

    def signed(self) -> Node:
        return apply("neg", self.signed()) if self.accept("-") else self.labelled(self.power())

    def power(self) -> Node:
        tree = self.atom()
        while self.peek().text in ("!", "%"):
            self.ambiguous |= tree.op == "!"
            tree = apply(self.take().text, tree)
        if not self.accept("^"):
            return tree
        exponent = self.exponent()
        if self.peek(-1).kind == "number" and self.touching():  # x^1/2 and e^2x
            self.ambiguous |= (
                exponent.text == "1" if self.peek().text == "/" else tree.text == "e" and self.starts_factor()
            )
        return apply("^", tree, exponent)

    def exponent(self) -> Node:
        return apply("neg", self.exponent()) if self.accept("-") else self.power()

    def atom(self) -> Node:
        if derivative := self.derivative():
            return derivative
        token = self.take()
        if token.kind == "number":
            return self.mixed(number(token.text))
        if token.kind == "name":
            return self.variable(token.text)
        if token.kind == "function":
            return self.call(token.text)
        if token.kind != "open" and token.text != "|":
            raise _Unreadable
        tree = self.sum()
        self.expect(_CLOSERS.get(token.text, "|"))
        return apply("abs", tree) if token.text == "|" else tree

    def variable(self, text: str) -> Node:
        while self.touching() and self.accept("'"):
            text += "'"
        if self.peek().text == "(" and (text in ("f", "g", "h") or text.endswith("'")):
            return Node("call", (self.atom(),), text)
        return name(text)

    def mixed(self, whole: Node) -> Node:
        """A number, with the proper fraction that follows it in "1 1/2"."""
        for shape in ("# / #", "frac { # } { # }"):
            ahead = [self.peek(i) for i in range(len(shape.split()))]
            if [
                "#" if token.kind == "number" and "." not in token.text else token.text for token in ahead
            ] == shape.split():
                top, bottom = (token.text for token in ahead if token.kind == "number")
                if whole.text.isdecimal() and float(top) < float(bottom) and self.peek(-2).text != "^":
                    self.at += len(ahead)
                    return apply("mixed", whole, apply("/", number(top), number(bottom)))
        return whole

    def call(self, function: str) -> Node:
        if function in ("frac", "binom"):
            return apply("/" if function == "frac" else function, self.argument(), self.argument())
        if function == "integral":
            return self.integral()
        if function == "sqrt":
            return apply("root", self.atom(), self.atom()) if self.peek().text == "[" else apply("sqrt", self.atom())
        base = [self.argument()] if function == "log" and self.accept("_") else []
        exponent = self.argument() if self.accept("^") else None
        if exponent and exponent.op != "number":  # an inverse function
            raise _Unreadable
        bracketed = self.peek().kind == "open"
        operand = self.atom() if bracketed else self.power()
        while not bracketed and self.peek().kind == "name" and not self.at_differential():
            operand = apply("*", operand, self.power())
        tree = apply(function, self.labelled(operand), *base)
        return apply("^", tree, exponent) if exponent else tree

    def argument(self) -> Node:
        r"""The argument of a LaTeX command, which without braces is one character: \frac12."""
        token = self.peek()
        if token.kind != "number":
            return self.atom()
        if len(token.text) > 1 and token.text.isdecimal():
            self.tokens[self.at] = token._replace(text=token.text[1:])
            return number(token.text[0])
        return number(self.take().text)

    def derivative(self) -> Node | None:
        if self.peek().text not in ("d", "frac"):
            return None
        for shape in ("d / d #", "frac { d } { d # }"):
            ahead = [self.peek(i) for i in range(len(shape.split()))]
            variable = ahead[shape.split().index("#")]
            if variable.kind == "name" and [token.text for token in ahead] == shape.replace("#", variable.text).split():
                self.at += len(ahead)
                operand = self.power() if self.peek().kind == "open" else self.product()
                return apply("derivative", operand, name(variable.text))
        return None

    def integral(self) -> Node:
        limits = []
        if self.accept("_"):
            limits.append(self.argument())
            self.expect("^")
            limits.append(self.argument())
        integrand = self.sum()
        self.expect("d")
        if self.peek().kind != "name":
            raise _Unreadable
        return apply("integral", integrand, name(self.take().text), *limits)

    def labelled(self, tree: Node) -> Node:
        """A value with the unit or noun that follows it."""
        if self.peek().text.lower() in SCALES:
            tree = apply("scaled", tree, number(SCALES[self.take().text.lower()]))
        is_share = tree.op in ("/", "%") or self.peek(-2).text == "/"
        parts: list[str] = []
        while tree.op != "name" and len(parts) < 2 * MAX_LABEL_WORDS and self.starts_label(0, parts):
            parts.append(self.take().text)
            parts[-1] += self.unit_exponent()
            if self.peek().text in ("/", "*") and self.starts_label(1, parts):
                parts.append(self.take().text)
        self.ambiguous |= parts[:1] == ["of"] and is_share  # 1/3 of Tom's share
        return Node("label", (tree,), " ".join(parts)) if parts else tree

    def starts_label(self, ahead: int, parts: list[str]) -> bool:
        token = self.peek(ahead)
        if token.kind == "name":  # the s of m/s
            return bool(parts) and token.text in UNIT_SYMBOLS and self.peek(ahead + 1).kind != "number"
        if token.text == "of" and self.peek(ahead + 1).kind != "word":
            return False
        return token.kind == "word" and token.text.lower() not in LINKS and token.text not in OPERATIVE

    def unit_exponent(self) -> str:
        if not self.accept("^"):
            return ""
        exponent = self.exponent()
        if not exponent.is_numeral:
            raise _Unreadable
        return f"^{'-' if exponent.op == 'neg' else ''}{exponent.core.text}"
