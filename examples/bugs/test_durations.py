from durations import to_clock, to_seconds


def test_minutes():
    assert to_seconds("0:02:05") == 125


def test_clock():
    assert to_clock(3725) == "1:02:05"


def test_hours():
    assert to_seconds("2:00:00") == 7200
