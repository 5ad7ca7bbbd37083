"""Options with defaults."""

DEFAULTS = {"retries": 3, "verbose": False}


def with_defaults(given):
    options = DEFAULTS
    options.update(given)
    return options
