import json
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from chat_server import ChatServer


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
