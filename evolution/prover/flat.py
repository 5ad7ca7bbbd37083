"""Flat search: the best of several whole solutions, verified and revised."""

from collections import Counter

from evolution.prover.categories import DAMNING
from evolution.prover.graph import Graph
from evolution.prover.inquiry import Inquiry
from evolution.prover.verdicts import Verdict

FIRST_WIDTH = 2
ROUNDS_BEFORE_DISPROOF = 2
RESET = "Earlier solutions failed and could not be mended. Start afresh, briefly, with another method."


def flat_search(inquiry: Inquiry) -> None:
    width, advice = FIRST_WIDTH, ""
    leader: Graph | None = None
    for number in range(1, inquiry.preset.bridges + 1):
        if number > 1:
            inquiry.note("re-bridge", advice or f"The best of {width} new solutions.")
        best = _round(inquiry, width, advice)
        if best and best.closed:
            return
        stalled = best is None or (leader is not None and best.rank <= leader.rank)
        advice, leader = (RESET, leader) if stalled else ("", best)
        gap = _first_gap(best)[1] if best else Verdict("gap")
        width += gap.category == "wrong method"
        if (gap.category in DAMNING or number >= ROUNDS_BEFORE_DISPROOF) and inquiry.disprove(gap.detail):
            return


def _round(inquiry: Inquiry, width: int, advice: str) -> Graph | None:
    """Solutions are drawn one at a time, since none is needed after one that closes."""
    drawn = []
    for _ in range(width):
        if graph := _solution(inquiry, advice):
            if graph.closed:
                return graph
            drawn.append(graph)
    return _revised(inquiry, max(drawn, key=lambda graph: graph.rank)) if drawn else None


def _revised(inquiry: Inquiry, graph: Graph) -> Graph:
    """Each wrong step has its own allowance of revisions, as a gap has in a tree search, and then one to escalate."""
    spent: Counter[int] = Counter()
    allowed = inquiry.preset.revisions
    while True:
        # To mend a slip is wasted work if an earlier step is wrong too.
        inquiry.referee.survey(graph, past_gaps=False)
        if graph.closed or spent[place := _first_gap(graph)[0]] == allowed + inquiry.may_escalate:
            return graph
        spent[place] += 1
        inquiry.tried.append("revision")
        role = "escalation" if spent[place] > allowed else "task"
        if role == "escalation":
            inquiry.escalate(graph.atoms[place].text)
        graph = _solution(inquiry, *_revision(graph), role=role) or graph


def _solution(inquiry: Inquiry, advice: str, keep: tuple[str, ...] = (), role: str = "task") -> Graph | None:
    graph = inquiry.whole(advice, keep=keep or (advice,), role=role)
    if graph and not graph.closed:
        inquiry.note("gap failed", _first_gap(graph)[1].detail)
    return graph


def _first_gap(graph: Graph) -> tuple[int, Verdict]:
    return next(iter(graph.gaps().items()))


def _revision(graph: Graph) -> tuple[str, tuple[str, ...]]:
    """The advice, and the parts of it that must survive compaction.

    The steps before the error are shown, so that they can be kept, and with them their verdicts.
    """
    id, verdict = _first_gap(graph)
    opening, ending = "An earlier solution began:", f"Its last step is wrong. {verdict.feedback}"
    advice = "\n".join([opening, *graph.texts([*graph.before(id), id]), ending])
    return advice, (opening, *graph.texts([*graph.reads(id), id]), ending)
