"""The tree of an expression: plain data, so that it can be hashed and sent to the worker as JSON."""

from collections.abc import Iterator
from typing import NamedTuple

CONSTANTS = ("pi", "e")


class Node(NamedTuple):
    """`op` is an operator or a function; or `number`, `name` or `label`, which carry `text`.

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
    def is_numeral(self) -> bool:
        return self.core.op == "number"


def number(text: str | int) -> Node:
    return Node("number", text=str(text))


def name(text: str) -> Node:
    return Node("name", text=text)


def apply(op: str, *args: Node) -> Node:
    return Node(op, args)
