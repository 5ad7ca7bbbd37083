"""The data files of this package."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads((files("evolution.targets.texts") / f"{name}.toml").read_text("utf-8"))
