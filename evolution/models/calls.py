"""A model call as the journal keeps it, in terms that outlive any one release of DSPy."""

import re
from typing import Any, Literal, Protocol

from pydantic import Field

from evolution.records import Record, canonical, digest

_THINKING = re.compile(r"\A.*?</think>", re.DOTALL)


def _optional(default: Any) -> Any:
    """A field that is neither stored nor hashed while it is empty."""
    return Field(default=default, exclude_if=lambda value: not value)


class Tool(Record):
    name: str
    description: str
    parameters: dict[str, Any] = Field(default_factory=dict)
    """A JSON Schema."""


class ToolCall(Record):
    id: str
    name: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    state: tuple[dict[str, Any], ...] = _optional(())
    """What the provider wants back with it, such as a signature."""


class Thought(Record):
    text: str
    state: tuple[dict[str, Any], ...] = _optional(())


class Turn(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    thinking: tuple[Thought, ...] = _optional(())
    tool_calls: tuple[ToolCall, ...] = _optional(())
    call_id: str = _optional("")
    """The call that a `tool` turn gives the result of."""


class Ask(Record):
    """A request, apart from the model that it goes to."""

    turns: tuple[Turn, ...]
    max_tokens: int
    temperature: float = 0.0
    top_logprobs: int | None = None
    sample: int = 0
    """Tells apart requests that are the same but should be answered separately."""
    tools: tuple[Tool, ...] = _optional(())
    name_only: bool = _optional(False)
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


class Reply(Record):
    text: str
    whole: bool
    """False if the reply was cut off or filtered, or the request did not fit the model's window."""
    model: str
    """As the reply reported it."""
    input_tokens: int
    output_tokens: int
    cost: float | None
    tokens: tuple[Token, ...] = ()
    tool_calls: tuple[ToolCall, ...] = _optional(())
    thinking: tuple[Thought, ...] = _optional(())
    """Kept only beside tool calls, with whose results it must be handed back."""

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
    """A server's configured URL, a provider's name, or the hash of local weights."""
    room: int = 1
    """The factor on each module's reply limit, which is set for the embedded model."""

    def key(self, ask: Ask) -> str:
        return digest(self.name, self.address, ask)


class Call(Record):
    key: str
    model: Identity
    ask: Ask
    reply: Reply
    seconds: float


class Transient(Exception):
    """A failed attempt that is worth repeating."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Backend(Protocol):
    identity: Identity

    def answer(self, ask: Ask) -> Reply:
        """Make one attempt. Raises `Transient`, or `Failure` if another would not help."""

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """Dollars at list price, or None if unknown."""
