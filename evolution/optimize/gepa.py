"""GEPA, through its adapter interface: it proposes from feedback, and the contest does its validation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import gepa

from evolution.errors import halting
from evolution.optimize.contest import Contest
from evolution.optimize.objective import Rollout, Task
from evolution.optimize.reflection import reflect
from evolution.prompts import PromptSet

MINIBATCH = 3
ACCEPTANCE = "improvement_or_equal"
"""Most better prompts tie with their parent on so few tasks, and a race tells them apart cheaply."""

Texts = dict[str, str]


def run_gepa(contest: Contest) -> None:
    adapter = _Adapter(contest)
    gepa.optimize(
        seed_candidate={name: prompt.instructions for name, prompt in contest.baseline.predictors.items()},
        trainset=list(contest.train),
        valset=list(contest.validation),
        adapter=adapter,
        module_selector=adapter.select,
        reflection_minibatch_size=MINIBATCH,
        acceptance_criterion=ACCEPTANCE,
        stop_callbacks=adapter.finished,
        logger=adapter,
        track_best_outputs=False,
        seed=contest.seed,
    )


class _Adapter:
    def __init__(self, contest: Contest) -> None:
        self._contest = contest
        self._parent = contest.baseline

    def evaluate(self, batch: list[Task], candidate: Texts, capture_traces: bool = False) -> Any:
        with halting():
            prompts = self._prompts(candidate)
            if batch[0] is not self._contest.validation[0]:
                rollouts = self._contest.evaluator.rollouts(prompts, batch)
                scores = [rollout.grade.score for rollout in rollouts]
                return gepa.EvaluationBatch(outputs=scores, scores=scores, trajectories=rollouts)
            # An item that the race did not reach counts as lost, so a candidate enters the Pareto front only on
            # items that it was seen to win. These stand-ins steer GEPA's choice of parents and are never reported.
            measured = self._contest.offer(prompts, self._parent)
            scores = [measured.get(position, 0.0) for position in range(len(batch))]
            return gepa.EvaluationBatch(outputs=scores, scores=scores)

    def select(self, state: Any, rollouts: list[Rollout], scores: Any, index: int, candidate: Texts) -> list[str]:
        """Of the predictors that failed in this minibatch, the one with the fewest proposals so far."""
        blamed = Counter(rollout.culprit for rollout in rollouts if rollout.culprit)
        return sorted(blamed, key=lambda name: (self._contest.proposals[name], -blamed[name]))[:1]

    def make_reflective_dataset(self, candidate: Texts, batch: Any, names: list[str]) -> dict[str, list[Any]]:
        return {
            name: [{"rollout": r} for r in batch.trajectories if any(call.predictor == name for call in r.trace)]
            for name in names
        }

    def propose_new_texts(self, candidate: Texts, dataset: Mapping[str, Sequence[Any]], names: list[str]) -> Texts:
        self._parent = self._prompts(candidate)
        with halting():
            texts = {
                name: reflect(self._contest, name, candidate[name], [e["rollout"] for e in dataset[name]])
                for name in names
            }
        return {name: text for name, text in texts.items() if text and text != candidate[name]}

    def finished(self, state: Any) -> bool:
        """Rounds over tasks already seen cost nothing, so their number is capped too."""
        contest = self._contest
        return not contest.goes_on(2 * MINIBATCH, calls=1) or state.i >= contest.allowance // 2

    def log(self, message: str) -> None:
        """GEPA's log would print inferred scores as if they were measured."""

    def _prompts(self, candidate: Texts) -> PromptSet:
        prompts = self._contest.baseline
        for name, text in candidate.items():
            prompts = prompts.changed(name, instructions=text)
        return prompts
