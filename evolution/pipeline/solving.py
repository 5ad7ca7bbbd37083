"""Jobs that use the prover with the active prompts: `solve`, `verify` and `bench`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from evolution.checks import Checker
from evolution.data import BUILTIN_SETS, Problem, Solution, builtin, problem_key, read_problems
from evolution.errors import InputError, OutOfBudget
from evolution.memory.lessons import SUCCESS
from evolution.memory.recall import Recall
from evolution.models.engine import Engine
from evolution.pipeline.evidence import scoring_version
from evolution.pipeline.sitting import Sitting
from evolution.pipeline.watcher import Watcher
from evolution.prover.inquiry import Recaller
from evolution.prover.lessons import OUTCOMES, search_lesson
from evolution.prover.presets import Preset, choose
from evolution.prover.results import Result, Verification
from evolution.prover.roles import Role
from evolution.prover.search import Prover
from evolution.records import digest, storable
from evolution.store.bench import BENCH, SCORES, Bench, Item, Score
from evolution.store.results import RESULT, Solved, Verified
from evolution.store.specs import BenchSpec, SolveSpec, Spec, VerifySpec
from evolution.targets.grading import grade_search


def solve(
    problem: str | None = None,
    *,
    preset: str | None = None,
    search: str | None = None,
    prompts: str = "active",
    resume: str | None = None,
    watcher: Watcher | None = None,
    **settings: Any,
) -> Solved:
    """Search for a proof or an answer. The options are those of `evolve solve`, with underscores."""
    if not resume and not (problem or "").strip():
        raise InputError("There is no problem. Give a question to answer or a claim to prove.")
    if problem and problem != storable(problem):
        raise InputError("The problem holds bytes that are not UTF-8. Check the terminal's encoding.")
    sitting, watcher = Sitting(SolveSpec, settings, resume), watcher or Watcher()
    chosen = _preset(sitting.earlier, preset, search)
    spec = sitting.resumed(problem=problem, preset=chosen) or SolveSpec(
        **sitting.header(prompts), problem=problem or "", preset=chosen, memory=sitting.snapshot()
    )
    with sitting.run(spec, watcher) as engine:
        watcher.stage(f"{spec.preset.search} search")
        recall = _recall(engine, spec, [spec.problem])
        prover = Prover(
            engine, spec.prompts, preset=spec.preset, recall=recall, on_event=watcher.event, on_proof=watcher.proof
        )
        result = prover.solve(spec.problem)
        usage = engine.journal.usage(spec.id)
        solved = Solved(
            **dict(result),
            run=spec.id,
            prompts=_hashes(spec),
            sources=spec.sources,
            memory=spec.memory,
            usage=usage,
            resume_command=sitting.resume_command(spec),
        )
        sitting.folder.write(RESULT, solved)
        if spec.memory and not result.out_of_budget:
            _learn(spec, result)
    return solved


def verify(
    solutions: tuple[Solution, ...],
    *,
    preset: str | None,
    prompts: str,
    resume: str | None,
    watcher: Watcher,
    **settings: Any,
) -> list[Verification]:
    sitting = Sitting(VerifySpec, settings, resume)
    chosen = _preset(sitting.earlier, preset, None)
    spec = sitting.resumed(solutions=solutions, preset=chosen) or VerifySpec(
        **sitting.header(prompts), solutions=solutions, preset=chosen
    )
    with sitting.run(spec, watcher) as engine:
        watcher.stage(f"verifying with the {spec.sources['verifier']} verifier")
        prover = Prover(engine, spec.prompts, preset=spec.preset)
        results = engine.map(lambda solution: prover.verify(solution.problem, solution.steps), spec.solutions)
        sitting.folder.write(RESULT, Verified(results=tuple(results), usage=engine.journal.usage(spec.id)))
    return results


def bench(
    data: str | None,
    *,
    columns: Mapping[str, str] | None,
    items: int | None,
    token_budget: int | None,
    preset: str | None,
    search: str | None,
    prompts: str,
    resume: str | None,
    watcher: Watcher,
    **settings: Any,
) -> Bench:
    """`data` is a file, or the name of a built-in set."""
    if not (data or resume):
        raise InputError(f"There are no problems. Give a file, or one of: {', '.join(BUILTIN_SETS)}.")
    sitting = Sitting(BenchSpec, settings, resume)
    problems = _sample(data, columns, items, sitting.settings.seed) if data else None
    sitting.adopt_domain(problems or ())
    asked: dict[str, Any] = {
        "problems": problems,
        "preset": _preset(sitting.earlier, preset, search),
        "token_budget": token_budget,
    }
    spec = sitting.resumed(**asked) or BenchSpec(**sitting.header(prompts), **asked, memory=sitting.snapshot())
    with sitting.run(spec, watcher) as engine:
        watcher.stage(f"{spec.preset.search} search on {len(spec.problems)} problems")
        recall = _recall(engine, spec, [problem.problem for problem in spec.problems])
        prover, checker = Prover(engine, spec.prompts, preset=spec.preset, recall=recall), Checker(engine.remember)

        def attempt(problem: Problem) -> Item:
            result = prover.solve(problem.problem, token_budget=spec.token_budget)
            if engine.exhausted:
                raise OutOfBudget(f"{engine.exhausted} Problems that were not reached have no score; raise the limit.")
            return Item(
                id=problem.id,
                problem=problem_key(problem.problem),
                truth="false claim" if not problem.expected_solvable else "answer" if problem.answer else "self-graded",
                grade=grade_search(checker, problem, result),
                result=result,
            )

        record = Bench(
            run=spec.id,
            model=spec.models["task"].name,
            preset=spec.preset,
            token_budget=spec.token_budget,
            prompts=_hashes(spec),
            escalation_model=spec.settings.escalation_model,
            memory=spec.memory,
            data_hash=digest(sorted(digest(p.id, p.problem, p.answer, p.expected_solvable) for p in spec.problems)),
            scoring=scoring_version(),
            items=tuple(engine.map(attempt, spec.problems)),
        )
        sitting.folder.write_lines(SCORES, (Score(id=item.id, score=item.grade.score) for item in record.items))
        sitting.folder.write(BENCH, record)
    return record


def _recall(engine: Engine, spec: Spec, problems: Sequence[str]) -> Recaller | None:
    if spec.memory is None:
        return None
    recall = Recall(engine, spec.memory, spec.settings.home, sealed=map(problem_key, problems))
    return lambda problem, goal: recall.about(f"{problem} {goal}", spec.settings.domain, problem=problem_key(problem))


def _learn(spec: SolveSpec, result: Result) -> None:
    from evolution.memory.upkeep import learn  # scikit-learn takes a second to load.

    outcome = OUTCOMES[result.outcome]
    if lesson := search_lesson(spec.problem, result, spec.settings.domain, outcome):
        learn(spec.settings.home, spec.id, [lesson], [(id, SUCCESS[outcome]) for id in result.lessons])


def _sample(data: str, columns: Mapping[str, str] | None, items: int | None, seed: int) -> tuple[Problem, ...]:
    named = data in BUILTIN_SETS and not Path(data).is_file()
    problems = builtin(data) if named else read_problems(data, columns)
    return tuple(sorted(problems, key=lambda problem: digest(seed, problem.id))[:items] if items else problems)


def _preset(earlier: SolveSpec | BenchSpec | VerifySpec | None, preset: str | None, search: str | None) -> Preset:
    return choose(preset or (earlier.preset if earlier else "default"), search)


def _hashes(spec: Spec) -> dict[Role, str]:
    return {role: prompts.hash for role, prompts in spec.prompts.items()}
