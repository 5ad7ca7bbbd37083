"""The tree of an expression: plain data, so that it can be hashed and sent to the worker as JSON."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

CONSTANTS = ("pi", "e")


class Node(NamedTuple):
    """`op` is an operator or a function; or `number`, `name`, `call` or `label`, which carry `text`.

    A label is the unit or noun after a value: "3 m/s" is a label with the text "m / s" around the number 3.
    """

    op: str
    args: tuple["Node", ...] = ()
    text: str = ""

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    def texts(self, op: str) -> list[str]:
        return [node.text for node in self.walk() if node.op == op]

    def has(self, *ops: str) -> bool:
        return any(node.op in ops for node in self.walk())

    @property
    def variables(self) -> set[str]:
        return set(self.texts("name")).difference(CONSTANTS)

    @property
    def core(self) -> "Node":
        """The expression inside any sign, label or percent sign."""
        return self.args[0].core if self.op in ("neg", "label", "%") else self

    @property
    def last(self) -> "Node":
        """The last factor, which is where the unit of "3/4 cup" or "2 * 10^3 m" stands."""
        return self.args[-1].last if self.op in ("*", "/", "neg") else self

    @property
    def is_numeral(self) -> bool:
        return self.core.op == "number"

    @property
    def is_worked_out(self) -> bool:
        """Whether this is a numeral, or a fraction of two."""
        core = self.core
        return core.op in ("number", "mixed", "scaled") or (core.op == "/" and all(a.is_numeral for a in core.args))

    @property
    def has_decimals(self) -> bool:
        return any("." in text for text in self.texts("number"))

    @property
    def size(self) -> int:
        return sum(1 for _ in self.walk())

    def substitute(self, replacements: Mapping["Node", "Node"]) -> "Node":
        if self in replacements:
            return replacements[self]
        return self._replace(args=tuple(arg.substitute(replacements) for arg in self.args)) if self.args else self


def number(text: str | int) -> Node:
    return Node("number", text=str(text))


def name(text: str) -> Node:
    return Node("name", text=text)


def apply(op: str, *args: Node) -> Node:
    return Node(op, args)
