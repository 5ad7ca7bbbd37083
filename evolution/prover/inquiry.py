"""The work on one problem that both modes of search share: asking within the budget, drafts, events and the result."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import dspy

from evolution.checks import Checker
from evolution.errors import OutOfBudget
from evolution.models.adapter import Miss
from evolution.models.engine import Engine, Meter, sampling
from evolution.prover.bridge import cut
from evolution.prover.claims import is_claim
from evolution.prover.graph import Graph
from evolution.prover.judge import Judge
from evolution.prover.presets import Preset
from evolution.prover.referee import Referee
from evolution.prover.results import Event, EventKind, Step

T = TypeVar("T")
R = TypeVar("R")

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
    on_event: Callable[[Event], None] | None
    on_proof: Callable[[Sequence[Step]], None] | None


class Request(NamedTuple):
    module: Any
    inputs: dict[str, str]
    fresh: bool = False
    """A new sample, and not the likeliest reply."""


class Inquiry:
    """Only model calls leave the searching thread, and they come back in order, so concurrency steers nothing."""

    def __init__(self, team: Team, problem: str, meter: Meter, token_budget: int | None) -> None:
        self.team, self.problem, self.preset, self.meter = team, problem, team.preset, meter
        self.referee = Referee(problem, team.checker, team.judge, self._batch)
        self.graphs: list[Graph] = []
        self.events: list[Event] = []
        self.tried: list[str] = []
        self.bridges = self.misses = self._samples = 0
        self.may_disprove = is_claim(problem)
        self._token_budget = token_budget

    def ask(self, requests: Sequence[Request]) -> list[Any]:
        """A prediction or a `Miss` for each request."""
        first, self._samples = self._samples + 1, self._samples + len(requests)
        replies = self._batch(_reply, list(enumerate(requests, first)))
        self.misses += sum(isinstance(reply, Miss) for reply in replies)
        return replies

    def draft(self, failures: str = "") -> Graph | None:
        """A new bridge, or None if the reply held none."""
        inputs = {"problem": self.problem, "failures": failures}
        [reply] = self.ask([Request(self.team.bridge, inputs, fresh=self.bridges > 0)])
        self.bridges += 1
        steps = [] if isinstance(reply, Miss) else cut(reply.solution)
        if not steps:
            self.tried.append("a draft that was cut off or empty")
            return None
        self.graphs.append(Graph(self.problem, steps))
        self.note("bridge generated", f"{len(steps)} step{'s' * (len(steps) > 1)}")
        return self.graphs[-1]

    def whole(self, failures: str = "") -> Graph | None:
        """A new bridge, verified until a gap is found. The judge is not asked about one that the checkers refute."""
        if graph := self.draft(failures):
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
        graph = self.whole(f"{evidence} {DISPROVE}")
        return graph is not None and graph.closed

    def note(self, kind: EventKind, detail: str) -> None:
        self.events.append(Event(kind=kind, detail=detail, bridge=self.bridges, tokens=self.meter.tokens))
        if self.team.on_event:
            self.team.on_event(self.events[-1])

    def _batch(self, function: Callable[[T], R], items: list[T]) -> list[R]:
        if items and self._token_budget is not None and self.meter.tokens >= self._token_budget:
            raise OutOfBudget(f"The problem's {self._token_budget} tokens are spent.")
        if self.team.on_proof and self.graphs:
            self.team.on_proof(self.graphs[-1].steps())
        return self.team.engine.map(function, items)


def _reply(numbered: tuple[int, Request]) -> Any:
    sample, request = numbered
    with ExitStack() as settings:
        if request.fresh:
            settings.enter_context(sampling(sample))
            settings.enter_context(dspy.context(lm=dspy.settings.lm.copy(temperature=TEMPERATURE)))
        try:
            return request.module(**request.inputs)
        except Miss as miss:
            return miss
