"""A versioned SQLite file that threads and processes can share."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from filelock import FileLock

from evolution.errors import Failure


class Database:
    """Subclasses give a `FILE` name, a `SCHEMA` and its `FORMAT`. With no path, the database is a temporary one."""

    FILE: str
    SCHEMA: str
    FORMAT: int

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        with self._explained():
            if path is None:
                self._connect("")  # Unlike ":memory:", this spills to disk as it grows.
                return
            path.parent.mkdir(parents=True, exist_ok=True)
            # Switching a new file to write-ahead logging does not wait for other processes that do the same.
            with FileLock(path.with_suffix(".lock")):
                self._connect(str(path))

    @classmethod
    def of(cls, home: Path, *, create: bool = False) -> Self:
        """The one in this home. Merely looking leaves no file behind."""
        path = home / cls.FILE
        return cls(path if create or path.exists() else None)

    def _connect(self, address: str) -> None:
        self._db = sqlite3.connect(address, timeout=60, isolation_level=None, check_same_thread=False)
        [(found,)] = self.sql("PRAGMA user_version")
        if found > self.FORMAT:
            self.close()
            raise Failure(f"{self.path} has format {found}; this release reads {self.FORMAT}. Upgrade to open it.")
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")
        if not found:
            self._db.executescript(f"BEGIN; {self.SCHEMA}; PRAGMA user_version = {self.FORMAT}; COMMIT")

    def sql(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is read inside stays true until the block ends, and its writes land together or not at all."""
        with self._lock, self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise Failure(f"Cannot use {self.path}: {error}. Free some disk space or restore the file.") from error
