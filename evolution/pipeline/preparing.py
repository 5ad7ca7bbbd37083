"""From what the user asked for to the spec of an evolution, new or resumed."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

from evolution.checks import Checker
from evolution.errors import InputError
from evolution.optimize.objective import Task
from evolution.pipeline import planning
from evolution.pipeline.drawing import Deck
from evolution.pipeline.exchange import read_candidate
from evolution.pipeline.sitting import Sitting
from evolution.prompts import PromptSet
from evolution.prover.roles import ROLES, Role
from evolution.store.specs import EvolveSpec, Plan, Source, ledger_name
from evolution.targets.roles import TARGETS
from evolution.targets.subjects import Draw, RoleSubject, Subject
from evolution.targets.target import Target


@dataclass(frozen=True)
class Job:
    """The options of an evolution that are not settings."""

    name: str
    data: str | Path | None = None
    columns: dict[str, str] | None = None
    fresh: bool = False
    candidate: str | Path | None = None
    best_different: bool = False
    calls: int | None = None
    items: int | None = None
    promote: bool = True
    resume: str | None = None
    dry_run: bool = False

    def __post_init__(self) -> None:
        if self.items is not None and self.items < 1:
            raise InputError("--items must be 1 or more.")

    @classmethod
    def open(cls, **options: Any) -> tuple[Self, Sitting[EvolveSpec]]:
        """The job, and a sitting with the remaining options as its settings."""
        job = cls(**{field.name: options.pop(field.name) for field in fields(cls) if field.name in options})
        return job, Sitting(EvolveSpec, options, job.resume)

    def source(self, earlier: Source) -> Source:
        path = str(Path(self.data).resolve()) if self.data else earlier.path
        columns, written = self.columns or earlier.columns, earlier.written and path == earlier.path
        return Source(path=path, columns=columns, written=written, fresh=self.fresh or earlier.fresh)

    def own_candidate(self, target: Target) -> PromptSet | None:
        return read_candidate(Path(self.candidate), target) if self.candidate else None


class Prepared(NamedTuple):
    spec: EvolveSpec
    target: Target
    price: planning.Price
    writing: int = 0
    """In a dry run, the calls that it would take to write the data."""

    @property
    def most_calls(self) -> int:
        return planning.most_calls(self.spec.plan, self.target.calls_per_task)

    @property
    def forecast(self) -> planning.Forecast:
        return planning.forecast(self.spec, self.price, self.target.calls_per_task, self.writing)


@dataclass
class Preparation:
    """The steps that every kind of subject takes. None of them spends or writes anything."""

    job: Job
    sitting: Sitting[EvolveSpec]
    subject: Subject
    target: Target

    @property
    def connects(self) -> bool:
        """A dry run downloads no model."""
        return not (self.job.dry_run and self.sitting.settings.local)

    def rows(self, source: Source) -> Sequence[Any]:
        return self.target.read(Path(source.path), source.columns) if source.path else ()

    def deck(self, source: Source, rows: Sequence[Any]) -> Deck:
        settings = self.sitting.settings
        return Deck(self.target, ledger_name(self.subject, settings), source, settings, rows)

    def plan(self, sample: Sequence[Task], share: float = 1) -> tuple[Plan, planning.Price]:
        job, settings, target = self.job, self.sitting.settings, self.target
        if job.calls is not None and job.calls < (least := planning.FEWEST_TASKS * target.calls_per_task):
            raise InputError(f"--calls {job.calls} leaves no room to try a candidate. The least that works is {least}.")
        own, price = bool(job.own_candidate(target)), self._price(sample)
        return planning.plan(settings, price, target, calls=job.calls, items=job.items, own=own, share=share), price

    def spec(self, source: Source, plan: Plan, draw: Draw) -> EvolveSpec:
        job = self.job
        return EvolveSpec(
            **self.sitting.header(connect=self.connects),
            subject=self.subject,
            source=source,
            plan=plan,
            draw=draw,
            candidate=job.own_candidate(self.target),
            best_different=job.best_different,
            promote=job.promote,
        )

    def resumed(self, earlier: EvolveSpec) -> Prepared:
        """The run as it was, with more holdout items if they are asked for, or if larger limits now allow them."""
        job, settings, target = self.job, self.sitting.settings, self.target
        asked = {"candidate": job.own_candidate(target), "best_different": job.best_different or None}
        spec = self.sitting.resumed(subject=self.subject, **asked) or earlier
        price, items = self._price(spec.draw.train), job.items
        if items is None and settings.limits != earlier.settings.limits:
            alike, own = settings.model_copy(update={"effort": spec.plan.effort}), bool(spec.candidate)
            items = planning.plan(alike, price, target, calls=None, items=None, own=own).items
        plan = spec.plan.model_copy(update={"items": max(items or 0, spec.plan.items)})
        source, draw = job.source(spec.source), spec.draw
        if job.data or (items and plan.items > len(draw.holdout)):
            draw = self.deck(source, self.rows(source)).extend(draw, plan.items)
        changes = {"source": source, "plan": plan, "draw": draw, "promote": job.promote and spec.promote}
        return Prepared(spec.model_copy(update=changes), target, price)

    def _price(self, sample: Sequence[Task]) -> planning.Price:
        backend = self.sitting.backends[self.target.model] if self.connects else None
        return planning.price(self.sitting.settings, backend, self.target, sample)


def prepare_role(job: Job, sitting: Sitting[EvolveSpec]) -> Prepared:
    if job.name not in ROLES:
        raise InputError(f"There is no role {job.name!r}. Choose one of: {', '.join(ROLES)}.")
    subject = RoleSubject(name=job.name)

    def steps(prompts: dict[Role, PromptSet]) -> Preparation:
        return Preparation(job, sitting, subject, TARGETS[subject.name](prompts, Checker()))

    if sitting.earlier:
        return steps(sitting.earlier.prompts).resumed(sitting.earlier)
    # Bad data is reported before any model is downloaded. Only then is it known which prompts suit that model.
    offline, source = steps(sitting.header(connect=False)["prompts"]), job.source(Source())
    rows = offline.rows(source)
    sitting.adopt_domain(rows)
    deck = offline.deck(source, rows)
    sample = deck.sample()
    online = steps(sitting.header(connect=offline.connects)["prompts"])
    plan, price = online.plan(sample)
    return Prepared(online.spec(source, plan, deck.draw(plan)), online.target, price)
