"""Evolve and gate a user's own DSPy program."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evolution.errors import InputError
from evolution.pipeline.evolving import Evolution, conduct
from evolution.pipeline.preparing import Job, Preparation
from evolution.pipeline.replaying import replay
from evolution.pipeline.watcher import Watcher
from evolution.settings import Settings
from evolution.store.manifest import Manifest
from evolution.store.runs import RunFolder
from evolution.store.specs import Source
from evolution.targets.program import Metric, ProgramTarget
from evolution.targets.subjects import ProgramSubject


def evolve_program(
    program: Any,
    examples: Sequence[Any],
    metric: Metric,
    *,
    name: str | None = None,
    watcher: Watcher | None = None,
    **options: Any,
) -> Evolution:
    """Optimize a `dspy.Module` on some of the examples, and gate the result on the others. It is not changed.

    `Evolution.apply(program)` gives a copy with the prompts that won. The ledger counts attempts under `name`, by
    default that of the program's class. The other options are those of `evolve`.
    """
    if unfit := options.keys() & {"data", "columns", "dry_run", "promote"}:
        raise InputError(f"evolve_program has no option {min(unfit)}.")
    job, sitting = Job.open(name=name or type(program).__name__, **options)
    target = ProgramTarget(job.name, program, examples, metric)
    steps = Preparation(job, sitting, ProgramSubject(name=job.name, prompts=target.baseline.hash), target)
    if sitting.earlier:
        spec = steps.resumed(sitting.earlier).spec
    else:
        source = job.source(Source())
        deck = steps.deck(source, ())
        plan, _ = steps.plan(deck.sample())
        spec = steps.spec(source, plan, deck.draw(plan))
    return conduct(sitting, spec, watcher or Watcher(), None, target)


def replay_program(
    run: str | Path, program: Any, examples: Sequence[Any], metric: Metric, *, home: str | Path | None = None
) -> Manifest:
    """Confirm a run of `evolve_program` from its recorded calls, with no model. Give what that run was given."""
    return replay(RunFolder.find(Settings.load(home=home).home, run), ProgramTarget("", program, examples, metric))
