"""Verdicts for one problem, in either mode of search: exact checks, then what was said before, then the judge."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from evolution.checks import Checker, numbers_in
from evolution.prover.claims import answer_of
from evolution.prover.graph import Graph
from evolution.prover.judge import Judge
from evolution.prover.quantities import calculation, inputs_of, result_of
from evolution.prover.verdicts import Verdict, conclusion, exact_verdicts, fault
from evolution.prover.verifier import step_inputs

Batch = Callable[[Callable[[dict[str, str]], Verdict], list[dict[str, str]]], list[Verdict]]


class Submission(NamedTuple):
    """A step on its premises. One that is offered for a gap has the gap's `goal`, and the text that it `replaces`."""

    known: tuple[str, ...]
    text: str
    last: bool
    goal: str = ""
    replaces: str = ""
    adversarial: bool = False

    @property
    def key(self) -> tuple[str | bool, ...]:
        return self.last, *("".join(text.split()).rstrip(".") for text in (*self.known, self.text))


class Referee:
    def __init__(self, problem: str, checker: Checker, judge: Judge, batch: Batch) -> None:
        self._problem, self._checker, self._judge, self._batch = problem, checker, judge, batch
        self._said: dict[tuple[str | bool, ...], Verdict] = {}
        self._accepted_for: set[tuple[tuple[str | bool, ...], str]] = set()
        self._judge_needed = True
        self.misses = 0

    def survey(self, graph: Graph, *, past_gaps: bool) -> None:
        """Give a verdict to every atom whose premises stand, or only to those that come before the first gap."""
        self.screen(graph)
        while True:
            gaps = graph.gaps()
            wanted = graph.order if past_gaps or not gaps else graph.before(next(iter(gaps)))
            waiting = [id for id in graph.frontier() if id in wanted and graph.verdict(id) is None]
            if not waiting:
                return
            verdicts = self.rule([self._submission(graph, id) for id in waiting])
            for id, verdict in zip(waiting, verdicts, strict=True):
                graph.record(id, verdict)

    def rule(self, submissions: Sequence[Submission]) -> list[Verdict]:
        """The judge is asked once about a text on given premises, so resubmitting it cannot wear the judge down."""
        verdicts = [self._without_judge(submission) for submission in submissions]
        fresh = {s.key: s for s, verdict in zip(submissions, verdicts, strict=True) if verdict is None}
        answers = self._batch(self._judge.verdict, [self._inputs(submission) for submission in fresh.values()])
        for (key, submission), verdict in zip(fresh.items(), answers, strict=True):
            self._said[key] = verdict
            self._accepted_for |= {(key, ""), (key, submission.goal)}
            self.misses += verdict.voucher is None
        return [verdict or self.rule([s])[0] for s, verdict in zip(submissions, verdicts, strict=True)]

    def screen(self, graph: Graph) -> None:
        """Mark all that the exact checkers decide, which costs nothing."""
        written = [id for id in graph.order if graph.atoms[id].text]
        steps = graph.texts(written)
        for id, verdict in zip(written, exact_verdicts(self._checker, self._problem, steps, whole=True), strict=True):
            if verdict.voucher and graph.verdict(id) is None:
                graph.record(id, verdict)
        # Where the checkers decide the answer, the judge's only use is to find why a wrong one is wrong.
        answer = conclusion(self._checker, self._problem, steps)
        explained = bool(graph.gaps().keys() - {graph.last})
        guess = self._checker.answer(self._problem, answer_of(self._problem, steps) or "")
        is_wrong = answer.status == "gap" or guess.status == "refuted"
        self._judge_needed = not (answer.status == "anchor" or (is_wrong and explained))

    def _without_judge(self, submission: Submission) -> Verdict | None:
        steps = [*submission.known, submission.text]
        checked = exact_verdicts(self._checker, self._problem, steps, whole=submission.last)[-1]
        # A true statement need not do the job of the gap that it is offered for.
        if checked.status == "gap" or (checked.status == "anchor" and (submission.last or not submission.goal)):
            return checked
        said = self._said.get(submission.key)
        if said and (said.status == "gap" or (submission.key, submission.goal) in self._accepted_for):
            return said
        if not (self._judge_needed and self._judge.standing.guides):
            return self._idle(submission) or checked
        return None

    def _idle(self, submission: Submission) -> Verdict | None:
        """What can be said against a gap's filling when no judge looks at it."""
        if submission.goal and not submission.last and submission.text in submission.known:
            return fault("It only repeats a known step.")
        if old := calculation(submission.replaces):
            if old.result != old.value == result_of(submission.text):
                return None
            given = numbers_in("\n".join([self._problem, *submission.known]))
            if "=" not in submission.text or not inputs_of(submission.text) & given:
                return fault("It must show an equation that uses the numbers given.", "algebra")
        return None

    def _inputs(self, submission: Submission) -> dict[str, str]:
        known, text, last, goal, _, adversarial = submission
        return step_inputs(self._problem, known, text, last=last, goal=goal, adversarial=adversarial)

    @staticmethod
    def _submission(graph: Graph, id: int) -> Submission:
        return Submission(graph.texts(graph.ancestors(id)), graph.atoms[id].text, id == graph.last)
