import shlex
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from evolution.cli.output import show
from evolution.gate.guards import Check
from evolution.report import junit, markdown, wording

GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def test_the_summary_gives_the_verdict_and_why_before_every_check(example):
    heading, why, *_ = (text := markdown.summary(example)).split("\n\n")
    assert heading == "## Promote: microkernel (math)"
    assert f"from {example.scores[0]:.1%} to {example.scores[1]:.1%}" in why
    assert all(f"| {check.name} | pass |" in text for check in example.checks)
    assert not any(pair.id in text for pair in example.pairs)


def test_a_repair_is_summed_up_by_its_lines(evolved):
    text = markdown.summary(evolved("code", "a = 1\nb = 2\n", "a = 1\nb = 3\n", name="src/my_file.py"))
    assert "### `src/my_file.py`: +1 −1 lines" in text
    assert " a = 1\n-b = 2\n+b = 3\n" in text
    assert "holdout" not in text


def test_text_stays_text_in_markdown(evolved, awkward):
    def shape(text):
        tokens = GITHUB.parse(markdown.summary(evolved("skill", "Old.", text, name=text, detail=text)))
        return [token.type for token in tokens], [child for token in tokens for child in token.children or ()]

    blocks, inline = shape(awkward)
    assert blocks == shape("plain")[0]
    assert {token.type for token in inline} == {"text", "code_inline"}
    assert not any("@" in token.content for token in inline if token.type == "text")
    assert not any("\x1b" in token.content for token in inline)


def test_a_long_change_is_cut_to_fit_a_pull_request(evolved):
    text = markdown.summary(evolved("code", "", "a line of code\n" * 20_000))
    assert len(text) < 65_536
    assert "+20,000 −0 lines" in text


def test_junit_fails_every_check_that_did_not_pass(evolved, awkward):
    checks = [Check(name=awkward, status=status, detail=awkward) for status in ("pass", "fail", "unsettled")]
    manifest = evolved("tool", "Old.", "New.", name=awkward).model_copy(update={"checks": checks, "verdict": "reject"})
    [suite] = ElementTree.fromstring(junit.document(manifest))
    assert (suite.get("tests"), suite.get("failures")) == ("3", "2")
    assert [failure.get("type") for failure in suite.iter("failure")] == ["fail", "unsettled"]
    assert r"]]> \x1b[31m\x00\ufffe" in suite.find("testcase").get("name")


@pytest.mark.parametrize(
    ("status", "verdict", "ending"),
    [("fail", "reject", "Checks that failed: safety."), ("unsettled", "inconclusive", "Checks still open: safety.")],
)
def test_a_gain_that_a_guard_held_back_says_which(example, status, verdict, ending):
    checks = (*example.checks, Check(name="safety", status=status))
    assert wording.why(example.model_copy(update={"checks": checks, "verdict": verdict})).endswith(ending)


def test_a_file_with_crlf_reads_like_any_other(evolved):
    windows, unix = (evolved("code", f"a = 1{end}b = 2{end}", f"a = 1{end}b = 3{end}") for end in ("\r\n", "\n"))
    assert markdown.summary(windows) == markdown.summary(unix)
    assert "-a = 1\\r\n+a = 1\n" in markdown.summary(evolved("code", "a = 1\r\n", "a = 1\n"))


def test_the_command_to_paste_holds_the_runs_id_as_one_word(example):
    command = wording.replay(example.model_copy(update={"run": "one; echo two"}))
    assert shlex.split(command) == ["evolve", "replay", "one; echo two"]


def test_a_bare_string_stays_text_in_the_terminal(awkward, capsys):
    show([awkward])
    assert "\x1b" not in capsys.readouterr().out
