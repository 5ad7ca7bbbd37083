"""Print the table and draw the plot of results that bench_stock.py stored."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from figures import Point, plot, print_table

from evolution.gate.intervals import paired_interval, wilson
from evolution.records import Record


class Arm(Record):
    """One optimizer, run by one side. Spending counts each distinct request once, and leaves out the holdout."""

    optimizer: str
    side: str
    seed: int
    calls: int
    tokens: int
    cut_off: int
    rewritten: bool
    """Whether the winner's instruction differs from the baseline's."""
    demos: int
    scores: tuple[float, ...]
    """The winner's, on each holdout item."""
    note: str


class Comparison(Record):
    model: str
    reflection_model: str
    data: str
    train: int
    validation: int
    arms: tuple[Arm, ...]


def show(path: Path) -> None:
    comparison = Comparison.model_validate_json(path.read_bytes())
    groups: dict[tuple[str, str], list[Arm]] = defaultdict(list)
    for arm in comparison.arms:
        groups[arm.optimizer, arm.side].append(arm)

    def mean(key: tuple[str, str], field: str):
        return np.mean([getattr(arm, field) for arm in groups[key]], axis=0)

    rows, points = [], []
    for key in groups:
        scores, tokens, ours = mean(key, "scores"), mean(key, "tokens"), (key[0], "ours")
        interval = wilson(scores.sum(), len(scores))
        against = ["", ""]
        if key != ours and ours in groups:
            lead = percent((mean(ours, "scores") - scores).mean(), paired_interval(scores, mean(ours, "scores")), "+")
            against = [lead, f"{mean(ours, 'tokens') / tokens:.2f}" if tokens else ""]
        spent = [f"{mean(key, field):,.0f}" for field in ("tokens", "calls", "cut_off")]
        rows.append([*key, percent(scores.mean(), interval), *spent, *against])
        points.append(Point(*key, tokens, 100 * scores.mean(), 100 * interval[0], 100 * interval[1]))

    title = f"{comparison.model} on {comparison.data}"
    sizes = f"{comparison.train} training, {comparison.validation} validation and {len(scores)} holdout tasks"
    header = ["Optimizer", "Run by", "Holdout, %", "Tokens", "Calls", "Cut off", "Our lead", "Our tokens / these"]
    print_table(f"{title}: {sizes}; means over seeds, with 95% intervals over items", header, rows)
    print()
    for arm in comparison.arms:
        if arm.optimizer != "baseline":
            winner = f"{'a new' if arm.rewritten else 'the same'} instruction and {arm.demos} demos"
            print(f"- {arm.optimizer} ({arm.side}), seed {arm.seed}: {winner}. {arm.note}".rstrip())
    plot({title: points}, "Holdout score in %, with its 95% interval", path.with_suffix(".png"))


def percent(value: float, interval: tuple[float, float], sign: str = "") -> str:
    return "{} ({} to {})".format(*(f"{100 * number:{sign}.1f}" for number in (value, *interval)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    show(parser.parse_args().results)
