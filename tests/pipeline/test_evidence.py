"""Manifests, replay, the ledger and the registry."""

import json
import re
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import pytest
from pupil import MARKER, pupil, write_problems

from evolution.errors import Refused
from evolution.gate.ledger import Ledger
from evolution.models.adapter import CompactAdapter
from evolution.models.calls import Identity
from evolution.prompts import PromptSet
from evolution.prover.microkernel import Microkernel
from evolution.prover.roles import baseline
from evolution.store.manifest import Manifest
from evolution.store.registry import Registry

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "manifest.schema.json").read_text())


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def active(cli):
    [line] = [
        line for line in cli("status", "--json").lines if (line["role"], line["domain"]) == ("microkernel", "math")
    ]
    return line


@pytest.fixture
def passed(serve, evolve, marked_prompt):
    """The folder of a run that passed its gate and was not promoted."""
    ran = evolve(serve(pupil()), *marked_prompt, "--no-promote")
    assert (ran.json["verdict"], ran.json["version"]) == ("promote", None)
    return Path(ran.json["folder"])


def test_the_published_schema_is_current_and_rejects_unknown_keys(passed):
    assert Manifest.model_json_schema() == SCHEMA, "run scripts/write_schema.py"
    record = json.loads((passed / "manifest.json").read_text())
    jsonschema.validate(record, SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(record | {"extra": 1}, SCHEMA)


@pytest.mark.parametrize(
    "options",
    [
        ["--optimizer", "gepa"],
        ["--optimizer", "miprov2"],
        ["--optimizer", "miprov2", "--effort", "full", "--calls", 100],
        ["--optimizer", "gepa", "--max-calls", 200],
    ],
)
def test_a_run_replays_elsewhere_with_no_model_data_or_home(serve, evolve, cli, options):
    server = serve(pupil(with_demos=0.8))
    ran = evolve(server, *options)
    shutil.move(ran.json["folder"], "copy")
    shutil.rmtree("output")
    Path("problems.jsonl").unlink()
    server.chats.clear()
    replayed = cli("replay", "copy", "--json")
    assert (replayed.code, server.chats, Path("output").exists()) == (0, [], False)
    assert all(replayed.json[key] == ran.json[key] for key in ("verdict", "hashes", "candidate", "checks"))


@pytest.mark.parametrize("optimizer", ["gepa", "miprov2"])
def test_a_run_that_limits_cut_short_replays_and_can_be_continued(serve, evolve, cli, optimizer):
    server = serve(lambda chat: f"{'Well, well. ' * 90 * ('Goal:' in chat.user[:400])}{pupil(marked=0.6)(chat)}")
    ran = evolve(server, "--optimizer", optimizer, "--max-tokens", 24_000)
    assert any("share of the limits" in note for note in ran.json["notes"]) or ran.json["stopped"]
    assert ran.json["usage"]["input_tokens"] + ran.json["usage"]["output_tokens"] <= 24_000
    assert cli("replay", ran.json["run"]).code == 0
    resumed = cli("prompt", "microkernel", "--resume", ran.json["run"], "--max-tokens", 900_000, "--json")
    assert resumed.json["stopped"] is None
    if ran.json["items"]:
        assert resumed.json["hashes"]["candidate"] == ran.json["hashes"]["candidate"], "a gated candidate changed"
    assert cli("replay", ran.json["run"]).code == 0


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        ("run.json", "Mice eat 11", "Mice eat 12", "hashes/train"),
        ("run.json", MARKER, "OTHER", "files/run.json"),
        ("calls.jsonl", "nuts left.", "nuts gone.", "files/calls.jsonl"),
        ("facts.json", '"1"', '"2"', "files/facts.json"),
        ("manifest.json", '"score": 0.0', '"score": 1.0', "pairs/"),
        ("manifest.json", MARKER, "OTHER", "hashes/candidate"),
        ("manifest.json", '"format": 1', '"format": 2', "format 2"),
        ("manifest.json", "{", "", "damaged"),
    ],
)
def test_an_edit_is_named_by_replay_and_bars_promotion(passed, cli, name, old, new, named):
    edit(passed / name, old, new)
    replayed, promoted = cli("replay", passed), cli("promote", passed)
    assert (replayed.code, promoted.code, active(cli)["version"]) == (1, 3, None)
    assert named in replayed.err


def test_a_changed_library_is_named_when_the_replay_differs(passed, cli, monkeypatch):
    edit(passed / "manifest.json", '"dspy": "3.5', '"dspy": "3.4')
    monkeypatch.setattr("evolution.models.adapter._labelled", lambda names, values: "rendered another way")
    replayed = cli("replay", passed)
    assert (replayed.code, "dspy was 3.4" in replayed.err) == (1, True)


def test_a_run_that_did_not_pass_cannot_be_promoted_even_by_editing_its_verdict(serve, evolve, cli, marked_prompt):
    folder = Path(evolve(serve(pupil(plain=0.9, marked=0.1)), *marked_prompt).json["folder"])
    assert "did not pass" in cli("promote", folder).err
    record = json.loads((folder / "manifest.json").read_text())
    (folder / "manifest.json").write_text(json.dumps(record | {"verdict": "promote"}))
    assert (cli("promote", folder).code, active(cli)["version"]) == (3, None)


def test_promotion_history_and_rollback(passed, serve, evolve, cli):
    assert cli("rollback", "microkernel").code == 2
    assert [cli("promote", passed.name, "--json").json["version"] for _ in range(2)] == [1, 1]
    Path("next.txt").write_text("NEXT")
    server = serve(lambda chat: pupil(plain=1, marked=0.1)(chat))
    assert evolve(server, "--candidate", "next.txt").json["version"] == 2
    assert "has changed since" in cli("promote", passed).err
    assert [cli("rollback", "microkernel", "--json").json["version"] for _ in range(2)] == [1, None]
    assert [(change["action"], change["version"]) for change in active(cli)["history"]] == [
        ("promote", 1),
        ("promote", 2),
        ("rollback", 1),
        ("rollback", None),
    ]
    assert passed.name in cli("status").out


def test_a_prompt_is_not_silently_applied_to_another_model(passed, serve, cli):
    cli("promote", passed)
    server = serve(pupil(plain=0))
    problem = "A crate holds 4 bags of 25 nuts. Mice eat 11 nuts. How many are left?"
    other = ["solve", problem, "--model", "openai/other", "--api-base", server.url]
    assert "version 1 was gated on openai/scripted" in cli(*other).out
    assert not any(MARKER in chat.system for chat in server.chats)
    cli(*other, "--prompts", passed.name)
    assert any(MARKER in chat.system for chat in server.chats)


def test_of_many_promotions_at_once_exactly_one_wins(tmp_path):
    start, model = baseline("bridge", "math"), Identity(name="openai/m", address="openai")

    def promote(n):
        with Registry.of(tmp_path, create=True) as registry:
            try:
                return registry.promote(
                    f"r{n}", "bridge", "math", model, start.hash, start.changed("draft", instructions=str(n))
                )
            except Refused:
                return None

    [winner] = filter(None, ThreadPoolExecutor(8).map(promote, range(8)))
    with Registry.of(tmp_path) as registry:
        assert (registry.active("bridge", "math"), len(registry.history())) == (winner, 1)


def test_a_newer_or_damaged_registry_is_refused_and_left_alone(passed, cli):
    cli("promote", passed)
    path = Path("output", Registry.FILE)
    sqlite3.connect(path).execute("PRAGMA user_version = 2").connection.close()
    for cause in ("format 2", "not a database"):
        before = path.read_bytes()
        ran = cli("rollback", "microkernel")
        assert (ran.code, cause in ran.err, path.read_bytes()) == (1, True, before)
        path.write_bytes(b"scribble" * 99)


def test_an_export_renders_the_same_messages_in_a_new_process(serve, evolve, cli, manifest, tmp_path):
    ran = evolve(serve(pupil(marked=0.3, with_demos=0.9)), "--optimizer", "miprov2")
    (empty := tmp_path / "empty").mkdir()
    assert cli("export", "microkernel", "-o", empty / "prompt.json").code == 0
    program = """
import dspy
class Mine(dspy.Module):
    def __init__(self):
        self.generate = dspy.Predict("problem, known, goal, technique -> step")
        self.revise = dspy.Predict("attempt, feedback, problem, known, goal, technique -> step")
mine = Mine()
mine.load("prompt.json")
from evolution.models.adapter import CompactAdapter
print([CompactAdapter().format(p.signature, p.demos, {"problem": "x"}) for p in mine.predictors()])
"""
    loaded = subprocess.run([sys.executable, "-c", program], cwd=empty, capture_output=True, text=True, check=True)
    scored = PromptSet(**manifest(ran)["candidate"]).apply(Microkernel()).predictors()
    assert loaded.stdout.strip() == str(
        [CompactAdapter().format(p.signature, p.demos, {"problem": "x"}) for p in scored]
    )
    assert "A crate holds" in loaded.stdout


def test_each_attempt_gets_a_smaller_risk_whatever_the_seed_or_added_rows(serve, evolve, manifest, marked_prompt):
    server = serve(pupil())

    def alpha(*options):
        return manifest(evolve(server, *marked_prompt, "--no-promote", "--items", 30, *options))["decision"]["alpha"]

    assert [alpha(), alpha("--seed", 5)] == pytest.approx([0.05 / 2, 0.05 / 6])
    write_problems(600)
    assert [alpha("--seed", 6), alpha("--fresh")] == pytest.approx([0.05 / 12, 0.05 / 2])


def test_attempts_at_once_get_different_numbers_and_keep_them(tmp_path):
    def claim(run):
        with Ledger.of(tmp_path, create=True) as ledger:
            return ledger.claim("target", run, ["shared", run])

    numbers = list(ThreadPoolExecutor(6).map(claim, "abcdef"))
    assert (sorted(numbers), list(map(claim, "abcdef"))) == ([1, 2, 3, 4, 5, 6], numbers)


def test_items_that_a_report_has_shown_judge_no_later_gate(passed, serve, evolve, cli, manifest, marked_prompt):
    shown = set(re.findall(r"crate-\d+", Path(cli("report", passed.name, "--json").json["html"]).read_text()))
    later = manifest(evolve(serve(pupil()), *marked_prompt))
    assert len(shown) > 5
    assert later["pairs"]
    assert not shown & {pair["id"] for pair in later["pairs"]}


def test_items_that_share_a_problem_count_as_one(serve, evolve, marked_prompt):
    rows = [json.loads(line) for line in Path(write_problems(12)).read_text().splitlines()]
    copies = [row | {"id": f"{row['id']}-{n}", "problem": row["problem"] + " " * n} for row in rows for n in range(30)]
    Path("problems.jsonl").write_text("\n".join(map(json.dumps, copies)))
    ran = evolve(serve(pupil(plain=0, marked=1)), *marked_prompt, "--items", 4000)
    assert 0 < ran.json["items"] < 12


def test_the_built_in_set_supplies_fresh_items_without_end(serve, cli):
    Path("new.txt").write_text("Another instruction.")
    server, seen = serve(lambda chat: "No idea."), []
    for _ in range(3):
        ran = cli("prompt", "microkernel", "--candidate", "new.txt", "--fresh", "--json", "--items", 150, server=server)
        seen += [t["problem"] for t in json.loads(Path(ran.json["folder"], "run.json").read_text())["draw"]["holdout"]]
    assert len(set(seen)) == 450


def test_a_run_goes_on_with_added_rows_but_not_with_other_data(serve, evolve, cli, marked_prompt):
    write_problems(16)
    server = serve(pupil(marked=0.7))
    first = evolve(server, *marked_prompt)
    again = ["prompt", "microkernel", "--resume", first.json["run"], "--json", "--data"]
    other = cli(*again, write_problems(400, start=500, path="other.jsonl"))
    assert (first.code, other.code, "Rows may only be added" in other.err) == (4, 2, True)
    assert cli(*again, write_problems(400)).code == 0


def test_an_inconclusive_run_goes_on_without_paying_again(serve, evolve, cli, manifest, marked_prompt):
    server = serve(pupil(marked=0.7))
    first = evolve(server, *marked_prompt, "--items", 8)
    before = manifest(first)
    assert (first.code, first.json["items"], first.json["items_needed"] > 0) == (4, 8, True)
    second = cli("prompt", "microkernel", "--resume", first.json["run"], "--items", 150, "--json")
    assert (second.code, manifest(second)["attempt"], manifest(second)["pairs"][:8]) == (0, 1, before["pairs"])
    assert len({chat.text for chat in server.chats}) == len(server.chats) == second.json["usage"]["calls"]


def test_the_shipped_run_of_the_embedded_model_replays(cli):
    replayed = cli("replay", Path(__file__).parents[2] / "output" / "example", "--json")
    assert (replayed.code, replayed.err) == (0, "")
    assert (replayed.json["verdict"], replayed.json["items"]) == ("promote", 59)
