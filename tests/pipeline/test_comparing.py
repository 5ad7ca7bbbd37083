import json
import subprocess
import sys
from pathlib import Path

import pytest
from pupil import pupil, write_problems


def write(name, scores):
    pairs = scores.items() if isinstance(scores, dict) else enumerate(scores)
    if name.endswith(".csv"):
        Path(name).write_text("id,score\n" + "".join(f"{id},{score}\n" for id, score in pairs))
    else:
        Path(name).write_text("".join(json.dumps({"id": id, "score": score}) + "\n" for id, score in pairs))
    return name


@pytest.mark.parametrize(
    ("before", "after", "code", "verdict", "difference"),
    [
        ([0, 1] * 100, [1, 1] * 100, 0, "promote", 0.5),
        ([1, 1] * 100, [0, 1] * 100, 3, "reject", -0.5),
        ([1, 1, 1, 0, 0], [1, 1, 1, 1, 0], 4, "inconclusive", 0.2),
    ],
)
def test_files_are_paired_by_id_whatever_their_order_and_format(cli, before, after, code, verdict, difference):
    ran = cli("compare", write("a.csv", before), write("b.jsonl", dict(reversed(list(enumerate(after))))), "--json")
    assert (ran.code, ran.json["verdict"], ran.json["items"]) == (code, verdict, len(before))
    assert ran.json["interval"][0] < ran.json["difference"] == pytest.approx(difference)
    assert ran.json == cli("compare", "a.csv", write("c.csv", after), "--json").json


def test_a_file_sorted_by_luck_does_not_promote(cli):
    assert cli("compare", write("a.csv", [0] * 30 + [1] * 70), write("b.csv", [1] * 30 + [0] * 70)).code == 3


def test_a_score_is_shown_with_its_wilson_interval(cli):
    assert "85.0% (64.0% to 94.8%)" in cli("compare", write("a.csv", [0] * 20), write("b.csv", [1] * 17 + [0] * 3)).out


@pytest.mark.parametrize("rows", ["x,1\nodd,0", "x,1\nodd,NaN", "x,1\nodd,1.5", "odd,1\nodd,0"])
def test_a_bad_row_is_refused_by_name(cli, rows):
    Path("b.csv").write_text(f"id,score\n{rows}\n")
    ran = cli("compare", write("a.csv", {"x": 1}), "b.csv")
    assert (ran.code, "odd" in ran.err, "b.csv" in ran.err) == (2, True, True)


def test_ids_are_not_read_as_markup(cli):
    assert (
        "[bold]x[/nope]"
        in cli("compare", write("a.csv", {"[bold]x[/nope]": 0}), write("b.csv", {"[bold]x[/nope]": 1})).out
    )


def test_a_models_words_cannot_steer_the_terminal(serve, cli):
    ran = cli("solve", "How many?", server=serve(lambda chat: "1. \x1b]0;title\x07 [/nope] 2 + 2 = 5\n2. Done."))
    assert "\x1b" not in ran.out + ran.err
    assert r"\x1b]0;title\x07 [/nope]" in ran.out


def test_bench_runs_compare_item_by_item_but_only_on_the_same_data(serve, cli):
    def bench(skill, count, *options):
        return cli("bench", write_problems(count), "--json", *options, server=serve(pupil(plain=skill))).json

    weak, strong, other = bench(0, 20, "--preset", "quick"), bench(1, 20), bench(1, 3)
    assert (weak["solved"]["count"], strong["solved"]["count"], strong["solved"]["total"]) == (0, 20, 20)
    ran = cli("compare", weak["run"], f"output/runs/{strong['run']}/scores.jsonl", "--json")
    assert (ran.code, len(ran.json["gained"])) == (0, 20)
    assert "different problems" in cli("compare", weak["run"], other["run"]).err


def test_a_bench_that_runs_out_of_budget_scores_nothing(serve, cli):
    ran = cli("bench", write_problems(20), "--max-calls", 5, server=serve(pupil()))
    assert (ran.code, ran.out, "Resume with: evolve bench --resume" in ran.err) == (4, "", True)


@pytest.mark.parametrize("args", ["--help", "status", "compare a.csv a.csv", "verify a.json --no-model"])
def test_offline_commands_load_no_model_library(args):
    write("a.csv", [1, 0])
    Path("a.json").write_text(json.dumps([{"problem": "What is 2 + 2?", "steps": ["2 + 2 = 5"]}]))
    command = [sys.executable, "-X", "importtime", "-m", "evolution", *args.split()]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.stderr.splitlines()}
    assert ran.stdout
    assert "typer" in loaded
    assert not loaded & {"dspy", "litellm", "gepa", "optuna", "xllamacpp"}
