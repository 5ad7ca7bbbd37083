import shutil
import sys
import tempfile

import pytest
import shop

from evolution.code.examiner import Examiner
from evolution.code.lab import Lab
from evolution.code.mirror import mirrored
from evolution.code.sandbox import furnished
from evolution.code.subject import CodeSubject, Sandbox
from evolution.models.budget import Limits
from evolution.models.engine import Engine
from evolution.models.journal import Journal


@pytest.fixture
def repo(tmp_path):
    return shop.make(tmp_path / "my shop")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where worktrees are made."""
    (folder := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.fixture
def repair(cli, repo, sandbox):
    """Run `evolve code` on the shop."""

    def run(*args, server=None, repro=shop.REPRO):
        asked = ["--repo", repo, "--bug-brief", "The discount is added.", "--repro", repro, "--repeats", 1]
        return cli("code", "prices.py", *asked, "--json", *args, server=server)

    return run


@pytest.fixture(scope="session")
def sandbox():
    if not shutil.which("bwrap"):
        pytest.skip("These tests need bubblewrap, which .ci/run installs.")
    return furnished(Sandbox(python=sys.executable, megabytes=1024))


@pytest.fixture(scope="module")
def lab(tmp_path_factory, sandbox):
    """On a shop with links that lead out of it. Its journal is shared, so the baseline's tests run once."""
    outside = tmp_path_factory.mktemp("outside")
    (outside / "secret.txt").write_text("SECRET")
    repo = shop.make(outside / "shop")
    (repo / "link.txt").symlink_to(outside / "secret.txt")
    (repo / "door").symlink_to(outside)
    with mirrored(repo, without=outside / "home") as mirror, Journal(None) as journal:
        asked = {"name": "prices.py", "brief": "The discount is added.", "repro": shop.REPRO, "mode": "agent"}
        subject = CodeSubject(
            **asked, repo=str(repo), tree=mirror.tree, files={"prices.py": shop.SOURCE}, room=5000, sandbox=sandbox
        )
        yield Lab(subject.model_copy(update={"repeats": 1}), Engine("run", journal, {}, Limits(), 1))


@pytest.fixture
def examiner(lab):
    return Examiner(lab)
