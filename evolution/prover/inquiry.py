"""The work on one problem that both modes of search share: asking within the budget, drafts, events and the result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import dspy

from evolution.checks import Checker
from evolution.errors import OutOfBudget
from evolution.memory.lessons import Lesson, as_text
from evolution.models.adapter import Miss
from evolution.models.engine import Engine, Meter, sampling
from evolution.prover.bridge import cut
from evolution.prover.claims import is_claim
from evolution.prover.compaction import compacted, room_for, size
from evolution.prover.graph import Graph
from evolution.prover.judge import Judge
from evolution.prover.presets import Preset
from evolution.prover.referee import Referee
from evolution.prover.results import Event, EventKind, Step

T = TypeVar("T")
R = TypeVar("R")
Recaller = Callable[[str, str], Sequence[Lesson]]
"""From a problem and a goal to the lessons that bear on them."""

TEMPERATURE = 0.7
DISPROVE = 'The claim may be false. Look for a counterexample. If you find one, end with "The claim is false."'


@dataclass(frozen=True)
class Team:
    """What a prover brings to every problem. Nothing here changes during a search."""

    engine: Engine
    checker: Checker
    judge: Judge
    bridge: Any
    explorer: Any
    microkernel: Any
    preset: Preset
    recall: Recaller | None
    on_event: Callable[[Event], None] | None
    on_proof: Callable[[Sequence[Step]], None] | None


class Request(NamedTuple):
    module: Any
    inputs: dict[str, str]
    fresh: bool = False
    """A new sample, and not the likeliest reply."""
    role: str = "task"
    """The model that is asked."""
    keep: tuple[str, ...] = ()
    """The premises and the failing step, which no compaction touches."""


class Inquiry:
    """Only model calls leave the searching thread, and they come back in order, so concurrency steers nothing."""

    def __init__(self, team: Team, problem: str, meter: Meter, token_budget: int | None) -> None:
        self.team, self.problem, self.preset, self.meter = team, problem, team.preset, meter
        self.referee = Referee(problem, team.checker, team.judge, self._batch)
        self.graphs: list[Graph] = []
        self.events: list[Event] = []
        self.tried: list[str] = []
        self.techniques: list[str] = []
        self.lessons: list[str] = []
        """The ids of those that were shown: compaction may drop one that was recalled."""
        self._recalled: dict[str, str] = {}
        self.may_escalate = "escalation" in team.engine.backends
        self.bridges = self.misses = self._samples = 0
        self.may_disprove = is_claim(problem)
        self._token_budget = token_budget

    def ask(self, requests: Sequence[Request]) -> list[Any]:
        """A prediction or a `Miss` for each request."""
        first, self._samples = self._samples + 1, self._samples + len(requests)
        replies = self._batch(self._reply, list(enumerate(map(self._fitted, requests), first)))
        self.misses += sum(isinstance(reply, Miss) for reply in replies)
        return replies

    def recall(self, goal: str) -> str:
        """What earlier problems taught about this one, as the explorer is shown it."""
        if self.team.recall is None:
            return ""
        [lessons] = self._batch(partial(self.team.recall, self.problem), [goal])
        if lessons:
            self._recalled |= {as_text([lesson]): lesson.id for lesson in lessons}
            self.note("lessons recalled", ", ".join(lesson.id for lesson in lessons))
        return as_text(lessons)

    def escalate(self, step: str) -> None:
        name = self.team.engine.backends["escalation"].identity.name
        self.tried.append(name)
        self.note("gap escalated", f"To {name}: {step}", logged=f"To {name}")

    def draft(self, failures: str = "", *, keep: tuple[str, ...] = (), role: str = "task") -> Graph | None:
        """A new bridge, or None if the reply held none."""
        inputs = {"problem": self.problem, "failures": failures}
        [reply] = self.ask([Request(self.team.bridge, inputs, self.bridges > 0, role, keep)])
        self.bridges += 1
        steps = [] if isinstance(reply, Miss) else cut(reply.solution)
        if not steps:
            self.tried.append("a draft that was cut off or empty")
            return None
        self.graphs.append(Graph(self.problem, steps))
        self.note("bridge generated", f"{len(steps)} step{'s' * (len(steps) > 1)}")
        return self.graphs[-1]

    def whole(self, failures: str = "", *, keep: tuple[str, ...] = (), role: str = "task") -> Graph | None:
        """A new bridge, verified until a gap is found. The judge is not asked about one that the checkers refute."""
        if graph := self.draft(failures, keep=keep, role=role):
            self.referee.screen(graph)
            if not graph.gaps():
                self.referee.survey(graph, past_gaps=False)
        return graph

    def disprove(self, evidence: str) -> bool:
        """Try once for a counterexample to the claim, and say whether that ended the search."""
        if not self.may_disprove:
            return False
        self.may_disprove = False
        self.tried.append("a disproof")
        graph = self.whole(advice := f"{evidence} {DISPROVE}", keep=(advice,))
        return graph is not None and graph.closed

    def note(self, kind: EventKind, detail: str, *, logged: str = "") -> None:
        """With `logged`, the run's log tells the user instead. It must quote nothing: the problem may be sealed."""
        self.events.append(Event(kind=kind, detail=detail, bridge=self.bridges, tokens=self.meter.tokens))
        if logged:
            self.team.engine.event(kind, logged)
        elif self.team.on_event:
            self.team.on_event(self.events[-1])

    def _fitted(self, request: Request) -> Request:
        model = self.team.engine.backends[request.role].identity
        room = room_for(request.module, model)
        inputs = request.inputs if room is None else compacted(request.inputs, room, request.keep)
        if saved := size(request.inputs) - size(inputs):
            detail = f"{saved:,} characters left out for the {model.window:,}-token window."
            self.note("context compacted", detail, logged=detail)
        self.lessons += [self._recalled[line] for line in inputs.get("lessons", "").splitlines()]
        return request._replace(inputs=inputs)

    def _reply(self, numbered: tuple[int, Request]) -> Any:
        sample, request = numbered
        lm = self.team.engine.lm(request.role)
        if request.fresh:
            lm = lm.copy(temperature=TEMPERATURE)
        with dspy.context(lm=lm), sampling(sample if request.fresh else dspy.settings.sample):
            try:
                return request.module(**request.inputs)
            except Miss as miss:
                return miss

    def _batch(self, function: Callable[[T], R], items: list[T]) -> list[R]:
        if items and self._token_budget is not None and self.meter.tokens >= self._token_budget:
            raise OutOfBudget(f"The problem's {self._token_budget} tokens are spent.")
        if self.team.on_proof and self.graphs:
            self.team.on_proof(self.graphs[-1].steps())
        return self.team.engine.map(function, items)
