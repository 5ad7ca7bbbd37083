from passwords import acceptable


def test_too_short():
    assert not acceptable("1abc")


def test_no_digit():
    assert not acceptable("abcdefgh")


def test_digit_at_the_end():
    assert acceptable("abcdefg1")
