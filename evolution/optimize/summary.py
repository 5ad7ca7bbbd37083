"""The record of an optimization."""

from evolution.records import Record


class Entry(Record):
    """A candidate's race against the best before it. Both scores were measured, on the same validation items."""

    hash: str
    items: int
    score: float
    rival: float
    won: bool


class Summary(Record):
    name: str
    allowance: int
    calls: int
    """Distinct requests, whether paid for or reused."""
    proposals: int = 0
    discarded: int = 0
    entries: tuple[Entry, ...] = ()
    notes: tuple[str, ...] = ()
