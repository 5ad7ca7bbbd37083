"""What a reviewer can do with the evolutions of a home."""

from pathlib import Path

from evolution.errors import InputError
from evolution.pipeline.shipping import rollback
from evolution.store.manifest import Manifest
from evolution.store.patches import Patch, Patches
from evolution.store.registry import Change, Registry
from evolution.store.runs import MANIFEST, SPEC, RunFolder
from evolution.store.specs import EvolveSpec
from evolution.targets.texts.subject import TextSubject


def evolutions(home: Path) -> list[RunFolder]:
    """The finished ones, newest first."""
    found = sorted(home.glob(f"runs/*/{MANIFEST}"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [RunFolder(path.parent) for path in found]


def in_use(home: Path) -> set[str]:
    """The runs whose candidates are active, or whose patches are applied."""
    with Registry.of(home) as registry, Patches.of(home) as patches:
        places = {(change.role, change.domain) for change in registry.history()}
        active = {version.run for place in places if (version := registry.active(*place))}
        return active | {patch.run for patch in patches.standing().values()}


def destination(folder: RunFolder) -> Path | None:
    """The repository that promoting this run would write to. Its own files name it, whoever made them."""
    subject = folder.read(SPEC, EvolveSpec).subject
    return Path(subject.repo).expanduser().resolve() if isinstance(subject, TextSubject) else None


def roll_back(home: Path, manifest: Manifest) -> Change | Patch:
    if manifest.run not in in_use(home):
        raise InputError(f"Run {manifest.run} is not active, so there is nothing of it to roll back.")
    return rollback(home, manifest.name if manifest.kind == "role" else manifest.run, manifest.domain)
