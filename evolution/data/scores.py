"""Users' files of ids and scores."""

import math
from collections.abc import Mapping
from pathlib import Path

from evolution.data.fields import ID, Ids
from evolution.data.tables import Row, Schema, read_table

_SCHEMA = Schema({"id": (*ID, "item name"), "score": ("score", "correct passed accuracy reward")}, ("id", "score"))
_OUTCOMES = {"true": "1", "false": "0"}


def read_scores(path: Path | str, columns: Mapping[str, str] | None = None) -> dict[str, float]:
    """Each id's score, from 0 to 1."""
    ids, scores = Ids(), {}
    for row in read_table(Path(path), _SCHEMA, columns):
        row.required("id")
        id = ids.of(row)
        scores[id] = _score(row, id)
    return scores


def _score(row: Row, id: str) -> float:
    text = row.text("score")
    # No score reaches a thousand, so a comma can only be a decimal mark.
    number = _OUTCOMES.get(text.lower(), text).replace(",", ".")
    try:
        score = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        score = math.nan
    if not 0 <= score <= 1:
        raise row.error(
            "score", f"of id {id!r} is not a number from 0 to 1. Correct it, or drop the id from both files."
        )
    return score
