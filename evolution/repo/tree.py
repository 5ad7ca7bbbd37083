"""The files of a repository that are its own: not ignored, vendored, installed or tests."""

import os
import re
import stat
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from evolution.errors import InputError

MAX_FILE_BYTES = 5_000_000
MAX_FILES = 200_000

_FOREIGN_FOLDER = re.compile(
    r"\.(git|hg|svn|tox|nox|eggs|venv|ipynb_checkpoints|\w*cache)|__pycache__|__MACOSX|node_modules|(site|dist)-packages"
    r"|_?vendor(ed)?|third[_-]?party|build|dist|tests?|__tests__|testdata|.*\.(dist|egg)-info"
)
_FOREIGN_FILE = re.compile(r"test_.*\.py|.*_test\.py|conftest\.py|\._.*")
# What marks a folder as an environment, or as this program's own run or home.
_MARKS = ({"pyvenv.cfg"}, {"conda-meta"}, {"run.json", "manifest.json"}, {"runs", "journal.sqlite"})
_Ignores = tuple[tuple[str, GitIgnoreSpec], ...]


class Unreadable(Exception):
    """Why a file cannot be searched, as a clause."""


class Tree:
    """Reads each file once. `edited` stands in for files, so that an edit can be read back before it is made."""

    def __init__(self, root: Path, edited: Mapping[str, bytes] | None = None) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder. Give the repository's folder with --repo.")
        self.root = root.resolve()
        self.skipped: dict[str, str] = {}
        self._bytes = dict(edited or {})

    @cached_property
    def paths(self) -> list[str]:
        paths: list[str] = []
        for path in self._walk():
            paths.append(path)
            if len(paths) > MAX_FILES:
                raise InputError(f"{self.root} holds over {MAX_FILES:,} files. Give a folder inside it with --repo.")
        return sorted(paths)

    def read(self, path: str) -> bytes:
        if path not in self._bytes:
            file = self.root / path
            try:
                if (real := Path(os.path.realpath(file))) != file or ".." in file.parts:
                    raise Unreadable(self._link(real))
                status = file.stat()
                if not stat.S_ISREG(status.st_mode):
                    raise Unreadable("it is not a regular file")
                if status.st_size > MAX_FILE_BYTES:
                    raise Unreadable(f"it is over the limit of {MAX_FILE_BYTES // 10**6} MB")
                self._bytes[path] = file.read_bytes()
            except OSError as error:
                raise Unreadable(f"it cannot be read ({error.strerror})") from error
        return self._bytes[path]

    def text(self, path: str) -> str:
        """A file's characters, with its byte order mark and line ends as they are."""
        try:
            return self.read(path).decode()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise Unreadable(f"line {line} is not UTF-8; save the file as UTF-8") from error

    def _link(self, real: Path) -> str:
        if real.is_relative_to(self.root):
            return f"it is a link to {real.relative_to(self.root).as_posix()}"
        return "it is a link that leaves the repository"

    def _walk(self) -> Iterator[str]:
        folders: list[tuple[str, _Ignores]] = [("", ())]
        while folders:
            folder, ignores = folders.pop()
            try:
                entries = {entry.name: entry for entry in os.scandir(self.root / folder)}
            except OSError as error:
                self.skipped[folder or "."] = f"it cannot be read ({error.strerror})"
                continue
            if folder and any(marks <= entries.keys() for marks in _MARKS):
                continue
            if ".gitignore" in entries:
                ignores = (*self._ignores(folder), *ignores)
            for name, entry in entries.items():
                is_folder = os.path.isdir(entry)  # noqa: PTH112
                path = f"{folder}{name}/" if is_folder else folder + name
                if _foreign(entry, is_folder) or _ignored(path, ignores):
                    continue
                if not name.isprintable():
                    self.skipped[ascii(path)[1:-1]] = "its name is not printable text"
                elif not is_folder:
                    yield path
                elif not entry.is_symlink():
                    folders.append((path, ignores))
                elif not (real := Path(entry).resolve()).is_relative_to(self.root):
                    self.skipped[path] = self._link(real)

    def _ignores(self, folder: str) -> _Ignores:
        path = f"{folder}.gitignore"
        try:
            return ((folder, GitIgnoreSpec.from_lines(self.text(path).removeprefix("\ufeff").splitlines())),)
        except (Unreadable, ValueError, re.error) as error:
            self.skipped[path] = str(error)
            return ()


def _foreign(entry: os.DirEntry[str], is_folder: bool) -> bool:
    if not is_folder:
        return bool(_FOREIGN_FILE.fullmatch(entry.name))
    # A skill may well be called "build" or "test".
    return bool(_FOREIGN_FOLDER.fullmatch(entry.name)) and not os.path.exists(f"{entry.path}/SKILL.md")  # noqa: PTH110


def _ignored(path: str, ignores: _Ignores) -> bool:
    """The nearest .gitignore that speaks of a path decides."""
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in ignores)
    return next((verdict for verdict in verdicts if verdict is not None), False)
