"""The verifier's tasks: labelled steps. Truth comes from the labels, never from the verifier that is evolving."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import harmonic_mean
from typing import Any

from evolution.data import Solution, builtin, planted_faults, read_solutions
from evolution.data.rows import Domain
from evolution.gate import guards
from evolution.gate.guards import Check, Pair
from evolution.gate.margins import RoleMargins
from evolution.models.adapter import Miss
from evolution.optimize.objective import Grade, Rollout, Task
from evolution.prompts import PromptSet
from evolution.prover.judge import Judge
from evolution.prover.presets import PRESETS
from evolution.prover.verifier import Judgement, Verifier, judgement, step_inputs
from evolution.records import digest
from evolution.targets.role import RoleTarget
from evolution.targets.target import Stage
from evolution.targets.trial import Trial

SOUND, FLAWED = "Yes", "No"
STEPS_JUDGED = 4
"""About how many steps of a written solution the exact checks leave to the verifier."""


class VerifierTarget(RoleTarget):
    role = "verifier"
    needs = "both sound and wrong labelled steps that exact checks cannot decide"
    classes = SOUND, FLAWED
    faulty = FLAWED

    def module(self) -> Any:
        return Verifier()

    def read(self, path: Path, columns: Mapping[str, str] | None) -> Sequence[Solution]:
        return read_solutions(path, columns)

    def generate(self, domain: Domain, batch: int) -> Sequence[Solution]:
        return planted_faults(builtin(domain, batch))

    def task(self, row: Solution) -> Task | None:
        """The first wrong step, or any step of a sound solution. A search shows the model no step that is decided."""
        if not row.labelled:
            return None
        sound = row.first_error is None
        place = Random(digest(row.steps)).randrange(len(row.steps)) if row.first_error is None else row.first_error
        if self.checker.steps(row.problem, row.steps[: place + 1])[place].status in ("proved", "refuted"):
            return None
        inputs = step_inputs(row.problem, row.steps[:place], row.steps[place], last=place == len(row.steps) - 1)
        label = SOUND if sound else FLAWED
        return Task(id=row.id, problem=row.problem, inputs=inputs, reference=label, demo={"verdict": label})

    def grade(self, task: Task, prediction: Any, prompts: PromptSet) -> Grade:
        if (judged := _read(prediction)) is None:
            return Grade(score=0, feedback='The reply must open with one verdict: "Yes" or "No".')
        accepted = judged.confidence(prompts.predictors["judge"].threshold) >= PRESETS["default"].accept
        if accepted == (task.reference == SOUND):
            return Grade(score=1, feedback="Right.")
        feedback = "The step is wrong, but was accepted." if accepted else "The step is sound, but was not accepted."
        return Grade(score=0, feedback=feedback, focus=task.inputs["step"], false_accept=accepted)

    def fit(self, prompts: PromptSet, rollouts: Callable[[], Sequence[Rollout]]) -> PromptSet:
        odds: dict[str, list[float]] = {SOUND: [], FLAWED: []}
        for rollout in rollouts():
            if (judged := _read(rollout.prediction)) and judged.from_logprobs:
                odds[rollout.task.reference].append(judged.probability)
        return prompts.changed("judge", **bars) if (bars := fitted_bars(odds[SOUND], odds[FLAWED])) else prompts

    def guards(self, pairs: Sequence[Pair], tasks: Sequence[Task], margins: RoleMargins) -> Sequence[Check]:
        flawed = [pair for pair, task in zip(pairs, tasks, strict=True) if task.reference == FLAWED]
        accepts = guards.false_accepts("false accepts", flawed, margins.false_accepts, shown=True)
        return [*super().guards(pairs, tasks, margins), accepts]

    def stages(self, trial: Trial) -> Iterator[Stage]:
        yield Stage("qualifying the candidate", lambda: [_still_qualifies(trial)])
        yield from super().stages(trial)


def fitted_bars(sound: Sequence[float], flawed: Sequence[float]) -> dict[str, float]:
    """The bar with the best balanced accuracy on steps, and the best for naming errors. Of equals, the strictest."""
    cuts = [(low + high) / 2 for high, low in pairwise(sorted({*sound, *flawed}, reverse=True))]
    if not (sound and flawed and cuts):
        return {}

    def first_error_f1(cut: float) -> float:
        """Over whole solutions: a sound one must pass at every step, a flawed one until its error."""
        spared = _passing(sound, cut) ** STEPS_JUDGED
        found = _passing(sound, cut) ** ((STEPS_JUDGED - 1) / 2) * (1 - _passing(flawed, cut))
        return harmonic_mean([spared, found])

    threshold = max(cuts, key=lambda cut: _passing(sound, cut) - _passing(flawed, cut))
    return {"threshold": threshold, "suspicion": max((cut for cut in cuts if cut <= threshold), key=first_error_f1)}


def _passing(odds: Sequence[float], cut: float) -> float:
    return sum(probability >= cut for probability in odds) / len(odds)


def _still_qualifies(trial: Trial) -> Check:
    """A verifier that no longer qualifies could vouch for no proof, whatever it scores."""
    before, after = (Judge(trial.engine, side, PRESETS["default"].accept) for side in trial.sides)
    lost = "" if before.standing.objection else after.standing.objection
    return guards.rule("qualifies if the baseline does", [lost] if lost else [])


def _read(prediction: Any) -> Judgement | None:
    try:
        return None if prediction is None else judgement(prediction)
    except Miss:
        return None
