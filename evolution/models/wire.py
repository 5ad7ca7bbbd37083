"""Translation between the journal's records and DSPy's requests and responses."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from itertools import groupby
from typing import Any

from dspy import lm15

from evolution.models.calls import Ask, Identity, Reply, Thought, Token, Tool, ToolCall, Turn
from evolution.records import storable

INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def to_ask(request: Any, model: Identity, *, sample: int) -> Ask:
    turns = [Turn(role="system", content=request.system)] if request.system else []
    turns += [to_turn(message) for message in request.messages]
    config = request.config
    return Ask(
        turns=tuple(turns),
        max_tokens=config.max_tokens * model.room + model.thinking,
        temperature=config.temperature or 0.0,
        top_logprobs=config.logprobs,
        sample=sample,
        tools=tuple(Tool(name=t.name, description=t.description or "", parameters=t.parameters) for t in request.tools),
        name_only="name_only" in (config.extensions or ()),
    )


def to_turn(message: Any) -> Turn:
    calls = tuple(
        ToolCall(
            id=storable(part.id), name=storable(part.name), arguments=storable_json(part.input), state=_state(part)
        )
        for part in message.parts
        if part.type == "tool_call"
    )
    thoughts = (
        Thought(text=storable(part.text), state=_state(part)) for part in message.parts if part.type == "thinking"
    )
    text = storable("".join(part.text for part in message.parts if part.type == "text"))
    return Turn(role=message.role, content=text, tool_calls=calls, thinking=tuple(thoughts) if calls else ())


def to_tools(tools: Iterable[Tool]) -> tuple[Any, ...]:
    return tuple(lm15.FunctionTool(**tool.model_dump()) for tool in tools)


def _messages(turns: Iterable[Turn]) -> tuple[Any, ...]:
    """The results of one turn's calls travel together."""
    messages = []
    for role, group in groupby(turns, lambda turn: turn.role):
        if role == "tool":
            messages.append(lm15.Message.tool({turn.call_id: turn.content for turn in group}))
        elif role != "system":
            messages += map(_message, group)
    return tuple(messages)


def _message(turn: Turn) -> Any:
    parts = [lm15.ThinkingPart(thought.text, _continuation(thought)) for thought in turn.thinking]
    if turn.content or not turn.tool_calls:
        parts.append(lm15.TextPart(turn.content))
    parts += [lm15.ToolCallPart(call.id, call.name, call.arguments, _continuation(call)) for call in turn.tool_calls]
    return lm15.Message(turn.role, tuple(parts))


def _state(part: Any) -> tuple[dict[str, Any], ...]:
    return tuple(asdict(state) for state in part.continuation)


def _continuation(part: Thought | ToolCall) -> tuple[Any, ...]:
    return tuple(lm15.ContinuationState(**state) for state in part.state)


def to_request(ask: Ask, model: str, *, marks_cache: bool) -> Any:
    """With `marks_cache`, the provider is asked to cache all that comes before the last message."""
    messages = _messages(ask.turns)
    cache = lm15.CacheConfig(prefix_until_index=len(messages) - 2 if len(messages) > 1 else None)
    return lm15.Request(
        model=model,
        system=next((turn.content for turn in ask.turns if turn.role == "system"), None),
        messages=messages,
        tools=to_tools(ask.tools),
        config=lm15.Config(
            max_tokens=ask.max_tokens,
            temperature=ask.temperature,
            logprobs=ask.top_logprobs,
            cache=cache if marks_cache else None,
        ),
    )


def to_reply(response: Any, ask: Ask, cost: float | None) -> Reply:
    turn, usage = to_turn(response.message), response.usage
    written = turn.content + "".join(call.model_dump_json() for call in turn.tool_calls)
    provider = (response.provider_data or {}).get("provider")
    return Reply(
        text=turn.content,
        tool_calls=turn.tool_calls,
        thinking=turn.thinking,
        whole=_is_whole(response),
        model=storable(response.model),
        provider=storable(provider) if isinstance(provider, str) else "",
        **counted(ask, written, usage.input_tokens or _anthropic_input(response), usage.output_tokens),
        cached_tokens=usage.cache_read_tokens or 0,
        cost=cost,
        tokens=tuple(
            Token(
                text=storable(token.token),
                alternatives={storable(t.token): max(t.logprob, -1e4) for t in (token, *token.top)},
            )
            for token in response.logprobs or ()
        ),
    )


def counted(ask: Ask, written: str, input_tokens: int | None, output_tokens: int | None) -> dict[str, Any]:
    """A reply's fields of usage. Where none is reported, the upper bounds stand in, so that limits still hold."""
    return {
        "input_tokens": input_tokens or ask.input_bound,
        "output_tokens": output_tokens or min(ask.max_tokens, len(written.encode())),
        "estimated": not input_tokens or bool(written and not output_tokens),
    }


def _anthropic_input(response: Any) -> int:
    """DSPy gives no count if a server leaves out those of the cache, as many that copy Anthropic's format do."""
    usage = (response.provider_data or {}).get("usage") or {}
    return sum(count for name in INPUT_COUNTS if isinstance(count := usage.get(name), int))


def _is_whole(response: Any) -> bool:
    if response.finish_reason != "tool_call":
        return bool(response.finish_reason == "stop")
    # DSPy gives that reason for any reply with a call in it, even one that was cut off in its arguments.
    raw = response.provider_data or {}
    reasons = raw.get("stop_reason"), raw.get("status"), (raw.get("choices") or [{}])[0].get("finish_reason")
    return not {"max_tokens", "incomplete", "length"}.intersection(reasons)


def storable_json(value: Any) -> Any:
    return json.loads(storable(json.dumps(value, ensure_ascii=False)))


def overflowed() -> Reply:
    """A request too long for the window is the prompt's miss, like a reply that runs out of room."""
    return Reply(text="", whole=False, model="", input_tokens=0, output_tokens=0, cost=0.0)


def to_response(reply: Reply) -> Any:
    logprobs = tuple(
        lm15.TokenLogprob(
            token=token.text,
            logprob=token.alternatives[token.text],
            top=tuple(lm15.TopLogprob(token=text, logprob=value) for text, value in sorted(token.alternatives.items())),
        )
        for token in reply.tokens
    )
    return lm15.Response(
        id=None,
        model=reply.model or "none",
        message=_message(reply.turn),
        finish_reason="stop" if reply.whole else "length",
        usage=lm15.Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens),
        logprobs=logprobs or None,
    )
