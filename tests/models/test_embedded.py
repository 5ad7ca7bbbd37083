"""The embedded runtime on the smallest model of the family, which is fetched and converted the first time."""

import dspy
import pytest

from evolution.errors import InputError
from evolution.models import weights
from evolution.models.adapter import Miss
from evolution.models.calls import Ask, Tool, ToolCall, Turn
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.settings import Settings


def test_a_converted_model_answers_with_logprobs_and_a_long_request_is_a_miss():
    settings = Settings(model="local:HuggingFaceTB/SmolLM2-135M-Instruct")
    engine = Engine("run", Journal(None), settings.connect(), settings.limits, 1)
    predict = dspy.Predict(dspy.Signature("question -> answer", "Answer briefly."), max_tokens=60, top_logprobs=3)
    with engine.active():
        reply = predict(question="What is the capital of France?")
        with pytest.raises(Miss):
            predict(question="7 " * 5000)
    assert "Paris" in reply.answer
    assert len(reply.logprobs[0].top) == 3
    assert engine.backends["task"].identity.address.startswith("sha256:")


@pytest.mark.parametrize("native", [False, True])
def test_a_local_model_takes_a_conversation_with_tools(monkeypatch, native):
    backend = Settings(model="local:HuggingFaceTB/SmolLM2-135M-Instruct").connect()["task"]
    template = weights.chat_template(weights.locate("HuggingFaceTB/SmolLM2-135M-Instruct"))
    assert template.startswith("{% for") and template.endswith("%}")
    monkeypatch.setattr(weights, "chat_template", lambda path: template + "{# tools #}" * native)
    turns = (
        Turn(role="user", content="2 + 2?"),
        Turn(role="assistant", content="", tool_calls=(ToolCall(id="c", name="math.add"),)),
        Turn(role="tool", content="4", call_id="c"),
    )
    reply = backend.answer(Ask(turns=turns, max_tokens=2, tools=(Tool(name="math.add", description="Adds."),)))
    assert reply.output_tokens == 2
    # Written into the prompt, the tools take room; this template drops those that it is handed.
    assert (reply.input_tokens > 120) != native


@pytest.mark.parametrize(("name", "cause"), [("missing.gguf", "neither a file"), ("notes.gguf", "not a GGUF")])
def test_a_bad_local_model_is_named(tmp_path, name, cause):
    (tmp_path / "notes.gguf").write_text("shopping list")
    with pytest.raises(InputError, match=cause):
        Settings(model=f"local:{name}").connect()


def test_no_model_named_means_the_embedded_one_whatever_keys_there_are(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused-123456")
    assert Settings.load().model == "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
