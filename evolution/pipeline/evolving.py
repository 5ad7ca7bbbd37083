"""`evolve`: send a prepared run down the line, seal its evidence, and promote what passed."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from evolution.data import problem_key
from evolution.errors import Refused
from evolution.gate.ledger import Ledger
from evolution.gate.sequential import Verdict
from evolution.models.budget import Limits
from evolution.pipeline import planning
from evolution.pipeline.evidence import seal
from evolution.pipeline.line import run_line
from evolution.pipeline.preparing import Job, prepare
from evolution.pipeline.replaying import promote
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.watcher import Watcher
from evolution.prover.roles import ROLES, Role
from evolution.settings import Settings
from evolution.store.manifest import Manifest
from evolution.store.registry import Registry, Version
from evolution.store.specs import EvolveSpec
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


def evolve(role: Role = "microkernel", *, watcher: Watcher | None = None, **options: Any) -> Evolution:
    """Evolve one role's prompts, gate them, and promote them if they pass.

    The options are those of `evolve prompt`, with underscores: `model`, `data`, `optimizer`, `max_calls`, `home`...
    """
    job, sitting = _open(role, options)
    spec, _ = prepare(job, sitting)
    home, watcher = sitting.home, watcher or Watcher()
    with sitting.run(spec, watcher, planning.most_calls(spec.plan, TARGETS[role].calls_per_task)) as engine:
        findings = run_line(spec, engine, lambda: _claim(home, spec), watcher)
        if findings.attempt is not None:
            _claim(home, spec)  # Enters any items that were added when the run was continued.
        manifest = seal(sitting.folder, spec, findings, engine)
        with Registry.of(home) as registry:
            version, refusal = registry.promoted(spec.id), None
        if manifest.verdict == "promote" and spec.promote and version is None:
            try:
                version = promote(home, manifest)
            except Refused as error:
                refusal = str(error)
    return Evolution(manifest, sitting.folder.path, sitting.resume_command(spec), version, refusal)


def forecast(role: Role, **options: Any) -> planning.Forecast:
    """What `evolve` would use with these options."""
    spec, price = prepare(*_open(role, options), dry_run=True)
    return planning.forecast(spec, price, TARGETS[role].calls_per_task)


def each_role(options: dict[str, Any]) -> Iterator[tuple[Role, dict[str, Any]]]:
    """Every role with its options, which give it an equal share of the limits."""
    limits = Settings.load(**{name: options.get(name) for name in Limits.model_fields}).limits
    shares = {name: type(limit)(limit / len(ROLES)) for name, limit in limits if limit is not None}
    for role in ROLES:
        # A file of problems holds no labelled steps, so the verifier keeps to the built-in faults.
        yield role, options | shares | ({"data": None, "columns": None} if role == "verifier" else {})


def _open(role: Role, options: dict[str, Any]) -> tuple[Job, Sitting[EvolveSpec]]:
    own = {field.name for field in fields(Job)}
    job = Job(role, **{name: value for name, value in options.items() if name in own})
    return job, Sitting(EvolveSpec, {name: value for name, value in options.items() if name not in own}, job.resume)


def _claim(home: Path, spec: EvolveSpec) -> int:
    with Ledger.of(home, create=True) as ledger:
        items = (problem_key(task.problem) for task in spec.draw.holdout)
        return ledger.claim(spec.target, spec.id, items, after=spec.draw.earlier_attempts)
