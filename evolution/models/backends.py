"""From a model's name to the back end that answers for it."""

from collections.abc import Mapping

from pydantic import Field

from evolution.errors import Failure
from evolution.models.calls import Ask, Backend, Identity, Reply
from evolution.records import Record

EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
LOCAL_WINDOW = 4096
ROOM = 8
"""Larger models write at greater length, and may think before they answer."""


class Command(Record):
    """A `[commands.NAME]` table of evolve.toml."""

    argv: tuple[str, ...] = Field(min_length=1)
    env: dict[str, str] = Field(default_factory=dict)
    reply_field: str | None = None
    """Where the reply is, if the output is JSON: names and indexes joined by dots."""
    version: tuple[str, ...] | None = None


def is_local(name: str) -> bool:
    return name.startswith("local:")


def is_hosted(name: str) -> bool:
    return not name.startswith(("local:", "command:"))


def connect(
    name: str, api_base: str | None, *, timeout: float, concurrency: int, commands: Mapping[str, Command]
) -> Backend:
    if is_local(name):
        from evolution.models.local import LocalBackend

        room = 1 if "SmolLM2" in name else 4
        return LocalBackend(name.removeprefix("local:"), window=LOCAL_WINDOW, room=room, slots=concurrency)
    if not is_hosted(name):
        from evolution.models.command import CommandBackend

        return CommandBackend(name, commands.get(name.removeprefix("command:")), timeout)
    from evolution.models.hosted import HostedBackend

    return HostedBackend(name, api_base, timeout)


class Absent:
    """Stands where a model stood during a replay, in which every reply must come from the record."""

    def __init__(self, identity: Identity) -> None:
        self.identity = identity

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        raise Failure(f"The replay made a request that the run did not: {ask.turns[-1].content[:200]!r}")
