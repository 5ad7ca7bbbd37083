"""The proof graph: atoms in reading order, what each rests on, and verdicts that lapse when either changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from evolution.checks import numbers_in
from evolution.prover.quantities import calculation, carried, inputs_of, premises_of, result_of
from evolution.prover.results import Step
from evolution.prover.verdicts import UNCHECKED, Verdict, fault


@dataclass(frozen=True)
class Atom:
    text: str
    premises: tuple[int, ...]
    depth: int = 0
    goal: str = ""
    """For an atom that subdivision made and that has no text yet."""
    defect: Verdict | None = None
    """Keeps the atom a gap, whatever happens to its premises, until it is filled."""


class Graph:
    """Atoms are known by ids that never change. Premises always come earlier, and the last atom rests on all."""

    def __init__(self, problem: str, steps: Sequence[str]) -> None:
        self.problem = problem
        self.order = list(range(len(steps)))
        self.atoms = {id: Atom(step, premises_of(problem, steps[:id], step)) for id, step in enumerate(steps)}
        self.last = self.order[-1]
        self._edit(self.last, premises=tuple(self.order[:-1]))
        self._verdicts: dict[tuple[int, tuple[str, ...]], Verdict] = {}

    def ancestors(self, id: int) -> list[int]:
        found = set(self.atoms[id].premises)
        for earlier in reversed(self.before(id)):
            if earlier in found:
                found.update(self.atoms[earlier].premises)
        return [earlier for earlier in self.order if earlier in found]

    def reads(self, id: int) -> list[int]:
        """What an atom cannot be rewritten without: the prose before it, its numbers' sources and its neighbour."""
        earlier, numbers = self.before(id), numbers_in(self.atoms[id].text)
        worked = zip(earlier, map(calculation, self.texts(earlier)), strict=True)
        return [other for other, made in worked if made is None or abs(made.result) in numbers or other == earlier[-1]]

    def before(self, id: int) -> list[int]:
        return self.order[: self.order.index(id)]

    def texts(self, ids: Sequence[int]) -> tuple[str, ...]:
        return tuple(self.atoms[id].text for id in ids)

    def verdict(self, id: int) -> Verdict | None:
        return self.atoms[id].defect or self._verdicts.get(self._binding(id))

    def record(self, id: int, verdict: Verdict) -> None:
        self._verdicts[self._binding(id)] = verdict

    def standing(self) -> list[int]:
        """The atoms that have passed, and whose premises all stand."""
        standing: list[int] = []
        for id in self.order:
            verdict = self.verdict(id)
            if verdict and verdict.status != "gap" and set(self.atoms[id].premises) <= set(standing):
                standing.append(id)
        return standing

    def frontier(self) -> list[int]:
        """The atoms that could stand next. None of them rests on another."""
        standing = set(self.standing())
        return [id for id in self.order if id not in standing and set(self.atoms[id].premises) <= standing]

    def gaps(self) -> dict[int, Verdict]:
        return {id: verdict for id in self.order if (verdict := self.verdict(id)) and verdict.status == "gap"}

    @property
    def closed(self) -> bool:
        return self.last in self.standing()

    @property
    def rank(self) -> tuple[bool, int, float, float]:
        """Verdict first, then how far the proof gets, then confidence."""
        gaps = self.gaps()
        reach = len(self.before(next(iter(gaps)))) if gaps else len(self.standing())
        confidence = min((gap.confidence or 0.0 for gap in gaps.values()), default=1.0)
        return self.closed, -len(gaps), reach / len(self.order), confidence

    def fill(self, id: int, text: str, premises: Sequence[int], verdict: Verdict) -> None:
        """Put a step in a gap's place, with the verdict that it got on those premises."""
        old = self.atoms[id].text
        self._edit(id, text=text, premises=tuple(premises), defect=None)
        self.record(id, verdict)
        self._carry(id, old)

    def subdivide(self, id: int, goal: str) -> int:
        """Turn a gap into a chain of two: a new one with this goal, which is returned, then itself."""
        atom, head = self.atoms[id], len(self.atoms)
        self.atoms[head] = Atom("", atom.premises, atom.depth + 1, goal, fault("This step is still to be written."))
        self.order.insert(self.order.index(id), head)
        self._edit(id, premises=(*atom.premises, head), depth=atom.depth + 1, defect=self.verdict(id))
        return head

    def steps(self) -> tuple[Step, ...]:
        return tuple(
            (self.verdict(id) or UNCHECKED).on(
                self.atoms[id].text or self.atoms[id].goal,
                tuple(sorted(map(self.order.index, self.atoms[id].premises))),
            )
            for id in self.order
        )

    def _carry(self, source: int, old: str) -> None:
        """Pass a changed result down to the steps that used it. Those that cannot take it become gaps."""
        changes: dict[Fraction, Fraction | None] = {}
        taken = set(numbers_in(self.problem))
        for id in self.order:
            text = self.atoms[id].text
            was = old if id == source else text
            if (used := inputs_of(was) & changes.keys()) and source in self.ancestors(id):
                # A number that has another source too might not be the one that changed.
                clear = {number: new for number in used - taken if (new := changes[number]) is not None}
                if len(clear) < len(used) or (moved := carried(text, clear)) is None:
                    self._edit(id, defect=fault("It uses a result that has since changed.", "algebra"))
                    continue
                self._edit(id, text=moved)
            before, after = result_of(was), result_of(self.atoms[id].text)
            if before is not None and before != after:
                changes[before] = after
            elif before is not None and before not in inputs_of(was):
                taken.add(before)

    def _binding(self, id: int) -> tuple[int, tuple[str, ...]]:
        return id, self.texts([*self.ancestors(id), id])

    def _edit(self, id: int, **fields: object) -> None:
        self.atoms[id] = replace(self.atoms[id], **fields)  # type: ignore[arg-type]
