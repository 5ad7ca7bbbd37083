from stats import mean, median


def test_mean():
    assert mean([1, 2, 6]) == 3


def test_median_of_an_even_number():
    assert median([1, 2, 4, 9]) == 3


def test_median_of_unordered_values():
    assert median([9, 1, 5]) == 5
