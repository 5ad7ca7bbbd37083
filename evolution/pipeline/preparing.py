"""From what the user asked for to the spec of an evolution, new or resumed. Nothing is spent or written."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evolution.checks import Checker
from evolution.errors import InputError
from evolution.pipeline import planning
from evolution.pipeline.drawing import Deck
from evolution.pipeline.exchange import read_candidate
from evolution.pipeline.sitting import Sitting
from evolution.prompts import PromptSet
from evolution.prover.roles import ROLES, Role
from evolution.store.specs import EvolveSpec, Source, ledger_name
from evolution.targets.role import RoleTarget
from evolution.targets.roles import TARGETS
from evolution.targets.subjects import RoleSubject


@dataclass(frozen=True)
class Job:
    """The options of `evolve prompt` that are not settings."""

    role: Role
    data: str | Path | None = None
    columns: dict[str, str] | None = None
    fresh: bool = False
    candidate: str | Path | None = None
    calls: int | None = None
    items: int | None = None
    promote: bool = True
    resume: str | None = None

    def __post_init__(self) -> None:
        if self.role not in ROLES:
            raise InputError(f"There is no role {self.role!r}. Choose one of: {', '.join(ROLES)}.")
        if self.items is not None and self.items < 1:
            raise InputError("--items must be 1 or more.")
        if self.calls is not None and self.calls < (least := planning.FEWEST_TASKS * TARGETS[self.role].calls_per_task):
            raise InputError(
                f"--calls {self.calls} leaves no room to try a candidate. The least that works is {least}."
            )

    def source(self, earlier: Source) -> Source:
        path = str(Path(self.data).resolve()) if self.data else earlier.path
        return Source(path=path, columns=self.columns or earlier.columns, fresh=self.fresh or earlier.fresh)

    def own_candidate(self, baseline: PromptSet) -> PromptSet | None:
        return read_candidate(Path(self.candidate), baseline) if self.candidate else None


def prepare(job: Job, sitting: Sitting[EvolveSpec], *, dry_run: bool = False) -> tuple[EvolveSpec, planning.Price]:
    """The spec, and what one of its calls is expected to use."""
    if sitting.earlier:
        return _resumed(job, sitting, sitting.earlier)
    source = job.source(Source())
    # Bad data is reported before any model is downloaded, and a dry run downloads none.
    target = TARGETS[job.role](sitting.header(connect=False)["prompts"], Checker())
    rows = _rows(target, source)
    sitting.adopt_domain(rows)
    settings = sitting.settings
    subject = RoleSubject(name=job.role)
    deck = Deck(target, ledger_name(subject, settings), source, settings, rows)
    sample, connect = deck.sample(), not (dry_run and settings.local)
    header = sitting.header(connect=connect)
    baseline = header["prompts"][job.role]
    candidate = job.own_candidate(baseline)
    price = planning.price(settings, sitting.backends[target.model] if connect else None, baseline, sample)
    plan = planning.plan(settings, price, target, calls=job.calls, items=job.items, own=bool(candidate))
    draw = deck.draw(plan)
    spec = EvolveSpec(
        **header, subject=subject, source=source, plan=plan, draw=draw, candidate=candidate, promote=job.promote
    )
    return spec, price


def _rows(target: RoleTarget, source: Source) -> Sequence[Any]:
    return target.read(Path(source.path), source.columns) if source.path else ()


def _resumed(job: Job, sitting: Sitting[EvolveSpec], earlier: EvolveSpec) -> tuple[EvolveSpec, planning.Price]:
    """The run as it was, with more holdout items if they are asked for, or if larger limits now allow them."""
    settings, target = sitting.settings, TARGETS[job.role](earlier.prompts, Checker())
    spec = sitting.resumed(subject=RoleSubject(name=job.role), candidate=job.own_candidate(target.baseline)) or earlier
    price = planning.price(settings, sitting.backends[target.model], target.baseline, spec.draw.train)
    items = job.items
    if items is None and settings.limits != earlier.settings.limits:
        alike, own = settings.model_copy(update={"effort": spec.plan.effort}), bool(spec.candidate)
        items = planning.plan(alike, price, target, calls=None, items=None, own=own).items
    plan = spec.plan.model_copy(update={"items": max(items or 0, spec.plan.items)})
    source, draw = job.source(spec.source), spec.draw
    if job.data or (items and plan.items > len(draw.holdout)):
        draw = Deck(target, spec.target, source, settings, _rows(target, source)).extend(draw, plan.items)
    changes = {"source": source, "plan": plan, "draw": draw, "promote": job.promote and spec.promote}
    return spec.model_copy(update=changes), price
