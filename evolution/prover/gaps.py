"""The work on one gap: its attempts, their revisions, and the techniques left to try."""

import re
from collections import Counter
from statistics import fmean

from evolution.prover.categories import DECEPTIVE, STUBBORN
from evolution.prover.explorer import Technique
from evolution.prover.graph import Graph
from evolution.prover.microkernel import gap_inputs
from evolution.prover.puct import Arm, by_promise
from evolution.prover.referee import Submission
from evolution.prover.verdicts import Verdict

TRIED_NOVELTY = 0.1

_ECHO = re.compile(r"^Attempt:\s*(\S.*?)\s*(?:^Feedback:|\Z)", re.DOTALL | re.MULTILINE)


def step_of(reply: str) -> str:
    """A small model often answers a revision by copying the request, with the attempt mended."""
    return echo[1] if (echo := _ECHO.search(reply)) else reply


class Gap:
    """An attempt is a step and its revisions. The first uses no technique, so an easy gap never needs the explorer."""

    def __init__(self, graph: Graph, id: int, verdict: Verdict, role: str) -> None:
        self.id, self.atom, self.last, self.verdict = id, graph.atoms[id], id == graph.last, verdict
        standing = graph.standing()
        self.premises = [earlier for earlier in graph.before(id) if earlier in standing]
        self._known = graph.texts(self.premises)
        self.inputs = gap_inputs(graph.problem, self._known, None if self.last else self.atom.text)
        self.inputs["goal"] = self.goal = self.atom.goal or self.inputs["goal"]
        self.role = role
        """The model that works on it."""
        self.rests_on = graph.texts(graph.reads(id))
        self.techniques: list[Technique] | None = None
        self.technique = ""
        self.failures = 0
        self.rejected: list[str] = []
        """The texts of the current attempt."""
        self._uses: Counter[str] = Counter()
        self._rewards: list[float] = []
        self._adversarial = verdict.category in DECEPTIVE

    def arm(self, gaps: int) -> Arm:
        prior = (0.5 if self.verdict.category in STUBBORN else 1) / gaps
        return Arm(fmean(self._rewards or [0.0]), prior, len(self._rewards))

    def choose_technique(self) -> None:
        arms = {
            name: Arm(coherence, TRIED_NOVELTY if self._uses[name] else 1, self._uses[name])
            for name, coherence in self.techniques or ()
        }
        self.technique = by_promise(arms)[0]
        self._uses[self.technique] += 1

    def next_inputs(self) -> dict[str, str]:
        revision = {"attempt": self.rejected[-1], "feedback": self.verdict.feedback} if self.rejected else {}
        return self.inputs | {"technique": self.technique} | revision

    def submission(self, text: str) -> Submission:
        return Submission(self._known, text, self.last, self.goal, self.atom.text, self._adversarial)

    def reject(self, text: str, verdict: Verdict) -> None:
        self.rejected.append(text)
        self.verdict = verdict
        self._rewards.append(verdict.confidence or 0.0)
        self._adversarial |= verdict.category in DECEPTIVE

    def escalate(self) -> None:
        """The other model starts afresh, with every attempt that a gap is allowed."""
        self.role, self.failures, self.techniques, self.technique = "escalation", 0, None, ""
        self._uses.clear()

    def end_attempt(self) -> None:
        if not self.rejected:
            self._rewards.append(0.0)
        self.failures += 1
        self.rejected = []
