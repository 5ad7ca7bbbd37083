from options import with_defaults


def test_given_options_win():
    assert with_defaults({"verbose": True})["verbose"] is True


def test_defaults_stay():
    with_defaults({"retries": 9})
    assert with_defaults({})["retries"] == 3
