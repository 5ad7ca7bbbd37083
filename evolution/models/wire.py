"""Translation between the journal's records and DSPy's requests and responses."""

from typing import Any

from dspy import lm15

from evolution.models.calls import Ask, Reply, Token, Turn


def to_ask(request: Any, *, room: int, sample: int) -> Ask:
    turns = [Turn(role="system", content=request.system)] if request.system else []
    turns += [Turn(role=message.role, content=message.text) for message in request.messages]
    config = request.config
    return Ask(
        turns=tuple(turns),
        max_tokens=config.max_tokens * room,
        temperature=config.temperature or 0.0,
        top_logprobs=config.logprobs,
        sample=sample,
    )


def to_request(ask: Ask, model: str) -> Any:
    return lm15.Request(
        model=model,
        system=next((turn.content for turn in ask.turns if turn.role == "system"), None),
        messages=tuple(getattr(lm15.Message, turn.role)(turn.content) for turn in ask.turns if turn.role != "system"),
        config=lm15.Config(max_tokens=ask.max_tokens, temperature=ask.temperature, logprobs=ask.top_logprobs),
    )


def to_reply(response: Any, ask: Ask, cost: float | None) -> Reply:
    """Where a server reports no usage, the upper bounds stand in, so that limits still hold."""
    text = _valid("".join(part.text for part in response.message.parts if part.type == "text"))
    usage = response.usage
    return Reply(
        text=text,
        whole=response.finish_reason == "stop",
        model=_valid(response.model),
        input_tokens=usage.input_tokens or ask.input_bound,
        output_tokens=usage.output_tokens or min(ask.max_tokens, len(text.encode())),
        cost=cost,
        tokens=tuple(
            Token(
                text=_valid(token.token),
                alternatives={_valid(t.token): max(t.logprob, -1e4) for t in (token, *token.top)},
            )
            for token in response.logprobs or ()
        ),
    )


def _valid(text: str) -> str:
    """JSON can carry half of a surrogate pair, which no file can."""
    return text.encode(errors="replace").decode()


def overflowed(model: str) -> Reply:
    """A request too long for the window is the prompt's miss, like a reply that runs out of room."""
    return Reply(text="", whole=False, model=model, input_tokens=0, output_tokens=0, cost=0.0)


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
        model=reply.model,
        message=lm15.Message.assistant(reply.text),
        finish_reason="stop" if reply.whole else "length",
        usage=lm15.Usage(input_tokens=reply.input_tokens, output_tokens=reply.output_tokens),
        logprobs=logprobs or None,
    )
