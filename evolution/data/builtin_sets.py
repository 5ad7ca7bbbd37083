"""The project's own problem sets."""

from pathlib import Path

from evolution.data.generators import PER_TEMPLATE, generate
from evolution.data.problems import read_problems
from evolution.data.rows import Problem
from evolution.errors import InputError

BUILTIN_SETS = tuple(PER_TEMPLATE)


def builtin(name: str, batch: int = 0) -> list[Problem]:
    """Batch 0 is the shipped file. Each later batch holds new problems from the same templates."""
    if name not in BUILTIN_SETS:
        raise InputError(f"There is no built-in set {name!r}. Choose one of: {', '.join(BUILTIN_SETS)}.")
    if batch < 0:
        raise InputError(f"There is no batch {batch}. Count from 0.")
    return generate(name, batch) if batch else read_problems(shipped_file(name))


def shipped_file(name: str) -> Path:
    """A wheel carries the sets inside this package; a checkout keeps them at its root."""
    package = Path(__file__).parent
    folder = package / "sets" if (package / "sets").is_dir() else package.parents[1] / "datasets"
    return folder / f"{name}.jsonl"


def as_json_lines(problems: list[Problem]) -> str:
    """The text of a shipped file."""
    return "".join(f"{problem.model_dump_json(exclude_defaults=True)}\n" for problem in problems)
