from itertools import count
from pathlib import Path

from pupil import MARKER, pupil

from evolution.models.events import read_events


def test_stop_loss_ends_a_search_that_has_stopped_improving_and_its_best_is_gated(serve, evolve, manifest, cli):
    numbers = count()
    server = serve(pupil(marked=0.8, proposal=lambda chat: f"Show calculation {next(numbers)}. {MARKER}"))
    ran = evolve(server, "--optimizer", "gepa", "--calls", 400)
    summary = manifest(ran)["optimizer"]
    assert ran.json["verdict"] == "promote"
    assert summary["calls"] < 350
    assert len([note for note in summary["notes"] if note.startswith("Stop-loss")]) == 1
    assert [event.kind for event in read_events(Path(ran.json["folder"]))].count("stop-loss") == 1
    assert cli("replay", ran.json["folder"]).code == 0
