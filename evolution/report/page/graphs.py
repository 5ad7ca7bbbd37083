"""What descends from what: the candidates of an optimization, and the steps of a proof."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evolution.optimize.summary import Entry
from evolution.prover.results import Step


@dataclass(frozen=True)
class Branch:
    number: int
    entry: Entry
    children: list["Branch"] = field(default_factory=list)


class Edge(NamedTuple):
    start: int
    end: int
    rise: int
    """In pixels: an edge arches over the steps that it skips."""


def lineage(entries: Sequence[Entry]) -> list[Branch]:
    """The baseline's children. A candidate whose parent never raced is put among them."""
    roots: list[Branch] = []
    families: dict[str, list[Branch]] = {}
    for number, entry in enumerate(entries, 1):
        branch = Branch(number, entry)
        families.get(entry.parent, roots).append(branch)
        families.setdefault(entry.hash, branch.children)
    return roots


def edges(steps: Sequence[Step]) -> list[Edge]:
    """Each premise with its step, less those that the step already rests on through another."""
    ancestors: list[set[int]] = []
    direct = []
    for place, step in enumerate(steps):
        inherited = set[int]().union(*(ancestors[premise] for premise in step.premises))
        ancestors.append(inherited | set(step.premises))
        direct += [(premise, place) for premise in step.premises if premise not in inherited]
    return [Edge(start, end, min(13 * (end - start), 60) if end - start > 1 else 0) for start, end in direct]
