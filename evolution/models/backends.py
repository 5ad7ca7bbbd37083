"""From a model's name to the back end that answers for it."""

from evolution.errors import Failure
from evolution.models.calls import Ask, Backend, Identity, Reply

EMBEDDED = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
LOCAL_WINDOW = 4096


def is_local(name: str) -> bool:
    return name.startswith("local:")


def connect(name: str, api_base: str | None, *, timeout: float, concurrency: int = 1) -> Backend:
    if is_local(name):
        from evolution.models.local import LocalBackend

        room = 1 if "SmolLM2" in name else 4
        return LocalBackend(name.removeprefix("local:"), window=LOCAL_WINDOW, room=room, slots=concurrency)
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
