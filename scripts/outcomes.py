"""The benchmarks' recorded runs, whose `prompts[i].outcomes` is a string of 0 and 1."""

import json
from pathlib import Path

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
