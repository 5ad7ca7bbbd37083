"""The one way to a model: the journal first, then the limits, then the back end, with retries."""

import contextvars
import logging
import random
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal, Self, TypeVar
from weakref import WeakValueDictionary

import dspy

from evolution.errors import Failure, Halt, InputError, ModelChanged, OutOfBudget, halting, surfacing
from evolution.models import wire
from evolution.models.adapter import CompactAdapter
from evolution.models.budget import Budget, Limits
from evolution.models.calls import Ask, Backend, Call, Evidence, Identity, Reply, Transient
from evolution.models.journal import Journal
from evolution.models.throttle import Throttle
from evolution.records import digest

T = TypeVar("T")
R = TypeVar("R")

ATTEMPTS = 8
FIRST_WAIT, LONGEST_WAIT = 0.25, 8.0

_meters: contextvars.ContextVar[tuple["Meter", ...]] = contextvars.ContextVar("meters", default=())
_share: contextvars.ContextVar[float] = contextvars.ContextVar("share", default=1.0)

# A cut-off reply is counted as a miss; DSPy's warning about each one would only bury the progress display.
logging.getLogger("dspy.clients.lm").addFilter(lambda record: "truncated" not in record.getMessage())


@dataclass
class Meter:
    """What a piece of work asked for, whether paid or reused, so that it reads the same in every run."""

    asked: list[int] = field(default_factory=list)
    """The tokens of each request, repeats included."""
    keys: dict[str, int] = field(default_factory=dict)
    """The tokens of each distinct request."""

    @property
    def tokens(self) -> int:
        return sum(self.asked)

    @property
    def calls(self) -> int:
        """Distinct requests: what the work would cost against an empty journal."""
        return len(self.keys)


@contextmanager
def metered() -> Iterator[Meter]:
    meter = Meter()
    token = _meters.set((*_meters.get(), meter))
    try:
        yield meter
    finally:
        _meters.reset(token)


def sampling(sample: int) -> Any:
    """Within this block, requests get this sample number: a fresh reply for each number, the same for the same."""
    return dspy.context(sample=sample)


class Engine:
    """Serves one run. `backends` maps each role (`task`, `judge`, `reflection`) to its model."""

    def __init__(
        self, run: str, journal: Journal, backends: Mapping[str, Backend], limits: Limits, concurrency: int
    ) -> None:
        for backend in backends.values():
            if limits.max_cost is not None and backend.price(1, 1) is None:
                raise InputError(f"{backend.identity.name} has no known price. Use --max-tokens, not --max-cost.")
        self.run, self.journal, self.backends, self.concurrency = run, journal, backends, concurrency
        self.budget = Budget(limits, journal.usage(run))
        self.exhausted: str | None = None
        """The limit that has refused a call, if one has."""
        self.event: Callable[[str, str], None] = lambda kind, detail: None
        """Tell the user of something that the run did to regulate itself. A sitting points this at its log."""
        self.cluster: str | None = None
        """The address of a Ray cluster that takes the run's CPU-heavy work."""
        self._facts = journal.facts(run)
        self._slots = threading.Semaphore(concurrency)
        self._cut_off: set[str] = set()
        self._lock = threading.Lock()
        self._in_flight: WeakValueDictionary[str, Any] = WeakValueDictionary()
        self._stopped = threading.Event()
        self._failure = Failure("The run was interrupted.")
        self._throttles = {backend.identity.hash: self._throttle(backend.identity) for backend in backends.values()}

    def reopen(self, kind: Literal["limit", "share"]) -> None:
        """Let a resumed run go past the point where a limit, or a stage's share of one, refused a call."""
        self.journal.forget(self.run, f"{kind}:")
        self._facts = self.journal.facts(self.run)

    def remembers(self, question: str) -> bool:
        return _fact(question) in self._facts

    def lm(self, role: str) -> Any:
        port = _Port(self, role)
        return dspy.LM(f"evolution/{role}", engine=port, cache=False, num_retries=0, temperature=0.0, max_tokens=256)

    @contextmanager
    def active(self) -> Iterator[None]:
        """Send the DSPy calls of this block to the task model. The judge is at hand as `dspy.settings.judge`."""
        settings = {"lm": self.lm("task"), "adapter": CompactAdapter(), "disable_history": True, "trace": None}
        with surfacing(), dspy.context(**settings, judge=self.lm("judge"), sample=0, track_usage=False):
            yield

    @contextmanager
    def within(self, share: float) -> Iterator[None]:
        """Hold this block to a share of the token, money and time limits, to leave the rest for what follows."""
        token = _share.set(share)
        try:
            yield
        finally:
            _share.reset(token)

    def map(self, function: Callable[[T], R], items: Iterable[T]) -> list[R]:
        """Results in order. If any item fails, the whole batch does, so that arrival order steers nothing."""
        items, refusals = list(items), []

        def attempt(item: T) -> Any:
            """A limit stops no other item from trying, so that a batch asks for the same at any concurrency."""
            try:
                return function(item)
            except (OutOfBudget, Halt) as error:
                if not isinstance(getattr(error, "error", error), OutOfBudget):
                    raise
                return refusals.append(error)

        if self.concurrency == 1 or len(items) < 2:
            results = [attempt(item) for item in items]
        else:
            pool = ThreadPoolExecutor(min(self.concurrency, len(items)))
            try:
                futures = [pool.submit(contextvars.copy_context().run, attempt, item) for item in items]
                results = [future.result() for future in futures]
            except BaseException:
                self._stopped.set()
                raise
            finally:
                pool.shutdown(cancel_futures=True)
        if refusals:
            raise refusals[0]
        return results

    def remember(self, question: str, compute: Callable[[], str]) -> str:
        """Settle once, for this run and its replays, something that could come out differently another time."""
        key = _fact(question)
        with self._alone(key):
            if key not in self._facts:
                self._note(key, compute())
            return self._facts[key]

    def ask(self, role: str, ask: Ask) -> Reply:
        """A reply that is cut off is asked for once more, with twice the room or all that the window leaves."""
        reply, model = self._ask(role, ask), self.backends[role].identity
        room = min(2 * ask.max_tokens, model.window - reply.input_tokens) if model.window else 2 * ask.max_tokens
        # Reply limits are set for the embedded model. Past them it only rambles, at a minute of the user's time each.
        if reply.whole or not reply.model or room <= ask.max_tokens or model.room == 1:
            return reply
        call = model.key(ask)[:12]
        if call not in self._cut_off:
            self._cut_off.add(call)
            self.event("cut off", f"{role} call {call} ran out of room at {ask.max_tokens} tokens; trying {room}")
        return self._ask(role, ask.model_copy(update={"max_tokens": room}))

    def _ask(self, role: str, ask: Ask) -> Reply:
        key = self.backends[role].identity.key(ask)
        refusal = f"{'limit' if _share.get() == 1 else 'share'}:{key}"
        with self._alone(key):
            try:
                if refusal in self._facts:
                    raise OutOfBudget(self._facts[refusal])
                reply = self.journal.reuse(self.run, role, key) or self._pay(role, key, ask)
                self._confirm(self.backends[role].identity, reply.model)
            except OutOfBudget as error:
                self._note(refusal, str(error))
                if _share.get() == 1:
                    self.exhausted = str(error)
                raise
            except Failure as error:
                self._failure = error
                self._stopped.set()
                raise
        for meter in _meters.get():
            meter.keys[key] = reply.input_tokens + reply.output_tokens
            meter.asked.append(meter.keys[key])
        return reply

    def _pay(self, role: str, key: str, ask: Ask) -> Reply:
        attempt = 0
        while True:
            try:
                return self._attempt(role, key, ask)
            except Transient as error:
                attempt += 1
                if attempt == ATTEMPTS:
                    raise Failure(str(error)) from None
                backoff = min(FIRST_WAIT * 2 ** (attempt - 1), LONGEST_WAIT) * random.uniform(0.5, 1)
                self._stopped.wait(error.retry_after + backoff)

    def _attempt(self, role: str, key: str, ask: Ask) -> Reply:
        backend, budget, share = self.backends[role], self.budget, _share.get()
        model, bound = backend.identity, ask.input_bound
        # Near the end of a limit a call gets less room. A reply that fits in it is the one that more would have given.
        rooms = [ask.max_tokens >> halvings for halvings in range(model.room.bit_length() if share == 1 else 1)]
        with self._throttles[model.hash].slot(), self._slots:
            if self._stopped.is_set():
                raise type(self._failure)(str(self._failure))
            offers = [(bound + room, backend.price(bound, room) or 0.0) for room in rooms if room]
            with budget.reserve(offers, share) as (taken, shortage):
                attempt, started = self.journal.begin(self.run, role, budget.seconds), time.monotonic()
                reply = backend.answer(ask.model_copy(update={"max_tokens": rooms[taken]}))
                seconds = time.monotonic() - started
                budget.charge(reply)
        if shortage and not reply.whole:
            self.journal.charge(attempt, reply, budget.seconds)
            raise shortage
        evidence = Evidence.of(model, ask, reply, rooms[taken])
        call = Call(key=key, model=model, ask=ask, reply=reply, seconds=seconds, evidence=evidence)
        return self.journal.finish(self.run, role, attempt, call, budget.seconds)

    def _confirm(self, model: Identity, reported: str) -> None:
        """All that a run uses under one name comes from one model, so that no gate compares across a change."""
        if reported and reported != (
            first := self.remember(f"model behind {model.name} {model.address}", lambda: reported)
        ):
            self.event("model changed", f"{model.name} was {first}, and is now {reported}")
            raise ModelChanged(
                f"{model.name} answered as {first}, then as {reported}, and results are not compared across a change. "
                "Start a new run; it will not reuse the old model's replies."
            )

    def _throttle(self, model: Identity) -> Throttle:
        return Throttle(
            self.concurrency, lambda change: self.event("concurrency", f"{model.name}: {change}"), self._stopped
        )

    def _note(self, key: str, value: str) -> None:
        self.journal.note(self.run, key, value)
        self._facts[key] = value

    def _alone(self, key: str) -> Any:
        """A lock for each key, so that identical work in flight is done once."""
        with self._lock:
            return self._in_flight.setdefault(key, threading.Lock())


def _fact(question: str) -> str:
    return f"fact:{digest(question)}"


class _Port:
    """The engine as DSPy sees it, for one role."""

    def __init__(self, engine: Engine, role: str) -> None:
        self._engine, self._role = engine, role

    def complete(self, request: Any) -> Any:
        with halting():
            ask = wire.to_ask(request, self._engine.backends[self._role].identity, sample=dspy.settings.sample)
            return wire.to_response(self._engine.ask(self._role, ask))

    def __deepcopy__(self, memo: object) -> Self:
        return self
