"""The record of a benchmark run."""

from typing import Literal

from evolution.gate.guards import Outcome
from evolution.gate.intervals import wilson
from evolution.memory.lessons import Snapshot
from evolution.prover.presets import Preset
from evolution.prover.results import Result
from evolution.prover.roles import Role
from evolution.records import Record

BENCH, SCORES = "bench.json", "scores.jsonl"


class Item(Record):
    id: str
    problem: str
    """The problem's key: items that share one count as one in a comparison."""
    truth: Literal["answer", "false claim", "self-graded"]
    grade: Outcome
    result: Result


class Score(Record):
    id: str
    score: float


class Rate(Record):
    count: int
    total: int
    interval: tuple[float, float]

    @classmethod
    def of(cls, flags: list[bool]) -> "Rate":
        return cls(count=sum(flags), total=len(flags), interval=wilson(sum(flags), len(flags)))


class Bench(Record):
    format: Literal[1] = 1
    run: str
    model: str
    preset: Preset
    token_budget: int | None
    prompts: dict[Role, str]
    escalation_model: str | None = None
    memory: Snapshot | None = None
    data_hash: str
    scoring: str
    items: tuple[Item, ...]

    @property
    def rates(self) -> dict[str, Rate]:
        answered, false, unmarked = (
            [item for item in self.items if item.truth == truth] for truth in ("answer", "false claim", "self-graded")
        )
        return {
            "solved": Rate.of([item.grade.solved for item in answered]),
            "solved_self_graded": Rate.of([item.grade.solved for item in unmarked]),
            "wrong_answers_verified": Rate.of([item.grade.false_accept for item in answered]),
            "false_claims_refuted": Rate.of([item.grade.solved for item in false]),
            "false_claims_accepted": Rate.of([item.grade.false_accept for item in false]),
            "errors": Rate.of([item.result.misses > 0 for item in self.items]),
        }

    @property
    def totals(self) -> dict[str, float | None]:
        solved, tokens = sum(i.grade.solved for i in self.items), sum(i.grade.tokens for i in self.items)
        return {
            "tokens": tokens,
            "tokens_per_solved": round(tokens / solved) if solved else None,
            "bridges": sum(item.result.bridges for item in self.items),
            "gaps_filled": sum(item.result.gaps_filled for item in self.items),
            "gaps_escalated": sum(e.kind == "gap escalated" for item in self.items for e in item.result.events),
            "problems_with_lessons": sum(bool(item.result.lessons) for item in self.items),
        }
