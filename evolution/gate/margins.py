"""For each phase, what a candidate must gain and how far it may fall behind on everything else."""

from pydantic import Field

from evolution.gate.sequential import MIN_GAIN
from evolution.records import Record


class Margins(Record):
    min_gain: float = Field(default=MIN_GAIN, gt=0, lt=1)
    """The gate may give up once a gain of this size is ruled out."""
    token_ratio: float = Field(default=2.0, gt=0, allow_inf_nan=False)


class RoleMargins(Margins):
    solve_rate: float = Field(default=0.05, ge=0, le=1)
    false_accepts: float = Field(default=0.05, ge=0, le=1)


class TextMargins(Margins):
    length: int = Field(default=15_000, ge=1)
    """In characters."""
    growth: float = Field(default=0.2, ge=0, allow_inf_nan=False)
    regression: float = Field(default=0.05, ge=0, le=1)
    """How far the canary, the replay and other tools' accuracy may fall."""


class JudgedMargins(TextMargins):
    judge_errors: float = Field(default=0.05, ge=0, le=1)


class ToolMargins(TextMargins):
    length: int = Field(default=500, ge=1)
    parameter_length: int = Field(default=200, ge=1)


AnyMargins = Margins | RoleMargins | JudgedMargins | ToolMargins


class Gates(Record):
    role: RoleMargins = RoleMargins()
    skill: JudgedMargins = JudgedMargins()
    tool: ToolMargins = ToolMargins()
    section: JudgedMargins = JudgedMargins()
    program: Margins = Margins()

    def of(self, kind: str) -> Margins:
        margins: Margins = getattr(self, kind, Margins())
        return margins
