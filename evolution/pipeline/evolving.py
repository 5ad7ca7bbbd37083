"""`evolve`: prepare or resume a run, send it down the line, seal its evidence, and promote what passed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evolution.checks import Checker
from evolution.data import problem_key
from evolution.errors import InputError, Refused
from evolution.gate.ledger import Ledger
from evolution.gate.sequential import Verdict
from evolution.models.budget import Limits
from evolution.pipeline import planning
from evolution.pipeline.drawing import Deck
from evolution.pipeline.evidence import seal
from evolution.pipeline.exchange import read_candidate
from evolution.pipeline.line import run_line
from evolution.pipeline.replaying import promote as promote_run
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.watcher import Watcher
from evolution.prover.roles import ROLES, Role
from evolution.settings import Settings
from evolution.store.manifest import Manifest
from evolution.store.registry import Registry, Version
from evolution.store.specs import EvolveSpec, Source
from evolution.targets.roles import TARGETS


@dataclass(frozen=True)
class Evolution:
    manifest: Manifest
    folder: Path
    resume_command: str
    version: Version | None = None
    """What the candidate became in the registry, if it was promoted."""
    refusal: str | None = None
    """Why a candidate that passed its gate could not be promoted."""

    @property
    def run(self) -> str:
        return self.manifest.run

    @property
    def verdict(self) -> Verdict:
        return self.manifest.verdict


class Evolver:
    """An evolution that is ready to run. Making one checks the input, and spends and writes nothing."""

    def __init__(
        self,
        role: Role,
        *,
        data: str | Path | None = None,
        columns: dict[str, str] | None = None,
        fresh: bool = False,
        candidate: str | Path | None = None,
        calls: int | None = None,
        items: int | None = None,
        promote: bool = True,
        resume: str | None = None,
        dry_run: bool = False,
        **settings: Any,
    ) -> None:
        if role not in ROLES:
            raise InputError(f"There is no role {role!r}. Choose one of: {', '.join(ROLES)}.")
        if any(size is not None and size < 1 for size in (calls, items)):
            raise InputError("The optimizer's calls and the gate's items must each be 1 or more.")
        sitting = self._sitting = Sitting(EvolveSpec, settings, resume)
        source = Source(path=str(Path(data).resolve()) if data else None, columns=columns, fresh=fresh)
        if earlier := sitting.earlier:
            self._spec = self._resumed(earlier, role, source if data else earlier.source, items, promote)
            return
        # Bad data should be reported before a model is downloaded, and a dry run should download none.
        header = sitting.header(connect=False)
        deck = Deck(TARGETS[role](header["prompts"], Checker()), source, sitting.settings)
        sample = deck.sample()
        connect = not (dry_run and sitting.settings.local)
        header = sitting.header(connect=connect)
        baseline = header["prompts"][role]
        own = read_candidate(Path(candidate), baseline) if candidate else None
        backend = sitting.backends["task"] if connect else None
        self._price = planning.price(sitting.settings, backend, baseline, sample)
        per_task = TARGETS[role].calls_per_task
        plan = planning.plan(sitting.settings, self._price, per_task, calls=calls, items=items, own=bool(own))
        self._spec = EvolveSpec(
            **header, role=role, source=source, plan=plan, draw=deck.draw(plan), candidate=own, promote=promote
        )

    def forecast(self) -> planning.Forecast:
        return planning.forecast(self._spec, self._price, TARGETS[self._spec.role].calls_per_task)

    def run(self, watcher: Watcher | None = None) -> Evolution:
        sitting, spec, watcher = self._sitting, self._spec, watcher or Watcher()
        with sitting.run(spec, watcher, planning.most_calls(spec.plan, TARGETS[spec.role].calls_per_task)) as engine:
            findings = run_line(spec, engine, self._claim, watcher)
            if findings.attempt is not None:
                self._claim()  # Enters the items that a continued run has added.
            manifest = seal(sitting.folder, spec, findings, engine)
            with Registry.of(sitting.home) as registry:
                version, refusal = registry.promoted(spec.id), None
            if manifest.verdict == "promote" and spec.promote and version is None:
                try:
                    version = promote_run(sitting.home, manifest)
                except Refused as error:
                    refusal = str(error)
        return Evolution(manifest, sitting.folder.path, sitting.resume_command(spec), version, refusal)

    def _claim(self) -> int:
        spec = self._spec
        with Ledger.of(self._sitting.home, create=True) as ledger:
            items = (problem_key(task.problem) for task in spec.draw.holdout)
            return ledger.claim(spec.target, spec.id, items, after=spec.draw.earlier_attempts)

    def _resumed(self, earlier: EvolveSpec, role: Role, source: Source, items: int | None, promote: bool) -> EvolveSpec:
        """The run as it was, with more holdout items if they are asked for or larger limits now allow them."""
        sitting, settings = self._sitting, self._sitting.settings
        spec = sitting.resumed(role=role) or earlier
        target = TARGETS[role](spec.prompts, Checker())
        self._price = planning.price(settings, sitting.backends["task"], target.baseline, spec.draw.train)
        if items is None and settings.limits != earlier.settings.limits:
            same_effort = settings.model_copy(update={"effort": spec.plan.effort})
            own = spec.candidate is not None
            items = planning.plan(
                same_effort, self._price, target.calls_per_task, calls=None, items=None, own=own
            ).items
        plan = spec.plan.model_copy(update={"items": max(items or 0, spec.plan.items)})
        draw = spec.draw
        if plan.items > len(draw.holdout) and (items or source != spec.source):
            draw = Deck(target, source, settings).extend(draw, plan.items)
        return spec.model_copy(
            update={"source": source, "plan": plan, "draw": draw, "promote": promote and spec.promote}
        )


def in_turn(**options: Any) -> Iterator[Evolver]:
    """An evolution for each role, with an equal share of the limits. Each starts from what the last promoted."""
    limits = Settings.load(**{name: options.get(name) for name in Limits.model_fields}).limits
    options |= {name: type(limit)(limit / len(ROLES)) for name, limit in limits if limit is not None}
    for role in ROLES:
        # A file of problems holds no labelled steps, so the verifier keeps to the built-in faults.
        own = {"data": None, "columns": None} if role == "verifier" else {}
        try:
            evolver = Evolver(role, **options | own)
        except InputError as error:
            raise InputError(
                f"{error} (This is the {role}; each of the four roles gets a quarter of a limit.)"
            ) from None
        yield evolver


def evolve(role: Role = "microkernel", **options: Any) -> Evolution:
    """Evolve one role's prompts, gate them, and promote them if they pass.

    The options are those of `evolve prompt`, with underscores: `model`, `data`, `optimizer`, `max_calls`, `home`...
    """
    return Evolver(role, dry_run=False, **options).run()
