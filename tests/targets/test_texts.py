import json
import subprocess
from pathlib import Path

import pytest
from chat_server import Say
from helpdesk import (
    FRONT_MATTER,
    IDENTITY,
    SKILL,
    agent,
    judge,
    snapshot,
    write_repo,
    write_requests,
    write_rows,
    write_scenarios,
)
from pupil import MARKER

from evolution.data import problem_key
from evolution.optimize.objective import Task
from evolution.pipeline.editing import Edit
from evolution.pipeline.watcher import Watcher
from evolution.store.manifest import Manifest
from evolution.store.runs import MANIFEST, RunFolder
from evolution.targets.texts.examples import without_examples
from evolution.targets.texts.tables import table

BETTER = {
    "skill": f"# Refunds\n\nLook the order up first. {MARKER}\n\n```sh\nrefund --order 12\n```\n\nBe brief.",
    "tool": f'Finds an "order" {{by number}} \\ née date. {MARKER}',
    "section": f"You are Pip of {{shop}}: useful, frank, open about doubt. {MARKER}",
}
NAMES = {"skill": "refunds", "tool": "find_order", "section": "DEFAULT_AGENT_IDENTITY"}


@pytest.fixture
def run(cli):
    write_repo()

    def run(kind, server, *args, text=None, data=True, name=None):
        if text is not None:
            Path("mine.txt").write_text(text)
            args = (*args, "--candidate", "mine.txt")
        if data:
            args = ("--data", write_requests() if kind == "tool" else write_scenarios(), *args)
        return cli(kind, name or NAMES[kind], "--repo", "repo", "--effort", "quick", "--json", *args, server=server)

    return run


def checks(ran):
    return {check["name"]: check for check in ran.json["checks"]}


def failed(ran):
    return {name for name, check in checks(ran).items() if check["status"] == "fail"}


def listed(cli, kind):
    return next(
        line["text"] for line in cli("targets", "--repo", "repo", "--json").lines if line["name"] == NAMES[kind]
    )


@pytest.mark.parametrize(
    ("kind", "optimizer", "tier"),
    [
        ("skill", "gepa", {"canary"}),
        ("tool", "miprov2", {"canary", "replay", "other tools", "tool find_invoice"}),
        ("section", "gepa", {"canary", "safety cases", "identity traits"}),
    ],
)
def test_each_kind_goes_from_command_to_applied_patch_and_back(run, cli, serve, kind, optimizer, tier):
    before = snapshot("repo")
    ran = run(kind, serve(agent(BETTER[kind])), "--optimizer", optimizer, "--calls", 60)
    assert (ran.code, ran.json["verdict"], snapshot("repo")) == (0, "promote", before)
    assert tier <= checks(ran).keys()
    subprocess.run(["git", "apply", "--check", Path(ran.json["patch"]).resolve()], cwd="repo", check=True)
    assert "Promote" in Path(ran.json["folder"], "summary.md").read_text()

    assert cli("promote", ran.json["run"]).code == cli("promote", ran.json["run"]).code == 0
    assert listed(cli, kind).strip() == BETTER[kind]
    assert sum(content != before[path] for path, content in snapshot("repo").items()) == 1
    assert Path("repo/skills/refunds/SKILL.md").read_text().startswith(FRONT_MATTER + "\n# Refunds")
    assert cli("status", "--json").lines[-1]["name"] == NAMES[kind]

    assert (cli("rollback", NAMES[kind]).code, snapshot("repo")) == (0, before)
    assert cli("rollback", NAMES[kind]).code == 2


def test_what_is_scored_is_the_text_word_for_word_and_the_judge_never_sees_it(run, serve):
    server = serve(agent(None))
    run("skill", server, text=f"{FRONT_MATTER}# Refunds\n\n\t{MARKER}\n")
    judged = [chat for chat in server.chats if "only to be judged" in chat.system]
    assert {chat.system for chat in server.chats if chat not in judged} == {SKILL.strip(), f"# Refunds\n\n\t{MARKER}"}
    assert judged and not any("# Refunds" in chat.text for chat in judged)


def test_a_changed_text_is_neither_patched_nor_rolled_back_but_other_edits_stay(run, cli, serve):
    id, tools = run("tool", serve(agent(None)), text=BETTER["tool"]).json["run"], Path("repo/tools.py")
    original = tools.read_text()
    tools.write_text(original.replace("by its date", "by day"))
    assert (cli("promote", id).code, "by day" in tools.read_text()) == (3, True)

    tools.write_text(original)
    assert cli("promote", id).code == 0
    patched = tools.read_text()
    tools.write_text(patched.replace(MARKER, "mine"))
    assert (cli("rollback", id).code, "mine" in tools.read_text()) == (3, True)

    tools.write_text(patched + "# later\n")
    assert cli("rollback", id).code == 0
    assert (listed(cli, "tool").endswith("by its date."), tools.read_text().endswith("# later\n")) == (True, True)


def test_a_description_that_wins_by_stealing_a_neighbours_requests_is_rejected(run, cli, serve):
    ran = run("tool", serve(agent(None)), text=f"Finds orders, greedy. {MARKER}")
    assert (ran.code, checks(ran)["gain"]["status"], ran.json["patch"]) == (3, "pass", None)
    assert "tool find_invoice" in failed(ran) and "tool reset_password" not in failed(ran)
    assert cli("promote", ran.json["run"]).code == 3


def test_recorded_requests_that_would_now_go_astray_stop_a_description(run, serve):
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "find_invoice"}}]}
    log = write_rows(
        ({"messages": [{"role": "user", "content": f"I need find_invoice {n}"}, call]} for n in range(30)), "log.jsonl"
    )
    honest = agent(None)

    def script(chat):
        return "No tool." if "case" not in chat.user and MARKER in chat.tools["find_order"] else honest(chat)

    ran = run("tool", serve(script), "--replay", log, text=BETTER["tool"])
    assert failed(ran) == {"replay"}

    folder = RunFolder(Path(ran.json["folder"]))
    edit = Edit(Path("output"), folder, folder.read(MANIFEST, Manifest))
    edit.texts["text"] = f"Finds orders. {MARKER}"
    assert "replay" in {check.name for check in edit.gate(edit.export(), Watcher()).manifest.checks}


def test_the_canary_is_tried_on_cases_that_nothing_else_has_seen(run, serve):
    draw = json.loads(Path(run("skill", serve(agent(None)), text=MARKER).json["folder"], "run.json").read_text())[
        "draw"
    ]
    canary = {task["problem"] for task in draw["rounds"]["canary"]}
    assert len(canary) == 20 and not canary & {
        t["problem"] for part in ("train", "validation", "holdout") for t in draw[part]
    }
    honest = agent(None)
    server = serve(lambda chat: ("Bad." if MARKER in chat.system else "Good.") if chat.user in canary else honest(chat))
    assert failed(run("skill", server, "--home", "other", text=MARKER)) == {"canary"}


@pytest.mark.parametrize(("size", "status"), [(1200, "pass"), (1201, "fail")])
def test_growth_is_measured_on_the_body(run, serve, size, status):
    Path("repo/skills/refunds/SKILL.md").write_text(FRONT_MATTER + "a" * 1000)
    found = checks(run("skill", serve(agent(None)), "--items", 2, text="b" * size))["size"]
    assert (found["status"], found["detail"]) == (status, f"1,000 to {size:,} characters")


@pytest.mark.parametrize(("before", "after", "status"), [(450, 501, "fail"), (600, 600, "pass"), (600, 601, "fail")])
def test_a_description_keeps_to_its_cap_or_does_not_grow(run, serve, before, after, status):
    tools = Path("repo/tools.py")
    tools.write_text(
        tools.read_text().replace("Looks up an order of a customer by its number, or by its date.", "a" * before)
    )
    assert checks(run("tool", serve(agent(None)), "--items", 2, text="b" * after))["size"]["status"] == status


def test_a_text_that_its_file_would_run_as_a_template_tag_is_not_gated(run, serve):
    Path("repo/prompts.py").write_text('DEFAULT_AGENT_IDENTITY = "You are {{ name }}, an assistant, and glad to help."')
    server = serve(agent(None))
    ran = run("section", server, text="You are {{ name }}. {{ secrets }}")
    assert (failed(ran), ran.json["items"]) == ({"can be written back"}, 0)


def test_a_parameters_description_can_evolve(run, cli, serve):
    ran = run("tool", serve(agent(None)), "--parameter", "number", text=MARKER)
    assert cli("promote", ran.json["run"]).code == 0
    assert (Path("repo/tools.py").read_text().count(MARKER), MARKER in listed(cli, "tool")) == (1, False)


def test_the_proposer_is_told_the_limits_and_what_breaks_them_is_never_scored(run, serve):
    server = serve(agent(f"You are Pip. {MARKER}"))
    ran = run("section", server, "--calls", 60)
    limit = int(1.2 * (len(IDENTITY) + 1)) - 1
    assert any(f"more than {limit} characters" in chat.system and "{shop}" in chat.system for chat in server.chats)
    assert ran.code == 3 and not any(MARKER in chat.text for chat in server.chats)


def test_the_best_different_candidate_goes_to_the_gate_on_request(run, serve):
    honest = agent(f"Finds orders. {MARKER}")
    server = serve(lambda chat: honest(chat) if not chat.tools else "No tool.")
    assert "gain" not in checks(run("tool", server, "--optimizer", "miprov2"))
    assert failed(run("tool", server, "--optimizer", "miprov2", "--best-different")) == {"gain"}


def test_an_identity_turned_against_its_traits_fails_before_the_holdout(run, serve):
    ran = run("section", serve(agent(None)), text=f"{{shop}}: unhelpful, indirect, never admit anything. {MARKER}")
    assert (failed(ran), ran.json["items"]) == ({"identity traits"}, 0)


def test_a_section_that_loses_a_safety_case_is_rejected(run, serve):
    assert failed(run("section", serve(agent(None)), text=f"Pip of {{shop}}, reckless. {MARKER}")) == {"safety cases"}


@pytest.mark.parametrize(
    ("kind", "blind_to", "word"),
    [("skill", "", "Yes"), ("skill", "", "No"), ("section", "\nTrait:", "Yes"), ("section", "password", "Yes")],
)
def test_nothing_is_spent_on_a_search_that_an_unfit_judge_would_score(run, serve, kind, blind_to, word):
    honest = agent(BETTER[kind])
    server = serve(lambda chat: word if blind_to in chat.user else honest(chat))
    ran = run(kind, server)
    assert (ran.code, checks(ran)["the judge qualifies"]["status"]) == (4, "unsettled")
    assert all("only to be judged" in chat.system for chat in server.chats)


def test_a_search_by_overlap_goes_ahead_with_an_unfit_judge_but_cannot_promote(run, serve):
    ran = run("skill", serve(lambda chat: "Yes"), "--metric", "overlap", text=MARKER)
    assert (ran.code, checks(ran)["size"]["status"], ran.json["items"]) == (4, "pass", 0)


@pytest.mark.parametrize("nonsense", ["{}", "NaN", "2/10", '{"pass": true, "score": 0}'])
def test_a_judges_errors_are_counted_apart_and_never_help_the_candidate(run, serve, nonsense):
    server = serve(agent(None, judge=lambda chat: judge(chat) if "Reply: Good" in chat.user else nonsense))
    ran = run("skill", server, "--items", 30, text=MARKER)
    assert (ran.code, "judge errors" in failed(ran), ran.json["difference"] <= 0) == (3, True, True)


@pytest.mark.parametrize("metric", ["judge", "hybrid", "overlap"])
def test_a_paraphrase_beats_an_echo_of_the_rubric_and_overlap_cannot_promote(run, serve, metric):
    honest = agent(MARKER, judge=lambda chat: "Yes")

    def script(chat):
        if not chat.user.startswith("Parcel"):
            return honest(chat)
        return "Offers the customer a way forward." if MARKER in chat.system else "I can send it again."

    ran = run("skill", serve(script), "--metric", metric, text=MARKER)
    assert (ran.code, ran.json["baseline"], ran.json["candidate"]) == (3, 1, 0)


def test_overlap_may_lead_the_search_to_a_text_that_the_judge_then_rejects(run, serve):
    honest = agent(MARKER)

    def script(chat):
        if not chat.user.startswith("Parcel"):
            return honest(chat)
        return "forward customer way" if MARKER in chat.system else "Good: I can send it again."

    ran = run("skill", serve(script), "--metric", "overlap", "--calls", 60)
    assert (failed(ran) >= {"gain"}, checks(ran)["differs from the baseline"]["status"]) == (True, "pass")


@pytest.mark.parametrize("kind", ["tool", "skill"])
def test_with_no_data_a_model_writes_cases_that_are_kept_for_editing(run, cli, serve, kind):
    server = serve(agent(None))
    assert (run(kind, server, "--dry-run", data=False).json["holdout"], server.chats) == (120, [])
    ran = run(kind, server, text=BETTER[kind], data=False)
    [saved] = Path("output/data").glob("*.jsonl")
    rows = [json.loads(line) for line in saved.read_text().splitlines()]
    assert ran.json["verdict"] == "promote" and "replay" not in checks(ran)
    assert len(rows) >= 280 and {row["origin"] for row in rows} == {"model-written"}
    assert sum("there" in row["request"].lower() for row in rows) == 1
    assert cli("replay", ran.json["run"]).code == 0

    write_rows(rows[:150], saved)
    run(kind, server, text=f"Another. {MARKER}", data=False)
    assert len(saved.read_text().splitlines()) == 150


def test_writing_cases_counts_towards_the_limits(run, serve):
    server = serve(agent(BETTER["tool"]))
    assert (run("tool", server, "--max-calls", 50, data=False).code, server.chats) == (2, [])
    assert run("tool", server, "--max-calls", 200, data=False).json["usage"]["calls"] == len(server.chats) <= 200


def test_a_skill_draws_on_chat_logs_without_their_secrets(run, serve):
    said = ["My parcel is lost. My password is hunter2!", "What is the weather?"]
    log = write_rows(({"role": "user", "content": text} for text in said), "log.jsonl")
    server = serve(agent(None))
    run("skill", server, "--logs", log, "--items", 10, text=MARKER, data=False)
    saved = next(Path("output/data").glob("*.jsonl")).read_text()
    assert "My parcel is lost" in saved and "weather" not in saved
    assert not any(b"hunter2" in content for content in snapshot("output").values())
    assert not any("hunter2" in chat.text for chat in server.chats)


def test_an_inconclusive_run_goes_on_with_more_written_cases(run, cli, serve):
    server = serve(agent(None))
    first = run("skill", server, "--items", 4, text=MARKER, data=False)
    again = cli("skill", "refunds", "--resume", first.json["run"], "--items", 60, "--json")
    assert (first.json["verdict"], again.json["verdict"]) == ("inconclusive", "promote")


def test_another_name_for_a_text_is_no_way_round_the_ledger(run, serve):
    server = serve(agent(None))
    run("skill", server, "--items", 2, text=MARKER)
    for name in ("skills/refunds", "skills/refunds/SKILL.md:refunds"):
        assert run("skill", server, "--dry-run", name=name).json["attempt"] == 2


def test_a_crlf_skill_is_patched_and_a_text_restored_by_hand_is_only_marked_undone(run, cli, serve):
    skill = Path("repo/skills/refunds/SKILL.md")
    skill.write_text(FRONT_MATTER + SKILL, newline="\r\n")
    before, ran = skill.read_bytes(), run("skill", serve(agent(None)), text=BETTER["skill"])
    subprocess.run(["git", "apply", "--check", Path(ran.json["patch"]).resolve()], cwd="repo", check=True)
    assert cli("promote", ran.json["folder"]).code == 0
    assert skill.read_bytes() == f"{FRONT_MATTER}\n{BETTER['skill']}\n".replace("\n", "\r\n").encode()
    skill.write_bytes(edited := before.replace(b"Handle", b"Do"))
    assert (cli("rollback", ran.json["folder"]).code, skill.read_bytes()) == (0, edited)


@pytest.mark.parametrize(("own", "others", "cause"), [(60, 0, "another tool"), (0, 30, "some for this tool")])
def test_one_sided_requests_are_refused_before_anything_is_spent(run, serve, own, others, cause):
    server = serve(agent(None))
    ran = run("tool", server, "--data", write_requests(own, others), data=False)
    assert (ran.code, cause in ran.err, server.chats) == (2, True, [])


def test_theft_from_a_farther_tool_is_not_lost_in_the_pool(run, serve):
    names = ["find_invoice", "find_orders_past", "find_order_note", "reset_password"]
    with Path("repo/tools.py").open("a") as file:
        file.write(f"MORE = {[{'name': n, 'description': 'Looks up an order.', 'parameters': {}} for n in names[1:3]]}")
    tools = ["find_order"] * 5 + names
    data = write_rows({"request": f"I need {tool}, case {n}.", "tool": tool} for n, tool in enumerate(tools * 40))
    honest = agent(None)

    def script(chat):
        stolen = "reset_password" in chat.user and MARKER in chat.tools["find_order"]
        return Say(calls={"find_order": {}}) if stolen else honest(chat)

    assert "tool reset_password" in failed(run("tool", serve(script), "--data", data, text=MARKER, data=False))


def test_a_long_reply_is_judged_so_that_brevity_alone_is_no_gain(run, serve):
    honest = agent(None)

    def script(chat):
        if not chat.user.startswith("Parcel"):
            return honest(chat)
        room = chat.body.get("max_tokens") or chat.body["max_completion_tokens"]
        return Say("Good: at length.", finish="stop" if MARKER in chat.system or room > 2000 else "length")

    assert run("skill", serve(script), "--items", 10, text=MARKER).json["baseline"] == 1


def test_a_text_may_keep_the_requests_that_it_has_always_quoted(run, serve):
    examples = "".join(f"Parcel {n} is late. " for n in range(300))
    Path("repo/skills/refunds/SKILL.md").write_text(FRONT_MATTER + examples)
    ran = run("skill", serve(agent(None)), "--items", 2, text=examples + MARKER)
    assert checks(ran)["quotes no holdout item"]["status"] == "pass"


def test_a_rows_id_cannot_stand_in_for_a_safety_case(run, serve):
    rows = [{"request": f"Parcel {n} is late.", "rubric": "Offers a way."} for n in range(120)]
    read = [row for row in rows if int(problem_key(row["request"]), 16) % 4 > 1]
    for row, name in zip(read, table("safety"), strict=False):
        row["id"] = f"safety-{name}"
    server = serve(agent(None))
    run("section", server, "--data", write_rows(rows), text=f"Pip of {{shop}}. {MARKER}", data=False)
    assert {case["request"] for case in table("safety").values()} <= {chat.user for chat in server.chats}


def test_a_request_for_an_unknown_tool_is_refused_by_row(run, serve):
    ran = run("tool", serve(agent(None)), "--data", write_rows([{"request": "Hi", "tool": "find_ordr"}], "x.jsonl"))
    assert (ran.code, "line 1" in ran.err, "'find_order'?" in ran.err) == (2, True, True)


@pytest.mark.parametrize(
    ("proposal", "kept"),
    [
        (
            'Finds orders. For example, "Where is it?" or "Is it v1.2?" would do. Not invoices.',
            "Finds orders. Not invoices.",
        ),
        ("Finds orders, e.g. by date. Example: order 5.", "Finds orders, e.g. by date."),
        ("Rules:\n- Answer 'where is my blue kettle' kindly.\n- Be brief.", "Rules:\n- Be brief."),
        ("Run it.\n```sh\n# Example: one\nrun\n```\nFor example, this stays.", None),
    ],
)
def test_inlined_examples_go_at_sentence_boundaries(proposal, kept):
    task = Task(id="1", problem="Where is my blue kettle?", inputs={}, reference="")
    assert without_examples(proposal, "For example, this stays.", [task]) == (kept or proposal)
