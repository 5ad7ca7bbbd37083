"""Which holdout items have judged which attempts, so that trying again does not buy a promotion."""

from collections.abc import Iterable

from evolution.database import Database


class Ledger(Database):
    """Items are known by their problem's key, so neither new ids nor added rows reset anything."""

    FILE = "ledger.sqlite"
    FORMAT = 1
    SCHEMA = """
        CREATE TABLE items (target TEXT, item TEXT, attempt INTEGER, PRIMARY KEY (target, item)) WITHOUT ROWID;
        CREATE TABLE attempts (run TEXT PRIMARY KEY, attempt INTEGER);
        CREATE TABLE retired (item TEXT PRIMARY KEY)
    """

    def attempts(self, target: str) -> dict[str, int]:
        """For each item that has been put to a gate, the number of its latest attempt."""
        return dict(self.sql("SELECT item, attempt FROM items WHERE target = ?", target))

    def claim(self, target: str, run: str, items: Iterable[str], *, after: int = 0) -> int:
        """The number of this run's attempt: one more than any of its items has seen, and the same if asked again."""
        items = list(items)
        with self.transaction():
            seen = self.attempts(target)
            first = 1 + max([after, *(seen.get(item, 0) for item in items)])
            self.sql("INSERT OR IGNORE INTO attempts VALUES (?, ?)", run, first)
            [(attempt,)] = self.sql("SELECT attempt FROM attempts WHERE run = ?", run)
            for item in items:
                self.sql("REPLACE INTO items VALUES (?, ?, ?)", target, item, max(attempt, seen.get(item, 0)))
        return int(attempt)

    def retire(self, items: Iterable[str]) -> None:
        """Items that a person has been shown can shape the next candidate, so they judge no more."""
        with self.transaction():
            for item in items:
                self.sql("INSERT OR IGNORE INTO retired VALUES (?)", item)

    def retired(self) -> set[str]:
        return {item for (item,) in self.sql("SELECT item FROM retired")}
