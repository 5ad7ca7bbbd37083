"""Write a gated text into its repository, and take it out again."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock

from evolution.errors import EvolutionError, InputError, Refused
from evolution.repo.edit import Edit
from evolution.repo.rewriting import rewrite
from evolution.store.patches import Patch, Patches
from evolution.targets.texts.subject import TextSubject


def apply(home: Path, run: str, subject: TextSubject, wording: str, root: Path | None) -> Patch:
    """`root` is another checkout than the one that the run read. Applying a patch twice is applying it once."""
    root, parts = (root or Path(subject.repo)).expanduser().resolve(), subject.parts(wording)
    with _alone(home) as patches:
        earlier = {number: p for number, p in patches.standing().items() if (p.run, p.repo) == (run, str(root))}
        for patch in earlier.values():
            if _reads(patch, patch.parts):
                return patch
        edit = rewrite(root, subject.text, parts)
        now = datetime.now(UTC)
        patch = Patch(run=run, repo=str(root), path=edit.path, text=subject.text, parts=parts, applied=now)
        for number in earlier:
            patches.discard(number)
        # Recorded first, so that no crash leaves a changed file that cannot be rolled back.
        number = patches.add(patch, edit.before, edit.after)
        try:
            edit.apply(root)
        except EvolutionError:
            patches.discard(number)
            raise
    return patch


def undo(home: Path, name: str, root: Path | None) -> Patch:
    """Take back the latest patch of the text or the run with this name. Later edits elsewhere in its file stay."""
    with _alone(home) as patches:
        number, patch = _latest(patches.standing(), name, root)
        before, after = patches.files(number)
        path = Path(patch.repo, patch.path)
        now = path.read_bytes() if path.is_file() else None
        if now == after:
            Edit(patch.path, after, before).apply(Path(patch.repo))
        elif _reads(patch, patch.parts):
            _restoring(patch, patch.parts).apply(Path(patch.repo))
        elif not _reads(patch, patch.text.parts):
            raise Refused(
                f"The {patch.text.kind} {patch.text.name} in {path} has changed or gone since it was patched. "
                "Roll back any later patch of it first, or restore it by hand."
            )
        patch = patch.model_copy(update={"undone": datetime.now(UTC)})
        patches.update(number, patch)
    return patch


def _restoring(patch: Patch, parts: dict[str, str]) -> Edit:
    """The edit back to the text before the patch. Raises `Refused` unless it now has these parts."""
    return rewrite(Path(patch.repo), patch.text.model_copy(update={"parts": parts}), patch.text.parts)


def _reads(patch: Patch, parts: dict[str, str]) -> bool:
    try:
        _restoring(patch, parts)
    except Refused:
        return False
    return True


def _latest(standing: dict[int, Patch], name: str, root: Path | None) -> tuple[int, Patch]:
    found = [
        (number, patch)
        for number, patch in standing.items()
        if (Path(name).name == patch.run or patch.text.answers_to(name))
        and (root is None or Path(patch.repo) == root.expanduser().resolve())
    ]
    if not found:
        raise InputError(
            f"{name!r} is no role, and no patch of that name or run is applied. `evolve status` lists them."
        )
    if len({(patch.repo, patch.text.path, patch.text.kind) for _, patch in found}) > 1:
        runs = ", ".join(f"{patch.run} in {patch.repo}" for _, patch in found)
        raise InputError(f"{name} has been patched in several places. Give one's run and --repo: {runs}.")
    return found[-1]


@contextmanager
def _alone(home: Path) -> Iterator[Patches]:
    with Patches.of(home, create=True) as patches, FileLock(home / "patching.lock"):
        yield patches
