"""Our optimizers beside stock dspy.GEPA and dspy.MIPROv2, on one model, data set, metric and holdout.

The program is the bridge's: one predictor that solves a problem. Every call is kept in the home's journal, so the
same command goes on after an interruption, and arms that have run cost nothing again.
"""

import argparse
import logging
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import dspy
from arms import OPTIMIZERS, Match, OurAdapter
from dspy.utils.exceptions import AdapterParseError
from plot_stock import Arm, Comparison, show

from evolution.checks import Checker
from evolution.data import read_problems, split
from evolution.errors import EvolutionError, InputError
from evolution.files import write_text
from evolution.gate.margins import RoleMargins
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.optimize.objective import Task
from evolution.pipeline.planning import SIZES
from evolution.prompts import PromptSet
from evolution.prover.roles import baseline
from evolution.records import digest
from evolution.settings import Settings
from evolution.targets.bridge import BridgeTarget

SIDES = {"ours": "ours", "adapter": "stock, our adapter", "stock": "stock"}


class Solver(dspy.Module):
    def __init__(self, reply_tokens: int) -> None:
        super().__init__()
        self.draft = dspy.Predict("problem -> solution", max_tokens=reply_tokens)

    def forward(self, problem: str) -> dspy.Prediction:
        return self.draft(problem=problem)


class Solving(BridgeTarget):
    """The bridge without its optional input, which stock's adapter would pay for even when it is empty."""

    def __init__(self, prompts: PromptSet, reply_tokens: int) -> None:
        super().__init__({"bridge": prompts}, Checker())
        self._reply_tokens = reply_tokens

    def module(self) -> Solver:
        return Solver(self._reply_tokens)


class Bench:
    def __init__(self, options: argparse.Namespace, settings: Settings, journal: Journal) -> None:
        self.options, self.settings, self.journal = options, settings, journal
        prompts = baseline("bridge", settings.domain)
        if options.instruction:
            prompts = prompts.changed("draft", instructions=options.instruction)
        self.objective = Solving(prompts, options.reply_tokens)
        self.splits = split(read_problems(options.data))
        self.holdout = self.tasks("holdout", 0)
        self.calls = options.calls or SIZES["quick" if settings.local else "full"][0]
        self.backends = settings.connect(reflection=True)

    def tasks(self, part: str, seed: int) -> list[Task]:
        rows = sorted(getattr(self.splits, part), key=lambda row: digest(seed, row.id))
        tasks, count = list(filter(None, map(self.objective.task, rows))), getattr(self.options, part)
        if not 0 < count <= len(tasks):
            raise InputError(f"{self.options.data} gives {len(tasks)} {part} tasks. Give --{part} from 1 to that.")
        return tasks[:count]

    def engine(self) -> Engine:
        """Its own run in the journal, which then tells what one arm asked for."""
        run = f"bench-{secrets.token_hex(6)}"
        return Engine(run, self.journal, self.backends, self.settings.limits, self.settings.workers)

    def arm(self, optimizer: str | None, side: str, seed: int) -> Arm:
        """With no optimizer, the baseline under that side's adapter."""
        match = Match(self.engine(), self.objective, self.tasks("train", seed), self.tasks("validation", seed), seed)
        adapter = None if side == "stock" else OurAdapter()
        winner, note = self.objective.baseline, ""
        if optimizer and side == "ours":
            winner = match.ours(optimizer, self.calls, RoleMargins().token_ratio, self.settings.window)
            note = f"An allowance of {self.calls} calls."
        elif optimizer:
            if optimizer == "gepa" and self.options.gepa_calls:
                note = f"Capped by max_metric_calls={self.options.gepa_calls}, in place of auto=light."
            try:
                winner = match.stock(optimizer, adapter, self.options.gepa_calls)
            except AdapterParseError:
                note = "It crashed on a proposal that it could not parse, so its score is the baseline's."
        replies = [call.reply for call in self.journal.calls(match.engine.run)]
        [prompt] = winner.predictors.values()
        return Arm(
            optimizer=optimizer or "baseline",
            side=SIDES[side],
            seed=seed,
            calls=len(replies),
            tokens=sum(reply.input_tokens + reply.output_tokens for reply in replies),
            cut_off=sum(not reply.whole for reply in replies),
            rewritten=prompt.instructions != self.objective.baseline.predictors["draft"].instructions,
            demos=len(prompt.demos),
            scores=replace(match, engine=self.engine()).scores(winner, adapter, self.holdout),
            note=note,
        )

    def arms(self) -> Iterator[Arm]:
        options = self.options
        baselines = dict.fromkeys((None, "stock" if side == "stock" else "ours", 0) for side in options.sides)
        for optimizer, side, seed in (*baselines, *product(options.optimizers, options.sides, range(options.seeds))):
            print(f"Running {optimizer or 'the baseline'} ({SIDES[side]}), seed {seed}.", file=sys.stderr)
            yield self.arm(optimizer, side, seed)


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="problems with reference answers, such as GSM8K or SVAMP")
    for name in ("model", "reflection-model", "api-base", "concurrency", "home"):
        parser.add_argument(f"--{name}", help="as for evolve")
    parser.add_argument("--optimizers", nargs="+", choices=OPTIMIZERS, default=list(OPTIMIZERS))
    parser.add_argument("--sides", nargs="+", choices=SIDES, default=list(SIDES), help="adapter: stock with ours")
    for part, count in (("train", 100), ("validation", 100), ("holdout", 300)):
        parser.add_argument(f"--{part}", type=int, default=count, help=f"tasks (default {count})")
    parser.add_argument("--instruction", help="every side starts from this (default: the bridge's baseline)")
    parser.add_argument("--reply-tokens", type=int, default=512, help="every side's room to answer a problem")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--calls", type=int, help="our allowance (default: that of evolve for this model)")
    parser.add_argument("--gepa-calls", type=int, help="cap stock GEPA's metric calls; MIPROv2 has no such option")
    parser.add_argument("--out", type=Path, help="the results, with the plot beside them (default HOME/stock.json)")
    return parser.parse_args(arguments)


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse(arguments)
    settings = Settings.load(**{name: value for name, value in vars(options).items() if name in Settings.model_fields})
    out = options.out or settings.home / "stock.json"
    with Journal.of(settings.home, create=True) as journal:
        bench = Bench(options, settings, journal)
        comparison = Comparison(
            model=settings.model,
            reflection_model=settings.reflection_model or settings.model,
            data=options.data.name,
            train=options.train,
            validation=options.validation,
            arms=tuple(bench.arms()),
        )
    write_text(out, comparison.model_dump_json() + "\n")
    show(out)


if __name__ == "__main__":
    logging.disable(logging.ERROR)
    try:
        main()
    except EvolutionError as error:
        sys.exit(str(error))
