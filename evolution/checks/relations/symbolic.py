"""Judge an equation with variables: an identity, a derivative or an integral."""

from evolution.checks.isolated.worker import Worker
from evolution.checks.relations.sampling import counterexample, trials
from evolution.checks.result import StepCheck, consistent, proved, refuted, undecided
from evolution.checks.tree import Node


def compare_identity(left: Node, right: Node, equation: str) -> StepCheck:
    """`consistent` if the sides agree at every sample, `refuted` if the equation is no identity."""
    outcomes = []
    for point, held in trials(left, "=", right):
        if held is False:
            return refuted(f"{equation} is false: {counterexample(left, right, point)}", "counterexample")
        outcomes.append(held)
    return consistent(f"{equation} holds") if outcomes.count(True) > 2 else undecided()


def compare_calculus(left: Node, right: Node, equation: str, worker: Worker) -> StepCheck:
    """The verdict on an equation with a derivative or an integral in it."""
    if _is_indefinite(left) and not right.has("integral"):
        held = worker.ask("algebra.antiderivative", *left.args, right)
    elif any(_is_indefinite(node) for side in (left, right) for node in side.walk()):
        return undecided()
    else:
        held = worker.ask("algebra.identical", left, right)
    if held:
        return proved(f"{equation} holds")
    # Any other letter may be a function of the variable, or stand for the result.
    variables = {node.args[1].text for node in left.walk() if node.op in ("derivative", "integral")}
    is_closed = len(variables) == 1 and left.variables | (right.variables - {"C", "c"}) == variables
    return refuted(f"{equation} is false") if held is False and is_closed else undecided()


def _is_indefinite(tree: Node) -> bool:
    return tree.op == "integral" and len(tree.args) == 2
