"""The patches that have been applied to other repositories, with all that it takes to undo them."""

from datetime import datetime

from evolution.database import Database
from evolution.records import Record
from evolution.repo.text import Text


class Patch(Record):
    run: str
    repo: str
    path: str
    """The file that was changed. A text may be declared in one, and spelt out in another."""
    text: Text
    """As it was before."""
    parts: dict[str, str]
    """What the patch made of its parts."""
    applied: datetime
    undone: datetime | None = None


class Patches(Database):
    """Each with its file's bytes before and after."""

    FILE = "patches.sqlite"
    FORMAT = 1
    SCHEMA = "CREATE TABLE patches (number INTEGER PRIMARY KEY, patch TEXT NOT NULL, before BLOB, after BLOB)"

    def history(self) -> dict[int, Patch]:
        rows = self.sql("SELECT number, patch FROM patches ORDER BY number")
        return {number: Patch.model_validate_json(patch) for number, patch in rows}

    def standing(self) -> dict[int, Patch]:
        return {number: patch for number, patch in self.history().items() if patch.undone is None}

    def files(self, number: int) -> tuple[bytes, bytes]:
        [(before, after)] = self.sql("SELECT before, after FROM patches WHERE number = ?", number)
        return before, after

    def add(self, patch: Patch, before: bytes, after: bytes) -> int:
        statement = "INSERT INTO patches (patch, before, after) VALUES (?, ?, ?) RETURNING number"
        return int(self.sql(statement, patch.model_dump_json(), before, after)[0][0])

    def update(self, number: int, patch: Patch) -> None:
        self.sql("UPDATE patches SET patch = ? WHERE number = ?", patch.model_dump_json(), number)

    def discard(self, number: int) -> None:
        self.sql("DELETE FROM patches WHERE number = ?", number)
