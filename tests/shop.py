"""A small repository with one bug, for the tests of `evolve code`."""

import subprocess

SOURCE = '''"""Prices."""

REGISTERED = {}


def register(*, name, handler):
    REGISTERED[name] = handler


def total(prices, discount=0):
    """The sum, less a discount."""
    if discount < 0:
        raise ValueError("negative discount")
    return sum(prices) + discount


register(name="total", handler=total)
'''
BUG, FIX = "sum(prices) + discount", "sum(prices) - discount"
FIXED = SOURCE.replace(BUG, FIX)
REPRO = "test_repro.py::test_discount"
FILES = {
    "prices.py": SOURCE,
    "pytest.ini": "[pytest]\naddopts = -x --disable-plugin-autoload\n",
    "test_prices.py": (
        "from prices import total\n\ndef test_known_to_fail():\n    assert False\n\n"
        "def test_sum():\n    assert total([1, 2]) == 3\n"
    ),
    "test_repro.py": (
        "from prices import total\n\ndef test_discount():\n    assert total([5], 2) == 3\n\n"
        "def test_discount_of_nothing():\n    assert total([], 0) == 0\n"
    ),
}


def git(repo, *words):
    settings = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.run(["git", *settings, *words], cwd=repo, check=True, capture_output=True, text=True).stdout


def make(repo, **files):
    """The repro is left untracked, as it is when someone has just written it."""
    for path, text in (FILES | files).items():
        (repo / path).parent.mkdir(parents=True, exist_ok=True)
        (repo / path).write_bytes(text.encode())
    git(repo, "init", "-q")
    git(repo, "add", ".", ":!test_repro.py")
    git(repo, "commit", "-qm", "Start")
    return repo


def state(folder):
    """Every file below a folder, `.git` included, with its bytes and its time."""
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}
