"""`evolve`: send a prepared run down the line, seal its evidence, and promote what passed."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from evolution.data import problem_key
from evolution.errors import InputError, Refused
from evolution.files import write_text
from evolution.gate.ledger import Ledger
from evolution.gate.sequential import Verdict
from evolution.models.budget import Limits
from evolution.pipeline import planning
from evolution.pipeline.evidence import seal
from evolution.pipeline.line import ATTEMPT, run_line
from evolution.pipeline.preparing import Job, Prepared, prepare_role
from evolution.pipeline.shipping import activate
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.targeting import target_of
from evolution.pipeline.watcher import Watcher
from evolution.prover.roles import ROLES, Role
from evolution.repo.text import Kind
from evolution.settings import Settings
from evolution.store.manifest import Manifest
from evolution.store.registry import Registry, Version
from evolution.store.runs import PATCH
from evolution.store.specs import EvolveSpec
from evolution.targets.roles import TARGETS
from evolution.targets.target import Target


@dataclass(frozen=True)
class Evolution:
    manifest: Manifest
    folder: Path
    version: Version | None
    """What the candidate became in the registry, if it is active."""
    refusal: str | None
    """Why a candidate that passed its gate could not be promoted."""
    next_step: str

    @property
    def run(self) -> str:
        return self.manifest.run

    @property
    def verdict(self) -> Verdict:
        return self.manifest.verdict

    def apply(self, program: Any) -> Any:
        """A copy of a DSPy program with the candidate's prompts if they passed the gate, and as it was if not."""
        return self.manifest.candidate.apply(program.deepcopy()) if self.verdict == "promote" else program.deepcopy()


def evolve(
    name: str = "microkernel", *, kind: str = "role", watcher: Watcher | None = None, **options: Any
) -> Evolution:
    """Evolve a role's prompts, gate them, and promote them if they pass.

    With `kind="skill"`, `"tool"` or `"section"`, evolve the text of that name in `repo`, and write a patch.
    The options are those of the commands, with underscores: `model`, `data`, `optimizer`, `max_calls`, `home`...
    """
    watcher = watcher or Watcher()
    sitting, prepared = _prepare(kind, watcher, name=options.pop("role", name), **options, dry_run=False)
    return conduct(sitting, prepared.spec, watcher, prepared.most_calls)


def forecast(name: str = "microkernel", *, kind: str = "role", **options: Any) -> planning.Forecast:
    """What `evolve` would use with these options."""
    return _prepare(kind, Watcher(), name=options.pop("role", name), **options, dry_run=True)[1].forecast


def conduct(
    sitting: Sitting[EvolveSpec],
    spec: EvolveSpec,
    watcher: Watcher,
    most_calls: int | None,
    target: Target | None = None,
) -> Evolution:
    """Take any kind of subject from its spec to its evidence. `target` is for one that no spec can build."""
    home = sitting.home
    version, refusal = None, None
    with sitting.run(spec, watcher, most_calls) as engine:
        target = target or target_of(spec, engine)
        if not engine.remembers(ATTEMPT):
            engine.reopen("share")  # Until its candidate has met the holdout, the optimizer may go on.
        findings = run_line(spec, target, engine, lambda: _claim(home, spec), watcher)
        if findings.attempt is not None:
            _claim(home, spec)  # Enters any items that were added when the run was continued.
        try:
            if findings.verdict == "promote" and (patch := target.patch(findings.candidate)):
                write_text(sitting.folder.path / PATCH, patch)
        except Refused as error:
            refusal = f"There is no patch. {error}"
        manifest = seal(sitting.folder, spec, findings, engine)
        if spec.subject.kind == "role":
            with Registry.of(home) as registry:
                earlier, active = registry.promoted(spec.id), registry.active(spec.subject.name, manifest.domain)
            version = earlier if earlier == active else None
            if manifest.verdict == "promote" and spec.promote and earlier is None:
                try:
                    version = activate(home, manifest)
                except Refused as error:
                    refusal = str(error)
    return Evolution(manifest, sitting.folder.path, version, refusal, _next_step(sitting, spec, manifest, version))


def each_role(options: dict[str, Any]) -> Iterator[tuple[Role, dict[str, Any]]]:
    """Every role with its options, which give it a share of the limits in step with what its tasks cost."""
    limits = Settings.load(**{name: options.get(name) for name in Limits.model_fields}).limits
    parts = sum(target.calls_per_task for target in TARGETS.values())
    for role in ROLES:
        part = TARGETS[role].calls_per_task
        shares = {name: type(limit)(limit * part / parts) for name, limit in limits if limit is not None}
        # A file of problems holds no labelled steps, so the verifier keeps to the built-in faults.
        yield role, options | shares | ({"data": None, "columns": None} if role == "verifier" else {})


def _next_step(sitting: Sitting[EvolveSpec], spec: EvolveSpec, manifest: Manifest, version: Version | None) -> str:
    if version:
        undo = sitting.command("rollback", manifest.name, "--domain", manifest.domain)
        return f"Promoted as version {version.number}. Undo with: {undo}"
    if manifest.verdict == "promote" and manifest.kind in get_args(Kind) and not sitting.folder.has(PATCH):
        return f"Put the text back as it was, and then: {sitting.resume_command(spec)}"
    if manifest.verdict == "promote" and manifest.kind == "code":
        return f"Nothing is merged. Review the patch: {sitting.folder.path / PATCH}"
    if manifest.verdict == "promote" and manifest.kind == "program":
        return "Use the new prompts with `apply(program)`."
    if manifest.verdict == "promote" and manifest.kind != "role":
        review, apply = sitting.folder.path / PATCH, sitting.command("promote", spec.id)
        return f"The repository is untouched. Review {review}, and apply it with: {apply}"
    if manifest.verdict == "promote":
        return f"Not active. Promote with: {sitting.command('promote', spec.id)}"
    if manifest.verdict == "reject":
        return "The prompts in use stay as they are." if manifest.kind == "role" else "Nothing changes."
    if manifest.stopped:
        return f"Go on with a higher limit, without paying again: {sitting.resume_command(spec)}"
    if not manifest.decision or manifest.decision.verdict == "promote":
        for check in manifest.checks:
            if check.status == "unsettled" and not check.interval:
                return f"More items would not settle `{check.name}`. {check.detail}"
    read = len(manifest.pairs)
    resume = sitting.resume_command(spec, read + ((manifest.decision and manifest.decision.items_needed) or read))
    if len(spec.draw.holdout) < spec.plan.items and not spec.source.written:
        if manifest.kind == "program":
            return f"The holdout is used up. Add examples, and then: {resume}"
        return f"The holdout is used up. Add rows to the data, and then: {resume} --data FILE"
    return f"Go on with more items, without paying again: {resume}"


def _prepare(kind: str, watcher: Watcher, **options: Any) -> tuple[Sitting[EvolveSpec], Prepared]:
    if kind == "role":
        job, sitting = Job.open(**options)
        return sitting, prepare_role(job, sitting)
    if kind not in get_args(Kind):
        raise InputError(f"There is no kind {kind!r}. Choose one of: role, {', '.join(get_args(Kind))}.")
    from evolution.pipeline.texts import TextJob, prepare_text

    text_job, sitting = TextJob.open(kind=kind, **options)
    return sitting, prepare_text(text_job, sitting, watcher)


def _claim(home: Path, spec: EvolveSpec) -> int:
    with Ledger.of(home, create=True) as ledger:
        items = (problem_key(task.problem) for task in spec.draw.holdout)
        return ledger.claim(spec.target, spec.id, items, after=spec.draw.earlier_attempts)
