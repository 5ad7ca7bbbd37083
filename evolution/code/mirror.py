"""A private copy of the user's checkout, and a worktree of it for each candidate.

The copy is a git repository of its own, so the user's hooks, filters and `.git` play no part in it.
"""

import hashlib
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock

from evolution.errors import Failure, InputError
from evolution.records import Record, digest, storable

MOST_FILES, MOST_BYTES = 50_000, 1 << 30

_CLUTTER = (".env", ".env.*", "__pycache__", "*.pyc", ".*_cache", "node_modules")
_BUILT = ("*.so", "*_version.py")
"""Ignored by git, but a package may not import without them."""
_REMOVE = 'chmod -R u+rwX "$0"; rm -rf "$0"'

current: ContextVar["Mirror | None"] = ContextVar("mirror", default=None)
"""Set within `mirrored`. A replay has none, and so can run none of the code that it holds."""


class Mirror(Record):
    folder: Path
    tree: str
    """The SHA-256 of every file's path and content."""
    paths: tuple[str, ...]

    @property
    def base(self) -> Path:
        """The files as they were. Nothing runs here and nothing is written here."""
        return self.folder / "base"

    @contextmanager
    def worktree(self, changes: Mapping[str, str]) -> Iterator[Path]:
        """A fresh worktree with these texts, in a folder of its own that is named for their SHA-256."""
        place = Path(tempfile.mkdtemp(prefix=f"{digest(changes)}-", dir=self.folder))
        root = place / "repo"
        try:
            with FileLock(self.folder / "lock"):
                _own_git(self.folder, "worktree", "prune")
                _own_git(self.folder, "worktree", "add", "--detach", str(root), "HEAD")
            for path, text in changes.items():
                (root / path).write_bytes(text.encode())
            yield root
        finally:
            # Not `git worktree remove`, which would trust a `.git` that a candidate could have written.
            subprocess.run(["sh", "-c", _REMOVE, place], check=False, capture_output=True)

    def packed(self) -> dict[str, bytes]:
        """The files of the copy's git folder, from which `unpacked` rebuilds it on another machine."""
        git = self.folder / "git"
        paths = (path for top in git.iterdir() if top.name != "worktrees" for path in (top, *top.rglob("*")))
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths if path.is_file()}

    @contextmanager
    def unpacked(self, packed: Mapping[str, bytes]) -> Iterator["Mirror"]:
        with _scratch() as folder:
            for path, data in packed.items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
            _own_git(folder, "worktree", "add", "--detach", "base", "HEAD")
            yield self.model_copy(update={"folder": folder})


@contextmanager
def mirrored(repo: Path, *, without: Path) -> Iterator[Mirror]:
    """Copy what is in the checkout now, committed or not. `without` is a folder to leave out."""
    paths = sorted({path for path in _listed(repo) if not (repo / path).is_relative_to(without) or without == repo})
    if len(paths) > MOST_FILES or sum((repo / path).lstat().st_size for path in paths) > MOST_BYTES:
        raise InputError(
            f"{repo} holds over {MOST_FILES:,} files or {MOST_BYTES >> 30} GiB. "
            "Give a folder within it as --repo, or have git ignore what the tests do not need."
        )
    with _scratch() as folder:
        (base := folder / "base").mkdir()
        for path in paths:
            (base / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo / path, base / path, follow_symlinks=False)
        _own_git(folder, "init", "--bare", "--template=")
        (folder / "git/info").mkdir()
        (folder / "git/info/attributes").write_text("* -text -filter -ident -working-tree-encoding\n")
        _own_git(folder, f"--work-tree={base}", "add", "--all", "--force")
        _own_git(folder, f"--work-tree={base}", "commit", "--allow-empty", "--message=Baseline")
        hashes = {path: hashlib.sha256(content(base / path) or b"").hexdigest() for path in paths}
        token = current.set(mirror := Mirror(folder=folder, tree=digest(hashes), paths=tuple(paths)))
        try:
            yield mirror
        finally:
            current.reset(token)


def content(path: Path) -> bytes | None:
    """A file's bytes, or where a link points. None for anything else."""
    return os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes() if path.is_file() else None


def uncommitted(repo: Path, mirror: Mirror) -> tuple[str, ...]:
    """The files whose bytes are not those of the last commit. `git status` would run the repository's filters."""
    ours = _entries(_own_git(mirror.folder, "ls-tree", "-rz", "HEAD"))
    born = _users_git(repo, "rev-parse", "--revs-only", "HEAD")
    theirs = _entries(_users_git(repo, "ls-tree", "-rz", "HEAD")) if born else {}
    return tuple(storable(path) for path, blob in ours.items() if theirs.get(path) != blob)


def _listed(repo: Path) -> Iterator[str]:
    """Tracked and untracked files, those of nested repositories included, but no virtual environment."""
    others = ("--others", "--exclude-standard")
    names = _users_git(repo, "ls-files", "-z", "--cached", *others, *(f"--exclude={name}" for name in _CLUTTER))
    built = _users_git(repo, "ls-files", "-z", *others, "--ignored", "--directory", "--", *_BUILT)
    paths = [path for path in (names + built).split("\0") if path]
    environments = tuple(path.removesuffix("pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg"))
    for path in paths:
        found = repo / path
        if path.startswith(environments) or (found.is_symlink() and (found / "pyvenv.cfg").exists()):
            continue
        if not os.path.lexists(found) or found.parent.resolve() != found.parent:
            continue  # Deleted, or its folder has become a link.
        if stat.S_IFMT(found.lstat().st_mode) in (stat.S_IFREG, stat.S_IFLNK):
            yield path
        elif (found / ".git").exists():
            yield from (f"{path.rstrip('/')}/{inner}" for inner in _listed(found))


@contextmanager
def _scratch() -> Iterator[Path]:
    """A temporary folder. A shell removes it once its pipe from this process closes, even after SIGKILL."""
    folder = Path(tempfile.mkdtemp(prefix="evolve-code-")).resolve()
    command = ["sh", "-c", f"read -r _; {_REMOVE} || {{ sleep 1; {_REMOVE}; }}", str(folder)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True):
        yield folder


def _entries(listing: str) -> dict[str, str]:
    rows = (row.split("\t", 1) for row in listing.split("\0") if row)
    return {path: entry.split()[-1] for entry, path in rows}


def _users_git(repo: Path, *words: str) -> str:
    """Only for commands that write nothing and read no file's content."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    done = _git(repo, variables, "-c", "core.fsmonitor=false", "--no-optional-locks", *words)
    if done.returncode:
        raise InputError(f"Cannot read {repo} as a git repository. Check --repo. Git says: {os.fsdecode(done.stderr)}")
    return os.fsdecode(done.stdout)


def _own_git(folder: Path, *words: str) -> str:
    variables = {"PATH": os.environ.get("PATH", os.defpath), "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": str(folder / "git")}
    settings = ("user.name=evolve", "user.email=evolve@localhost", "gc.auto=0", "maintenance.auto=false")
    done = _git(folder, variables, *(word for setting in settings for word in ("-c", setting)), *words)
    if done.returncode:
        raise Failure(f"Git failed in {folder}: {os.fsdecode(done.stderr)}")
    return os.fsdecode(done.stdout)


def _git(folder: Path, variables: Mapping[str, str], *words: str) -> "subprocess.CompletedProcess[bytes]":
    if shutil.which("git") is None:
        raise InputError("Repairing code needs git. Install it.")
    return subprocess.run(["git", *words], cwd=folder, env=variables, capture_output=True, check=False)
