import pytest

from evolution.models.engine import Engine
from evolution.models.journal import Journal
from evolution.settings import Settings


@pytest.fixture
def engine(tmp_path, quick_retries):
    def make(server=None, run="run", model="openai/scripted", **options):
        settings = Settings.load(model=model, api_base=server and server.url, **options)
        return Engine(run, Journal.of(tmp_path, create=True), settings.connect(), settings.limits, settings.workers)

    return make
