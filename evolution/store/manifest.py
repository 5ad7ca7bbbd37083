"""The evidence for a verdict. docs/manifest.schema.json is its JSON Schema."""

from datetime import datetime
from statistics import fmean
from typing import Literal, cast

from pydantic import Field

from evolution.data.rows import Domain
from evolution.errors import InputError
from evolution.gate.guards import Check, Pair
from evolution.gate.margins import AnyMargins
from evolution.gate.sequential import Decision, Verdict
from evolution.memory.lessons import Snapshot
from evolution.models.budget import Limits
from evolution.models.calls import Identity, Probe
from evolution.models.journal import Usage
from evolution.optimize.summary import Summary
from evolution.prompts import PromptSet
from evolution.prover.roles import Role
from evolution.records import Record
from evolution.store.specs import Plan
from evolution.targets.subjects import Kind


class Findings(Record):
    """All that a replay must reproduce, in the order in which it came about."""

    baseline: PromptSet
    optimizer: Summary
    candidate: PromptSet
    attempt: int | None = None
    """Its number in the holdout's ledger. None if the candidate never reached the holdout."""
    pairs: tuple[Pair, ...] = ()
    decision: Decision | None = None
    rounds: dict[str, tuple[Pair, ...]] = Field(default_factory=dict)
    """What each stage after the paired test measured."""
    checks: tuple[Check, ...]
    stopped: str | None = None
    """The limit that ended the run early."""
    verdict: Verdict

    @property
    def scores(self) -> tuple[float, float] | None:
        """The baseline's and the candidate's mean on the items that the test read."""
        if self.decision is None:
            return None
        read = self.pairs[: self.decision.items_used]
        return fmean(pair.baseline.score for pair in read), fmean(pair.candidate.score for pair in read)


class Sampling(Record):
    temperature: float
    max_tokens: int


class ModelUse(Record):
    model: Identity
    reported: tuple[str, ...]
    """The model's names as its replies gave them."""
    probe: Probe | None = None
    """For a command, the earliest probe of its version among the calls."""
    sampling: tuple[Sampling, ...]
    omitted: tuple[str, ...] = ()
    """Parameters that were left out, because the model refuses them."""
    usage: Usage


class Commit(Record):
    sha: str
    dirty: bool


class Manifest(Findings):
    format: Literal[1] = 1
    run: str
    kind: Kind
    name: str
    domain: Domain
    seed: int
    plan: Plan
    margins: AnyMargins
    limits: Limits
    memory: Snapshot | None = None
    hashes: dict[str, str]
    """Of the baseline, the candidate and each split."""
    scoring: str
    """The hash of the scoring code."""
    files: dict[str, str]
    """The SHA-256 of each other file of the run."""
    models: dict[str, ModelUse]
    packages: dict[str, str]
    git: dict[str, Commit | None]
    """Of this package's checkout and of the working folder."""
    usage: Usage
    started: datetime
    finished: datetime

    @property
    def gated_on(self) -> Identity:
        return self.models["judge" if (self.kind, self.name) == ("role", "verifier") else "task"].model


def role_of(manifest: Manifest) -> Role:
    if manifest.kind != "role":
        raise InputError(f"Run {manifest.run} evolved the {manifest.kind} {manifest.name}, not a role of the prover.")
    return cast(Role, manifest.name)
