import json
from pathlib import Path

import pytest
from chat_server import Fault, Say
from pupil import MARKER, chance, is_reflection, pupil, write_problems

import evolution
from evolution.prover.qualification import probes

both_optimizers = pytest.mark.parametrize("optimizer", ["gepa", "miprov2"])


@both_optimizers
def test_a_better_prompt_is_promoted_and_the_search_uses_it(serve, evolve, cli, manifest, optimizer):
    server = serve(pupil(plain=0.2))
    ran = evolve(server, "--optimizer", optimizer)
    assert (ran.code, ran.json["verdict"], ran.json["version"]) == (0, "promote", 1)
    assert ran.json["interval"][0] > 0
    record = manifest(ran)
    assert record["optimizer"]["name"] == optimizer
    assert record["usage"]["calls"] == len(server.chats)

    holdout = json.loads(Path(ran.json["folder"], "run.json").read_text())["draw"]["holdout"]
    asked = [chat for chat in server.chats if any(task["problem"] in chat.text for task in holdout)]
    first = next(place for place, chat in enumerate(server.chats) if chat is asked[0])
    assert asked == server.chats[first:], "the optimizer saw the holdout"
    assert any(MARKER in chat.system for chat in asked)
    assert MARKER in cli("export", "microkernel").out

    server.chats.clear()
    server.script = pupil(plain=0)
    solved = cli(
        "solve", "A crate holds 4 bags of 25 nuts. Mice eat 11 nuts. How many are left?", "--json", server=server
    )
    assert solved.json["prompts"]["microkernel"] == ran.json["hashes"]["candidate"]
    shipped = {prompt["instructions"] for prompt in record["candidate"]["predictors"].values() if MARKER in str(prompt)}
    assert shipped & {chat.system for chat in server.chats}


def test_miprov2_finds_demos_and_ships_what_was_scored(serve, evolve, manifest):
    server = serve(pupil(marked=0.3, with_demos=0.9))
    ran = evolve(server, "--optimizer", "miprov2")
    demos = manifest(ran)["candidate"]["predictors"]["generate"]["demos"]
    assert ran.json["verdict"] == "promote"
    assert any(
        all(demo["step"] in chat.text for demo in demos) and chat.demos == len(demos) for chat in server.chats[-8:]
    )


@both_optimizers
@pytest.mark.parametrize("script", [pupil(plain=0.5, marked=0.5), lambda chat: f"Purple {chance(chat.text)} monkey"])
def test_nothing_is_promoted_where_nothing_is_better(serve, evolve, cli, optimizer, script):
    ran = evolve(serve(script), "--optimizer", optimizer)
    assert ran.code in (3, 4)
    assert ran.json["verdict"] in ("reject", "inconclusive")
    assert all(line["version"] is None for line in cli("status", "--json").lines)


@both_optimizers
def test_an_unchanged_candidate_is_rejected_without_touching_the_holdout(serve, evolve, manifest, optimizer):
    record = manifest(evolve(serve(pupil(plain=1, marked=1)), "--optimizer", optimizer))
    assert (record["verdict"], record["attempt"], record["checks"][0]["detail"]) == ("reject", None, "no change")


@both_optimizers
@pytest.mark.parametrize("failing", ["everything", "reflection", "later calls"])
def test_a_refused_key_is_one_message_and_reaches_no_file(serve, evolve, monkeypatch, optimizer, failing):
    key = "sk-test-0123456789abcdef"
    monkeypatch.setenv("OPENAI_API_KEY", key)

    def script(chat):
        fails = {"everything": True, "reflection": is_reflection(chat), "later calls": len(server.chats) > 40}
        return Fault(401, f"Bad key {chat.key}") if fails[failing] else f"{pupil()(chat)} ({chat.key})"

    server = serve(script)
    ran = evolve(server, "--optimizer", optimizer)
    assert (ran.code, ran.out, ran.err.count("Error:"), ran.err.count("Traceback")) == (1, "", 1, 0)
    assert "401" in ran.err
    assert "Resume with: evolve prompt microkernel --resume" in ran.err
    assert server.chats[0].key == f"Bearer {key}"
    assert key not in ran.err
    assert not any(key.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_an_optimizer_that_raises_is_a_failure_and_no_other_runs(serve, evolve, monkeypatch):
    monkeypatch.setattr("gepa.optimize", lambda **options: 1 / 0)
    server = serve(pupil())
    ran = evolve(server, "--optimizer", "gepa")
    assert (ran.code, "gepa failed: ZeroDivisionError" in ran.err) == (1, True)
    assert not any(map(is_reflection, server.chats))


@both_optimizers
@pytest.mark.parametrize("limit", [80, 137])
def test_sizes_shrink_to_fit_the_call_limit(serve, evolve, optimizer, limit):
    server = serve(pupil(plain=0.4, marked=0.6))
    assert evolve(server, "--optimizer", optimizer, "--max-calls", limit).code in (0, 3, 4)
    assert 0 < len(server.chats) <= limit


@pytest.mark.parametrize(("option", "value"), [("--max-calls", 20), ("--max-tokens", 2000)])
def test_a_budget_too_small_for_a_gate_is_refused_with_one_that_works(serve, evolve, option, value):
    server = serve(pupil())
    ran = evolve(server, option, value)
    assert (ran.code, server.chats, Path("output").exists()) == (2, [], False)
    assert evolve(server, option, ran.err.split()[-1].rstrip(".")).code != 2


def test_each_of_three_models_sees_only_its_role_and_the_manifest_agrees(serve, evolve, manifest):
    server = serve(pupil(plain=0.1))
    three = [
        "--reflection-model",
        "openai/thinker",
        "--judge-model",
        "openai/referee",
        "--effort",
        "full",
        "--calls",
        100,
    ]
    models = manifest(evolve(server, *three))["models"]
    for chat in server.chats:
        assert chat.model == ("thinker" if is_reflection(chat) else "referee" if "\nStep:" in chat.user else "scripted")
    for role, name in (("task", "scripted"), ("reflection", "thinker"), ("judge", "referee")):
        assert models[role]["reported"] == [name]
        assert models[role]["usage"]["calls"] == sum(chat.model == name for chat in server.chats) > 0


@both_optimizers
@pytest.mark.parametrize("proposal", [Say(MARKER, finish="length"), f"<think>{MARKER}", f"{MARKER} " * 400])
def test_a_broken_proposal_is_discarded_and_counted(serve, evolve, manifest, optimizer, proposal):
    server = serve(pupil(proposal=proposal))
    summary = manifest(evolve(server, "--optimizer", optimizer))["optimizer"]
    assert summary["discarded"] == summary["proposals"] > 0
    assert not any(MARKER in chat.system for chat in server.chats)


@both_optimizers
def test_a_proposal_with_a_fenced_block_is_kept_whole(serve, evolve, manifest, optimizer):
    proposal = f"Work it out. {MARKER}\n\n```sh\nexpr 6 \\* 7\n```\n\nThen answer."
    candidate = manifest(evolve(serve(pupil(proposal=proposal)), "--optimizer", optimizer))["candidate"]
    assert proposal in [prompt["instructions"] for prompt in candidate["predictors"].values()]


@pytest.mark.parametrize("verdict", ["{}", "NaN", "2/10", '{"verdict": "pass", "score": 0}', "Yes. Score: 0"])
def test_a_judge_that_gives_no_clear_verdict_passes_nothing_and_is_counted_apart(serve, cli, verdict):
    def script(chat):
        """The judge qualifies, and then answers badly about the problem itself."""
        if "\nStep:" not in chat.user:
            return pupil(plain=1)(chat)
        probe = next((probe for probe in probes() if probe.problem in chat.user and probe.step in chat.user), None)
        return verdict if probe is None else "Yes" if probe.sound else "No: logic: it does not follow"

    problem = "A crate holds 4 bags of 25 nuts. Mice eat 11 nuts. How many are left?"
    solved = cli("solve", problem, "--preset", "quick", "--json", server=serve(script)).json
    assert (solved["outcome"], solved["misses"] > 0) == ("unsolved", True)
    assert all(step["voucher"] != "model" for step in solved["steps"])


def test_a_proposal_that_quotes_a_training_problem_is_flagged_by_id(serve, evolve):
    ran = evolve(
        serve(pupil(proposal=lambda chat: f"{MARKER} Remember: {chat.user[:400].upper()}")), "--optimizer", "gepa"
    )
    assert ran.json["verdict"] == "reject"
    assert any("quotes item crate-" in note for note in ran.json["notes"])


def test_a_candidate_that_quotes_the_holdout_is_rejected_unscored(serve, evolve):
    Path("cheat.txt").write_text(Path("problems.jsonl").read_text()[:5000])
    server = serve(pupil())
    ran = evolve(server, "--candidate", "cheat.txt")
    assert (ran.code, server.chats, ran.json["checks"][2]["status"]) == (3, [], "fail")


def test_a_gain_that_costs_too_many_tokens_is_rejected(serve, evolve):
    Path("wordy.txt").write_text(f"{MARKER} " + "Take great care. " * 300)
    ran = evolve(serve(pupil()), "--candidate", "wordy.txt")
    statuses = {check["name"]: check["status"] for check in ran.json["checks"]}
    assert (ran.code, statuses["gain"], statuses["tokens per solved"]) == (3, "pass", "fail")


def test_margins_come_from_the_settings_file_and_are_recorded(serve, evolve, manifest, marked_prompt):
    Path("evolve.toml").write_text("[gate.role]\ntoken_ratio = 0.01\n")
    ran = evolve(serve(pupil()), *marked_prompt)
    assert (ran.json["verdict"], manifest(ran)["margins"]["token_ratio"]) == ("reject", 0.01)


def test_full_effort_runs_the_whole_search_with_both_prompts(serve, evolve, manifest, marked_prompt):
    record = manifest(evolve(serve(pupil(plain=0.1)), *marked_prompt, "--effort", "full"))
    [check] = [check for check in record["checks"] if check["name"] == "search: solve rate"]
    assert (record["verdict"], record["plan"]["effort"], len(record["rounds"]["searches"])) == ("promote", "full", 60)
    assert check["value"] > 0


def test_a_gain_that_costs_whole_searches_is_rejected(serve, evolve, marked_prompt):
    def script(chat):
        """The marker helps on the gate's tasks, but not in a search, where the draft's own words come back."""
        if "\nGoal:" not in chat.user and "\nStep:" not in chat.user:
            return "1. Start with 1 + 1 = 2.\n2. There are 5 - 1 = 3 nuts left."
        return pupil(plain=1, marked=0)(chat) if "Start with" in chat.user else pupil()(chat)

    ran = evolve(serve(script), *marked_prompt, "--effort", "full")
    statuses = {check["name"]: check["status"] for check in ran.json["checks"]}
    assert (ran.code, statuses["gain"], statuses["search: solve rate"]) == (3, "pass", "fail")


def test_an_optimizer_that_a_limit_stops_empty_handed_rejects_nothing_and_can_go_on(serve, evolve, cli, monkeypatch):
    stopped = evolve(serve(pupil()), "--max-minutes", 0)
    assert (stopped.code, stopped.json["verdict"]) == (4, "inconclusive")
    monkeypatch.setenv("EVOLVE_MAX_MINUTES", "60")
    assert cli("prompt", "microkernel", "--resume", stopped.json["run"]).code == 0


def test_a_problem_that_falls_into_two_splits_is_kept_out_of_the_holdout(serve, evolve):
    rows = [json.loads(line) for line in Path("problems.jsonl").read_text().splitlines()]
    rows += [row | {"id": f"again-{n}", "template": str(n)} for n, row in enumerate(rows)]
    Path("problems.jsonl").write_text("\n".join(map(json.dumps, rows)))
    draw = json.loads(Path(evolve(serve(pupil())).json["folder"], "run.json").read_text())["draw"]
    train, validation, holdout = (
        {task["problem"] for task in draw[part]} for part in ("train", "validation", "holdout")
    )
    assert holdout
    assert not holdout & (train | validation)


def test_physics_rows_evolve_the_physics_prompts(serve, evolve, cli, marked_prompt):
    Path("problems.jsonl").write_text(Path("problems.jsonl").read_text().replace('{"id"', '{"domain": "physics", "id"'))
    ran = evolve(serve(pupil()), *marked_prompt)
    assert [line["domain"] for line in cli("status", "--json").lines if line["version"]] == ["physics"]
    undo = cli("prompt", "microkernel", "--resume", ran.json["run"]).out.partition("Undo with: evolve ")[2]
    assert cli(*undo.split()).code == 0
    assert "Not active" in cli("prompt", "microkernel", "--resume", ran.json["run"]).out


def test_a_dry_run_forecasts_and_spends_nothing(serve, evolve):
    server = serve(pupil())
    small, large = (evolve(server, "--dry-run", "--items", items).json for items in (40, 160))
    assert (server.chats, Path("output").exists()) == ([], False)
    assert small["calls"] == 100 + 2 * 40
    assert small["detectable_gain"] > large["detectable_gain"] > 0


@pytest.mark.parametrize("content", [b"", b'{"problem": "caf\xe9", "answer": "1"}', b'{"problem": "No answer?"}'])
def test_a_bad_data_file_is_named_and_nothing_else_is_read(serve, evolve, content):
    Path("problems.jsonl").write_bytes(content)
    server = serve(pupil())
    ran = evolve(server)
    assert (ran.code, "problems.jsonl" in ran.err, server.chats) == (2, True, [])


def test_the_result_is_the_same_at_any_concurrency(serve, evolve, manifest):
    server = serve(pupil())
    one, many = (manifest(evolve(server, "--concurrency", n, "--home", f"home{n}")) for n in (1, 16))
    assert all(one[key] == many[key] for key in ("candidate", "optimizer", "pairs", "checks"))


def test_the_python_api_raises_ordinary_errors(serve):
    options = {"model": "openai/scripted", "data": write_problems(), "effort": "quick"}
    assert evolution.evolve("microkernel", api_base=serve(pupil()).url, **options).verdict == "promote"
    with pytest.raises(evolution.EvolutionError, match="401"):
        evolution.evolve("microkernel", api_base=serve(lambda chat: Fault(401)).url, **options)
    with pytest.raises(evolution.EvolutionError, match="max_call"):
        evolution.solve("What is 1 + 1?", max_call=3)
