"""What a reviewer can do with the evolutions of a home. Each act returns a sentence on what it did."""

from pathlib import Path

from evolution.errors import InputError
from evolution.store.manifest import Manifest, role_of
from evolution.store.registry import Registry
from evolution.store.runs import MANIFEST, RunFolder


def evolutions(home: Path) -> list[RunFolder]:
    """The finished ones, newest first."""
    found = sorted(home.glob(f"runs/*/{MANIFEST}"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [RunFolder(path.parent) for path in found]


def in_use(home: Path) -> set[str]:
    """The runs whose candidates are active."""
    with Registry.of(home) as registry:
        places = {(change.role, change.domain) for change in registry.history()}
        return {version.run for place in places if (version := registry.active(*place))}


def promote(home: Path, folder: RunFolder) -> str:
    from evolution.pipeline.replaying import promote_confirmed

    version = promote_confirmed(home, folder)
    return f"The {version.role} ({version.domain}) is now version {version.number}."


def roll_back(home: Path, manifest: Manifest) -> str:
    if manifest.run not in in_use(home):
        raise InputError(f"Run {manifest.run} is not active, so there is nothing of it to roll back.")
    with Registry.of(home) as registry:
        change = registry.rollback(role_of(manifest), manifest.domain)
    return f"The {change.role} ({change.domain}) is back at the prompts that it had before."
