"""Tree against flat search on a simulated model, at equal token budgets and with the same checkers.

The model works through the story problems of the `long` set. Whether it drafts, revises or fills a gap, each step
that it writes has the same chance of a slip in arithmetic, which the checkers catch, and of a misreading, which only
the verifier can. Asked to revise a solution, it keeps every step before the wrong one. As verifier it errs at a given
rate in both directions, but passes its qualification. Four characters count as a token.
"""

import argparse
import re
from fractions import Fraction
from itertools import count, islice
from random import Random

import numpy as np

from evolution.data import Problem, builtin
from evolution.data.generators.expressions import evaluate
from evolution.gate.intervals import wilson
from evolution.models.budget import Limits
from evolution.models.calls import Ask, Identity, Reply
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.prover.presets import PRESETS
from evolution.prover.qualification import probes
from evolution.prover.results import Result
from evolution.prover.roles import ROLES, baseline
from evolution.prover.search import Prover
from evolution.records import digest

LENGTHS = {"2-4": range(2, 5), "5-8": range(5, 9), "9-12": range(9, 13)}
TOKENS_A_STEP = 1000
PROMPTS = {role: baseline(role, "math") for role in ROLES}
# So many drafts are allowed that only the budget ends a search.
PRESET = PRESETS["default"].model_copy(update={"bridges": 1000})

ROLE_OF = {prompt.instructions: role for role, prompts in PROMPTS.items() for prompt in prompts.predictors.values()}
FIELD = re.compile(r"^(Problem|Failures|Known|Goal|Technique|Attempt|Feedback|Step|Requirement):\s", re.MULTILINE)
STEP = re.compile(r"(After \w+)([a-z ]+)(-?\d+) ([-+*/]) (\d+) = (-?\d+)( \w+\.)")
WORDINGS = ("", "So: ", "Then: ", "Next: ", "Now: ", "Thus: ")


class Simulated:
    """A back end whose replies depend only on the seed and the request."""

    identity = Identity(name="simulated", address="simulated")

    def __init__(self, problems: list[Problem], step_error: float, verifier_error: float, seed: int) -> None:
        self.references = {p.problem: [STEP.search(step) for step in p.steps] for p in problems}
        self.step_error, self.verifier_error, self.seed = step_error, verifier_error, seed

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        system, user = (turn.content for turn in ask.turns)
        _, *pieces = FIELD.split(user)
        fields = {name.lower(): text.strip() for name, text in zip(pieces[::2], pieces[1::2], strict=True)}
        play = getattr(self, ROLE_OF[system])
        text = play(Random(digest(self.seed, ask)), self.references.get(fields.pop("problem")), **fields)
        usage = {"input_tokens": len(system + user) // 4, "output_tokens": len(text) // 4 + 1}
        return Reply(text=text, whole=True, model="simulated", cost=0.0, **usage)

    def bridge(self, rng, reference, failures=""):
        revising = failures.startswith("An earlier solution began")
        steps = [line for line in failures.splitlines() if STEP.search(line)][:-1] if revising else []
        while len(steps) < len(reference):
            steps.append(self._write(rng, reference, len(steps), "\n".join(steps)))
        return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))

    def microkernel(self, rng, reference, goal, known="", **_):
        if "intermediate result" in goal:
            return f"{rng.choice(WORDINGS)}The count so far is {_latest(reference, known)}."
        return self._write(rng, reference, _place(reference, goal), known)

    def explorer(self, rng, reference, **_):
        return "1. direct calculation (0.9)\n2. restate the month's change (0.7)\n3. work backwards (0.3)"

    def verifier(self, rng, reference, step, known="", **_):
        if reference is None:
            accepts = next(probe.sound for probe in probes() if probe.step == step)
        else:
            written, meant = STEP.search(step), reference[_place(reference, step)]
            sound = not written or written.group(3, 4, 5) == (_latest(reference, known), meant[4], meant[5])
            accepts = sound != (rng.random() < self.verifier_error)
        return "Yes" if accepts else "No: interpretation: that is not the change that the problem describes."

    def _write(self, rng, reference, place, known):
        month, words, _, operator, operand, _, ending = reference[place].groups()
        start, luck = _latest(reference, known), rng.random()
        if luck < self.step_error / 2:
            operator = rng.choice([other for other in "+-" if other != operator])
        result = round(evaluate(f"start {operator} {operand}", {"start": Fraction(start)}))
        if self.step_error / 2 <= luck < self.step_error:
            result += rng.choice([-10, -2, 2, 10])
        step = f"{rng.choice(WORDINGS)}{month}{words}{start} {operator} {operand} = {result}{ending}"
        return f"{step} The answer is {result}." if place == len(reference) - 1 else step


def _place(reference, text):
    """Which step a text is about: that of the month it names, or else the last."""
    return next((place for place, step in enumerate(reference) if step[1] in text), len(reference) - 1)


def _latest(reference, known):
    steps = STEP.findall(known)
    return steps[-1][5] if steps else reference[0][3]


def stories(lengths: range, number: int) -> list[Problem]:
    problems = (problem for batch in count() for problem in builtin("long", batch))
    return list(islice((p for p in problems if len(p.steps) in lengths and all(map(STEP.search, p.steps))), number))


def run(search: str, problems: list[Problem], model: Simulated) -> list[Result]:
    engine = Engine("bench", Journal(None), {"task": model, "judge": model}, Limits(), concurrency=1)
    prover = Prover(engine, PROMPTS, preset=PRESET, search=search)
    with engine.active():
        return [prover.solve(p.problem, token_budget=TOKENS_A_STEP * len(p.steps)) for p in problems]


def tally(problems: list[Problem], results: list[Result]) -> np.ndarray:
    """A row for each problem: solved, wrong but called verified, and tokens."""
    pairs = zip(problems, results, strict=True)
    marks = [(result.outcome == "verified", result.answer == p.answer, result.tokens) for p, result in pairs]
    return np.array([(verified and right, verified and not right, tokens) for verified, right, tokens in marks])


def summary(rows: np.ndarray) -> str:
    solved, wrong, tokens = rows.sum(axis=0)
    low, high = wilson(solved, len(rows))
    return f"{solved / len(rows):.0%} ({low:.0%} to {high:.0%}) | {wrong} | {tokens / max(solved, 1):,.0f}"


def advantage(tree: np.ndarray, flat: np.ndarray, seed: int) -> str:
    """The ratio of problems solved per token, with a 95% interval from resampling the problems."""

    def ratio(chosen: np.ndarray) -> float:
        (tree_solved, _, tree_tokens), (flat_solved, _, flat_tokens) = tree[chosen].sum(0), flat[chosen].sum(0)
        return tree_solved * flat_tokens / (tree_tokens * flat_solved) if flat_solved else np.inf

    resamples = np.random.default_rng(seed).integers(len(tree), size=(2000, len(tree)))
    low, high = np.quantile([ratio(chosen) for chosen in resamples], [0.025, 0.975], method="nearest")
    return f"{ratio(np.arange(len(tree))):.2f} ({low:.2f} to {high:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--problems", type=int, default=60, help="for each row")
    parser.add_argument("--step-errors", type=float, nargs="+", default=[0.1, 0.3])
    parser.add_argument("--verifier-errors", type=float, nargs="+", default=[0.0, 0.05, 0.15])
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    sides = "Tree solved | Wrong | Tokens a solve | Flat solved | Wrong | Tokens a solve"
    print(f"| Steps | Step error | Verifier error | {sides} | Tree / flat, solves a token |\n{'|---' * 10}|")
    for name, lengths in LENGTHS.items():
        problems = stories(lengths, options.problems)
        for step_error in options.step_errors:
            for verifier_error in options.verifier_errors:
                model = Simulated(problems, step_error, verifier_error, options.seed)
                tree, flat = (tally(problems, run(search, problems, model)) for search in ("tree", "flat"))
                figures = f"{summary(tree)} | {summary(flat)} | {advantage(tree, flat, options.seed)}"
                print(f"| {name} | {step_error:.0%} | {verifier_error:.0%} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
