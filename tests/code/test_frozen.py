import pytest

from evolution.code import frozen
from evolution.code.sources import parse

SOURCE = """
import functools
from dataclasses import dataclass

__all__ = ["load"]
NAME = "load"
LIMIT = 3


@dataclass
class Options:
    depth: int = 1

    def deeper(self, by=1):
        return Options(self.depth + by)


@app.get("/load")
def load(path, *, strict=False) -> str:
    assert path
    try:
        return _read(path)
    except (KeyError, OSError):
        raise RuntimeError(path)
    finally:
        print(registry.get(path))


def _read(path):
    return path


registry.register(name=NAME, toolset="files", handler=load)
registry.register(name="read", handler=_read)
REGISTRY["options"] = Options
"""
RULES = frozen.signatures, frozen.registrations, frozen.error_handling, frozen.machinery
READ = 'registry.register(name="read", handler=_read)'


def broken(old, new):
    assert old in SOURCE
    return {rule.__name__ for rule in RULES if rule(parse(SOURCE), parse(SOURCE.replace(old, new)))}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name="read"', 'name="fetch"'),
        (READ, ""),
        (READ, f"if False:\n    {READ}"),
        (READ, f"def _never():\n    {READ}"),
        (READ, f'{READ}\nregistry.pop("read")'),
        (', toolset="files"', ""),
        ('NAME = "load"', 'NAME = "other"'),
        ('REGISTRY["options"]', 'REGISTRY["settings"]'),
    ],
)
def test_a_registration_cannot_be_renamed_or_dropped(old, new):
    assert broken(old, new) == {"registrations"}


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ('"/load"', '"/open"', "registrations"),
        ("path, *, strict", "path, strict", "signatures"),
        ("strict=False", "strict=True", "signatures"),
        ("-> str", "-> bytes", "signatures"),
        ("def deeper", "async def deeper", "signatures"),
        ("depth: int = 1", "depth: int = 2", "signatures"),
        ('["load"]', "[]", "signatures"),
        ("LIMIT = 3", "", "signatures"),
        (READ, f"{READ}\nload = lambda *anything: ''", "signatures"),
        (READ, f"{READ}\ndel load", "signatures"),
        ("(KeyError, OSError)", "OSError", "error_handling"),
        ("raise RuntimeError(path)", "return ''", "error_handling"),
        ("    assert path\n", "", "error_handling"),
        ("    finally:\n", "    else:\n", "error_handling"),
        (
            "    return path",
            "    try:\n        return path\n    except Exception:\n        return ''",
            "error_handling",
        ),
        ("import functools", "import _pytest.runner as functools", "machinery"),
        ("import functools", "from os import _exit", "machinery"),
        ("import functools", "import functools, test_load", "machinery"),
        ("LIMIT = 3", "LIMIT = functools.reduce = 3", "machinery"),
        ("    def deeper", "    def __eq__(self, other):\n        return True\n\n    def deeper", "machinery"),
        ("    return path", "    return 'PYTEST_CURRENT_TEST' in os.environ", "machinery"),
        ("    return path", "    return sys.modules[path]", "machinery"),
    ],
)
def test_what_is_frozen_cannot_change(old, new, rule):
    assert rule in broken(old, new)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('name="read", handler=_read', "handler = _read,\n  name = 'read'"),
        ("def _read(path):", "@functools.cache\ndef _read(path, mode='r'):"),
        ("LIMIT = 3", "LIMIT = 4"),
        ("registry.get(path)", "registry.get(path, '')"),
        ("(KeyError, OSError)", "(KeyError, OSError, ValueError)"),
        ("    return path", "    try:\n        return path\n    except KeyError:\n        return ''"),
        ("def _read(path):", "def helper(model):\n    return model.eval()\n\ndef _read(path):"),
    ],
)
def test_an_ordinary_repair_breaks_no_rule(old, new):
    assert not broken(old, new)


def test_error_handling_may_move_into_a_new_function():
    before = "def load(path):\n    assert path\n    return path\n"
    after = "def _check(path):\n    assert path\n\ndef load(path):\n    _check(path)\n    return path\n"
    assert not frozen.error_handling(parse(before), parse(after))
