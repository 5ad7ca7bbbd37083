"""How large an evolution is, shrunk to fit the limits, and what it can be expected to cost."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Literal

from evolution.errors import InputError
from evolution.gate.power import detectable_gain
from evolution.gate.sequential import attempt_alpha
from evolution.models.calls import Backend
from evolution.optimize.objective import Task
from evolution.records import Record
from evolution.settings import Settings
from evolution.store.specs import EvolveSpec, Plan
from evolution.targets.role import RoleTarget
from evolution.targets.target import Target

SIZES = {"quick": (100, 120, 0, 20), "full": (400, 300, 60, 40)}
"""For each effort: the optimizer's tasks, holdout items, whole searches, and the tasks of a later round."""

FEWEST_TASKS = 20
LEAST_FOR_OPTIMIZER = 0.3
"""Of a tight budget: the least that the optimizer keeps, however many items are asked for."""

FEWEST_CALLS = 80
FEWEST_CALLS_FOR_FULL = 600
CALLS_PER_SEARCH = 6
"""With both prompts, per prompt: the two searches share most of their calls."""

_SECONDS_PER_CALL = {True: 2.5, False: 2.0}  # Local, on two cores; hosted, for each call in flight.


class Price(Record):
    """A guess at what one call uses, before any has been made."""

    tokens: float
    cost: float | None
    seconds: float


class Forecast(Record):
    """The most that a run is planned to use. The gate usually stops sooner."""

    role: str
    """Or the name of whatever else evolves."""
    plan: Plan
    holdout: int
    attempt: int
    calls: int
    tokens: int
    cost: float | None
    minutes: float
    detectable_gain: float | None


def price(settings: Settings, backend: Backend | None, target: Target, tasks: Sequence[Task]) -> Price:
    """Candidates are taken to be twice as long as the baseline, and a token to be 3.5 characters."""
    instructions = fmean(len(prompt.text) for prompt in target.baseline.predictors.values()) + target.overhead()
    inputs = 1.5 * (instructions + fmean(sum(map(len, task.inputs.values())) for task in tasks) + 70) / 3.5
    outputs = 20 + 2 * fmean(max(map(len, task.demo.values()), default=200) for task in tasks) / 3.5
    return Price(
        tokens=inputs + outputs,
        cost=backend.price(round(inputs), round(outputs)) if backend else 0.0,
        seconds=_SECONDS_PER_CALL[settings.local] / (1 if settings.local else settings.workers),
    )


def plan(
    settings: Settings,
    each: Price,
    target: Target,
    *,
    calls: int | None,
    items: int | None,
    own: bool,
    share: float = 1,
) -> Plan:
    """`calls` and `items` are the user's own sizes. With `own`, the user brings the candidate.

    `share` is the part of the limits that is still to be had when the line begins.
    """
    per_task = target.calls_per_task
    room = share * _room(settings, each, per_task)
    effort: Literal["quick", "full"] = settings.effort or (
        "quick" if settings.local or room < FEWEST_CALLS_FOR_FULL else "full"
    )
    tasks, usual_items, searches, round_size = SIZES[effort]
    wanted = Plan(
        effort=effort,
        optimizer="none"
        if own
        else settings.optimizer or ("miprov2" if settings.local and target.takes_demos else "gepa"),
        calls=0 if own else calls or tasks * per_task,
        # False accepts are measured on the flawed half, and showing a 5-point margin takes 73 items.
        items=items or max(usual_items, 180 if target.faulty else 0),
        searches=searches if isinstance(target, RoleTarget) else 0,
        rounds=round_size * target.rounds,
    )
    if (scale := room / most_calls(wanted, per_task)) >= 1:
        return wanted
    allowance = min(wanted.calls, int(max(wanted.calls * scale, room * LEAST_FOR_OPTIMIZER)))
    searches = math.ceil(wanted.searches * scale)
    rounds = math.ceil(round_size * scale) * target.rounds
    left = max(int(room - allowance - 2 * searches * CALLS_PER_SEARCH) // (2 * per_task) - rounds, 1)
    sizes = {"calls": allowance, "items": min(wanted.items, left), "searches": searches, "rounds": rounds}
    return wanted.model_copy(update=sizes)


def most_calls(plan: Plan, per_task: int) -> int:
    return plan.calls + 2 * (plan.items + plan.rounds) * per_task + 2 * plan.searches * CALLS_PER_SEARCH


def forecast(spec: EvolveSpec, each: Price, per_task: int, writing: int) -> Forecast:
    """`writing` is the calls that a model will take to write the data. Until it has, nothing is drawn."""
    draw = spec.draw
    items = spec.plan.items if writing else len(draw.holdout)
    drawn = spec.plan.model_copy(update={"items": items, "searches": len(draw.searches)})
    calls, attempt = most_calls(drawn, per_task) + writing, draw.earlier_attempts + 1
    return Forecast(
        role=spec.subject.name,
        plan=spec.plan,
        holdout=items,
        attempt=attempt,
        calls=calls,
        tokens=round(calls * each.tokens),
        cost=None if each.cost is None else calls * each.cost,
        minutes=calls * each.seconds / 60,
        detectable_gain=detectable_gain(items, attempt_alpha(attempt)),
    )


def _room(settings: Settings, each: Price, per_task: int) -> float:
    """The calls that the limits allow. A server's pace cannot be guessed well enough to plan by."""
    rates = {"max_calls": 1, "max_tokens": each.tokens, "max_cost": each.cost}
    if settings.local:
        rates["max_minutes"] = each.seconds / 60
    room, fewest = math.inf, FEWEST_CALLS * per_task
    for name, rate in rates.items():
        if (limit := getattr(settings, name)) is None or not rate:
            continue
        if limit / rate < fewest:
            least = math.ceil(fewest * rate * 100) / 100 if name == "max_cost" else math.ceil(fewest * rate)
            option = f"--{name.replace('_', '-')}"
            raise InputError(f"{option} {limit:g} leaves no room for a gate. The least that works is {option} {least}.")
        room = min(room, limit / rate)
    return room
