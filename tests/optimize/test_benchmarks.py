"""The comparison with stock DSPy, against a scripted server that counts for itself."""

import json
import re
from importlib import import_module
from pathlib import Path

import pytest
from pupil import chance, write_problems


@pytest.fixture
def script(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    return import_module


def polyglot(chat):
    """Answers in the form that any adapter asks for. It is right half the time, and always if told to be careful."""
    problem = re.search(r"(\d+) bags of (\d+)", chat.user)
    if problem and chat.system.count("Solve the math") + chat.system.count("Be careful"):
        right = "Be careful" in chat.system or chance(problem[0]) < 0.5
        text = f"The answer is {int(problem[1]) * int(problem[2]) - 11 * right}."
    else:
        text = "Be careful."
    outputs = re.findall(r"`(\w+)` \(", chat.system.partition("Your output fields are")[2])
    if "JSON object" in chat.system:
        return json.dumps(dict.fromkeys(outputs, text))
    return "".join(f"<{name}>{text}</{name}>" for name in outputs) or text


def test_every_side_is_metered_and_scored_on_one_holdout_and_a_second_run_is_free(script, serve, capsys):
    server = serve(polyglot)
    command = [write_problems(100), "--model", "openai/scripted", "--api-base", server.url, "--gepa-calls", "20"]
    command += ["--train", "6", "--validation", "6", "--holdout", "8", "--calls", "40"]
    script("bench_stock").main(command)
    results, paid = Path("output/stock.json").read_text(), len(server.chats)
    arms = json.loads(results)["arms"]
    assert [arm["optimizer"] for arm in arms] == ["baseline"] * 2 + ["gepa"] * 3 + ["miprov2"] * 3
    assert arms[0]["scores"] == arms[1]["scores"] != [1] * 8
    assert all(arm["scores"] == [1] * 8 and arm["rewritten"] and arm["tokens"] for arm in arms[2:])
    assert paid <= sum(arm["calls"] + 8 for arm in arms)
    assert "Capped by max_metric_calls=20" in capsys.readouterr().out
    assert Path("output/stock.png").stat().st_size

    script("bench_stock").main(command)
    assert (Path("output/stock.json").read_text(), len(server.chats)) == (results, paid)
