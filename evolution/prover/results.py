"""What a search or a verification reports."""

from typing import Literal

from evolution.prover.categories import Category
from evolution.records import Record

Outcome = Literal["verified", "refuted", "unverified", "unsolved"]
EventKind = Literal[
    "bridge generated",
    "gap filled",
    "gap failed",
    "gap subdivided",
    "gap escalated",
    "lessons recalled",
    "context compacted",
    "re-bridge",
    "accept",
]


class Event(Record):
    kind: EventKind
    detail: str
    bridge: int
    """The draft that it concerns, counted from 1."""
    tokens: int
    """Spent on the problem so far."""


class Step(Record):
    text: str
    status: Literal["anchor", "gap", "unchecked"]
    premises: tuple[int, ...]
    """The steps that it rests on, counted from 0."""
    voucher: Literal["exact", "model"] | None = None
    """What made it an anchor or a gap: an exact check, or the verifier."""
    confidence: float | None = None
    """The probability that the step is right, whatever its status."""
    category: Category | None = None
    detail: str = ""


class Autopsy(Record):
    held: tuple[str, ...]
    resisted: tuple[str, ...]
    tried: tuple[str, ...]


class Result(Record):
    outcome: Outcome
    answer: str | None = None
    """From the best proof seen, whatever the outcome. None for a claim."""
    reason: str = ""
    """Why the outcome is not `verified`."""
    out_of_budget: bool = False
    steps: tuple[Step, ...] = ()
    events: tuple[Event, ...] = ()
    bridges: int = 0
    gaps_filled: int = 0
    techniques: tuple[str, ...] = ()
    """Those of the explorer's that filled a gap."""
    lessons: tuple[str, ...] = ()
    """The ids of those that the explorer was shown."""
    misses: int = 0
    """Replies that were cut off or could not be read."""
    tokens: int = 0
    """Paid for or reused, without the verifier's qualification."""
    autopsy: Autopsy | None = None


class Verification(Record):
    outcome: Literal["verified", "flawed", "unverified"]
    first_error: int | None = None
    """Counted from 0. In an `unverified` solution it is only a suspect. A `flawed` one has none if only its
    conclusion is known to be wrong."""
    reason: str = ""
    out_of_budget: bool = False
    steps: tuple[Step, ...] = ()
