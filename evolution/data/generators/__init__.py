"""Seeded generators of the built-in problem sets."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice
from random import Random

from evolution.data.generators.templates import Template, Worked
from evolution.data.rows import Problem, problem_key

# How many problems each template gives to one batch.
PER_TEMPLATE = {"math": 6}
_PATIENCE = 20_000


def generate(name: str, batch: int = 0) -> list[Problem]:
    """One batch of a set. No problem is in two batches."""
    count = PER_TEMPLATE[name]
    tables = tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))
    problems = []
    for key, table in tables.items():
        template = f"{name}/{key}"
        for worked in islice(_distinct(Template(**table), Random(template)), batch * count, (batch + 1) * count):
            id = f"{name}-{problem_key(worked.problem)[:10]}"
            problems.append(Problem(id=id, domain="math", template=template, **dict(worked)))
    # Ids are hashes, so in their order any prefix is a fair sample of the templates.
    return sorted(problems, key=lambda problem: problem.id)


def _distinct(template: Template, rng: Random) -> Iterator[Worked]:
    seen: set[str] = set()
    misses = 0
    while misses < _PATIENCE:
        worked = template.draw(rng)
        if worked is None or worked.problem in seen:
            misses += 1
        else:
            misses = 0
            seen.add(worked.problem)
            yield worked
