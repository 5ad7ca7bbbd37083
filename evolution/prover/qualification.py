"""A verifier's word counts only after it has told planted faults from sound steps."""

import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from evolution.prover.verdicts import Verdict
from evolution.records import Record

SLIPS_ALLOWED = 1
"""Sound steps rejected and replies not understood. These cost tokens, not soundness; no fault may be accepted."""

RIGHT_TO_GUIDE = 6
"""A verifier that fails before this many right verdicts may be guessing, and would cost tokens and spoil good steps."""


class Probe(Record):
    problem: str
    known: tuple[str, ...] = ()
    step: str
    last: bool = False
    sound: bool


class Standing(NamedTuple):
    objection: str
    """Why the verifier did not qualify. Empty if it did."""
    guides: bool
    """Whether a search should ask it at all."""


@cache
def probes() -> tuple[Probe, ...]:
    table = tomllib.loads((files("evolution.prover") / "probes.toml").read_text("utf-8"))
    return tuple(Probe(**probe) for probe in table["probe"])


def qualify(judge: Callable[[Probe], Verdict]) -> Standing:
    """Stops at the probe that settles a failure."""
    slips = 0
    for asked, probe in enumerate(probes(), 1):
        verdict = judge(probe)
        if verdict.voucher and (verdict.status == "anchor") == probe.sound:
            continue
        slips += 1
        if verdict.status == "anchor":
            failing = f'it accepted the planted fault "{probe.step}"'
        elif slips > SLIPS_ALLOWED:
            failing = "it rejected sound steps or gave no clear verdict"
        else:
            continue
        return Standing(f"The verifier did not qualify: {failing}", guides=asked - slips >= RIGHT_TO_GUIDE)
    return Standing("", guides=True)
