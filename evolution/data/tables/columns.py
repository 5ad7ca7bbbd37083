"""Which of a user's columns holds which field."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evolution.data.tables.files import Place
from evolution.errors import InputError


@dataclass(frozen=True)
class Schema:
    """Each field's usual column names, in groups. An earlier group wins; two names of one group are ambiguous."""

    aliases: Mapping[str, Sequence[str]]
    required: tuple[str, ...]


class Fit(NamedTuple):
    """How much some names look like the header; the greatest is the best."""

    complete: bool = False
    fields: int = 0
    width: int = 0
    """Ranks only incomplete headers, so that an error speaks of the likeliest."""


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


class Columns:
    """A schema together with the columns that the user has named. Naming none for a field switches it off."""

    def __init__(self, schema: Schema, named: Mapping[str, str]) -> None:
        if unknown := named.keys() - schema.aliases.keys():
            raise InputError(
                f"There is no field {min(unknown)!r} to name a column for. Use: {', '.join(schema.aliases)}."
            )
        taken = {_plain(column) for column in named.values()}
        self._groups = {
            field: [{_plain(name) for name in group.split()} - taken for group in groups]
            for field, groups in schema.aliases.items()
        } | {field: [{_plain(column)} - {""}] for field, column in named.items()}
        self._needed = {field: field for field in schema.required} | {
            f: column for f, column in named.items() if column
        }

    def fit(self, names: Sequence[str]) -> Fit:
        found = self._candidates(names)
        complete = found.keys() >= self._needed.keys()
        return Fit(complete, len(found), 0 if complete else sum(map(bool, names)))

    def locate(self, names: Sequence[str], place: Place) -> dict[str, int]:
        """The position of each field that is present."""
        found = self._candidates(names)
        for field, column in self._needed.items():
            if field not in found:
                seen = ", ".join(repr(name[:30]) for name in names[:20] if name) or "nothing"
                raise place.error(
                    f"no column {column!r} among {seen}. Add it, or name the column that holds the {field}."
                )
        for field, positions in found.items():
            if len(positions) > 1:
                rivals = " and ".join(repr(names[position]) for position in positions)
                raise place.error(f"columns {rivals} could each be the {field}. Rename one, or name the one to use.")
        return {field: positions[0] for field, positions in found.items()}

    def _candidates(self, names: Sequence[str]) -> dict[str, list[int]]:
        plain = [_plain(name) for name in names]
        found: dict[str, list[int]] = {}
        for field, groups in self._groups.items():
            for group in groups:
                if positions := [position for position, name in enumerate(plain) if name in group]:
                    found.setdefault(field, positions)
        return found
