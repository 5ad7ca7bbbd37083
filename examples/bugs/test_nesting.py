from nesting import depth, flatten


def test_one_level():
    assert flatten([1, [2, 3]]) == [1, 2, 3]


def test_depth():
    assert depth([1, [2, [3]]]) == 3


def test_deep_lists():
    assert flatten([1, [2, [3, 4]]]) == [1, 2, 3, 4]
