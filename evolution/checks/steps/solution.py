"""Check the steps of a solution in order, carrying what each one sets up into the next."""

from fractions import Fraction

from evolution.checks.answers.finals import marked_answer
from evolution.checks.arithmetic import Value, evaluate
from evolution.checks.chains import Chain, Reading, Side
from evolution.checks.isolated.worker import Worker
from evolution.checks.parser import parse
from evolution.checks.problems.grading import grade
from evolution.checks.problems.tasks import understand
from evolution.checks.relations.numeric import compare
from evolution.checks.result import StepCheck, combined, proved, undecided
from evolution.checks.steps.links import LinkJudge
from evolution.checks.steps.scope import Scope
from evolution.checks.tokens import Token, tokenize
from evolution.checks.vocabulary import CONNECTIVES, DEFINING, NEGATING, OTHER_ARITHMETIC, REJECTING


class Solution:
    """The state of one solution. Give it the steps in order."""

    def __init__(self, problem: str, worker: Worker) -> None:
        reading = Reading(problem)
        self.worker = worker
        self.task = understand(problem)
        self.scope = Scope()
        self.links = LinkJudge(reading, self.task, self.scope, worker)
        self.is_ordinary = reading.words.isdisjoint(OTHER_ARITHMETIC) and not any(map(_redefines, reading.chains))
        self.is_arithmetic = (
            self.task is not None and self.task.goal != "solve" and isinstance(evaluate(self.task.subject), Fraction)
        )
        self.last_result: Value | None = None
        for chain in reading.chains:
            self.scope.define_function(chain)
            self.scope.bind(chain, supposed=reading.is_supposed(chain), defining=False, exact=False)

    def check(self, step: str) -> StepCheck:
        reading = Reading(step)
        self.is_ordinary &= reading.words.isdisjoint(OTHER_ARITHMETIC)
        self.links.equations.next_step()
        answer = marked_answer(step) if self.task and reading.words.isdisjoint(REJECTING | NEGATING) else None
        loose = reading.outside_chains()
        restated = self._restatement(reading, loose)
        complete = _only_connects([token for token in loose if not (restated and token in restated.tokens)], answer)
        checks = []
        for chain in reading.chains + reading.annotations:
            supposed = not self.is_ordinary or reading.is_supposed(chain)
            checks += self._chain(chain, supposed=supposed, prove=complete)
        if self.task and restated:
            texts = (restated.text, "the problem's expression")
            checks.append(compare(self.scope.resolve(restated.tree), "=", self.task.subject, texts))
        if self.task and answer:
            graded = grade(self.task, answer, self.worker)
            if graded.status == "refuted" and self._repeats_result(answer):
                # The fault lies earlier, in a step that left out or misread a part of the problem.
                verdict = combined(checks, complete=False)
                return verdict if verdict.status == "refuted" else undecided(graded.detail)
            checks.append(graded)
        return combined(checks, complete=complete)

    def _chain(self, chain: Chain, *, supposed: bool, prove: bool) -> list[StepCheck]:
        checks = [self.links.judge(chain, at, supposed=supposed, prove=prove) for at in range(len(chain.relations))]
        head = chain.sides[0].tree
        # Where the problem is a bare calculation, a new letter can only be short for a part of it.
        is_fresh = head.op == "name" and head.variables and head not in self.scope.names
        if self.is_arithmetic and is_fresh and chain.relations[:1] == ["="] and not chain.sides[1].tree.variables:
            checks[0] = proved(f"{head.text} stands for {chain.sides[1].text}")
        checks = checks or [undecided()]
        defining = self.is_arithmetic or not DEFINING.isdisjoint(chain.lead)
        exact = all(check.status == "proved" for check in checks)
        self.scope.bind(chain, supposed=supposed, defining=defining, exact=exact)
        self.last_result = evaluate(chain.sides[-1].tree) if self.is_arithmetic else None
        return checks

    def _restatement(self, reading: Reading, loose: list[Token]) -> Side | None:
        """The "A * B" of a step that cuts the problem's whole expression into named parts."""
        if not (self.task and self.is_arithmetic) or self.scope.names:
            return None
        parts = [chain.sides for chain in reading.chains if chain.relations and chain.sides[0].tree.op == "name"]
        numerals = [text for sides in parts for text in sides[1].tree.texts("number")]
        if len(parts) < 2 or numerals != self.task.subject.texts("number"):
            return None
        names = {sides[0].tree.text for sides in parts}
        return next((side for side in reading.expressions(loose) if side.sure and side.tree.variables == names), None)

    def _repeats_result(self, answer: str) -> bool:
        parsed = parse(tokenize(answer))
        return parsed is not None and self.last_result is not None and evaluate(parsed.tree) == self.last_result


def _redefines(chain: Chain) -> bool:
    """Whether this is "a * b = ...", which gives the star a meaning of its own."""
    head, body = chain.sides[0], chain.sides[-1]
    is_pair = [token.kind for token in head.tokens] == ["name", "operator", "name"] and head.tree.op == "*"
    return is_pair and bool(chain.relations) and head.tree.variables == body.tree.variables


def _only_connects(tokens: list[Token], answer: str | None) -> bool:
    """Whether the tokens assert nothing, apart from an answer that is checked by itself."""
    ignored = CONNECTIVES | {"answer", "#", "{", "}"} if answer else CONNECTIVES

    def assertions(among: list[Token]) -> list[str]:
        return [token.text for token in among if token.kind != "stop" and token.text.lower() not in ignored]

    return assertions(tokens) in ([], assertions(tokenize(answer or "")))
