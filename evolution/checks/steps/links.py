"""Judge one link of a chain, by whichever checker suits its two sides."""

from typing import NamedTuple

from evolution.checks.arithmetic import evaluate
from evolution.checks.chains import Chain, Reading
from evolution.checks.isolated.worker import Worker
from evolution.checks.problems.tasks import Task
from evolution.checks.relations.notations import other_readings
from evolution.checks.relations.numeric import compare, compare_units
from evolution.checks.relations.sampling import degree
from evolution.checks.relations.symbolic import compare_calculus, compare_identity
from evolution.checks.result import StepCheck, consistent, proved, undecided
from evolution.checks.steps.equations import Equations
from evolution.checks.steps.scope import Scope
from evolution.checks.tree import Node
from evolution.checks.vocabulary import DEFINING, REWRITING, SCALE_MODELS


class Link(NamedTuple):
    """Two neighbouring sides, with known functions written out. `supposed` links are tried, not asserted."""

    left: Node
    relation: str
    right: Node
    texts: tuple[str, str]
    chain: Chain
    supposed: bool

    @property
    def text(self) -> str:
        return f" {self.relation} ".join(self.texts)


class LinkJudge:
    def __init__(self, problem: Reading, task: Task | None, scope: Scope, worker: Worker) -> None:
        self.task, self.scope, self.worker = task, scope, worker
        self.equations = Equations(task)
        self.has_scale = not problem.words.isdisjoint(SCALE_MODELS)
        self.constrained = {text for chain in problem.chains for side in chain.sides for text in side.tree.variables}

    def judge(self, chain: Chain, at: int, *, supposed: bool, prove: bool) -> StepCheck:
        """The verdict on the link after side `at`. SymPy is slow, so it is asked for a proof only with `prove`."""
        left, right = chain.sides[at : at + 2]
        a, b = self.scope.inline(left.tree), self.scope.inline(right.tree)
        link = Link(a, chain.relations[at], b, (left.text, right.text), chain, supposed)
        is_sure = left.sure and right.sure
        check = self._check(link, is_sure=is_sure, prove=prove and is_sure)
        if check.status == "refuted" and (supposed or not is_sure or _carries_on(chain, at)):
            return undecided()
        return consistent(check.detail) if check.status == "proved" and not is_sure else check

    def _check(self, link: Link, *, is_sure: bool, prove: bool) -> StepCheck:
        left, right = link.left, link.right
        if left.has("call") or right.has("call"):
            return undecided()
        if left.has("derivative", "integral") or right.has("derivative", "integral"):
            return self._calculus(link)
        if not (left.variables or right.variables):
            check = self._closed(link)
            return self._proved(check, link) if prove else check
        if link.relation != "=":
            return self._named(link)
        identity = compare_identity(left, right, link.text)
        if identity.status == "consistent":
            return self._proved(identity, link) if prove else identity
        if identity.status == "refuted" and self._claims_identity(link):
            return identity
        named = self._named(link)
        is_plain = is_sure and (len(link.chain.sides) == 2 or left.op == "name")
        is_new = (
            link.supposed or not is_plain or link.chain.lead[-1:] == ["and"] or not DEFINING.isdisjoint(link.chain.lead)
        )
        followed = self.equations.follow(left, right, link.text, is_new=is_new)
        return followed if named.status == "undecided" or followed.status in ("proved", "refuted") else named

    def _calculus(self, link: Link) -> StepCheck:
        if link.relation != "=":
            return undecided()
        check = compare_calculus(link.left, link.right, link.text, self.worker)
        # A derivative may be set equal to a number in order to solve for the variable.
        is_condition = link.left.has("derivative") and not link.right.variables
        return undecided() if check.status == "refuted" and is_condition else check

    def _closed(self, link: Link) -> StepCheck:
        check = self._numbers(link.left, link.right, link)
        # "0 = 1" ends a proof by contradiction.
        is_bare = link.left.is_numeral and link.right.is_numeral and len(link.chain.sides) == 2
        return undecided() if is_bare and check.category == "algebra" and link.relation in "=≈" else check

    def _numbers(self, left: Node, right: Node, link: Link) -> StepCheck:
        check = self._as_read(left, right, link)
        others = (self._as_read(a, b, link) for a, b in other_readings(left, right, link.text))
        is_excused = check.status == "refuted" and any(other.status in ("proved", "consistent") for other in others)
        return undecided() if is_excused else check

    def _as_read(self, left: Node, right: Node, link: Link) -> StepCheck:
        may_convert = link.relation == "=" and not self.has_scale
        physical = compare_units(left, right, link.texts, self.worker) if may_convert else None
        return physical or compare(left, link.relation, right, link.texts)

    def _named(self, link: Link) -> StepCheck:
        """The verdict with the values of the names put in."""
        bindings = self.scope.bindings(link.left, link.right)
        left, right = self.scope.resolve(link.left), self.scope.resolve(link.right)
        if left.variables or right.variables:
            return undecided()
        check = self._numbers(left, right, link)
        if check.status == "refuted":
            # A letter may have been given a new meaning, unless the right side plainly puts values in for the left.
            is_substitution = not link.right.variables and link.right.size >= link.left.size > 2
            is_fixed = all(binding.defined or (binding.steady and is_substitution) for binding in bindings)
            return check if is_fixed else undecided()
        is_exact = all(binding.exact for binding in bindings)
        return consistent(check.detail) if check.status == "proved" and not is_exact else check

    def _claims_identity(self, link: Link) -> bool:
        """Whether an equation is offered as true for all values, rather than as one to be solved."""
        left, right, variables = link.left, link.right, link.left.variables
        if variables != right.variables or "i" in variables or self.scope.bindings(left):
            return False
        if self.task and self.task.goal in ("simplify", "expand", "factor"):
            return variables <= self.task.subject.variables and "name" not in (left.op, right.op)
        if REWRITING.isdisjoint(link.chain.lead) or _is_product(left) == _is_product(right):
            return False
        is_free = variables.isdisjoint(self.constrained) or (len(variables) == 1 and degree(left) == degree(right))
        return is_free and not self.equations.is_restated(left, right)

    def _proved(self, check: StepCheck, link: Link) -> StepCheck:
        """Turn agreement at samples, or in floating point, into a proof."""
        if check.status != "consistent" or link.relation != "=" or link.left.has("label") or link.right.has("label"):
            return check
        is_rounded = not link.left.variables and link.right.has_decimals
        is_proved = not is_rounded and self.worker.ask("algebra.identical", link.left, link.right)
        return proved(check.detail) if is_proved else check


def _carries_on(chain: Chain, at: int) -> bool:
    """Whether the next side starts from this one's result, as in the running total "3 + 4 = 7 * 2 = 14"."""
    following = chain.sides[at + 1]
    if at + 2 == len(chain.sides) or following.tokens[0].kind == "open" or chain.sides[0].tree.op == "name":
        return False
    value, tree = evaluate(chain.sides[at].tree), following.tree
    while value is not None and tree.op in ("+", "-", "*", "/"):
        tree = tree.args[0]
        if tree.is_worked_out and evaluate(tree) == value:
            return True
    return False


def _is_product(tree: Node) -> bool:
    return tree.op in ("*", "^") and tree.has("+", "-")
