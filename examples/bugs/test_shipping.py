from shipping import total


def test_small_order():
    assert total([10, 20]) == 35


def test_large_order():
    assert total([80]) == 80


def test_order_at_the_threshold():
    assert total([20, 30]) == 50
