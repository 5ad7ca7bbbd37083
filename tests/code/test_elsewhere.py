import shop

from evolution.code.lab import Lab
from evolution.code.mirror import current
from evolution.models.budget import Limits
from evolution.models.engine import Engine
from evolution.models.journal import Journal


def test_a_node_without_the_drivers_files_gets_the_same_results(lab, monkeypatch):
    folder, addresses = current.get().folder, []

    def offload(address, function, *arguments):
        addresses.append(address)
        hidden = folder.rename(folder.with_suffix(".hidden"))
        try:
            return function(*arguments)
        finally:
            hidden.rename(folder)

    monkeypatch.setattr("evolution.models.cluster.offload", offload)
    engine = Engine("run", Journal(None), {}, Limits(), 1)
    engine.cluster = "127.0.0.1:6379"
    files = {"prices.py": shop.SOURCE}
    results = Lab(lab.subject, engine).repro(files)
    assert results.named("failed") == [shop.REPRO]
    assert (results, addresses) == (lab.repro(files), [engine.cluster])
