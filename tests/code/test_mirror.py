import subprocess
import sys
import time
from pathlib import Path

import pytest
import shop

from evolution.code import mirror as mirrors
from evolution.code.mirror import mirrored, uncommitted
from evolution.code.sandbox import find_python, furnished
from evolution.code.subject import Sandbox
from evolution.code.testing import Request, run_tests
from evolution.errors import InputError


def test_the_copy_is_the_checkout_as_it_stands_without_its_clutter(repo):
    extra = {".gitignore": "*.log\n_version.py\n", "a.log": "", ".env": "KEY=1", "_version.py": "", "home/run.json": ""}
    for path, text in (extra | {"env/pyvenv.cfg": "", "env/lib.py": "", "prices.py": "# edited\r\n"}).items():
        (repo / path).parent.mkdir(exist_ok=True)
        (repo / path).write_bytes(text.encode())
    (repo / "test_prices.py").unlink()
    shop.make(repo / "nested")
    with mirrored(repo, without=repo / "home") as mirror, mirror.worktree({}) as root:
        top = {path for path in mirror.paths if not path.startswith("nested/")}
        assert top == {".gitignore", "_version.py", "prices.py", "pytest.ini", "test_repro.py"}
        assert top - set(uncommitted(repo, mirror)) == {"pytest.ini"}
        assert (root / "prices.py").read_bytes() == b"# edited\r\n"
        assert (root / "nested/prices.py").read_text() == shop.SOURCE
        assert str(root) in shop.git(root, "worktree", "list")


def test_worktrees_are_removed_after_sigkill(repo, scratch, monkeypatch):
    before = shop.state(repo)
    monkeypatch.setenv("PYTHONPATH", str(Path(mirrors.__file__).parents[2]))
    program = (
        "import os, pathlib\nfrom evolution.code.mirror import mirrored\n"
        "with mirrored(pathlib.Path.cwd(), without=pathlib.Path('home')) as mirror, mirror.worktree({}) as root:\n"
        "    print(root, flush=True)\n    os.kill(os.getpid(), 9)\n"
    )
    killed = subprocess.run([sys.executable, "-c", program], cwd=repo, capture_output=True, text=True)
    assert killed.returncode == -9
    assert killed.stdout.startswith(str(scratch))
    deadline = time.monotonic() + 20
    while any(scratch.iterdir()) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not any(scratch.iterdir())
    assert shop.state(repo) == before


def test_a_repository_that_is_too_large_is_refused(repo, monkeypatch):
    monkeypatch.setattr(mirrors, "MOST_FILES", 2)
    with pytest.raises(InputError, match="Give a folder within it"), mirrored(repo, without=repo / "home"):
        pass


@pytest.mark.usefixtures("sandbox")
def test_the_repositorys_own_environment_imports_the_worktree(tmp_path):
    """Its editable install points at the checkout, where the bug still is."""
    repo = shop.make(tmp_path / "shop", **{"lib/costs.py": "PRICE = 1\n", "test_it.py": TEST_OF_COSTS})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / ".venv"], check=True)
    packages = str(Path(pytest.__file__).parents[1])
    (next(repo.glob(".venv/lib/*/site-packages")) / "shop.pth").write_text(f"{repo}/lib\n{packages}\n")
    sandbox = furnished(Sandbox(python=find_python(repo, None), readable=(packages,)))
    with mirrored(repo, without=repo / "home") as mirror:
        files, targets = {"lib/costs.py": "PRICE = 2\n"}, ("test_it.py",)
        results = run_tests(Request(mirror=mirror, repo=str(repo), sandbox=sandbox, files=files, targets=targets))
    assert results.outcomes == {"test_it.py::test_it": "passed"}


TEST_OF_COSTS = """
import os, sys, costs

def test_it():
    assert costs.PRICE == 2
    assert sys.prefix == os.path.abspath(".venv") and not os.access(".venv/bin", os.W_OK)
"""
