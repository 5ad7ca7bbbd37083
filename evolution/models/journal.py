"""Every model call, written before its reply is used. Cache, resume, replay and cost are all views of it."""

from collections.abc import Iterator

from evolution.database import Database
from evolution.models.calls import Call, Reply
from evolution.records import Record

_MINE = "WHERE run = ? AND role = coalesce(?, role)"


class Usage(Record):
    """What was paid for. `calls` counts every request sent, failed ones included; `reused` counts free replies."""

    calls: int = 0
    reused: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0
    """Dollars, or None if a model has no known price."""
    seconds: float = 0.0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


class Journal(Database):
    FILE = "journal.sqlite"
    FORMAT = 1
    SCHEMA = """
        CREATE TABLE calls (key TEXT PRIMARY KEY, call TEXT NOT NULL);
        CREATE TABLE uses (run TEXT, role TEXT, key TEXT, paid INTEGER, PRIMARY KEY (run, role, key)) WITHOUT ROWID;
        CREATE TABLE attempts (
            id INTEGER PRIMARY KEY, run TEXT, role TEXT, clock REAL,
            input_tokens INTEGER DEFAULT 0, output_tokens INTEGER DEFAULT 0, cost REAL DEFAULT 0
        );
        CREATE INDEX attempts_by_run ON attempts (run);
        CREATE TABLE facts (run TEXT, key TEXT, value TEXT, PRIMARY KEY (run, key)) WITHOUT ROWID
    """

    def reuse(self, run: str, role: str, key: str) -> Reply | None:
        """The recorded reply, if there is one, noted as used by this run."""
        for (call,) in self.sql("SELECT call FROM calls WHERE key = ?", key):
            self.sql("INSERT OR IGNORE INTO uses VALUES (?, ?, ?, 0)", run, role, key)
            return Call.model_validate_json(call).reply
        return None

    def begin(self, run: str, role: str, clock: float) -> int:
        """Note an attempt before it is sent, so that it counts against the limits even if the process dies."""
        [(attempt,)] = self.sql(
            "INSERT INTO attempts (run, role, clock) VALUES (?, ?, ?) RETURNING id", run, role, clock
        )
        return int(attempt)

    def finish(self, run: str, role: str, attempt: int, call: Call, clock: float) -> Reply:
        """Record a call, and return the reply to use: another run's, if that was written first."""
        with self.transaction():
            self._retire_others(call, attempt)
            self.add(call)
            self.sql("INSERT OR REPLACE INTO uses VALUES (?, ?, ?, 1)", run, role, call.key)
            self.charge(attempt, call.reply, clock)
            return self.reuse(run, role, call.key) or call.reply

    def charge(self, attempt: int, reply: Reply, clock: float) -> None:
        self.sql(
            "UPDATE attempts SET clock = ?, input_tokens = ?, output_tokens = ?, cost = ? WHERE id = ?",
            *(clock, reply.input_tokens, reply.output_tokens, reply.cost, attempt),
        )

    def _retire_others(self, call: Call, attempt: int) -> None:
        """If another model now answers to the name, its predecessor's calls move to keys that no request has."""
        model, reported = call.model, call.reply.model
        latest = self.sql("SELECT value FROM facts WHERE run = '' AND key = ?", model.hash)
        if not reported or latest == [(reported,)]:
            return
        self.sql("INSERT OR REPLACE INTO facts VALUES ('', ?, ?)", model.hash, reported)
        if latest:
            stale = (
                "SELECT key FROM calls WHERE json_extract(call, '$.model.name') = ? "
                "AND json_extract(call, '$.model.address') = ? AND json_extract(call, '$.reply.model') != ?"
            )
            for table in ("uses", "calls"):
                self.sql(
                    f"UPDATE {table} SET key = key || ? WHERE key IN ({stale})",
                    *(f"@{attempt}", model.name, model.address, reported),
                )

    def add(self, call: Call) -> None:
        self.sql("INSERT OR IGNORE INTO calls VALUES (?, ?)", call.key, call.model_dump_json())

    def calls(self, run: str, role: str | None = None) -> Iterator[Call]:
        """Every call that a run used, in an order that does not depend on timing."""
        for (key,) in self.sql(f"SELECT DISTINCT key FROM uses {_MINE} ORDER BY key", run, role):
            yield Call.model_validate_json(self.sql("SELECT call FROM calls WHERE key = ?", key)[0][0])

    def usage(self, run: str, role: str | None = None) -> Usage:
        [(calls, priced, inputs, outputs, cost, clock)] = self.sql(
            "SELECT count(*), count(cost), total(input_tokens), total(output_tokens), total(cost), max(clock) "
            f"FROM attempts {_MINE}",
            *(run, role),
        )
        [(reused,)] = self.sql(f"SELECT count(*) FROM uses {_MINE} AND NOT paid", run, role)
        return Usage(
            calls=calls,
            reused=reused,
            input_tokens=inputs,
            output_tokens=outputs,
            cost=cost if priced == calls else None,
            seconds=clock or 0.0,
        )

    def facts(self, run: str) -> dict[str, str]:
        """Whatever else could differ between runs: a checker's time-out, the point where a limit was reached."""
        return dict(self.sql("SELECT key, value FROM facts WHERE run = ? ORDER BY key", run))

    def note(self, run: str, key: str, value: str) -> None:
        self.sql("INSERT OR IGNORE INTO facts VALUES (?, ?, ?)", run, key, value)

    def forget(self, run: str, prefix: str) -> None:
        self.sql("DELETE FROM facts WHERE run = ? AND key LIKE ? || '%'", run, prefix)
