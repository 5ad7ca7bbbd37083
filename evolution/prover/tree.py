"""Tree search: keep what holds in a draft, and work only on its gaps."""

import re
from typing import Any

from evolution.models.adapter import Miss
from evolution.prover.categories import DAMNING
from evolution.prover.explorer import ranked
from evolution.prover.gaps import Gap, step_of
from evolution.prover.graph import Graph
from evolution.prover.inquiry import Inquiry, Request
from evolution.prover.puct import by_promise
from evolution.prover.quantities import mended
from evolution.prover.verdicts import Verdict

WIDTH = 3
"""Gaps worked on in one round. It is fixed, so that the result is the same at any concurrency."""

FAILURES_TO_ESCALATE, FAILURES_TO_SUBDIVIDE = 2, 3
_HALFWAY = "Find one new intermediate result on the way to this goal: "
_TOO_LARGE = re.compile(r"\W*too[ _]large\b", re.IGNORECASE)


def tree_search(inquiry: Inquiry) -> None:
    failures: list[str] = []
    for number in range(inquiry.preset.bridges):
        if number:
            inquiry.note("re-bridge", failures[-1])
        graph = inquiry.draft("\n".join(dict.fromkeys(failures[-2:])), keep=tuple(failures[-1:]))
        if graph is None:
            failures.append("The last draft was cut off or empty. Be brief.")
            continue
        dead = _Tree(inquiry, graph).close()
        if dead is None:
            return
        failures.append(f'An earlier draft failed at "{dead.atom.text or dead.goal}" {dead.verdict.feedback}')
        if dead.verdict.category in DAMNING and inquiry.disprove(dead.verdict.detail):
            return


class _Tree:
    def __init__(self, inquiry: Inquiry, graph: Graph) -> None:
        self._inquiry, self._graph, self._preset = inquiry, graph, inquiry.preset
        self._open: dict[int, Gap] = {}
        self._roles: dict[int, str] = {}
        """The two halves of a gap stay with the model that had it."""
        self._dead: Gap | None = None

    def close(self) -> Gap | None:
        """Work until the proof closes, or return the gap that died."""
        while self._dead is None:
            self._inquiry.referee.survey(self._graph, past_gaps=True)
            if self._graph.closed:
                break
            chosen = self._with_techniques(self._choose())
            if self._dead is None:
                self._advance(chosen)
        return self._dead

    def _choose(self) -> list[Gap]:
        gaps, frontier = self._graph.gaps(), self._graph.frontier()
        self._open = {
            id: self._open.get(id) or Gap(self._graph, id, gaps[id], self._roles.get(id, "task")) for id in frontier
        }
        return by_promise({gap: gap.arm(len(frontier)) for gap in self._open.values()})[:WIDTH]

    def _with_techniques(self, gaps: list[Gap]) -> list[Gap]:
        """Give a technique to each gap that starts a later attempt, and leave out those that cannot have one."""
        retrying = [gap for gap in gaps if gap.failures and not gap.rejected]
        unexplored = [gap for gap in retrying if gap.techniques is None]
        for gap, reply in zip(unexplored, self._inquiry.ask(list(map(self._exploration, unexplored))), strict=True):
            if isinstance(reply, Miss):
                self._fail(gap, f"The explorer missed. {reply}")
                continue
            gap.techniques = ranked(reply.techniques)
            if not gap.techniques:
                self._inquiry.note("gap failed", "The explorer knows no technique.")
                self._give_up(gap)
        for gap in retrying:
            if gap.techniques:
                gap.choose_technique()
                self._inquiry.tried.append(gap.technique)
        return [gap for gap in gaps if gap.techniques or gap not in retrying]

    def _exploration(self, gap: Gap) -> Request:
        inputs = gap.inputs | {"lessons": self._inquiry.recall(gap.goal)}
        return Request(self._inquiry.team.explorer, inputs, gap.failures > 1, gap.role, gap.rests_on)

    def _advance(self, gaps: list[Gap]) -> None:
        """One call of the microkernel for each gap, and a verdict on what it wrote."""
        inquiry = self._inquiry
        requests = [
            Request(inquiry.team.microkernel, gap.next_inputs(), self._again(gap), gap.role, gap.rests_on)
            for gap in gaps
        ]
        replies = zip(gaps, inquiry.ask(requests), strict=True)
        written = {gap: self._computed(gap, step_of(reply.step)) for gap, reply in replies if self._usable(gap, reply)}
        verdicts = inquiry.referee.rule([gap.submission(text) for gap, text in written.items()])
        for (gap, text), verdict in zip(written.items(), verdicts, strict=True):
            self._settle(gap, text, verdict)

    def _computed(self, gap: Gap, step: str) -> str:
        """The model chooses the calculation. If it then slips, the checker's result costs less than another try."""
        inquiry = self._inquiry
        check = inquiry.team.checker.steps(inquiry.problem, [*self._graph.texts(gap.premises), step])[-1]
        return (check.status == "refuted" and mended(step)) or step

    def _again(self, gap: Gap) -> bool:
        """Whether the likeliest reply to this gap may have been seen already."""
        return bool(gap.failures or gap.atom.depth or self._inquiry.bridges > 1)

    def _usable(self, gap: Gap, reply: Any) -> bool:
        if isinstance(reply, Miss):
            self._fail(gap, str(reply))
        elif _TOO_LARGE.match(reply.step):
            self._subdivide(gap)
        else:
            return True
        return False

    def _settle(self, gap: Gap, text: str, verdict: Verdict) -> None:
        if verdict.status != "gap":
            self._graph.fill(gap.id, text, gap.premises, verdict)
            self._inquiry.techniques += filter(None, [gap.technique])
            self._inquiry.note("gap filled", text)
            return
        repeated = text in (gap.atom.text, *gap.rejected) and bool(gap.rejected)
        gap.reject(text, verdict)
        if repeated or len(gap.rejected) > self._preset.revisions:
            self._fail(gap, verdict.detail)

    def _fail(self, gap: Gap, why: str) -> None:
        gap.end_attempt()
        self._inquiry.note("gap failed", why)
        if gap.failures >= FAILURES_TO_ESCALATE and self._escalated(gap):
            return
        divisible = gap.atom.depth < self._preset.depth
        if gap.failures >= (FAILURES_TO_SUBDIVIDE if divisible else self._preset.techniques):
            self._subdivide(gap)

    def _subdivide(self, gap: Gap) -> None:
        if gap.atom.depth >= self._preset.depth:
            self._give_up(gap)
            return
        head = self._graph.subdivide(gap.id, _HALFWAY + gap.goal.removeprefix(_HALFWAY))
        self._roles[head] = self._roles[gap.id] = gap.role
        del self._open[gap.id]
        self._inquiry.tried.append("subdivision")
        self._inquiry.note("gap subdivided", gap.goal)

    def _give_up(self, gap: Gap) -> None:
        if not self._escalated(gap):
            self._dead = self._dead or gap

    def _escalated(self, gap: Gap) -> bool:
        """Move a gap to the escalation model, unless there is none or it has had its turn."""
        if moves := self._inquiry.may_escalate and gap.role == "task":
            gap.escalate()
            self._inquiry.escalate(gap.goal)
        return moves
