"""What the prover's four roles share as targets: a gain must not cost the search its solve rate."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from evolution.checks import Checker
from evolution.data import Problem, builtin, read_problems
from evolution.data.rows import Domain
from evolution.gate import guards
from evolution.gate.guards import Check, Pair
from evolution.gate.margins import RoleMargins
from evolution.optimize.objective import Task
from evolution.prompts import PromptSet
from evolution.prover.roles import Role, model_role
from evolution.prover.search import Prover
from evolution.targets.grading import grade_search
from evolution.targets.target import Stage, Target
from evolution.targets.trial import Trial

SEARCH_ROOM = 30
"""Each search may use the tokens of this many of the baseline's replies."""
SEARCH_WAVE = 5
FEWEST_SEARCHES = 10


class RoleTarget(Target):
    """One role of the prover. `prompts` holds what the search would use for all four."""

    role: ClassVar[Role]
    needs = "a reference answer that does not stand in the problem"

    def __init__(self, prompts: Mapping[Role, PromptSet], checker: Checker) -> None:
        self.prompts, self.checker = prompts, checker
        self.name, self.baseline, self.model = self.role, prompts[self.role], model_role(self.role)

    def read(self, path: Path, columns: Mapping[str, str] | None) -> Sequence[Any]:
        return read_problems(path, columns)

    def generate(self, domain: Domain, batch: int) -> Sequence[Any]:
        return builtin(domain, batch)

    def guards(self, pairs: Sequence[Pair], tasks: Sequence[Task], margins: RoleMargins) -> Sequence[Check]:
        final = [pair for pair, task in zip(pairs, tasks, strict=True) if task.final]
        return [guards.solve_rate("solve rate", final or pairs, margins.solve_rate)]

    def stages(self, trial: Trial) -> Iterator[Stage]:
        if trial.draw.searches:
            yield Stage("running the whole search with both prompts", lambda: self._search(trial))

    def _search(self, trial: Trial) -> list[Check]:
        """Run the whole search with both prompts, at equal budgets."""
        engine, margins, problems = trial.engine, trial.margins, trial.draw.searches
        budget = round(SEARCH_ROOM * fmean(pair.baseline.tokens for pair in trial.pairs))
        provers = [Prover(engine, {**self.prompts, self.role: side}) for side in trial.sides]

        def both(problem: Problem) -> Pair:
            before, after = (
                grade_search(self.checker, problem, prover.solve(problem.problem, token_budget=budget))
                for prover in provers
            )
            return Pair(id=problem.id, baseline=before, candidate=after)

        engine.exhausted = None  # Reading ahead may have met a limit, on an item that was not needed.
        done: list[Pair] = []
        for start in range(0, len(problems), SEARCH_WAVE):
            wave = engine.map(both, problems[start : start + SEARCH_WAVE])
            if engine.exhausted:
                trial.stopped = "A limit ended the whole searches early."
                break
            done += wave
        trial.rounds["searches"] = tuple(done)
        pairs = done if len(done) >= min(FEWEST_SEARCHES, len(problems)) else []
        return [
            guards.solve_rate("search: solve rate", pairs, margins.solve_rate),
            guards.false_accepts("search: false accepts", pairs, margins.false_accepts, shown=False),
            guards.tokens("search: tokens per solved", pairs, margins.token_ratio),
        ]
