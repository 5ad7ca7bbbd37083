"""How many calls a provider takes at once, learnt from those that it refuses."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from evolution.models.calls import Transient

AT_ONCE, RAMP_SECONDS = 8, 0.02
"""Past so many in flight, each new high waits this long or for a reply, so that a refusal can overtake a burst."""
FEWEST_ROUNDS, MOST_ROUNDS = 2, 32
"""Of calls without a refusal, before one more in flight is tried. The wait doubles whenever that is refused."""


class Throttle:
    """A refusal lowers the limit to the number of other calls in flight. Halving would saw below the provider's."""

    def __init__(self, most: int, tell: Callable[[str], None], stopped: threading.Event) -> None:
        self.limit = self._most = self._told = most
        self._tell, self._stopped = tell, stopped
        self._flying, self._peak, self._calm, self._answered = 0, AT_ONCE, 0, False
        self._rounds, self._step = FEWEST_ROUNDS, 1
        self._next_peak = self._paused_until = 0.0
        self._changed = threading.Condition()

    @contextmanager
    def slot(self) -> Iterator[None]:
        place = self._enter()
        try:
            yield
        except Transient as error:
            if error.overloaded:
                self._refused(place, error.retry_after)
            raise
        else:
            self._served()
        finally:
            with self._changed:
                self._flying -= 1
                self._changed.notify(max(self.limit - self._flying, 0))

    def _enter(self) -> int:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._flying < self.limit)
                now, higher = time.monotonic(), self._flying == self._peak
                if higher and now < self._next_peak:
                    self._changed.wait(self._next_peak - now)
                    continue
                if (pause := self._paused_until - now) <= 0 or self._stopped.is_set():
                    self._flying += 1
                    if higher:
                        self._peak, self._next_peak = self._flying, now + RAMP_SECONDS
                    return self._flying
            self._stopped.wait(pause)

    def _refused(self, place: int, retry_after: float) -> None:
        with self._changed:
            if self._step > 1:
                self._rounds = min(self._rounds * 2, MOST_ROUNDS) if self._step == 2 else FEWEST_ROUNDS
            self._calm, self._step = 0, 1
            # Calls that have been answered since this one was sent were in its way too.
            others = max(self._flying, place if self._answered else 0) - 1
            # One refusal in a quiet moment says little, so it halves the limit at most.
            self.limit = min(self.limit, max(others, self.limit // 2, 1))
            if not others:
                # Fewer calls in flight would not have helped: the wait is meant for all of them.
                self._paused_until = time.monotonic() + retry_after

    def _served(self) -> None:
        with self._changed:
            self._calm, self._answered, self._next_peak = self._calm + 1, True, 0.0
            if self._calm >= self.limit * (self._rounds if self._step == 1 else 1) and self.limit < self._most:
                self.limit = min(self.limit + self._step, self._most)
                self._calm, self._step = 0, self._step * 2
            before, limit = self._told, self.limit
            if limit == before or (abs(limit - before) <= max(before // 4, 1) and self._most not in (limit, before)):
                return
            self._told = limit
        self._tell(f"{'lowered' if limit < before else 'raised'} from {before} to {limit} calls in flight")
