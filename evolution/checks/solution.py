"""Check the steps of a solution in order, carrying what each one sets up into the next."""

from collections.abc import Iterator
from fractions import Fraction

from evolution.checks.arithmetic import evaluate
from evolution.checks.chains import Chain, Reading, Side
from evolution.checks.equations import Equations
from evolution.checks.extraction import marked_answer
from evolution.checks.grading import grade
from evolution.checks.numeric import compare, compare_units
from evolution.checks.problems import understand
from evolution.checks.result import StepCheck, combined, consistent, proved, undecided
from evolution.checks.scope import Scope
from evolution.checks.symbolic import compare_calculus, compare_identity
from evolution.checks.tokens import Token
from evolution.checks.tree import Node
from evolution.checks.vocabulary import CONNECTIVES, DEFINING, DENYING, OTHER_ARITHMETIC, REWRITING, SUPPOSING
from evolution.checks.worker import Worker


class Solution:
    """The state of one solution. Give it the steps in order."""

    def __init__(self, problem: str, worker: Worker) -> None:
        self.worker = worker
        self.task = understand(problem)
        self.scope = Scope()
        self.equations = Equations(self.task)
        reading = Reading(problem)
        self.is_ordinary = reading.words.isdisjoint(OTHER_ARITHMETIC)
        self.has_scale = not reading.words.isdisjoint({"scale", "map", "represents"})
        self.is_arithmetic = self.task is not None and isinstance(evaluate(self.task.subject), Fraction)
        for chain in reading.chains:
            self.scope.define_function(chain)
            self.scope.bind(chain, supposed=not SUPPOSING.isdisjoint(chain.lead), defining=False, exact=False)

    def check(self, step: str) -> StepCheck:
        reading = Reading(step)
        self.is_ordinary &= reading.words.isdisjoint(OTHER_ARITHMETIC)
        self.equations.next_step()
        is_first = not self.scope.names
        is_denying = not reading.words.isdisjoint(DENYING)
        answer = marked_answer(step) if self.task else None
        loose = _outside_chains(reading)
        restated = self._restatement(reading, loose) if is_first else None
        complete = _only_connects([token for token in loose if not (restated and token in restated.tokens)], answer)
        checks = []
        for chain in reading.chains + reading.annotations:
            supposed = is_denying or not SUPPOSING.isdisjoint(chain.lead)
            checks += self._chain(chain, supposed=supposed, prove=complete)
        if restated and self.task:
            texts = (restated.text, "the problem's expression")
            checks.append(compare(self.scope.resolve(restated.tree), "=", self.task.subject, texts))
        if self.task and answer and not is_denying:
            checks.append(grade(self.task, answer, self.worker))
        return combined(checks, complete=complete)

    def _restatement(self, reading: Reading, loose: list[Token]) -> Side | None:
        """The "A * B" of a step that cuts the problem's whole expression into named parts."""
        if not (self.task and self.is_arithmetic):
            return None
        parts = [chain.sides for chain in reading.chains if chain.relations and chain.sides[0].tree.op == "name"]
        numerals = sum(len(sides[1].tree.texts("number")) for sides in parts)
        if len(parts) < 2 or numerals != len(self.task.subject.texts("number")):
            return None
        names = {sides[0].tree.text for sides in parts}
        return next((side for side in reading.expressions(loose) if side.sure and side.tree.variables == names), None)

    def _chain(self, chain: Chain, *, supposed: bool, prove: bool) -> list[StepCheck]:
        defining = not DEFINING.isdisjoint(chain.lead)
        checks = list(self._links(chain, supposed=supposed, prove=prove)) or [undecided()]
        head = chain.sides[0].tree
        is_fresh = head.op == "name" and head not in self.scope.names and bool(head.variables)
        if is_fresh and self.is_arithmetic and chain.relations[:1] == ["="] and not chain.sides[1].tree.variables:
            checks[0] = proved(f"{head.text} names {chain.sides[1].text}")
        exact = all(check.status == "proved" for check in checks)
        self.scope.bind(chain, supposed=supposed, defining=defining or self.is_arithmetic, exact=exact)
        return checks

    def _links(self, chain: Chain, *, supposed: bool, prove: bool) -> Iterator[StepCheck]:
        for at, (left, relation, right) in enumerate(chain.links()):
            check = self._link(chain, left, relation, right, supposed=supposed, prove=prove)
            is_sure = left.sure and right.sure
            if check.status == "refuted":
                is_running = at + 2 < len(chain.sides) and _carries_on(left.tree, right.tree)
                if supposed or is_running or not is_sure or not self.is_ordinary:
                    check = undecided()
            yield consistent(check.detail) if check.status == "proved" and not is_sure else check

    def _link(self, chain: Chain, left: Side, relation: str, right: Side, *, supposed: bool, prove: bool) -> StepCheck:
        texts, equation = (left.text, right.text), f"{left.text} {relation} {right.text}"
        a, b = self.scope.inline(left.tree), self.scope.inline(right.tree)
        if a.has("derivative", "integral") or b.has("derivative", "integral"):
            # A derivative may be set equal to a number in order to solve for the variable.
            check = compare_calculus(a, b, equation, self.worker) if relation == "=" else undecided()
            return undecided() if check.status == "refuted" and a.has("derivative") and not b.variables else check
        if a.has("call") or b.has("call"):
            return undecided()
        if not (a.variables or b.variables):
            check = self._numbers(a, relation, b, texts)
            # "0 = 1" ends a proof by contradiction, and "day 2 = 14" is no equation.
            is_bare = a.is_numeral and b.is_numeral and len(chain.sides) == 2 and relation in "=≈"
            if check.status == "refuted" and is_bare and check.category != "units":
                return undecided()
            return self._proved(check, a, relation, b) if prove else check
        if relation == "=":
            identity = compare_identity(a, b, equation)
            if identity.status == "consistent":
                return self._proved(identity, a, relation, b) if prove else identity
            if identity.status == "refuted" and self._claims_identity(chain, a, b):
                return identity
        check = self._named(a, relation, b, texts)
        if relation == "=" and left.sure and right.sure and len(chain.sides) > 1:
            followed = self.equations.follow(a, b, equation, supposed=supposed or not DEFINING.isdisjoint(chain.lead))
            return followed if check.status == "undecided" else check
        return check

    def _numbers(self, left: Node, relation: str, right: Node, texts: tuple[str, str]) -> StepCheck:
        physical = compare_units(left, right, texts, self.worker) if relation == "=" and not self.has_scale else None
        return physical or compare(left, relation, right, texts)

    def _named(self, left: Node, relation: str, right: Node, texts: tuple[str, str]) -> StepCheck:
        """The verdict with the values of the names put in."""
        bindings = self.scope.bindings(left, right)
        a, b = self.scope.resolve(left), self.scope.resolve(right)
        if a.variables or b.variables:
            return undecided()
        check = self._numbers(a, relation, b, texts)
        if check.status == "refuted":
            is_substitution = left.op != "name" and not right.variables and right.size >= left.size
            is_fixed = all(binding.defined or (binding.steady and is_substitution) for binding in bindings)
            return check if is_fixed else undecided()
        is_exact = all(binding.exact for binding in bindings)
        return consistent(check.detail) if check.status == "proved" and not is_exact else check

    def _claims_identity(self, chain: Chain, left: Node, right: Node) -> bool:
        """Whether an equation is offered as true for all values, rather than as one to be solved."""
        if left.variables != right.variables or "i" in left.variables or self.scope.bindings(left):
            return False
        if self.task and self.task.goal in ("simplify", "expand", "factor"):
            return left.variables <= self.task.subject.variables
        is_rewrite = _is_product(left) != _is_product(right) and not self.equations.is_restated(left, right)
        return is_rewrite and not REWRITING.isdisjoint(chain.lead)

    def _proved(self, check: StepCheck, left: Node, relation: str, right: Node) -> StepCheck:
        """Turn agreement at samples, or in floating point, into a proof."""
        may_prove = check.status == "consistent" and relation == "=" and not (left.has("label") or right.has("label"))
        return proved(check.detail) if may_prove and self.worker.ask("algebra.identical", left, right) else check


def _outside_chains(reading: Reading) -> list[Token]:
    inside = {token for chain in reading.chains for side in chain.sides for token in side.tokens}
    signs = {
        token
        for chain in reading.chains
        for token in reading.tokens
        if token.kind == "relation" and chain.sides[0].start < token.start < chain.sides[-1].start
    }
    return [token for token in reading.tokens if token not in inside and token not in signs]


def _only_connects(tokens: list[Token], answer: str | None) -> bool:
    """Whether the tokens assert nothing, apart from an answer that is checked by itself."""
    rest = [token.text for token in tokens if token.kind != "stop" and token.text.lower() not in CONNECTIVES]
    if answer is None:
        return not rest
    stated = [token.text for token in Reading(answer).tokens]
    return [text for text in rest if text.lower() not in ("answer", "#", "{", "}")] in (
        [],
        [text for text in stated if text not in "{}"],
    )


def _carries_on(left: Node, right: Node) -> bool:
    """Whether the right side starts from the left's result, as in "3 + 4 = 7 * 2 = 14"."""
    value = evaluate(left)
    while right.op in ("+", "-", "*", "/"):
        right = right.args[0]
        if right.is_worked_out and value is not None and evaluate(right) == value:
            return True
    return False


def _is_product(tree: Node) -> bool:
    return tree.op in ("*", "^") and tree.has("+", "-")
