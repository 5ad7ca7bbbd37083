"""A model call as the journal keeps it, in terms that outlive any one release of DSPy."""

from typing import Literal, Protocol

from evolution.records import Record, digest


class Turn(Record):
    role: Literal["system", "user", "assistant"]
    content: str


class Ask(Record):
    """A request, apart from the model that it goes to."""

    turns: tuple[Turn, ...]
    max_tokens: int
    temperature: float = 0.0
    top_logprobs: int | None = None
    sample: int = 0
    """Tells apart requests that are the same but should be answered separately."""

    @property
    def input_bound(self) -> int:
        """No tokenizer makes more than a token of a byte; the rest allows for the chat template."""
        return sum(len(turn.content.encode()) + 8 for turn in self.turns) + 32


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
