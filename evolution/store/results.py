"""What `solve` and `verify` leave in a run's folder."""

from pydantic import Field

from evolution.memory.lessons import Snapshot
from evolution.models.journal import Usage
from evolution.prover.results import Result, Verification
from evolution.prover.roles import Role
from evolution.records import Record

RESULT = "result.json"


class Solved(Result):
    format: int = 1
    run: str
    prompts: dict[Role, str]
    """The hash of each role's prompts."""
    sources: dict[Role, str]
    memory: Snapshot | None = None
    usage: Usage
    resume_command: str = Field(default="", exclude=True)


class Verified(Record):
    format: int = 1
    results: tuple[Verification, ...]
    """In the order of the spec's solutions."""
    usage: Usage
