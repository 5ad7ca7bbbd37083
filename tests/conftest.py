import json
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import pytest
from chat_server import ChatServer
from pupil import MARKER, write_problems


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """No test sees a real key, endpoint or setting."""
    for name in list(os.environ):
        if re.search(r"^EVOLVE_|^(ANTHROPIC|OPENAI|AWS|AZURE)_|_(KEY|TOKEN|API_BASE|BASE_URL)$", name):
            monkeypatch.delenv(name)
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def serve():
    """Start a scripted chat server."""
    with ExitStack() as servers:

        def start(script):
            server = ChatServer(script)
            servers.callback(server.stop)
            return server

        yield start


@pytest.fixture
def quick_retries(monkeypatch):
    monkeypatch.setattr("evolution.models.engine.FIRST_WAIT", 0.001)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def json(self):
        [only] = self.lines
        return only


@pytest.fixture
def cli(capsys):
    """Run `evolve ARGS` in this process, against a server if one is given."""
    from evolution.cli import main

    def run(*args, server=None):
        model = ["--model", "openai/scripted", "--api-base", server.url] if server else []
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([*map(str, args), *model])
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def evolve(cli):
    """Run `evolve prompt microkernel --json` at quick effort on the pupil's problems."""
    data = write_problems()

    def run(server, *args, role="microkernel"):
        return cli("prompt", role, "--data", data, "--effort", "quick", "--json", *args, server=server)

    return run


@pytest.fixture
def marked_prompt(tmp_path):
    """A candidate file with which the pupil does well."""
    state = {"signature": {"instructions": f"Show one calculation. {MARKER}"}, "demos": []}
    (tmp_path / "marked.json").write_text(json.dumps({"generate": state, "revise": state}))
    return ["--candidate", "marked.json"]


@pytest.fixture
def manifest():
    return lambda ran: json.loads(Path(ran.json["folder"], "manifest.json").read_text())
