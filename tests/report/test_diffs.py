from hypothesis import given, settings
from hypothesis.strategies import lists, sampled_from

from evolution.report.diffs import by_word

TEXTS = lists(sampled_from(["one ", "two ", "three", ", ", "é", "\n"]), max_size=9).map("".join)


def test_only_the_words_that_changed_are_marked():
    diff = by_word("x", "Reply with one short sentence, and stop.", "Reply with two long sentence, and stop.")
    assert [piece for piece in diff.pieces if piece.mark != "same"] == [("removed", "one short"), ("added", "two long")]
    assert diff.counts == "+2 −2 words"


def test_a_long_text_is_folded_around_its_change():
    lines = [f"Rule {n} holds.\n" for n in range(2000)]
    diff = by_word("x", "".join(lines), "".join(lines).replace("Rule 900 holds", "Rule 900 lapses"))
    assert [piece.mark for piece in diff.pieces if piece.mark != "same"] == ["skipped", "removed", "added", "skipped"]
    assert sum(len(piece.text) for piece in diff.pieces) < 400


@settings(deadline=None)
@given(TEXTS, TEXTS)
def test_both_texts_can_be_read_back_from_the_diff(before, after):
    pieces = by_word("x", before, after).pieces
    assert "".join(text for mark, text in pieces if mark != "removed") == after
    assert "".join(text for mark, text in pieces if mark != "added") in (before, before + "\n")


def test_a_long_text_with_a_change_on_every_line_is_still_compared_by_word():
    before = "".join(f"Rule {n} holds in every case.\n" for n in range(1000))
    assert by_word("x", before, before.replace("holds", "lapses")).counts == "+1,000 −1,000 words"
