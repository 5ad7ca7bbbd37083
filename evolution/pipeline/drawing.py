"""Draw an evolution's tasks from its rows, minding what the ledger says of the holdout."""

import math
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from random import Random
from typing import Any

from evolution.data import Problem, builtin, problem_key, split
from evolution.errors import InputError
from evolution.gate.ledger import Ledger
from evolution.optimize.contest import validation_size
from evolution.optimize.objective import Task
from evolution.records import digest
from evolution.settings import Settings
from evolution.store.specs import Plan, Source
from evolution.targets.subjects import Draw
from evolution.targets.target import Target

MOST_BATCHES = 200


class Deck:
    """A target's rows, split by their content and shuffled by the seed. With no rows, the built-in set."""

    def __init__(
        self, target: Target, ledger_name: str, source: Source, settings: Settings, rows: Sequence[Any]
    ) -> None:
        self._target, self._source, self._settings = target, source, settings
        self._splits = split(rows or target.generate(settings.domain, 0))
        with Ledger.of(settings.home) as ledger:
            self._attempts, self._closed = ledger.attempts(ledger_name), ledger.retired()
        if source.fresh:
            self._closed |= self._attempts.keys()
        # A problem that a file holds under two templates, or with and without one, can fall into two splits.
        self._closed |= {problem_key(row.problem) for row in (*self._splits.train, *self._splits.validation)}

    def sample(self) -> tuple[Task, ...]:
        """A few tasks, to judge their size by."""
        return self._take("training", self._shuffled(self._splits.train), 20)

    def draw(self, plan: Plan) -> Draw:
        tasks = plan.calls // self._target.calls_per_task
        validation = validation_size(tasks)
        pool = {problem_key(row.problem) for row in self._splits.holdout} - self._closed
        rounds = self._rounds(plan.rounds // self._target.rounds) if plan.rounds else {}
        closed = self._closed | {problem_key(task.problem) for task in rounds.get("canary", ())}
        return Draw(
            train=self._take("training", self._shuffled(self._splits.train), max(tasks, 4)),
            validation=self._take("validation", self._shuffled(self._splits.validation), validation),
            holdout=self._take("holdout", self._holdout(), plan.items, closed),
            rounds=rounds,
            searches=tuple(islice(self._searches(), plan.searches)),
            earlier_attempts=max((self._attempts.get(key, 0) for key in pool), default=0),
        )

    def extend(self, draw: Draw, items: int) -> Draw:
        """More holdout items after those already drawn, whose order stays. None shares a problem with any task."""
        tasks = *draw.train, *draw.validation, *draw.holdout, *draw.rounds.get("canary", ())
        taken = {problem_key(task.problem) for task in tasks}
        if self._source.path:
            rows = chain(self._splits.train, self._splits.validation, self._splits.holdout)
            held = {
                task.id: task
                for task in map(self._target.task, (r for r in rows if problem_key(r.problem) in taken))
                if task
            }
            if lost := next((task.id for task in tasks if held.get(task.id) != task), None):
                raise InputError(
                    f"Item {lost} of this run is changed or missing in {self._source.path}. Rows may only be added."
                )
        # An item that has judged another attempt since would tie this one to a larger share of the risk.
        later = {key for key, attempt in self._attempts.items() if attempt > draw.earlier_attempts + 1}
        more = islice(self._tasks(self._holdout(), taken | later | self._closed), max(items - len(draw.holdout), 0))
        return draw.model_copy(update={"holdout": (*draw.holdout, *more)})

    def beside_holdout(self, count: int) -> tuple[Task, ...]:
        """Tasks that judge no gate, from the end that an optimizer reaches last."""
        rows = self._shuffled([*self._splits.train, *self._splits.validation])
        return tuple(islice(self._tasks(reversed(rows), ()), count))

    def _rounds(self, size: int) -> dict[str, tuple[Task, ...]]:
        """The canary takes at most a fifth of the holdout, and first the items that no attempt has been given."""
        unseen = list(self._distinct(self._holdout(), self._closed))
        pool = sorted(self._target.mix(iter(unseen)), key=lambda task: problem_key(task.problem) in self._attempts)
        return {"canary": tuple(pool[: min(size, math.ceil(len(pool) / 5))])} | self._target.draw_rounds(unseen, size)

    def _shuffled(self, rows: Iterable[Any]) -> list[Any]:
        return sorted(rows, key=lambda row: digest(self._settings.seed, row.id))

    def _holdout(self) -> Iterator[Any]:
        """The rows at hand, and then, from a built-in set, as many new ones as are needed."""
        batches = range(1, 1 if self._source.path else MOST_BATCHES)
        later = (split(self._target.generate(self._settings.domain, batch)).holdout for batch in batches)
        return chain.from_iterable(map(self._shuffled, chain([self._splits.holdout], later)))

    def _searches(self) -> Iterator[Problem]:
        """Labelled solutions have no reference answers, so a verifier is tried on the built-in problems."""
        rows = self._splits.holdout
        if not isinstance(rows[0], Problem):
            rows = split(builtin(self._settings.domain)).holdout
        return (row for row in self._shuffled(rows) if row.answer and problem_key(row.problem) not in self._closed)

    def _tasks(self, rows: Iterable[Any], closed: Collection[str]) -> Iterator[Task]:
        tasks = self._target.mix(self._distinct(rows, closed))
        classes = self._target.classes
        return _balanced(tasks, classes, Random(digest(self._settings.seed, len(closed)))) if classes else tasks

    def _distinct(self, rows: Iterable[Any], closed: Collection[str]) -> Iterator[Task]:
        """One task a problem, since tasks that share one are not separate evidence."""
        seen = set(closed)
        for row in rows:
            if (key := problem_key(row.problem)) not in seen and (task := self._target.task(row)):
                seen.add(key)
                yield task

    def _take(self, part: str, rows: Iterable[Any], count: int, closed: Collection[str] = ()) -> tuple[Task, ...]:
        if tasks := tuple(islice(self._tasks(rows, closed), count)):
            return tasks
        unused = " that is still unused" if closed and self._attempts else ""
        raise InputError(
            f"{self._source.path or 'The data'} gives {self._target.name} no {part} task{unused}. It needs rows with "
            f"{self._target.needs}, and enough of them for three splits: 100 or more is a good start."
        )


def _balanced(tasks: Iterator[Task], classes: Sequence[str], rng: Random) -> Iterator[Task]:
    """Each class equally likely, until one runs out. A coin, unlike taking turns, keeps the items independent."""
    waiting: dict[str, deque[Task]] = {name: deque() for name in classes}
    while True:
        queue = waiting[rng.choice(classes)]
        while not queue:
            if (task := next(tasks, None)) is None:
                return
            waiting[task.reference].append(task)
        yield queue.popleft()
