"""A model call as the journal keeps it, in terms that outlive any one release of DSPy."""

import hashlib
import re
from datetime import UTC, datetime
from typing import Any, Literal, Protocol, Self

from pydantic import Field

from evolution.records import Record, canonical, digest, optional

LONGEST_RETRY_AFTER = 120.0

_THINKING = re.compile(r"\A.*?</think>", re.DOTALL)


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    """A JSON Schema."""


class ToolCall(Record):
    id: str
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    state: tuple[dict[str, Any], ...] = optional(())
    """What the provider wants back with it, such as a signature."""


class Thought(Record):
    text: str
    state: tuple[dict[str, Any], ...] = optional(())


class Turn(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    thinking: tuple[Thought, ...] = optional(())
    tool_calls: tuple[ToolCall, ...] = optional(())
    call_id: str = optional("")
    """The call that a `tool` turn gives the result of."""


class Ask(Record):
    """A request, apart from the model that it goes to."""

    turns: tuple[Turn, ...]
    max_tokens: int
    temperature: float = 0.0
    top_logprobs: int | None = None
    sample: int = 0
    """Tells apart requests that are the same but should be answered separately."""
    tools: tuple[Tool, ...] = optional(())
    name_only: bool = optional(False)
    """Only the name of the first tool called is wanted, so a model may be stopped before it writes arguments."""

    @property
    def input_bound(self) -> int:
        """No tokenizer makes more than a token of a byte; the rest allows for the chat template."""
        parts = [*self.tools, *(part for turn in self.turns for part in (*turn.thinking, *turn.tool_calls))]
        # Providers add an instruction of their own to a request with tools.
        tools = sum(len(canonical(part)) + 32 for part in parts) + (600 if self.tools else 0)
        return sum(len(turn.content.encode()) + 8 for turn in self.turns) + 32 + tools


class Token(Record):
    text: str
    alternatives: dict[str, float]
    """The log-probability of each likely token in this place."""


class Probe(Record):
    """What a program said when the product asked for its version."""

    argv: tuple[str, ...]
    status: int | None
    """None if it did not start, or was killed."""
    output: str
    cut: bool
    sha256: str
    """Of the whole output."""
    error: str | None
    time: datetime
    seconds: float


class Reply(Record):
    text: str
    whole: bool
    """False if the reply was cut off or filtered, or the request did not fit the model's window."""
    model: str
    """As the reply reported it. Empty if the request reached no model."""
    provider: str = optional("")
    """As the reply reported it, if it did."""
    input_tokens: int
    output_tokens: int
    cached_tokens: int = optional(0)
    """The part of the input that the provider read from its cache."""
    estimated: bool = optional(False)
    """Whether bounds stand in for counts that were not reported."""
    cost: float | None
    tokens: tuple[Token, ...] = ()
    tool_calls: tuple[ToolCall, ...] = optional(())
    thinking: tuple[Thought, ...] = optional(())
    """Kept only beside tool calls, with whose results it must be handed back."""
    omitted: tuple[str, ...] = optional(())
    """Parameters that were left out, because the model refuses them."""
    probe: Probe | None = optional(None)

    @property
    def turn(self) -> Turn:
        """This reply as a turn of the next request."""
        return Turn(role="assistant", content=self.text, thinking=self.thinking, tool_calls=self.tool_calls)


def without_thinking(text: str) -> str | None:
    """What follows a model's thinking, or None if that never ended."""
    answer = _THINKING.sub("", text).strip()
    return None if answer.startswith("<think>") else answer


class Identity(Record):
    """What answers. Replies are shared only between equal names and addresses."""

    name: str
    address: str
    """A server's configured URL, a provider's name, or the hash of local weights or of a command."""
    version: str = optional("")
    """For a command, the hash of its file and of its probe's output."""
    room: int = 1
    """The factor on each module's reply limit, which is set for the embedded model."""
    window: int | None = optional(None)
    """The tokens that a request and its reply may fill, if that is known."""
    thinking: int = optional(0)
    """Tokens added to each reply limit, for a model that thinks before it answers."""

    def key(self, ask: Ask) -> str:
        return digest(self.name, self.address + self.version, ask)

    @property
    def hash(self) -> str:
        return digest(self.name, self.address + self.version)


class Evidence(Record):
    backend: Literal["local", "command", "hosted"]
    request_sha256: str
    reply_sha256: str
    """Each is of the record's JSON, with sorted keys, no spaces and only ASCII."""
    max_tokens: int
    """As sent: less than was asked for, if a limit left no more."""
    time: datetime

    @classmethod
    def of(cls, model: Identity, ask: Ask, reply: Reply, max_tokens: int) -> Self:
        kind = model.name.partition(":")[0]
        return cls(
            backend="local" if kind == "local" else "command" if kind == "command" else "hosted",
            request_sha256=hashlib.sha256(canonical(ask).encode()).hexdigest(),
            reply_sha256=hashlib.sha256(canonical(reply).encode()).hexdigest(),
            max_tokens=max_tokens,
            time=datetime.now(UTC),
        )


class Call(Record):
    """A line of a run's calls.jsonl. docs/call.schema.json is its JSON Schema."""

    key: str
    model: Identity
    ask: Ask
    reply: Reply
    seconds: float
    evidence: Evidence | None = optional(None)


class Transient(Exception):
    """A failed attempt that is worth repeating."""

    def __init__(self, message: str, retry_after: float | None = None, *, overloaded: bool = False) -> None:
        super().__init__(message)
        self.retry_after, self.overloaded = min(retry_after or 0.0, LONGEST_RETRY_AFTER), overloaded


class Backend(Protocol):
    identity: Identity

    def answer(self, ask: Ask) -> Reply:
        """Make one attempt. Raises `Transient`, or `Failure` if another would not help."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """Dollars at list price, or None if unknown."""
