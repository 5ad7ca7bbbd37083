"""The record of an optimization."""

from evolution.records import Record


class Entry(Record):
    """A candidate's race against the best before it. Both scores were measured, on the same validation items."""

    hash: str
    parent: str
    """The hash of the candidate that it was derived from, or the baseline's."""
    items: int
    score: float
    rival: float
    won: bool
    tokens: int
    """What the optimizer had spent when this race ended."""


class Summary(Record):
    name: str
    allowance: int
    calls: int
    """Distinct requests, whether paid for or reused."""
    tokens: int = 0
    """Of those requests."""
    baseline_score: float | None = None
    """Measured on the validation items, before any race. None if no search ran."""
    proposals: int = 0
    discarded: int = 0
    entries: tuple[Entry, ...] = ()
    notes: tuple[str, ...] = ()
    lessons: tuple[str, ...] = ()
    """The ids of the lessons that the search was shown."""
