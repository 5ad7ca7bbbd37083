"""The repair that was asked for, as a run's spec keeps it."""

from typing import Literal

from pydantic import Field

from evolution.records import Record, digest

Mode = Literal["agent", "one-shot", "command"]


class Sandbox(Record):
    """Where the repository's tests run, and with them whatever a model wrote."""

    python: str
    readable: tuple[str, ...] = ()
    """What can be read besides the worktree and the system's own folders."""
    user_base: str = ""
    """Where `pip install --user` put packages, which Python would look for in the home folder."""
    seconds: float = Field(default=120, gt=0, allow_inf_nan=False)
    megabytes: int = Field(default=4096, ge=256)
    isolated: bool = True


class CodeSubject(Record):
    kind: Literal["code"] = "code"
    name: str
    """The file's path within the repository."""
    repo: str
    tree: str
    """The SHA-256 of the repository's files, as they stood in the checkout."""
    uncommitted: tuple[str, ...] = ()
    """Those of the files that differed from the last commit."""
    files: dict[str, str]
    """The text of each file that a repair may change."""
    brief: str
    repro: str
    suite: tuple[str, ...] = ()
    """What pytest is given. Empty for all that it finds."""
    mode: Mode
    engine: str | None = None
    """The outside program, in `command` mode."""
    iterations: int = Field(default=6, ge=1, le=1000)
    steps: int = Field(default=12, ge=1)
    room: int
    """The characters that one request of the agent may hold."""
    repeats: int = Field(default=3, ge=1)
    sandbox: Sandbox

    @property
    def most_calls(self) -> int:
        return self.iterations * (self.steps if self.mode == "agent" else 1)

    @property
    def key(self) -> str:
        """The bug, as lessons name it."""
        return digest(self.name, self.repro)
