"""Command back ends, on fake executables that the tests write."""

import hashlib
import json
import os
import sys
from pathlib import Path

import jsonschema
import pytest

from evolution.errors import Failure, InputError
from evolution.models.calls import Ask, Call, Tool, Turn
from evolution.settings import Settings

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "call.schema.json").read_text())


def fake(reply="cat", version="echo fake 1.0", name="fake"):
    path = Path(name).absolute()
    path.write_text(f'#!/bin/sh\nif [ "$1" = --version ]; then {version}; exit; fi\n{reply}\n')
    path.chmod(0o755)
    return f"command:{path}"


def ask(engine, question="q", **fields):
    turns = Turn(role="system", content="Answer."), Turn(role="user", content=question)
    return engine.ask("task", Ask(turns=turns, max_tokens=100, **fields))


def test_the_prompt_goes_in_and_the_reply_comes_out_with_no_shell(engine):
    model = fake('cat; echo "$1"') + " '$(touch x); *'"
    assert ask(engine(model=model), r"\frac{1}{2} é").text == "Answer.\n\n\\frac{1}{2} é\n$(touch x); *\n"
    assert not Path("x").exists()


def test_two_versions_give_distinct_evidence_and_share_no_reply(engine):
    calls = []
    for version in ("1.0", "2.0"):
        run = engine(run=version, model=fake(f"echo I am version 9, said {version}", f"echo fake {version}"))
        assert ask(run).text.endswith(f"{version}\n")
        calls += run.journal.calls(version)
    assert [call.reply.probe.output for call in calls] == ["fake 1.0\n", "fake 2.0\n"]
    assert calls[0].model.version != calls[1].model.version


def test_a_call_fits_the_published_schema_which_rejects_unknown_keys(engine):
    assert Call.model_json_schema() == SCHEMA, "run scripts/write_schema.py"
    run = engine(model=fake())
    ask(run, "é")
    [record] = [json.loads(call.model_dump_json()) for call in run.journal.calls("run")]
    jsonschema.validate(record, SCHEMA)
    assert record["evidence"]["backend"] == "command"
    for part, name in [("ask", "request"), ("reply", "reply")]:
        text = json.dumps(record[part], sort_keys=True, separators=(",", ":"))
        assert record["evidence"][f"{name}_sha256"] == hashlib.sha256(text.encode()).hexdigest()
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(record | {part: record[part] | {"extra": 1}}, SCHEMA)


@pytest.mark.parametrize(
    ("version", "status", "error"), [("exit 2", 2, "exit status 2"), ("sleep 60", None, "killed at its time limit")]
)
def test_a_failed_probe_is_recorded_and_does_not_fail_the_call(engine, monkeypatch, version, status, error):
    monkeypatch.setattr("evolution.models.probe.SECONDS", 0.5)
    reply = ask(engine(model=fake("echo 4", version)))
    assert (reply.text, reply.probe.status, reply.probe.error) == ("4\n", status, error)


def test_a_long_version_is_cut_and_hashed_whole(engine):
    probe = ask(engine(model=fake(version="printf %0600d 0"))).probe
    assert (probe.output, probe.cut, probe.sha256) == ("0" * 500, True, hashlib.sha256(b"0" * 600).hexdigest())


@pytest.mark.parametrize("launcher", [f"{sys.executable} -S", f"env A=1 {sys.executable}"])
def test_the_worker_is_probed_and_not_its_interpreter(engine, launcher):
    Path("worker.py").write_text("import sys; print('worker 3' if sys.argv[1:] == ['--version'] else 4)")
    assert ask(engine(model=f"command:{launcher} worker.py --fast")).probe.output == "worker 3\n"


def test_a_touched_file_is_probed_again_and_a_changed_one_stops_the_run(engine):
    run = engine(model=fake())
    first, second = ask(run, "a").probe, ask(run, "b").probe
    os.utime("fake", (0, 0))
    assert first.time == second.time < ask(run, "c").probe.time
    fake(version="echo fake 2.0")
    with pytest.raises(Failure, match=r"fake 1\.0; now: fake 2\.0"):
        ask(run, "d")


def test_a_named_back_end_has_its_environment_field_and_version_and_leaks_no_key(cli):
    report = '{"out": [{"text": "It is 4, $AGENT_KEY"}], "model": "m-1", "provider": "p", "usage": {"input_tokens": 7}}'
    fake(f"echo starting; cat <<END\n{report}\nEND")
    Path("evolve.toml").write_text(
        '[commands.agent]\nargv = ["./fake"]\nreply_field = "out.0.text"\n'
        'env = { AGENT_KEY = "sk-12345678", BUILD = "b7" }\nversion = ["sh", "-c", "echo $BUILD $AGENT_KEY"]'
    )
    backend = Settings.load(model="command:agent").connect()["task"]
    reply = backend.answer(Ask(turns=(Turn(role="user", content="q"),), max_tokens=9))
    assert (reply.text, reply.model, reply.provider, reply.input_tokens) == ("It is 4, [redacted]", "m-1", "p", 7)
    assert reply.probe.output == "b7 [redacted]\n"

    assert cli("solve", "What is 2 + 2?", "--model", "command:agent", "--max-calls", 1).code != 2
    [run] = Path("output/runs").iterdir()
    assert cli("solve", "--resume", run.name, "--max-calls", 2).code not in (1, 2)
    assert not any(b"sk-12345678" in path.read_bytes() for path in Path("output").rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("reply", "field", "cause"),
    [
        ("echo no login >&2; exit 3", None, r"status 3 \(no login\)"),
        ("sleep 60", None, "--timeout"),
        ("cat", "a", "'a'"),
    ],
)
def test_a_broken_command_is_a_failure_and_not_a_score(engine, reply, field, cause):
    fake(reply)
    commands = {"agent": {"argv": ["./fake"], "reply_field": field}}
    with pytest.raises(Failure, match=cause):
        ask(engine(model="command:agent", commands=commands, timeout=0.1 if "sleep" in reply else 20))


def test_endless_output_is_a_cut_off_reply(engine):
    assert not ask(engine(model=fake("yes"))).whole


def test_a_command_calls_tools_in_text(engine):
    model = fake("""grep -q Forecasts && echo '<tool_call>[{"name": "weather.now"}]</tool_call>'""")
    reply = ask(engine(model=model), tools=(Tool(name="weather.now", description="Forecasts."),))
    assert [call.name for call in reply.tool_calls] == ["weather.now"]


@pytest.mark.parametrize(
    ("argv", "cause"),
    [("", "needs a program"), ("a 'b", "quote"), ("./absent", "no program"), ("cat sk-1234567", "key")],
)
def test_a_bad_command_is_refused_at_once(monkeypatch, argv, cause):
    monkeypatch.setenv("SOME_KEY", "sk-1234567")
    with pytest.raises(InputError, match=cause):
        Settings(model=f"command:{argv}").connect()


def test_an_evolution_on_a_command_records_its_version_and_replays_without_it(evolve, cli, manifest, marked_prompt):
    ran = evolve(None, "--model", fake("echo 1 + 1 = 2"), *marked_prompt, "--items", 10)
    assert manifest(ran)["models"]["task"]["probe"]["output"] == "fake 1.0\n"
    Path("fake").unlink()
    assert cli("replay", ran.json["run"]).code == 0


@pytest.mark.parametrize(
    "setting",
    ['reflection_model = "command:cat sk-12345678"', 'escalation_api_base = "http://me:sk-12345678@127.0.0.1/v1"'],
)
def test_a_key_is_refused_even_in_a_setting_that_the_run_does_not_use(cli, monkeypatch, setting):
    monkeypatch.setenv("AGENT_KEY", "sk-12345678")
    Path("evolve.toml").write_text(setting)
    ran = cli("solve", "What is 2 + 2?", "--model", "command:cat", "--max-calls", 0)
    assert ran.code == 2
    assert "is recorded" in ran.err
    assert not Path("output").exists()
