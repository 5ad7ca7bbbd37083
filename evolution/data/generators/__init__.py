"""Seeded generators of the built-in problem sets."""

import tomllib
from collections.abc import Iterator
from importlib.resources import files
from itertools import islice
from random import Random

from evolution.data.generators.long import long_templates
from evolution.data.generators.templates import Template, Worked
from evolution.data.rows import Problem, problem_key

PER_TEMPLATE = {"math": 6, "physics": 7, "algebra": 6, "proofs": 4, "false_claims": 4, "long": 2}
"""How many problems each template of a set gives to one batch."""

# After this many draws in a row bring nothing new, a template is taken to be used up.
_PATIENCE = 10_000


def templates(name: str) -> dict[str, Template]:
    """A set's templates. Keys at the top of its TOML file apply to all of them."""
    if name == "long":
        return long_templates()
    document = tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))
    shared = {key: value for key, value in document.items() if not isinstance(value, dict)}
    return {key: Template(**shared | table) for key, table in document.items() if key not in shared}


def generate(name: str, batch: int = 0) -> list[Problem]:
    """One batch of a set. Each template has its own stream of distinct problems, and a batch is a slice of it."""
    count = PER_TEMPLATE[name]
    problems = [
        Problem(
            id=f"{name}-{problem_key(worked.problem)[:10]}",
            domain="physics" if name == "physics" else "math",
            template=f"{name}/{key}",
            expected_solvable=template.true,
            **dict(worked),
        )
        for key, template in templates(name).items()
        for worked in islice(_distinct(template, Random(f"{name}/{key}")), batch * count, (batch + 1) * count)
    ]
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
