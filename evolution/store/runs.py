"""A run's folder. It holds all that is needed to check the run, so it can be copied anywhere."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from evolution.errors import Failure, InputError
from evolution.files import replacing, write_text
from evolution.records import Record, first_fault

R = TypeVar("R", bound=Record)

FORMAT = 1
SPEC, MANIFEST, CALLS, FACTS = "run.json", "manifest.json", "calls.jsonl", "facts.json"
PATCH, SUMMARY = "change.patch", "summary.md"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @classmethod
    def new(cls, home: Path) -> Self:
        return cls(home / "runs" / f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(3)}")

    @classmethod
    def find(cls, home: Path, run: str | Path) -> Self:
        """`run` is an id in this home, or the path of a run's folder."""
        for path in (home / "runs" / run, Path(run)):
            if (path / SPEC).is_file():
                return cls(path)
        raise InputError(f"There is no run {str(run)!r} in {home / 'runs'}. Give a run's id or folder, and its --home.")

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def write(self, name: str, record: Record) -> None:
        write_text(self.path / name, record.model_dump_json(indent=1) + "\n")

    def write_lines(self, name: str, records: Iterable[Record]) -> None:
        with replacing(self.path / name) as scratch, scratch.open("wb") as file:
            file.writelines(record.model_dump_json().encode() + b"\n" for record in records)

    def read(self, name: str, kind: type[R]) -> R:
        with self._readable(name):
            content = json.loads((self.path / name).read_bytes())
            head = content if isinstance(content, dict) else {}
            if re.fullmatch(r"\d+", found := str(head.get("format"))) and int(found) > FORMAT:
                raise Failure(
                    f"{self.path / name} has format {found}; this release reads {FORMAT}. Upgrade to open it."
                )
            if "command" in kind.model_fields and head.get("command") not in (
                None,
                kind.model_fields["command"].default,
            ):
                raise InputError(f"{self.path.name} is a run of `evolve {head['command']}`, which does not fit here.")
            return kind.model_validate(content)

    def read_lines(self, name: str, kind: type[R]) -> Iterator[R]:
        with self._readable(name), (self.path / name).open("rb") as file:
            yield from map(kind.model_validate_json, file)

    def hash(self, name: str) -> str:
        with self._readable(name), (self.path / name).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One process at a time works on a run. The lock dies with its process."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".lock").acquire(timeout=0)
        except Timeout:
            raise InputError(f"Run {self.path.name} is in use by another process. Wait for it to end.") from None
        with held:
            yield

    @contextmanager
    def _readable(self, name: str) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (ValueError, OSError) as error:
            cause = first_fault(error) if isinstance(error, ValidationError) else error
            raise Failure(f"{self.path / name} is missing, damaged or edited ({cause}). Restore it.") from None
