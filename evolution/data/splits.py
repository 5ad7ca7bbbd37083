"""Training, validation and holdout rows, assigned by content so that no row ever changes sides."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from evolution.data.rows import problem_key
from evolution.records import digest


class Splittable(Protocol):
    @property
    def problem(self) -> str: ...

    @property
    def template(self) -> str | None: ...


R = TypeVar("R", bound=Splittable)


@dataclass(frozen=True)
class Splits(Generic[R]):
    """About a quarter, a quarter and a half of the rows, each in its original order."""

    train: list[R]
    validation: list[R]
    holdout: list[R]


def split(rows: Iterable[R]) -> Splits[R]:
    """Split by template, or by problem where there is none. There is no seed: another would unseal the holdout."""
    splits: Splits[R] = Splits([], [], [])
    quarters = (splits.train, splits.validation, splits.holdout, splits.holdout)
    for row in rows:
        key = digest(row.template) if row.template else problem_key(row.problem)
        quarters[int(key, 16) % len(quarters)].append(row)
    return splits
