"""Each provider's wire format, against the loopback server."""

import json

import pytest
from chat_server import Fault, Say

from evolution.errors import Failure
from evolution.models.calls import Ask, Tool, Turn

QUESTION = Turn(role="system", content="Answer."), Turn(role="user", content="q")
ASK = Ask(turns=QUESTION, max_tokens=100, top_logprobs=5)
CHAT = "/v1/chat/completions"
PROVIDERS = {
    # A model, the variable that takes its server, what follows the server's root there, and the path to be called.
    "anthropic": ("anthropic/claude-sonnet-4-5", "ANTHROPIC_BASE_URL", "", "/v1/messages"),
    "anthropic-compatible": ("anthropic/other", "EVOLVE_API_BASE", "/anthropic", "/anthropic/v1/messages"),
    "openai": ("openai/gpt-5", "OPENAI_BASE_URL", "/v1", "/v1/responses"),
    "deepseek": ("deepseek/deepseek-reasoner", "EVOLVE_API_BASE", "/v1", CHAT),
    "openrouter": ("openrouter/maker/model", "EVOLVE_API_BASE", "/api/v1", f"/api{CHAT}"),
    "ollama": ("ollama_chat/qwen3", "EVOLVE_API_BASE", "", CHAT),
    "vllm": ("hosted_vllm/qwen3", "EVOLVE_API_BASE", "/v1", CHAT),
}


@pytest.fixture(params=PROVIDERS)
def provider(request, serve, engine, monkeypatch):
    """Start a server with a script, and an engine that takes it for the provider."""
    model, variable, suffix, path = PROVIDERS[request.param]
    monkeypatch.setenv(f"{model.partition('/')[0].upper()}_API_KEY", "sk-test-12345")

    def start(script):
        server = serve(lambda chat: script(chat) if chat.path == path else Fault(404, chat.path))
        monkeypatch.setenv(variable, server.url.removesuffix("/v1") + suffix)
        return server, engine(model=model)

    return start


def test_thinking_stays_out_of_the_answer_and_logprobs_may_be_missing(provider):
    _, run = provider(lambda chat: Say("4", thinking="maybe 5", extra={"model": "snapshot"}))
    reply = run.ask("task", ASK)
    assert (reply.text, reply.whole, reply.model, reply.tokens, reply.estimated) == ("4", True, "snapshot", (), False)


def test_thinking_is_handed_back_with_the_results_of_tools(provider):
    replies = iter([Say(thinking="add them", calls={"add": {"a": 2}, "check": {}}), "4"])
    server, run = provider(lambda chat: next(replies))
    ask = Ask(turns=QUESTION, max_tokens=100, tools=tuple(Tool(name=n, description="") for n in ("add", "check")))
    first = run.ask("task", ask)
    assert [(call.name, call.arguments) for call in first.tool_calls] == [("add", {"a": 2}), ("check", {})]
    results = [Turn(role="tool", content=f"{call.name} done", call_id=call.id) for call in first.tool_calls]
    assert run.ask("task", ask.model_copy(update={"turns": (*QUESTION, first.turn, *results)})).text == "4"
    sent = json.dumps(server.chats[1].body)
    assert sent.index("add them") < sent.index("add done") < sent.index("check done")
    assert sent.count(first.tool_calls[1].id) == 2
    assert ("signed" in sent) == (not server.chats[1].path.endswith(CHAT))


@pytest.mark.parametrize("say", [Say(thinking="hm", finish="length"), Say(calls={"add": {}}, finish="length")])
def test_a_reply_that_ran_out_of_room_is_not_whole(provider, say):
    assert not provider(lambda chat: say)[1].ask("task", ASK).whole


def test_without_usage_the_bounds_stand_in(provider):
    reply = provider(lambda chat: Say("4", extra={"usage": None}))[1].ask("task", ASK)
    assert (reply.text, reply.input_tokens, reply.output_tokens, reply.estimated) == ("4", ASK.input_bound, 1, True)


def test_a_refused_parameter_is_left_out_from_then_on(provider):
    refusal = Fault(400, "Unsupported parameter: 'temperature' is not supported with this model.")
    server, run = provider(lambda chat: refusal if "temperature" in chat.body else "4")
    replies = [run.ask("task", ASK.model_copy(update={"sample": n})) for n in range(2)]
    assert [(reply.text, reply.omitted) for reply in replies] == [("4", ("temperature",))] * 2
    assert len(server.chats) == 3


def test_overload_is_retried_and_a_bad_key_is_named_but_not_shown(provider):
    replies = iter([Fault(529), "4", Fault(401, "bad key sk-test-12345")])
    server, run = provider(lambda chat: next(replies))
    assert run.ask("task", ASK).text == "4"
    assert server.chats[0].key.endswith("sk-test-12345")
    with pytest.raises(Failure, match="_API_KEY") as failure:
        run.ask("task", ASK.model_copy(update={"sample": 1}))
    assert "sk-test" not in str(failure.value)


def test_anthropic_caches_the_instructions_and_demos_and_cached_tokens_have_their_own_prices(serve, engine):
    usage = {"input_tokens": 10, "cache_read_input_tokens": 2000, "cache_creation_input_tokens": 100}
    server = serve(lambda chat: Say("4", extra={"usage": usage | {"output_tokens": 1}}))
    run = engine(server, model="anthropic/claude-sonnet-4-5")
    turns = (*QUESTION, Turn(role="assistant", content="demo"), Turn(role="user", content="new"))
    reply = run.ask("task", Ask(turns=turns, max_tokens=100))
    body = server.chats[0].body
    marked = ["cache_control" in json.dumps(part) for part in (body["system"], *body["messages"])]
    assert marked == [True, False, True, False]
    assert (reply.input_tokens, reply.cached_tokens) == (2110, 2000)
    assert reply.cost == pytest.approx((10 * 3 + 2000 * 0.3 + 100 * 3.75 + 15) / 1e6)
    assert run.backends["task"].price(1_000_000, 0) == pytest.approx(3.75)


def test_openrouter_reports_its_provider_and_its_bill(serve, engine, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "sk-test-12345")
    extra = {"provider": "Acme", "usage": {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.25}}
    reply = engine(serve(lambda chat: Say("4", extra=extra)), model="openrouter/maker/model").ask("task", ASK)
    assert (reply.provider, reply.cost) == ("Acme", 0.25)


@pytest.mark.parametrize(("model", "given", "thinking"), [("gpt-5", None, 4096), ("gpt-4o", None, 0), ("x", 900, 900)])
def test_a_reasoning_model_gets_room_to_think(serve, engine, model, given, thinking):
    server = serve(lambda chat: "4")
    run = engine(server, model=f"openai/{model}", thinking_tokens=given)
    with run.active():
        run.lm("task")("q", max_tokens=10)
    assert server.chats[0].body["max_completion_tokens"] == 80 + thinking


def test_several_servers_share_the_calls_and_one_that_fails_is_rested(serve, engine, monkeypatch):
    down = []
    first, second = (serve(lambda chat, n=n: Fault() if n in down else "4") for n in range(2))
    monkeypatch.setenv("EVOLVE_API_BASE", f"{first.url}, {second.url}")
    run = engine(model="openai/scripted")

    def answers(samples):
        return {run.ask("task", ASK.model_copy(update={"sample": n})).text for n in samples}

    assert answers(range(30)) == {"4"}
    before = len(first.chats)
    assert 0 < before < 30
    down.append(0)
    assert answers(range(30, 60)) == {"4"}
    assert len(first.chats) == before + 1
    down[:] = [1]
    assert answers([60]) == {"4"}
    down.append(0)
    with pytest.raises(Failure, match="keeps failing"):
        answers([61])
