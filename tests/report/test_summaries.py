from markdown_it import MarkdownIt

from evolution.report import markdown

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
