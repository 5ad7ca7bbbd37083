"""Put a candidate that passed into use, and take it out again: a role's in the registry, a text's in its file."""

from pathlib import Path

from evolution.data.rows import Domain
from evolution.errors import Failure, InputError, Refused
from evolution.prover.roles import ROLES
from evolution.store.manifest import Manifest, role_of
from evolution.store.patches import Patch
from evolution.store.registry import Change, Registry, Version
from evolution.store.runs import PATCH, SPEC, RunFolder
from evolution.store.specs import EvolveSpec
from evolution.targets.texts.subject import TEXT, TextSubject


def activate(home: Path, manifest: Manifest) -> Version:
    with Registry.of(home, create=True) as registry:
        return registry.promote(
            manifest.run,
            role_of(manifest),
            manifest.domain,
            manifest.gated_on,
            manifest.baseline.hash,
            manifest.candidate,
        )


def promote(home: Path, folder: RunFolder, repo: Path | None = None) -> Version | Patch:
    """Promote a stored run, whose files anyone could have changed since, and so replay it first."""
    from evolution.pipeline import patching
    from evolution.pipeline.replaying import replay

    subject = folder.read(SPEC, EvolveSpec).subject
    if subject.kind == "code":
        raise InputError(f"Code is never merged for you. Review {folder.path / PATCH}, and use `git apply`.")
    if subject.kind == "program":
        raise InputError("A program's prompts have no registry. Use `Evolution.apply` in Python, and save the result.")
    try:
        manifest = replay(folder)
    except Failure as error:
        raise Refused(f"Not promoted. {error}") from None
    if manifest.verdict != "promote":
        raise Refused(f"Run {manifest.run} did not pass its gate: the verdict was {manifest.verdict}.")
    if isinstance(subject, TextSubject):
        return patching.apply(home, manifest.run, subject, manifest.candidate.predictors[TEXT].instructions, repo)
    return activate(home, manifest)


def rollback(home: Path, name: str, domain: Domain, repo: Path | None = None) -> Change | Patch:
    """`name` is a role, or a patched text or its run. With `repo`, it is never a role."""
    if name in ROLES and repo is None:
        with Registry.of(home) as registry:
            return registry.rollback(name, domain)
    from evolution.pipeline import patching

    return patching.undo(home, name, repo)
