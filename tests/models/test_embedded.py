"""The embedded runtime on the smallest model of the family, which is fetched and converted the first time."""

import dspy
import pytest

from evolution.errors import InputError
from evolution.models.adapter import Miss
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


@pytest.mark.parametrize(("name", "cause"), [("missing.gguf", "neither a file"), ("notes.gguf", "not a GGUF")])
def test_a_bad_local_model_is_named(tmp_path, name, cause):
    (tmp_path / "notes.gguf").write_text("shopping list")
    with pytest.raises(InputError, match=cause):
        Settings(model=f"local:{name}").connect()


def test_no_model_named_means_the_embedded_one_whatever_keys_there_are(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused-123456")
    assert Settings.load().model == "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
