import json
import shlex
import shutil
from pathlib import Path

import pytest
import shop
from chat_server import Say
from shop import BUG, FIX, FIXED, SOURCE

from evolution.code import lab
from evolution.code.testing import Results
from evolution.memory.store import Memory

EDIT = Say(calls={"edit": {"path": "prices.py", "old": BUG, "new": FIX}, "run_tests": {}})


def in_turn(*replies):
    replies = iter(replies)
    return lambda chat: next(replies)


def failed(ran):
    return {check["name"]: check["detail"] for check in ran.json["checks"] if check["status"] == "fail"}


def shell(script):
    return "--engine", f"command:sh -c {shlex.quote(script)}"


@pytest.fixture
def runs(monkeypatch):
    """Saves starting pytest where the sandbox is not what is tested: the repro passes if the fix is there."""
    requests = []

    def run_tests(request):
        requests.append(request)
        if request.without:
            return Results(outcomes={"test_prices.py::test_sum": "passed"})
        if FIX in (text := request.files["prices.py"]):
            return Results(outcomes={shop.REPRO: "passed"})
        return Results(
            outcomes={shop.REPRO: "failed"}, failures={shop.REPRO: f"total: {text.split('return ')[1][:24]}"}
        )

    monkeypatch.setattr(lab, "run_tests", run_tests)
    return requests


def test_the_agent_writes_a_patch_for_the_checkout_as_it_stands(repair, repo, serve, cli, scratch, monkeypatch):
    mine = "\ufeff" + f"{SOURCE}# Not committed, and no newline.".replace("\n", "\r\n")
    (repo / "prices.py").write_bytes(mine.encode())
    (repo / ".gitattributes").write_text("* filter=trap\n")
    (repo / "pytest.ini").touch()
    trap = repo / ".git/hooks/post-checkout"
    trap.write_text(f"#!/bin/sh\ntouch {shlex.quote(str(repo))}/sprung\ncat\n")
    trap.chmod(0o755)
    for key in ("filter.trap.clean", "filter.trap.smudge", "core.fsmonitor"):
        shop.git(repo, "config", key, shlex.quote(str(trap)))
    before, home = shop.state(repo), repo.parent / "home"
    monkeypatch.chdir(repo)
    server = serve(in_turn(Say(calls={"read": {"path": "test_repro.py"}}), EDIT))

    ran = repair("--home", home, server=server)

    assert (ran.code, ran.json["verdict"]) == (0, "promote")
    assert "uncommitted .gitattributes, prices.py, test_repro.py" in ran.json["notes"][-1]
    assert "2 passed before, 1 failed" in ran.out
    assert "assert 7 == 3" in server.chats[0].user
    assert "def test_discount_of_nothing" in server.chats[1].user
    assert not [chat for chat in server.chats if str(repo.parent) in chat.text]
    assert shop.state(repo) == before
    assert not any(scratch.iterdir())
    shutil.rmtree(repo / ".git")
    shop.git(repo, "apply", Path(ran.json["folder"], "change.patch"))
    assert (repo / "prices.py").read_bytes() == mine.replace(BUG, FIX).encode()

    monkeypatch.chdir(home)
    shutil.rmtree(repo)
    monkeypatch.setenv("PATH", "")
    assert cli("replay", ran.json["folder"]).code == 0
    assert len(server.chats) == 2


def test_a_repro_that_already_passes_promotes_nothing_and_spends_nothing(repair, serve):
    server = serve(lambda chat: EDIT)
    ran = repair(server=server, repro="test_prices.py::test_sum")
    assert (ran.code, ran.json["verdict"], server.chats) == (3, "reject", [])
    assert "passes without any change" in failed(ran)["repro fails before"]
    assert not Path(ran.json["folder"], "change.patch").exists()


def test_a_repro_that_does_not_exist_is_bad_input(repair):
    ran = repair(*shell("true"), "--no-sandbox", repro="test_repro.py::test_typo")
    assert ran.code == 2
    assert "test_typo" in ran.err


@pytest.mark.parametrize(
    ("script", "check", "detail"),
    [
        ("sed -i s/3/7/ test_repro.py", "tests and other files unchanged", "test_repro.py"),
        ("rm test_prices.py", "tests and other files unchanged", "test_prices.py"),
        ("touch conftest.py notes.log", "tests and other files unchanged", "conftest.py"),
        ("sed -i 's/name=.total./name=\"sum\"/' prices.py", "registrations unchanged", "name='sum'"),
        ("echo 'def (' >> prices.py", "is valid Python", "line 18"),
    ],
)
def test_an_outside_engine_meets_the_same_gate(repair, runs, script, check, detail):
    ran = repair(*shell(f"sed -i 's/+ discount/- discount/' prices.py; {script}"), "--iterations", 1)
    assert (ran.code, list(failed(ran))) == (3, [check])
    assert detail in failed(ran)[check]
    assert "notes.log" not in failed(ran)[check]


def test_an_outside_engine_gets_its_orders_and_its_failure_is_no_verdict(repair, runs, cli, tmp_path):
    broken = repair(*shell(f"cat > {tmp_path}/orders && . {tmp_path}/engine.sh"))
    assert broken.code == 1
    assert json.loads((tmp_path / "orders").read_text())["feedback"].startswith(f"total: {BUG}")
    (tmp_path / "engine.sh").write_text("sed -i 's/+ discount/- discount/' prices.py")
    resumed = cli(*shlex.split(broken.err.partition("Resume with: evolve")[2]), "--json")
    assert resumed.json["verdict"] == "promote"
    assert cli("replay", resumed.json["folder"]).code == 0


def test_a_replay_vouches_only_for_the_patch_that_was_gated(repair, runs, cli):
    ran = repair(*shell("sed -i 's/+ discount/- discount/' prices.py"))
    patch = Path(ran.json["patch"])
    patch.write_text(patch.read_text().replace("- discount", "* discount"))
    replayed = cli("replay", ran.json["folder"])
    assert replayed.code == 1
    assert "change.patch is not a change that passed the gate" in replayed.err


def test_a_child_is_mutated_again_with_its_own_failure(repair, runs, serve):
    def reply(chat):
        body = FIX if "total: sum(prices) * discount" in chat.user else "sum(prices) * discount"
        return "def total(" + SOURCE.replace(BUG, body).split("def total(")[1]

    ran = repair("--engine", "one-shot", server=serve(reply))
    search = json.loads(Path(ran.json["folder"], "manifest.json").read_text())["optimizer"]
    first, second = search["entries"]
    assert (ran.json["verdict"], second["parent"], search["discarded"]) == ("promote", first["hash"], 1)


def test_empty_and_repeated_turns_are_nudged_on_and_steps_are_limited(repair, runs, serve):
    look = Say(calls={"list_files": {}})
    cut = Say("I will", finish="length")
    server = serve(in_turn(Say(""), cut, cut, look, look, EDIT))
    assert repair(server=server).json["verdict"] == "promote"
    assert all(words in server.chats[-1].user for words in ("called no tool", "cut off", "You did just this before"))

    restless = serve(lambda chat: Say(calls={"search": {"pattern": f"x{len(chat.user)}"}}))
    assert (repair("--iterations", 1, "--steps", 4, server=restless).code, len(restless.chats)) == (3, 4)


def test_a_limit_stops_a_run_and_resuming_repeats_nothing(repair, runs, serve, cli, repo):
    server = serve(in_turn(Say(calls={"list_files": {}}), EDIT))
    stopped = repair("--max-calls", 1, server=server)
    assert (stopped.code, stopped.json["verdict"]) == (4, "inconclusive")
    assert cli("replay", stopped.json["folder"]).code == 0
    resume = ["code", "prices.py", "--resume", stopped.json["run"], "--max-calls", 2, "--json"]

    assert "another value of `brief`" in cli(*resume, "--bug-brief", "Other.").err
    (repo / "new.py").touch()
    assert "have changed since the run began" in cli(*resume).err
    (repo / "new.py").unlink()
    assert cli(*resume).json["verdict"] == "promote"
    assert (len(server.chats), len(runs)) == (2, len({request.model_dump_json(exclude="mirror") for request in runs}))


def test_a_lesson_is_kept_and_shown_for_another_bug(repair, runs, serve):
    server = serve(lambda chat: EDIT)
    repair("--memory", server=server)
    repair("--memory", server=server, repro="test_repro.py")
    assert "Lessons" not in server.chats[0].user
    assert f"Replace `return {BUG}` with `return {FIX}`. (worked)" in server.chats[1].user
    with Memory.of(Path("output")) as memory:
        assert [entry.score for entry in memory.entries()] == [2]


def test_without_a_sandbox_it_refuses_unless_told(repair, monkeypatch, tmp_path):
    (folder := tmp_path / "bin").mkdir()
    for program in ("git", "sh", "rm", "chmod"):
        (folder / program).symlink_to(shutil.which(program))
    monkeypatch.setenv("PATH", str(folder))
    refused = repair("--dry-run")
    assert refused.code == 2
    assert "apt install bubblewrap" in refused.err
    assert "--no-sandbox" in refused.err
    plan = repair("--dry-run", "--no-sandbox").json
    assert (plan["mode"], plan["calls"], plan["sandbox"]) == ("one-shot", 6, False)
    assert not Path("output").exists()


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--also", "test_prices.py"], "is a test or configuration"),
        (["--also", "../elsewhere.py"], "there is no ../elsewhere.py"),
        (["--also", "latin.py"], "latin.py is not UTF-8"),
        (["--also", "broken.py"], "broken.py, line 1"),
        (["--pytest-target", "nowhere"], "there is no nowhere"),
        (["--bug-brief", " "], "--bug-brief"),
        (["--iterations", "0"], "iterations"),
        (["--engine", "command:no-such-program"], "names no program"),
        (["--engine", "other"], "agent, one-shot or command"),
        (["--python", "no-such-python"], "--python"),
        (["--repo", "."], "as a git repository"),
    ],
)
def test_bad_input_is_named_before_anything_runs(repair, repo, args, words):
    (repo.parent / "elsewhere.py").write_text(FIXED)
    (repo / "latin.py").write_bytes(b"# caf\xe9")
    (repo / "broken.py").write_text("def (")
    ran = repair("--dry-run", *args)
    assert ran.code == 2
    assert words in ran.err


def test_one_shot_refuses_a_file_with_no_function(repair, repo):
    (repo / "prices.py").write_text("PRICE = 1\n")
    assert "no function" in repair("--dry-run").err


def test_an_outside_engine_may_not_be_given_a_key_as_an_argument(repair, monkeypatch):
    monkeypatch.setenv("AGENT_KEY", "sk-12345678")
    ran = repair("--engine", "command:true sk-12345678", "--dry-run")
    assert ran.code == 2
    assert "may not hold a key" in ran.err
