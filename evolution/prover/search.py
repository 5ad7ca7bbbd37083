"""The prover: a search in either mode, and the one function that decides what its proof is worth."""

from collections.abc import Callable, Mapping, Sequence

from evolution.checks import Checker
from evolution.errors import InputError, OutOfBudget, surfacing
from evolution.models.adapter import Miss
from evolution.models.engine import Engine, metered
from evolution.prompts import PromptSet
from evolution.prover.bridge import Bridge
from evolution.prover.claims import Stance, answer_of, is_claim, stance
from evolution.prover.explorer import Explorer
from evolution.prover.flat import flat_search
from evolution.prover.graph import Graph
from evolution.prover.inquiry import Inquiry, Recaller, Request, Team
from evolution.prover.judge import Judge
from evolution.prover.microkernel import Microkernel
from evolution.prover.presets import Preset, choose
from evolution.prover.results import Autopsy, Event, Outcome, Result, Step, Verification
from evolution.prover.roles import Role
from evolution.prover.tester import Tester
from evolution.prover.tree import tree_search
from evolution.prover.verdicts import Verdict, exact
from evolution.prover.verification import verify

_SEARCHES = {"tree": tree_search, "flat": flat_search}
_OUTCOMES: dict[Stance, tuple[Outcome, str]] = {
    "proof": ("verified", ""),
    "disproof": ("refuted", "The claim is false."),
    "unclear": ("unverified", "The steps do not say plainly whether the claim is true or false."),
}


class Prover:
    """Use it within `engine.active()`, from any number of threads."""

    def __init__(
        self,
        engine: Engine,
        prompts: Mapping[Role, PromptSet],
        *,
        preset: str | Preset = "default",
        search: str | None = None,
        recall: Recaller | None = None,
        on_event: Callable[[Event], None] | None = None,
        on_proof: Callable[[Sequence[Step]], None] | None = None,
    ) -> None:
        self.preset = choose(preset, search)
        self._team = Team(
            engine=engine,
            checker=Checker(remember=engine.remember),
            judge=Judge(engine, prompts["verifier"], self.preset.accept),
            bridge=prompts["bridge"].apply(Bridge()),
            explorer=prompts["explorer"].apply(Explorer()),
            microkernel=prompts["microkernel"].apply(Microkernel()),
            preset=self.preset,
            recall=recall,
            on_event=on_event,
            on_proof=on_proof,
        )

    def verify(self, problem: str, steps: Sequence[str]) -> Verification:
        return verify(problem, steps, self._team.checker, self._team.judge)

    def solve(self, problem: str, *, token_budget: int | None = None) -> Result:
        """No batch of calls starts once `token_budget` is spent. When any budget ends, the best so far is returned."""
        if not problem.strip():
            raise InputError("The problem is empty. Give a question to answer or a claim to prove.")
        with metered() as meter:
            inquiry = Inquiry(self._team, problem, meter, token_budget)
            try:
                with surfacing():
                    graph, outcome, reason = _search(inquiry)
            except OutOfBudget as error:
                graph = _best(inquiry)
                outcome = "unverified" if graph and not graph.gaps() else "unsolved"
                return _result(inquiry, graph, outcome, str(error), out_of_budget=True)
            if graph and graph.closed:
                inquiry.note("accept", outcome)
            return _result(inquiry, graph, outcome, reason, out_of_budget=False)


def _search(inquiry: Inquiry) -> tuple[Graph | None, Outcome, str]:
    if decided := _decided(inquiry):
        return decided
    _SEARCHES[inquiry.preset.search](inquiry)
    graph = _best(inquiry)
    if graph is None or not graph.closed:
        return graph, "unsolved", f"None of {inquiry.bridges} drafts became a proof."
    outcome, reason = _accept(inquiry, graph)
    if outcome == "verified" and is_claim(inquiry.problem) and (failure := _failing_test(inquiry)):
        # The program may have misread the claim, so it withholds `verified`, but only a disproof gives `refuted`.
        inquiry.may_disprove = True
        if inquiry.disprove(failure) and _accept(inquiry, inquiry.graphs[-1])[0] == "refuted":
            return inquiry.graphs[-1], "refuted", failure
        return graph, "unverified", failure
    return graph, outcome, reason


def _decided(inquiry: Inquiry) -> tuple[Graph, Outcome, str] | None:
    """A claim that the exact checkers settle costs no call."""
    truth = exact(inquiry.team.checker.claim(inquiry.problem))
    if not truth.voucher or not is_claim(inquiry.problem):
        return None
    graph = Graph(inquiry.problem, [truth.detail])
    graph.record(graph.last, Verdict("anchor", "exact", 1.0))
    return (graph, "verified", "") if truth.status == "anchor" else (graph, "refuted", truth.detail)


def _accept(inquiry: Inquiry, graph: Graph) -> tuple[Outcome, str]:
    """What a closed proof is worth. Its last step was judged with all the others, against the problem."""
    steps = graph.steps()
    for check in inquiry.team.checker.steps(inquiry.problem, graph.texts(graph.order)):
        if check.status == "refuted":
            return "unverified", f"The steps do not hold together: {check.detail}"
    if steps[-1].voucher == "exact":
        return "verified", ""
    if objection := inquiry.team.judge.standing.objection:
        return "unverified", objection
    if any(step.status != "anchor" for step in steps):
        return "unverified", "Nothing vouches for some of the steps."
    return _OUTCOMES[stance(graph.texts(graph.order))]


def _failing_test(inquiry: Inquiry) -> str | None:
    [reply] = inquiry.ask([Request(Tester(), {"claim": inquiry.problem})])
    check = None if isinstance(reply, Miss) else inquiry.team.checker.code(reply.code)
    return f"A program that tests the claim failed: {check.detail}" if check and check.status == "refuted" else None


def _best(inquiry: Inquiry) -> Graph | None:
    return max(inquiry.graphs, key=lambda graph: graph.rank, default=None)


def _result(inquiry: Inquiry, graph: Graph | None, outcome: Outcome, reason: str, *, out_of_budget: bool) -> Result:
    return Result(
        outcome=outcome,
        answer=answer_of(inquiry.problem, graph.texts(graph.order)) if graph else None,
        reason=reason,
        out_of_budget=out_of_budget,
        steps=graph.steps() if graph else (),
        events=tuple(inquiry.events),
        bridges=inquiry.bridges,
        gaps_filled=sum(event.kind == "gap filled" for event in inquiry.events),
        techniques=tuple(dict.fromkeys(inquiry.techniques)),
        lessons=tuple(dict.fromkeys(inquiry.lessons)),
        misses=inquiry.misses + inquiry.referee.misses,
        tokens=inquiry.meter.tokens,
        autopsy=_autopsy(inquiry) if outcome == "unsolved" else None,
    )


def _autopsy(inquiry: Inquiry) -> Autopsy:
    steps = [step for graph in inquiry.graphs for step in graph.steps()]
    return Autopsy(
        held=tuple(dict.fromkeys(step.text for step in steps if step.status == "anchor")),
        resisted=tuple(dict.fromkeys(f"{step.text} ({step.detail})" for step in steps if step.status == "gap")),
        tried=tuple(dict.fromkeys([f"{inquiry.preset.search} search", *inquiry.tried])),
    )
