"""Hard limits: the worst that a call could cost is set aside before it is sent."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from evolution.errors import OutOfBudget
from evolution.models.calls import Reply
from evolution.models.journal import Usage
from evolution.records import Record


class Limits(Record):
    max_calls: int | None = None
    max_tokens: int | None = None
    max_cost: float | None = None
    max_minutes: float | None = None


class Budget:
    """Starts from what earlier sittings of the same run have spent."""

    def __init__(self, limits: Limits, spent: Usage) -> None:
        self.limits = limits
        self.calls, self.tokens, self.cost = spent.calls, spent.tokens, spent.cost
        self._started = time.monotonic() - spent.seconds
        self._held: list[tuple[int, float]] = []
        self._changed = threading.Condition()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started

    @contextmanager
    def reserve(self, offers: Sequence[tuple[int, float]], share: float) -> Iterator[tuple[int, OutOfBudget | None]]:
        """Admit one attempt within `share` of the token, money and time limits, or raise `OutOfBudget`.

        Each offer is a worst case in tokens and dollars. Yields the first that fits, and why the very first did not.
        """
        with self._changed:
            # Calls in flight usually cost less than was set aside for them, so wait before refusing.
            while (passed := self._passed(*offers[0], share)) and self._held:
                self._changed.wait()
            taken, shortage = 0, None
            if passed:
                shortage = OutOfBudget(
                    f"The next call could pass --{passed.replace('_', '-')} {self._limit(passed):g}."
                )
                taken = next((n for n, offer in enumerate(offers) if not self._passed(*offer, share)), 0)
                if not taken:
                    raise shortage
            self.calls += 1
            self._held.append(offers[taken])
        try:
            yield taken, shortage
        finally:
            with self._changed:
                self._held.remove(offers[taken])
                self._changed.notify_all()

    def charge(self, reply: Reply) -> None:
        with self._changed:
            self.tokens += reply.input_tokens + reply.output_tokens
            self.cost = None if self.cost is None or reply.cost is None else self.cost + reply.cost

    def _limit(self, name: str) -> float:
        limit = getattr(self.limits, name)
        return float("inf") if limit is None else float(limit)

    def _passed(self, tokens: int, cost: float, share: float) -> str | None:
        after = {
            "max_calls": self.calls + 1,
            "max_tokens": (self.tokens + tokens + sum(held for held, _ in self._held)) / share,
            "max_cost": ((self.cost or 0.0) + cost + sum(held for _, held in self._held)) / share,
            "max_minutes": self.seconds / 60 / share,
        }
        return next((name for name, value in after.items() if value > self._limit(name)), None)
