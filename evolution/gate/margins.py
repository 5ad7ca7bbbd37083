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


class Gates(Record):
    role: RoleMargins = RoleMargins()

    def of(self, kind: str) -> Margins:
        margins: Margins = getattr(self, kind, Margins())
        return margins
