"""Memory as a user meets it: the commands, and runs that recall and learn."""

import json
from pathlib import Path

import pytest

from evolution.errors import InputError
from evolution.memory.lessons import Lesson
from evolution.memory.recall import Recall, freeze
from evolution.memory.reranker import Reranker, reordered, reranker_prompts
from evolution.memory.store import Memory
from evolution.memory.upkeep import learn
from evolution.models.backends import Absent
from evolution.models.budget import Limits
from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.settings import Settings

HOME = Path("output")
PROBLEM = "What is 28 + 15?"
TANGLE = "So 28 + 15 = 30 + 15 = 45."
TRAINING = [
    {"problem": "What is 19 + 23?", "steps": ["Add the tens first: 19 + 23 = 42."], "answer": "42"},
    {"problem": "A coin is tossed twice. How many outcomes are there?", "steps": ["Multiply them."], "answer": "4"},
    {"problem": "Name a prime.", "answer": "2"},
]


def student(chat):
    """A simulated model that gets the sum right only by the technique that one lesson names."""
    if "numbered lessons" in chat.system:
        return "4, 2"
    if "techniques" in chat.system:
        return "1. tens first (0.9)" if "tens first" in chat.user else "None"
    if "\nStep:" in chat.user:
        return "Yes"
    return "The answer is 28 + 15 = 43." if "Technique: tens first" in chat.user else TANGLE


def write(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


@pytest.fixture
def server(serve):
    return serve(student)


@pytest.fixture
def taught(cli):
    assert cli("memory", "learn", write("train.jsonl", TRAINING), "--json").json == {
        "added": 2,
        "merged": 0,
        "skipped": 1,
    }
    return cli("memory", "search", PROBLEM, "--json").json["id"]


def listed(cli, *options):
    return {lesson["id"]: lesson for lesson in cli("memory", "list", "--json", *options).lines}


def test_memory_is_off_unless_asked_for(cli, server, taught):
    before = listed(cli)
    solved = cli("solve", PROBLEM, "--json", server=server).json
    assert (solved["outcome"], solved["memory"], listed(cli)) == ("unsolved", None, before)
    assert not any("Lessons" in chat.user for chat in server.chats)


def test_a_solve_recalls_credits_and_learns_once(cli, server, taught):
    ran = cli("solve", PROBLEM, "--memory", "--json", server=server)
    solved = ran.json
    assert (solved["outcome"], solved["lessons"], solved["techniques"]) == ("verified", [taught], ["tens first"])
    assert solved["memory"]["lessons"] == 2 and f"lessons recalled: {taught}" in ran.err
    after = listed(cli)
    [new] = [lesson for lesson in after.values() if lesson["situation"] == PROBLEM]
    assert (after[taught]["score"], new["outcome"]) == (2, "worked") and new["technique"].startswith("tens first.")

    calls = len(server.chats)
    again = cli("solve", "--resume", solved["run"], "--json").json
    assert (again["events"], again["memory"], len(server.chats)) == (solved["events"], solved["memory"], calls)
    assert listed(cli) == after
    assert cli("solve", PROBLEM, "--memory", "--json", server=server).json["lessons"] == [taught]


def test_a_lesson_that_did_not_help_loses_a_point(cli, serve, taught):
    assert (
        cli(
            "solve", PROBLEM, "--memory", server=serve(lambda chat: "None" if "techniques" in chat.system else TANGLE)
        ).code
        == 3
    )
    assert listed(cli)[taught]["score"] == -1


def test_a_lesson_that_compaction_dropped_gets_no_blame(cli, server, taught, monkeypatch):
    monkeypatch.setenv("EVOLVE_CONTEXT_WINDOW", "1024")
    ran = cli("solve", PROBLEM, "--memory", "--json", server=server)
    assert (ran.json["lessons"], listed(cli)[taught]["uses"]) == ([], 0)
    assert "context compacted" in Path(HOME, "runs", ran.json["run"], "events.jsonl").read_text()


def test_a_run_that_is_cut_short_learns_nothing_and_resumes_on_its_snapshot(cli, server, taught):
    before = listed(cli)
    stopped = cli("solve", PROBLEM, "--memory", "--json", "--max-calls", 1, server=server).json
    assert stopped["out_of_budget"] and listed(cli) == before
    learn(HOME, "later", [Lesson.of("math", "What is 7 + 8 + 9?", "Guess.", "worked", problem="later")])
    assert cli("solve", "--resume", stopped["run"], "--max-calls", 50, "--json").json["lessons"] == [taught]


def test_a_benchmark_recalls_but_never_learns_until_it_is_named_as_training(cli, server, taught):
    before, test = listed(cli), write("test.jsonl", [{"problem": PROBLEM, "answer": "43"}])
    plain, helped = (cli("bench", test, flag, "--json", server=server).json for flag in ("--no-memory", "--memory"))
    assert (helped["memory"]["lessons"], helped["problems_with_lessons"], listed(cli)) == (2, 1, before)
    assert cli("compare", plain["run"], helped["run"], "--json").json["difference"] == 1
    assert [cli("memory", "learn", helped["run"], "--json").json["added"] for _ in range(2)] == [1, 0]
    assert listed(cli)[taught]["score"] == 2


def test_a_benchmark_recalls_nothing_that_any_of_its_problems_taught(cli, server, taught):
    test = write("test.jsonl", [{"problem": PROBLEM, "answer": "43"}, {"problem": "WHAT is 19+23?", "answer": "42"}])
    assert cli("bench", test, "--memory", "--json", server=server).json["problems_with_lessons"] == 0


def test_the_reranker_orders_lessons_and_a_replay_needs_neither_store_nor_model(server):
    things = ("cats", "dogs", "hens", "pigs", "cows")
    learn(HOME, "run", [Lesson.of("code", f"count {thing}", "Loop.", "worked", problem=thing) for thing in things])
    backends = Settings(model="openai/scripted", api_base=server.url).connect()
    plain, reranked, journal = freeze(HOME), freeze(HOME, reranker_prompts(None)), Journal(None)
    reranked.reranker.changed("rank", instructions="Evolved.").apply(Reranker()).save("saved.json")
    evolved = freeze(HOME, reranker_prompts(Path("saved.json")))

    def recalled(snapshot, home):
        engine = Engine("run", journal, backends, Limits(), 1)
        with engine.active():
            return Recall(engine, snapshot, home).about("count", "code", problem="other")

    with Memory.of(HOME) as memory:
        found = memory.thaw(plain)
    assert recalled(plain, HOME) == found[:3] and not server.chats
    assert recalled(reranked, HOME) == [found[3], found[1], found[0]]
    recalled(evolved, HOME)
    assert server.chats[-1].system == "Evolved."
    backends = {"task": Absent(backends["task"].identity)}
    assert recalled(reranked, Path("elsewhere")) == [found[3], found[1], found[0]]


@pytest.mark.parametrize(
    ("reply", "order"),
    [
        ("3, 1", "cab"),
        ("2 2 9 0", "bac"),
        ("1. 3\n2. Lesson 2.", "cba"),
        ("Lessons 3, 2, and 1.", "cba"),
        ("It has 3 sides and 2 ends.", "abc"),
    ],
)
def test_any_reply_of_the_reranker_gives_an_order(reply, order):
    assert "".join(reordered("abc", reply)) == order


@pytest.mark.parametrize("text", ["", "[]", '{"other": {}}', '{"rank": 3}'])
def test_a_file_that_is_no_reranker_is_named(text):
    Path("saved.json").write_text(text)
    with pytest.raises(InputError, match=r"saved\.json"):
        reranker_prompts(Path("saved.json"))


def test_lessons_are_listed_as_text_and_forgotten(cli, taught):
    learn(HOME, "run", [odd := Lesson.of("code", "[red]x[/nope] \x1b[2J", "\x07", "failed", problem="odd")])
    shown = cli("memory", "list").out
    assert "[red]x[/nope] \\x1b[2J" in shown and "\x07" not in shown and "3 of 3 lessons" in shown
    assert list(listed(cli, "--domain", "code")) == [odd.id] and not listed(cli, "--tier", "archived")
    assert cli("memory", "forget", odd.id, "--json").json == {"forgotten": [odd.id]}
    assert taught in listed(cli) and cli("memory", "forget", "--all").code == 0 and not listed(cli)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("memory", "forget"), "either the ids"),
        (("memory", "forget", "typo"), "no lesson 'typo'"),
        (("memory", "learn", "missing.csv"), "missing.csv"),
        (("memory", "learn", "maths"), "none of: math"),
        (("memory", "learn", "bare.jsonl"), "no worked solutions"),
        (("solve", PROBLEM, "--rerank", "--model", "openai/m", "--api-base", "URL"), "Give --memory too"),
    ],
)
def test_bad_usage_is_named_and_leaves_no_file(cli, server, command, message):
    write("bare.jsonl", TRAINING[2:])
    ran = cli(*(server.url if word == "URL" else word for word in command))
    assert ran.code == 2 and message in ran.err and not HOME.exists()
