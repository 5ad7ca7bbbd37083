"""Judge an answer to a problem that was wholly understood, with no reference answer."""

from fractions import Fraction

from evolution.checks.answers.finals import marked_answer
from evolution.checks.answers.structure import Answer, Group, items_of, read_answer, without_name
from evolution.checks.arithmetic import evaluate, show
from evolution.checks.isolated.worker import Worker
from evolution.checks.parser import parse
from evolution.checks.problems.tasks import Task
from evolution.checks.relations.notations import may_be_equal
from evolution.checks.relations.numeric import rounding
from evolution.checks.relations.sampling import linear_root
from evolution.checks.relations.symbolic import compare_calculus, compare_identity
from evolution.checks.result import StepCheck, proved, refuted, undecided
from evolution.checks.tree import Node, name


def grade(task: Task, answer: str, worker: Worker) -> StepCheck:
    """`proved` needs the right value in the form that was asked for; `refuted` needs a wrong value."""
    answer = marked_answer(answer) or answer.strip()
    items = items_of(read_answer(answer))
    trees = _expressions(items)
    if not trees or (len(trees) > 1 and task.goal != "solve"):
        return undecided("the answer is not one expression")
    if task.goal == "solve":
        names = [item[0].text for item in items if isinstance(item, list) and without_name(item) != item]
        if not all(is_unknown(task, text) for text in names):
            return undecided("the answer is for another variable")
        return _grade_roots(task.subject, trees, answer, worker)
    check = _grade_value(task.subject, trees[0], answer, worker)
    if check.status == "proved" and not _is_finished(task, trees[0], worker):
        return undecided(f"{answer} has the right value, but not the form that was asked for")
    return check


def is_unknown(task: Task, letter: str) -> bool:
    """Whether the letter names what is solved for. The roots for x may be called x_1 and x_2."""
    return not task.subject.variables.isdisjoint((letter, letter.partition("_")[0]))


def _expressions(items: list[Answer]) -> list[Node]:
    trees = []
    for item in items:
        parsed = None if isinstance(item, Group) else parse(without_name(item))
        if not parsed or parsed.ambiguous or parsed.tree.has("label", "call") or "i" in parsed.tree.variables:
            return []
        trees.append(parsed.tree)
    return trees


def _grade_value(subject: Node, tree: Node, answer: str, worker: Worker) -> StepCheck:
    value, given = evaluate(subject), evaluate(tree)
    if isinstance(value, Fraction) and isinstance(given, Fraction) and value == given:
        return proved(f"the value is {show(value)}")
    if value is not None and given is not None and abs(Fraction(value) - Fraction(given)) < rounding(tree, result=True):
        return undecided(f"{answer} is right only after rounding")
    if may_be_equal(subject, tree):
        return undecided(f"{answer} is right if a dot parts thousands")
    if subject.has("derivative", "integral"):
        check = compare_calculus(subject, tree, f"the result {answer}", worker)
        return undecided() if check.status == "refuted" and tree.has_decimals else check
    if not tree.variables <= subject.variables:
        return undecided("the answer has a variable that the problem does not")
    check = compare_identity(subject, tree, f"the result {answer}")
    if check.status == "refuted":
        return check if value is None else refuted(f"the value is {show(value)}, not {answer}")
    return proved(f"{answer} is equal to it") if worker.ask("algebra.identical", subject, tree) else undecided()


def _grade_roots(difference: Node, trees: list[Node], answer: str, worker: Worker) -> StepCheck:
    if any(tree.variables for tree in trees):
        return undecided("the answer is not a list of numbers")
    root, values = linear_root(difference), [evaluate(tree) for tree in trees]
    if root is not None and all(isinstance(value, Fraction) for value in values):
        held = set(values) == {root}
        if not held and len(trees) == 1 and abs(root - Fraction(values[0] or 0)) >= rounding(trees[0], result=True):
            return refuted(f"the solution is {show(root)}, not {answer}")
    else:
        held = worker.ask("algebra.are_the_roots", difference, name(*difference.variables), trees)
    if held and all(tree.is_worked_out or tree.has("sqrt", "root", "name", "ln", "log") for tree in trees):
        return proved(f"{answer} solves the equation, and nothing else does")
    if held is False and not any(tree.has_decimals for tree in trees):
        return refuted(f"the real solutions of the equation are not {answer}")
    return undecided()


def _is_finished(task: Task, tree: Node, worker: Worker) -> bool:
    """Whether the answer does the work, rather than restating the problem."""
    if tree.has("derivative", "integral"):
        return False
    if task.goal == "factor":
        return bool(task.subject.variables and worker.ask("algebra.is_factored", tree))
    if task.goal == "expand":
        return not any(node.op in ("*", "^") and node.has("+", "-") for node in tree.walk())
    if not tree.variables and isinstance(evaluate(tree), Fraction):
        return tree.is_worked_out and (tree.is_numeral or tree != task.subject)
    is_reduced = tree.size < task.subject.size or task.subject.op == "sqrt"
    return task.subject.has("derivative", "integral") or (is_reduced and tree != task.subject)
