"""Showing holdout items to a person, which spends them."""

from pathlib import Path

from evolution.data import problem_key
from evolution.gate.ledger import Ledger
from evolution.optimize.objective import Task
from evolution.store.manifest import Manifest
from evolution.store.runs import MANIFEST, SPEC, RunFolder
from evolution.store.specs import EvolveSpec


def disclose(home: Path, run: str) -> tuple[Manifest, dict[str, Task]]:
    """A run's manifest and the items on which the two prompts differed. They are retired before anyone sees them."""
    folder = RunFolder.find(home, run)
    spec, manifest = folder.read(SPEC, EvolveSpec), folder.read(MANIFEST, Manifest)
    differing = {pair.id for pair in manifest.pairs if pair.baseline.score != pair.candidate.score}
    tasks = {task.id: task for task in spec.draw.holdout if task.id in differing}
    with Ledger.of(home, create=True) as ledger:
        ledger.retire(problem_key(task.problem) for task in tasks.values())
    return manifest, tasks
