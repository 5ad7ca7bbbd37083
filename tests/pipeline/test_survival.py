"""Runs that are killed, interrupted, starved of disk or served by a failing server end as a clean run does."""

import json
import os
import random
import resource
import shlex
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path

import pytest
from chat_server import Fault
from pupil import pupil, write_problems

FINDINGS = ("candidate", "optimizer", "pairs", "decision", "checks", "verdict")
KILLS = int(os.environ.get("KILLS", "2"))
"""Each costs the start of a process, so the usual suite makes a few. `KILLS=50 scripts/test` is the full trial."""


def start(server, *args, **popen):
    model = ["--model", "openai/scripted", "--api-base", server.url, "--data", "problems.jsonl", "--effort", "quick"]
    command = [sys.executable, "-m", "evolution", "prompt", "microkernel", "--json", *model, *map(str, args)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen)


def findings(home):
    [path] = Path(home).glob("runs/*/manifest.json")
    return {key: json.loads(path.read_text())[key] for key in FINDINGS}


def resume_options(home="output"):
    return [word for path in Path(home).glob("runs/*/run.json") for word in ("--resume", path.parent.name)]


@pytest.fixture
def clean(serve, evolve):
    def run(*args):
        server = serve(pupil(marked=0.7))
        assert evolve(server, "--home", "clean", *args).json["verdict"] == "promote"
        return findings("clean"), len(server.chats)

    return run


@pytest.mark.parametrize("optimizer", ["gepa", "miprov2"])
def test_a_run_killed_again_and_again_pays_twice_only_for_calls_in_flight(serve, clean, optimizer):
    options = ["--optimizer", optimizer, "--concurrency", 2]
    expected, calls = clean(*options)
    rng, due, answered = random.Random(0), threading.Event(), []

    def script(chat):
        answered.append(chat.text)
        if len(set(answered)) >= moment:
            due.set()
        time.sleep(0.004)
        return pupil(marked=0.7)(chat)

    server = serve(script)
    for moment in sorted(rng.sample(range(1, calls - 12), KILLS)):  # noqa: B007  (the script reads it)
        due.clear()
        process = start(server, *options, *resume_options())
        assert due.wait(120)
        time.sleep(rng.uniform(0, 0.006))
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL
    out, _ = start(server, *options, *resume_options()).communicate()
    assert findings("output") == expected
    assert len(answered) - calls <= 2 * KILLS
    assert len(answered) <= json.loads(out)["usage"]["calls"] <= calls + 2 * KILLS


def test_ctrl_c_prints_a_command_that_resumes(serve, cli, clean):
    expected, calls = clean()
    midway = threading.Event()

    def script(chat):
        if len(server.chats) > 30 and not midway.is_set():
            midway.set()
            time.sleep(0.3)
        return pupil(marked=0.7)(chat)

    server = serve(script)
    process = start(server, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert midway.wait(120)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, out, "Traceback" in err) == (130, "", False)
    assert cli(*shlex.split(err.partition("Resume with: evolve ")[2])).code == 0
    assert findings("output") == expected
    assert len(server.chats) <= calls + 1


@pytest.mark.parametrize("room", [20_000, 400_000])
def test_a_full_disk_loses_and_corrupts_nothing(serve, evolve, clean, room):
    expected, calls = clean()
    server = serve(pupil(marked=0.7))
    process = start(server, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)))
    _, err = process.communicate()
    assert (process.returncode, err.count("Error:"), "Traceback" in err) == (1, 1, False)
    assert evolve(server, *resume_options()).code == 0
    assert findings("output") == expected
    assert len(server.chats) <= calls + 8


@pytest.mark.parametrize("optimizer", ["gepa", "miprov2"])
def test_one_request_in_five_failing_changes_nothing(serve, evolve, clean, quick_retries, optimizer):
    expected, calls = clean("--optimizer", optimizer)
    tries = Counter()

    def script(chat):
        tries[chat.text] += 1
        rng = random.Random(f"{chat.text}{tries[chat.text]}")
        faults = [Fault(429), Fault(500), Fault(), Fault(hang=1)]
        return rng.choice(faults) if rng.random() < 0.2 else pupil(marked=0.7)(chat)

    server = serve(script)
    assert evolve(server, "--optimizer", optimizer, "--timeout", 0.25).code == 0
    assert findings("output") == expected
    assert len(server.chats) > 1.1 * calls


def test_an_outage_is_a_stop_from_which_the_run_resumes(serve, evolve, clean, quick_retries):
    expected, _ = clean()
    server = serve(lambda chat: Fault(429) if len(server.chats) > 60 else pupil(marked=0.7)(chat))
    assert evolve(server).code == 1
    assert not list(Path("output").glob("runs/*/manifest.json"))
    server.script = pupil(marked=0.7)
    assert evolve(server, *resume_options()).code == 0
    assert findings("output") == expected


def test_two_runs_at_once_in_one_home_promote_one_and_keep_both(serve, cli, marked_prompt):
    write_problems()
    both, first = threading.Barrier(2, timeout=120), threading.local()

    def script(chat):
        if not hasattr(first, "seen"):
            first.seen = both.wait()
        return pupil()(chat)

    server = serve(script)
    processes = [start(server, *marked_prompt, "--concurrency", 1) for _ in range(2)]
    results = [json.loads(process.communicate()[0]) for process in processes]
    assert sorted(process.returncode for process in processes) == [0, 3]
    assert [cli("replay", result["run"]).code for result in results] == [0, 0]
    attempts = {json.loads(path.read_text())["attempt"] for path in Path("output").glob("runs/*/manifest.json")}
    assert attempts == {1, 2}


@pytest.mark.parametrize(
    "change",
    [["Another problem?"], ["--search", "flat"], ["--max-calls", 1], ["--model", "openai/other"], ["--seed", 1]],
)
def test_a_search_is_not_resumed_as_another(serve, cli, change):
    problem = "A crate holds 4 bags of 25 nuts. Mice eat 11 nuts. How many are left?"
    server = serve(pupil(plain=0))
    stopped = cli("solve", problem, "--max-calls", 2, "--json", server=server)
    assert (stopped.code, stopped.json["out_of_budget"]) == (4, True)
    before = {path: path.read_bytes() for path in Path("output").rglob("*") if path.is_file()}
    assert cli("solve", "--resume", stopped.json["run"], *change).code == 2
    assert before == {path: path.read_bytes() for path in Path("output").rglob("*") if path.is_file()}

    resumed = cli("solve", "--resume", stopped.json["run"], "--max-calls", 99, "--json").json
    assert resumed["usage"]["calls"] == len(server.chats)
    whole = cli("solve", problem, "--json", "--home", "whole", server=server).json
    assert all(resumed[key] == whole[key] for key in ("outcome", "answer", "events", "tokens"))
