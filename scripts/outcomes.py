"""Tables and plots for the benchmarks, and their recorded runs, whose `prompts[i].outcomes` is a string of 0 and 1."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

# The constants of the gate and of racing were fitted to the runs with this seed, and to no others.
TUNED_ON = "seed42"


def load_prompts(folder: Path) -> dict[str, list[dict]]:
    """Each run's prompts by name, in the order proposed."""
    runs = {path.stem: json.loads(path.read_text())["prompts"] for path in sorted(folder.glob("*.json"))}
    if not runs:
        raise SystemExit(f"{folder} has no .json files. Give the folder of recorded prompt outcomes.")
    return runs


def load_runs(folder: Path) -> dict[str, np.ndarray]:
    """Each run's scores by name, a row for each prompt and a column for each item."""
    return {name: np.array([list(p["outcomes"]) for p in run], float) for name, run in load_prompts(folder).items()}


def groups(names: list[str]) -> dict[str, list[str]]:
    """The runs used for tuning, the others, and all of them."""
    split = {
        "tuning": [name for name in names if TUNED_ON in name],
        "unseen": [name for name in names if TUNED_ON not in name],
        "all": names,
    }
    return {label: members for label, members in split.items() if members}


def standard_error(values: np.ndarray) -> float:
    return values.std(ddof=1) / np.sqrt(len(values))


def mean_and_error(values: np.ndarray) -> str:
    return f"{values.mean():.2f} ± {standard_error(values):.2f}"


def print_table(title: str, header: list[str], rows: list[list[str]]) -> None:
    """Print a Markdown table, ready for the docs."""
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |")


class Point(NamedTuple):
    optimizer: str
    side: str
    tokens: float
    score: float
    low: float
    high: float


def plot(panels: dict[str, list[Point]], measure: str, path: Path) -> None:
    """Score against tokens, with a colour for each optimizer and a shape for each side."""
    from matplotlib.figure import Figure

    everyone = [point for points in panels.values() for point in points]
    optimizers, sides = (list(dict.fromkeys(column)) for column in list(zip(*everyone, strict=True))[:2])
    figure = Figure(figsize=(3 + 4 * len(panels), 4.2), layout="constrained")
    row = figure.subplots(1, len(panels), squeeze=False)[0]
    for axes, (title, points) in zip(row, panels.items(), strict=True):
        for point in points:
            axes.errorbar(
                point.tokens / 1000,
                point.score,
                [[point.score - point.low], [point.high - point.score]],
                fmt=f"C{optimizers.index(point.optimizer)}{'os^Dv'[sides.index(point.side)]}",
                capsize=3,
                label=f"{point.optimizer}: {point.side}",
            )
        axes.set_title(title, fontsize="medium", parse_math=False)
        axes.set_xlabel("Thousands of tokens spent on optimizing")
        axes.update_datalim([(0, 0)])
        axes.autoscale_view()
        axes.grid(alpha=0.3)
    row[0].set_ylabel(measure)
    figure.legend(*row[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)
    print(f"\nPlot: {path}")
