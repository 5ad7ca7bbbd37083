"""Fill the home's memory from a training set, with no model: `evolve memory learn`."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from evolution.data import BUILTIN_SETS, builtin, read_problems
from evolution.errors import InputError
from evolution.memory.lessons import SUCCESS, Outcome
from evolution.memory.upkeep import Learnt, learn
from evolution.prover.lessons import OUTCOMES, search_lesson, worked_lesson
from evolution.settings import Settings
from evolution.store.bench import BENCH, Bench, Item
from evolution.store.runs import SPEC, RunFolder
from evolution.store.specs import BenchSpec


def learn_from(source: str, columns: Mapping[str, str] | None, settings: Settings) -> Learnt:
    """`source` is a file of worked problems, a built-in set, or a finished benchmark run."""
    path = Path(source)
    if path.is_file() or (path.suffix and not path.is_dir()):
        problems = read_problems(path, columns)
    elif source in BUILTIN_SETS:
        # Not the shipped batch, which is the one that `bench` scores.
        problems = builtin(source, batch=1)
    elif path.is_dir() or (settings.home / "runs" / source).is_dir():
        return _from_run(RunFolder.find(settings.home, source), settings.home)
    else:
        raise InputError(f"{source!r} is no file, no run in {settings.home}, and none of: {', '.join(BUILTIN_SETS)}.")
    lessons = [worked_lesson(p.problem, p.steps, p.domain or settings.domain) for p in problems if p.steps]
    if not lessons:
        raise InputError(
            f"{source} has no worked solutions. Name their column with --column steps=NAME, "
            "or solve the problems with `evolve bench` and learn from that run."
        )
    return learn(settings.home, uuid.uuid4().hex, lessons).model_copy(update={"skipped": len(problems) - len(lessons)})


def _from_run(folder: RunFolder, home: Path) -> Learnt:
    spec = folder.read(SPEC, BenchSpec)
    if not folder.has(BENCH):
        raise InputError(f"Run {spec.id} has not finished. Resume it with: evolve bench --resume {spec.id}")
    items, lessons = folder.read(BENCH, Bench).items, []
    for problem, item in zip(spec.problems, items, strict=True):
        lessons.append(search_lesson(problem.problem, item.result, spec.settings.domain, _outcome(item)))
    used = [(id, SUCCESS[_outcome(item)]) for item in items for id in item.result.lessons]
    learnt = learn(home, spec.id, list(filter(None, lessons)), used)
    return learnt.model_copy(update={"skipped": len(items) - learnt.added - learnt.merged})


def _outcome(item: Item) -> Outcome:
    """A reference outranks what the search made of its own work."""
    if item.truth == "self-graded":
        return OUTCOMES[item.result.outcome]
    return "worked" if item.grade.solved else "failed"
