"""Reading a finished run of any kind, and showing its items to a person, which spends them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ConfigDict, Field

from evolution.data import Solution, problem_key
from evolution.errors import InputError
from evolution.gate.guards import Pair
from evolution.gate.ledger import Ledger
from evolution.optimize.objective import Task
from evolution.prover.results import Verification
from evolution.records import Record
from evolution.store.bench import BENCH, Bench
from evolution.store.manifest import Manifest
from evolution.store.results import RESULT, Solved, Verified
from evolution.store.runs import MANIFEST, SPEC, RunFolder
from evolution.store.specs import EvolveSpec, SolveSpec, VerifySpec

HOLDOUT = "holdout"
MOST_SHOWN = 25
"""Of the items that got better, of those that got worse, and of written solutions. Each one shown is spent."""

Checked = tuple[Solution, Verification]


@dataclass(frozen=True)
class SolveRun:
    spec: SolveSpec
    result: Solved


@dataclass(frozen=True)
class VerifyRun:
    spec: VerifySpec
    result: Verified

    @property
    def solutions(self) -> list[Checked]:
        return list(zip(self.spec.solutions, self.result.results, strict=True))


Finished = Manifest | SolveRun | VerifyRun | Bench


@dataclass(frozen=True)
class Flip:
    """An item on which the two sides scored differently."""

    round: str
    pair: Pair
    task: Task


class _Head(Record):
    model_config = ConfigDict(extra="ignore")

    job: str = Field(alias="command")


def finished(folder: RunFolder) -> Finished:
    job = folder.read(SPEC, _Head).job
    if not any(map(folder.has, (MANIFEST, RESULT, BENCH))):
        raise InputError(f"Run {folder.path.name} has not finished. Wait for it, or repeat its command with --resume.")
    if job == "solve":
        return SolveRun(folder.read(SPEC, SolveSpec), folder.read(RESULT, Solved))
    if job == "verify":
        return VerifyRun(folder.read(SPEC, VerifySpec), folder.read(RESULT, Verified))
    return folder.read(BENCH, Bench) if job == "bench" else folder.read(MANIFEST, Manifest)


def flipped(manifest: Manifest) -> list[tuple[str, Pair]]:
    """Each pair whose scores differ, with the round that read it. Ids and scores give no item away."""
    rounds = {HOLDOUT: manifest.pairs} | manifest.rounds
    return [(name, pair) for name, pairs in rounds.items() for pair in pairs if gain(pair)]


def gain(pair: Pair) -> float:
    return pair.candidate.score - pair.baseline.score


def disclose(home: Path, folder: RunFolder, run: Finished) -> Sequence[Flip | Checked]:
    """The items that a run's page shows. They are retired before anyone sees them."""
    if isinstance(run, Manifest):
        return disclose_flips(home, folder, run)
    return _disclose_solutions(home, folder, run) if isinstance(run, VerifyRun) else ()


def disclose_flips(home: Path, folder: RunFolder, manifest: Manifest) -> list[Flip]:
    """The items that lost most, then those that gained most."""
    draw = folder.read(SPEC, EvolveSpec).draw
    searches = [Task(id=p.id, problem=p.problem, inputs={}, reference=p.answer or "") for p in draw.searches]
    rounds = {HOLDOUT: draw.holdout, "searches": searches} | draw.rounds
    tasks = {(name, task.id): task for name, drawn in rounds.items() for task in drawn}
    flips = [Flip(name, pair, tasks[name, pair.id]) for name, pair in flipped(manifest) if (name, pair.id) in tasks]
    flips.sort(key=lambda flip: -abs(gain(flip.pair)))
    worse, better = ([flip for flip in flips if (gain(flip.pair) > 0) == side][:MOST_SHOWN] for side in (False, True))
    _retire(home, folder, (flip.task.problem for flip in (*worse, *better)))
    return [*worse, *better]


def _disclose_solutions(home: Path, folder: RunFolder, run: VerifyRun) -> list[Checked]:
    """Flawed solutions first. The same file may be a verifier's data, so these are retired too."""
    order = "flawed", "unverified", "verified"
    shown = sorted(run.solutions, key=lambda checked: order.index(checked[1].outcome))[:MOST_SHOWN]
    _retire(home, folder, (solution.problem for solution, _ in shown))
    return shown


def _retire(home: Path, folder: RunFolder, problems: Iterable[str]) -> None:
    """A run that was named by its folder may lie in another home, whose gates would go on using its items."""
    keys, runs = [problem_key(problem) for problem in problems], folder.path.resolve().parent
    theirs = runs.parent / Ledger.FILE
    # A link that came with someone else's folder could lead to any database.
    homes = {home.resolve(), runs.parent} if theirs.is_file() and not theirs.is_symlink() else {home}
    for place in homes if keys else ():
        with Ledger.of(place, create=True) as ledger:
            ledger.retire(keys)
