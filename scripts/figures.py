"""Tables and plots for the benchmarks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np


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
