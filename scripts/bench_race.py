"""Measure racing on recorded runs: evaluations saved, and points lost against the best prompt over all items."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from figures import mean_and_error, print_table
from outcomes import groups, load_runs

from evolution.optimize.racing import challenge, race

# Takes a table of scores and a seed, and gives the winner's row and the number of distinct pairs scored.
Method = Callable[[np.ndarray, int], tuple[int, int]]

SMALL_BUDGET = 40


def all_at_once(scores: np.ndarray, seed: int, budget: int | None = None) -> tuple[int, int]:
    rows = np.random.default_rng(seed).permutation(len(scores))
    result = race(rows.tolist(), range(scores.shape[1]), scores.item, seed=seed, budget=budget)
    return result.winner, result.evaluations


def one_at_a_time(scores: np.ndarray, seed: int, remember: bool = True) -> tuple[int, int]:
    """Each prompt challenges the best so far, in the order proposed."""
    best, measured = 0, [{} for _ in scores]
    for newcomer in range(1, len(scores)):
        history = measured[:newcomer] if remember else ()
        result = challenge(best, newcomer, range(scores.shape[1]), scores.item, seed=seed, history=history)
        measured[best].update(result.scores[0])
        measured[newcomer].update(result.scores[1])
        best = result.winner
    return best, sum(map(len, measured))


def even_split(scores: np.ndarray, seed: int) -> tuple[int, int]:
    """The plain use of a small budget: every prompt on the same few items."""
    sample = np.random.default_rng(seed).permutation(scores, axis=1)[:, : SMALL_BUDGET // len(scores)]
    return int(sample.sum(axis=1).argmax()), sample.size


def trial(method: Method, scores: np.ndarray, seed: int) -> tuple[int, float]:
    """The evaluations spent and the points lost."""
    winner, evaluations = method(scores, seed)
    means = scores.mean(axis=1)
    return evaluations, 100 * (means.max() - means[winner])


def whole_runs(runs: dict[str, np.ndarray], title: str, method: Method, seeds: int) -> None:
    trials = {name: [trial(method, scores, seed) for seed in range(seeds)] for name, scores in runs.items()}
    rows = []
    for label, names in ({name: [name] for name in runs} | groups(list(runs))).items():
        spent, lost = np.array([trials[name] for name in names]).transpose(2, 0, 1)
        saving = sum(runs[name].size for name in names) / spent.sum(axis=0).mean()
        rows.append([label, f"{spent.mean():,.0f}", f"{saving:.1f}", mean_and_error(lost.mean(axis=0))])
    print_table(f"{title} (recorded, {seeds} seeds)", ["Runs", "Evaluations a run", "Times fewer", "Points lost"], rows)


def small_fields(runs: dict[str, np.ndarray], draws: int) -> None:
    rng = np.random.default_rng(0)
    fields = {name: [rng.permutation(runs[name])[: rng.integers(4, 7)] for _ in range(draws)] for name in runs}
    rows = []
    for method, label in ((partial(all_at_once, budget=SMALL_BUDGET), "race"), (even_split, "even split")):
        lost = {name: [trial(method, field, seed)[1] for seed, field in enumerate(fields[name])] for name in runs}
        pooled = [np.mean([lost[name] for name in names], axis=0) for names in groups(list(runs)).values()]
        rows.append([label, *map(mean_and_error, pooled)])
    title = f"Points lost with 4 to 6 prompts and {SMALL_BUDGET} evaluations (recorded, {draws} draws a run)"
    print_table(title, ["Method", *groups(list(runs))], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of recorded prompt outcomes")
    parser.add_argument("--seeds", type=int, default=40)
    options = parser.parse_args()
    runs = load_runs(options.folder)
    whole_runs(runs, "race", all_at_once, options.seeds)
    whole_runs(runs, "challenge with history", one_at_a_time, options.seeds)
    whole_runs(runs, "challenge without history", partial(one_at_a_time, remember=False), options.seeds)
    small_fields(runs, 5 * options.seeds)


if __name__ == "__main__":
    main()
