"""The named quantities, functions and equations that a solution has set up so far."""

from typing import NamedTuple

from evolution.checks.arithmetic import evaluate
from evolution.checks.chains import Chain
from evolution.checks.tree import Node, apply

# Names defined by other names could otherwise double in size at every step.
_MAX_NODES = 100


class Binding(NamedTuple):
    """What a name stands for.

    `steady`: it was given once, outside any supposition. `defined`: it was introduced as short for a calculation, so
    a later value for it is a result and not a new meaning. `exact`: nothing unchecked lies behind its value.
    """

    value: Node
    steady: bool
    defined: bool = False
    exact: bool = False


class Scope:
    def __init__(self) -> None:
        self.names: dict[Node, Binding] = {}
        self.functions: dict[str, tuple[Node, Node] | None] = {}

    def bindings(self, *trees: Node) -> list[Binding]:
        return [self.names[node] for tree in trees for node in tree.walk() if node in self.names]

    def resolve(self, tree: Node) -> Node:
        """The tree with the known names replaced by their values."""
        return tree.substitute({node: self.names[node].value for node in tree.walk() if node in self.names})

    def inline(self, tree: Node) -> Node:
        """The tree with calls of known functions, and of their derivatives, written out."""
        calls = {}
        for node in tree.walk():
            definition = self.functions.get(node.text.rstrip("'")) if node.op == "call" else None
            if definition and ("'" not in node.text or node.args[0] == definition[0]):
                parameter, body = definition
                for _ in range(node.text.count("'")):
                    body = apply("derivative", body, parameter)
                calls[node] = body.substitute({parameter: node.args[0]})
        return tree.substitute(calls) if calls else tree

    def define_function(self, chain: Chain) -> None:
        """Take in "f(x) = ...". A function that is defined twice is forgotten."""
        head = chain.sides[0].tree
        if head.op == "call" and head.args[0].op == "name" and chain.relations[:1] == ["="]:
            body = chain.sides[1]
            is_plain = (
                body.sure and body.tree.variables == head.args[0].variables and not body.tree.has("call", "label")
            )
            is_new = head.text not in self.functions and chain.sides[0].sure
            self.functions[head.text] = (head.args[0], body.tree) if is_plain and is_new else None

    def bind(self, chain: Chain, *, supposed: bool, defining: bool, exact: bool) -> None:
        """Take in "name = ... = value"."""
        head, last = chain.sides[0], chain.sides[-1]
        if head.tree.op != "name" or not head.tree.variables or not chain.relations:
            return
        value, known = self.resolve(last.tree), self.names.pop(head.tree, None)
        number = evaluate(value)
        if number is None or value.size > _MAX_NODES or set(chain.relations) != {"="} or not last.sure:
            return
        is_same = known is not None and evaluate(known.value) == number
        steady = head.sure and not supposed and (known is None or (known.steady and is_same))
        defined = steady and (known.defined if known else defining and not last.tree.is_worked_out)
        self.names[head.tree] = Binding(value, steady, defined, exact)
