"""The line: optimize, constrain, gate. Its findings depend only on the spec and on what the journal holds."""

from collections.abc import Callable, Iterable
from functools import partial

from evolution.errors import EvolutionError, Failure, OutOfBudget, surfacing
from evolution.gate import guards
from evolution.gate.sequential import attempt_alpha
from evolution.models.engine import Engine, metered
from evolution.optimize.contest import Contest
from evolution.optimize.evaluator import Evaluator
from evolution.optimize.summary import Summary
from evolution.pipeline.watcher import Watcher
from evolution.store.manifest import Findings
from evolution.store.specs import EvolveSpec
from evolution.targets.target import Proposal, Stage, Target
from evolution.targets.trial import Trial

ATTEMPT = "attempt"
OPTIMIZER_SHARE = 0.5
"""Of the limits on tokens, money and time. The rest is kept for the gate."""


def run_line(spec: EvolveSpec, target: Target, engine: Engine, claim: Callable[[], int], watcher: Watcher) -> Findings:
    """`claim` enters this attempt in the holdout's ledger, and returns its number."""
    baseline = target.baseline
    if guards.verdict(unmet := tuple(target.prerequisites())) != "promote":
        idle = Summary(name=spec.plan.optimizer, allowance=spec.plan.calls, calls=0)
        return Findings(baseline=baseline, optimizer=idle, candidate=baseline, checks=unmet, verdict="inconclusive")

    watcher.stage(f"optimizing with {spec.plan.optimizer}")
    candidate, summary, stopped = _propose(spec, target.for_search(), engine)
    found = partial(Findings, baseline=baseline, optimizer=summary, candidate=candidate)
    if stopped and candidate == baseline:
        return found(checks=(guards.gain(None),), stopped=stopped, verdict="inconclusive")

    differs = guards.rule("differs from the baseline", ["no change"] if candidate == baseline else [])
    checks = [differs, *target.rules(candidate, spec.draw.holdout)]
    trial, attempt = Trial(target, Evaluator(target, engine), candidate, spec.draw, spec.margins), None

    def go_through(stages: Iterable[Stage]) -> None:
        for stage in stages:
            if guards.verdict(checks) == "promote":
                watcher.stage(stage.title)
                checks.extend(trial.run(stage))

    go_through(target.screens(candidate))
    if spec.draw.holdout and guards.verdict(checks) == "promote":
        watcher.stage("gating on the holdout")
        attempt = int(engine.remember(ATTEMPT, lambda: str(claim())))
        if engine.remember("gated candidate", lambda: candidate.hash) != candidate.hash:
            raise Failure(
                "Another candidate has met the holdout in this run, so its program, metric or libraries have changed. "
                "Put them back, or start a new run."
            )
        checks += trial.test(attempt_alpha(attempt))
    go_through(target.stages(trial))

    return found(
        attempt=attempt,
        pairs=tuple(trial.pairs),
        decision=trial.decision,
        rounds=trial.rounds,
        checks=tuple(checks),
        stopped=trial.stopped,
        verdict=guards.verdict(checks),
    )


def _propose(spec: EvolveSpec, target: Target, engine: Engine) -> Proposal:
    """The user's candidate, or the best that a search finds. The holdout is out of its reach."""
    name, settings, stopped = spec.plan.optimizer, spec.settings, None
    if spec.candidate is not None:
        return Proposal(spec.candidate, Summary(name=name, allowance=0, calls=0))
    if proposal := target.propose():
        return proposal
    with metered() as meter, engine.within(OPTIMIZER_SHARE):
        contest = Contest(
            evaluator=Evaluator(target, engine),
            train=spec.draw.train,
            validation=spec.draw.validation,
            meter=meter,
            allowance=spec.plan.calls,
            token_ratio=spec.margins.token_ratio,
            window=settings.window,
            seed=settings.seed,
            calls_per_task=target.calls_per_task,
        )
        try:
            with surfacing():
                contest.open()
                _optimizer(name)(contest)
        except OutOfBudget:
            stopped = "The optimizer stopped early, having used its share of the limits."
            contest.notes.append(stopped)
        except EvolutionError:
            raise
        except Exception as error:
            raise Failure(f"{name} failed: {error!r}") from error
    best = contest.runner_up if spec.best_different and contest.best == target.baseline else contest.best
    return Proposal(best, contest.summary(name), stopped)


def _optimizer(name: str) -> Callable[[Contest], None]:
    """Each takes a moment to import, so only the one that runs is loaded."""
    if name == "gepa":
        from evolution.optimize.gepa import run_gepa

        return run_gepa
    from evolution.optimize.mipro import run_mipro

    return run_mipro
