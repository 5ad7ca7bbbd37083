"""Measure the gate's test on every ordered pair of prompts in recorded runs, and on simulated scores."""

import argparse
from pathlib import Path

import numpy as np
from figures import print_table
from outcomes import groups, load_runs

from evolution.gate.power import detectable_gain
from evolution.gate.sequential import attempt_alpha, compare, settle

ALPHA = attempt_alpha(1)
SIZES = [5, 10, 20, 50, 100, 200, 300]


def usual_gate(baseline: np.ndarray, candidate: np.ndarray) -> np.ndarray:
    """Whether "+3 points or +10%" promotes each row, at each holdout size."""
    sizes = np.minimum(SIZES, baseline.shape[1])
    before, after = (scores.cumsum(axis=1)[:, sizes - 1] for scores in (baseline, candidate))
    gain = after - before
    return (gain > 0) & ((100 * gain >= 3 * sizes) | (10 * gain >= before))


def our_gate(baseline: np.ndarray, candidate: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether `compare` promotes each row, and the items that it reads. `settle` is its engine, for many rows."""
    signs, used = settle(candidate - baseline, alpha=ALPHA)
    for row in range(0, len(signs), 200):
        decision = compare(baseline[row], candidate[row])
        assert (decision.verdict == "promote", decision.items_used) == (signs[row] == 1, used[row])
    return signs == 1, used


def false_promotions(baseline: np.ndarray, candidate: np.ndarray) -> np.ndarray:
    """For each row: our gate at each holdout size, then the usual one."""
    promoted, used = our_gate(baseline, candidate)
    return np.stack([promoted[:, None] & (used[:, None] <= SIZES), usual_gate(baseline, candidate)], axis=1)


def measure(scores: np.ndarray, rng: np.random.Generator, shuffle: bool) -> dict[str, np.ndarray]:
    """What happens to every ordered pair of one run's prompts."""
    first, second = np.nonzero(~np.eye(len(scores), dtype=bool))
    order = np.tile(np.arange(scores.shape[1]), (len(first), 1))
    order = rng.permuted(order, axis=1) if shuffle else order
    baseline, candidate = scores[first[:, None], order], scores[second[:, None], order]
    points = 100 * (candidate - baseline).sum(axis=1) / scores.shape[1]
    promoted, used = our_gate(baseline, candidate)
    # Swapping each item's two scores at random makes the true gain exactly zero.
    swap = rng.random(order.shape) < 0.5
    return {
        "large": promoted[points >= 10],
        "medium": promoted[(points >= 5) & (points < 10)],
        "used": used,
        "no better": false_promotions(baseline[points <= 0], candidate[points <= 0]),
        "exact null": false_promotions(np.where(swap, candidate, baseline), np.where(swap, baseline, candidate)),
    }


def recorded(folder: Path, rng: np.random.Generator, shuffle: bool) -> None:
    results = {name: measure(scores, rng, shuffle) for name, scores in load_runs(folder).items()}
    power, errors = [], []
    for label, names in groups(list(results)).items():
        pooled = {key: np.concatenate([results[name][key] for name in names]) for key in results[names[0]]}
        rates = [f"{pooled[key].mean():.1%} of {len(pooled[key]):,}" for key in ("large", "medium")]
        power.append([label, f"{len(pooled['used']):,}", *rates, f"{pooled['used'].mean():.1f}"])
        for null in ("no better", "exact null"):
            for gate, by_size in zip(("ours", "usual"), pooled[null].mean(axis=0), strict=True):
                errors.append([label, null, gate, *(f"{rate:.1%}" for rate in by_size)])
    print_table("Promotions (recorded)", ["Runs", "Pairs", "Gain 10+", "Gain 5 to 10", "Mean items"], power)
    print_table("False promotions by holdout size (recorded)", ["Runs", "Pairs", "Gate", *map(str, SIZES)], errors)


def simulated(rng: np.random.Generator) -> None:
    rows = []
    for gain, discordance in [(0.2, 0.35), (0.2, 0.5), (0.25, 0.4), (0.3, 0.45), (0.35, 0.35), (0.35, 0.5)]:
        wins, losses = (discordance + gain) / 2, (discordance - gain) / 2
        signs, used = settle(rng.choice([1.0, -1.0, 0.0], (4000, 80), p=[wins, losses, 1 - discordance]), alpha=ALPHA)
        rates = [np.mean((signs == 1) & (used <= 60)), np.mean(signs == 1), np.mean(signs == -1)]
        rows.append([f"{100 * gain:.0f}", f"{discordance:.0%}", *(f"{rate:.1%}" for rate in rates)])
    header = ["Gain", "Discordant", "Promoted by 60", "Promoted by 80", "Rejected by 80"]
    print_table("Small holdouts (simulation)", header, rows)
    gains = [detectable_gain(size, ALPHA) for size in SIZES]
    row = ["Points", *("none" if gain is None else f"{100 * gain:.0f}" for gain in gains)]
    print_table("Detectable gain (simulation)", ["Items", *map(str, SIZES)], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the folder of recorded prompt outcomes")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--file-order", action="store_true", help="read items as recorded, not shuffled for each pair")
    options = parser.parse_args()
    recorded(options.folder, np.random.default_rng(options.seed), shuffle=not options.file_order)
    simulated(np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
