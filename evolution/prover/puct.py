"""The rule that chooses among gaps, and among techniques."""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeVar

T = TypeVar("T")

EXPLORATION = 1.414


class Arm(NamedTuple):
    value: float
    prior: float
    visits: int


def by_promise(arms: Mapping[T, Arm]) -> list[T]:
    """Best first by `Q + c * P * sqrt(max(N, 1)) / (1 + n)`. Ties keep their order."""
    bonus = EXPLORATION * math.sqrt(max(sum(arm.visits for arm in arms.values()), 1))
    scores = {key: arm.value + bonus * arm.prior / (1 + arm.visits) for key, arm in arms.items()}
    return sorted(scores, key=lambda key: -scores[key])
