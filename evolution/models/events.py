"""What a run did to regulate itself. The log is for people to read, and steers nothing."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from pydantic import ValidationError

from evolution.records import Record

EVENTS = "events.jsonl"


class Notice(Record):
    kind: str
    detail: str
    time: datetime


def read_events(folder: Path) -> list[Notice]:
    """The log in a run's folder. A line that a kill left unfinished is passed over."""
    path, notices = folder / EVENTS, []
    for line in path.read_bytes().splitlines() if path.exists() else ():
        with suppress(ValidationError):
            notices.append(Notice.model_validate_json(line))
    return notices


class EventLog:
    """Adds to the log in a run's folder. A resumed run meets its earlier events again, and does not repeat them."""

    def __init__(self, folder: Path, show: Callable[[Notice], None]) -> None:
        self._path, self._show = folder / EVENTS, show
        self._earlier = {(notice.kind, notice.detail) for notice in read_events(folder)}
        self._lock = threading.Lock()

    def __call__(self, kind: str, detail: str) -> None:
        if (kind, detail) in self._earlier:
            return
        notice = Notice(kind=kind, detail=detail, time=datetime.now(UTC))
        with self._lock, self._path.open("ab") as log:
            log.write(notice.model_dump_json().encode() + b"\n")
        self._show(notice)
