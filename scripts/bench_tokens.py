"""Score against tokens for our optimizers and stock DSPy's, on a simulated model that replays recorded outcomes.

Each proposal is the next prompt of a recorded run, and answers every item as that prompt did. Both sides use the
compact adapter and pay once for identical task requests, so any difference is the search's.
"""

import argparse
import itertools
import logging
import math
import random
import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import dspy
import numpy as np
from arms import OPTIMIZERS, Match, OurAdapter
from figures import Point, mean_and_error, plot, print_table, standard_error
from outcomes import TUNED_ON, load_prompts

from evolution.gate.margins import RoleMargins
from evolution.models.budget import Limits
from evolution.models.calls import Ask, Identity, Reply
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.optimize.objective import Grade, Objective, Task
from evolution.pipeline.planning import SIZES
from evolution.prompts import Prompt, PromptSet

# The records give each prompt's length, but not an item's or a reply's.
ITEM_CHARACTERS = REPLY_CHARACTERS = 240
FIRST_SEED = 1000  # The levers were tuned on lower seeds.
FULL, QUICK, LIMITED = "ours, full", "ours, quick", "ours, full, with limits"

Trials = Callable[[str, str, "World"], np.ndarray]


class World(NamedTuple):
    title: str
    held: int = 0
    """Items kept from the search to score its winner on. With none, it is scored on all."""
    mended: float = 0.0
    """The share of any prompt's misses that demos mend."""
    optimizers: tuple[str, ...] = tuple(OPTIMIZERS)
    sides: tuple[str, ...] = (FULL,)


WORLDS = (
    World("Searched and scored on all items", sides=(FULL, QUICK, LIMITED)),
    World("Scored on 100 unseen items", held=100),
    World("Where demos mend a third of misses", mended=1 / 3, optimizers=("miprov2",)),
)
LEVERS = {
    "a tie on the minibatch earns a race": ("gepa", "evolution.optimize.gepa.ACCEPTANCE", "strict_improvement"),
    "demos that do not pay are dropped": ("miprov2", "evolution.optimize.mipro._demos_pay", lambda *_: True),
    "four proposals, not three": ("miprov2", "evolution.optimize.mipro.CALLS_PER_PROPOSAL", 133),
    "40 validation items, not 66": (None, "arms.validation_size", lambda tasks: tasks // 6),
    "length penalty": (None, "evolution.optimize.contest.LENGTH_PENALTY", 0),
    "stop-loss": (None, "evolution.optimize.contest.STOP_LOSS", 1),
}
"""For each: the only optimizer that it touches, and the name and value that turn it off."""


class Recorded:
    """A back end for both the task and the reflection."""

    identity = Identity(name="recorded", address="none", room=8)

    def __init__(self, prompts: list[dict], mended: float) -> None:
        self.prompts, self._mended, self._proposals = prompts, mended, itertools.cycle(range(1, len(prompts)))

    def text(self, number: int) -> str:
        return f"Prompt {number} ".ljust(self.prompts[number]["chars"], "x")

    def right(self, instructions: str, demos: bool, item: int) -> bool:
        recorded = self.prompts[int(instructions.split()[1])]["outcomes"][item] == "1"
        return recorded or (demos and random.Random(item).random() < self._mended)

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        system, user = ask.turns[0].content, ask.turns[-1].content
        if system.startswith("Prompt "):
            text = str(int(self.right(system, len(ask.turns) > 2, int(user.split()[1])))).ljust(REPLY_CHARACTERS, "x")
        elif re.search("^(Basic|Current) instruction:", user, re.MULTILINE):
            text = self.text(next(self._proposals))
        else:
            text = "A summary.".ljust(REPLY_CHARACTERS, "x")
        sent = sum(len(turn.content) for turn in ask.turns)
        return Reply(text=text, whole=True, model="m", input_tokens=sent // 4, output_tokens=len(text) // 4, cost=0)


class Answerer(dspy.Module):
    def __init__(self) -> None:
        self.answer = dspy.Predict("item -> reply")

    def forward(self, item: str) -> dspy.Prediction:
        return self.answer(item=item)


class Answering(Objective):
    def __init__(self, baseline: PromptSet) -> None:
        self.baseline = baseline

    def module(self) -> Answerer:
        return Answerer()

    def grade(self, task: Task, prediction: dspy.Prediction, prompts: PromptSet) -> Grade:
        right = prediction.reply.startswith("1")
        return Grade(score=right, feedback="Right." if right else "Wrong.")


class Unlimited(Answering):
    def length_limit(self, predictor: str) -> int:
        return 9999


def optimize(match: Match, optimizer: str, side: str) -> PromptSet:
    """Unless a side keeps them, our limits on length and tokens are lifted, since stock has none."""
    if side == "stock":
        return match.stock(optimizer, OurAdapter())
    if side == LIMITED:
        match = replace(match, objective=Answering(match.objective.baseline))
    ratio = RoleMargins().token_ratio if side == LIMITED else math.inf
    return match.ours(optimizer, SIZES["quick" if side == QUICK else "full"][0], ratio, 8192)


def trial(optimizer: str, side: str, world: World, prompts: list[dict], seed: int) -> tuple[float, int, int]:
    """The points that the winner gains, the tokens spent, and the winner's length."""
    model, rng = Recorded(prompts, world.mended), random.Random(seed)
    items = rng.sample(range(len(prompts[0]["outcomes"])), len(prompts[0]["outcomes"]))
    texts = [f"{item} ".ljust(ITEM_CHARACTERS, "x") for item in items[world.held :]]
    tasks = [Task(id=text, problem=text, inputs={"item": text}, reference="") for text in texts]
    engine = Engine("bench", Journal(None), dict.fromkeys(("task", "reflection"), model), Limits(), concurrency=1)
    baseline = PromptSet(predictors={"answer": Prompt(instructions=model.text(0))})
    match = Match(engine, Unlimited(baseline), rng.sample(tasks, len(tasks)), tasks, seed)
    best = optimize(match, optimizer, side).predictors["answer"]
    gains = [
        model.right(best.instructions, bool(best.demos), item) - model.right(model.text(0), False, item)
        for item in items[: world.held] or items
    ]
    return 100 * np.mean(gains), engine.budget.tokens, len(best.text)


def against_stock(trials: Trials, unseen: np.ndarray, picture: Path | None) -> None:
    panels: dict[str, list[Point]] = {}
    for world in WORLDS:
        rows = []
        for optimizer in world.optimizers:
            results = {side: trials(optimizer, side, world) for side in ("stock", *world.sides)}
            stock_gains, stock_tokens, _ = results["stock"]
            for side, (gains, tokens, _) in results.items():
                lead = gains - stock_gains
                leads = ["", ""] if side == "stock" else [mean_and_error(lead), mean_and_error(lead[unseen])]
                spent = [f"{tokens.mean():,.0f}", f"{tokens.sum() / stock_tokens.sum():.2f}"]
                rows.append([optimizer, side, f"{gains.mean():.2f}", *leads, *spent])
                ends = gains.mean() + np.array([-1, 1]) * standard_error(gains)
                panels.setdefault(world.title, []).append(Point(optimizer, side, tokens.mean(), gains.mean(), *ends))
        header = ["Optimizer", "Run by", "Points gained", "Over stock", "On unseen runs", "Tokens", "Of stock's"]
        print_table(f"{world.title} (simulated)", header, rows)
    if picture:
        plot(panels, "Points gained, with the standard error (simulated)", picture)


def levers(trials: Trials) -> None:
    rows = []
    for optimizer in OPTIMIZERS:
        gains, tokens, lengths = trials(optimizer, FULL, WORLDS[0])
        for name, (only, where, off) in LEVERS.items():
            if only in (None, optimizer):
                with patch(where, off):
                    before = trials(optimizer, FULL, WORLDS[0])
                shares = (f"{now.sum() / then.sum():.2f}" for now, then in ((tokens, before[1]), (lengths, before[2])))
                rows.append([optimizer, name, mean_and_error(gains - before[0]), *shares])
    header = ["Optimizer", "Lever", "Points", "Tokens", "Winner's length"]
    print_table("With each lever against without it, the others on (simulated)", header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="recorded prompt outcomes")
    parser.add_argument("--seeds", type=int, default=48, help="each seed takes the next recorded run in turn")
    parser.add_argument("--plot", type=Path, help="a picture to write")
    parser.add_argument("--levers", action="store_true", help="measure each lever, in place of the comparison")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    runs = list(itertools.islice(itertools.cycle(load_prompts(options.folder).items()), options.seeds))

    def trials(optimizer: str, side: str, world: World) -> np.ndarray:
        return np.array([trial(optimizer, side, world, run, seed) for seed, (_, run) in enumerate(runs, FIRST_SEED)]).T

    if options.levers:
        levers(trials)
    else:
        against_stock(trials, np.array([TUNED_ON not in name for name, _ in runs]), options.plot)


if __name__ == "__main__":
    main()
