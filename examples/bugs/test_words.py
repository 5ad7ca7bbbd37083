from words import commonest, count_words


def test_counts():
    assert count_words("a b a") == {"a": 2, "b": 1}


def test_commonest():
    assert commonest("x y y") == "y"


def test_case_is_ignored():
    assert count_words("The cat the") == {"the": 2, "cat": 1}
