"""From a model's name to the back end that answers for it."""

from functools import partial
from pathlib import Path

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


class Options(Record):
    """The settings that bear on how a back end is reached."""

    timeout: float
    concurrency: int | None
    thinking_tokens: int | None
    commands: dict[str, Command]
    ray: str | None


def is_local(name: str) -> bool:
    return name.startswith("local:")


def is_hosted(name: str) -> bool:
    return not name.startswith(("local:", "command:"))


def connect(name: str, api_base: str | None, options: Options) -> Backend:
    """`api_base` may list several servers, with commas between."""
    if is_local(name):
        return _local(name.removeprefix("local:"), options)
    if not is_hosted(name):
        from evolution.models.command import CommandBackend

        return CommandBackend(name, options.commands.get(name.removeprefix("command:")), options.timeout)
    from evolution.models.hosted import HostedBackend
    from evolution.models.router import RoutedBackend

    addresses = [address.strip() for address in api_base.split(",")] if api_base else [""]
    servers = [HostedBackend(name, address, options.timeout, options.thinking_tokens) for address in addresses]
    return RoutedBackend(servers) if len(servers) > 1 else servers[0]


def _local(source: str, options: Options) -> Backend:
    from evolution.models.cluster import Replicas
    from evolution.models.local import LocalBackend

    room = 1 if "SmolLM2" in source else 4
    if (file := Path(source).expanduser()).is_file() and source.endswith(".gguf"):
        source = str(file.absolute())  # A replica has another working folder.
    load = partial(LocalBackend, source, window=LOCAL_WINDOW, room=room)
    here = load(slots=options.concurrency or 1)
    return (
        Replicas(options.ray, here.identity, load, options.concurrency or 1, options.timeout) if options.ray else here
    )


class Absent:
    """Stands where a model stood during a replay, in which every reply must come from the record."""

    def __init__(self, identity: Identity) -> None:
        self.identity = identity

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    def answer(self, ask: Ask) -> Reply:
        raise Failure(f"The replay made a request that the run did not: {ask.turns[-1].content[:200]!r}")
