"""One row of a table, and its cells read as text, numbers and flags."""

import datetime
import re
import reprlib
import unicodedata
from dataclasses import dataclass

from evolution.data.tables.files import Place
from evolution.data.tables.numbers import readings
from evolution.errors import InputError

UNCOMPUTED = object()
"""Stands for a formula whose result the workbook does not hold."""

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
# Before a group of three digits it separates thousands.
_NO_BREAK_SPACE = re.compile(r"\u00a0(?!(?<=\d.)\d{3})")
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)")
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def scrubbed(text: str) -> str:
    """Text that nobody typed into a table, such as a log's or a model's, without what `clean` would refuse."""
    return _normal(_CONTROL.sub("", _COLOUR.sub("", text)))


def _normal(text: str) -> str:
    return _NO_BREAK_SPACE.sub(" ", unicodedata.normalize("NFC", text)).replace("\r\n", "\n").strip()


def clean(text: str, place: Place) -> str:
    """Text that is the same whichever system saved it."""
    if control := _CONTROL.search(text):
        before = text[: control.start()][-20:]
        raise place.error(
            f"there is a control character, {control[0]!r}, after {before!r}. "
            "Remove it; in JSON, double LaTeX's backslashes."
        )
    return _normal(text)


@dataclass(frozen=True, slots=True)
class Row:
    """The cells of the fields whose columns are present."""

    place: Place
    cells: dict[str, object]
    decimal_mark: str | None = "."

    def error(self, field: str, complaint: str) -> InputError:
        return self.place.error(f"the {field} {reprlib.repr(self.cells[field]):.120} {complaint}")

    def text(self, field: str) -> str:
        """The cell as text; empty if the cell is, or if there is no such column."""
        match value := self.cells.get(field):
            case None | "":
                return ""
            case str() if _SPREADSHEET_ERROR.fullmatch(value):
                raise self.error(field, "is a spreadsheet's error. Repair the formula.")
            case str():
                return clean(value, self.place)
            case bool():
                return str(value).lower()
            case int() | float():
                return str(value).removesuffix(".0")
            case datetime.date() | datetime.time() | datetime.timedelta():
                raise self.place.error(f"the {field} was saved as a date or time ({value}). Format the cell as text.")
            case _ if value is UNCOMPUTED:
                raise self.place.error(f"the {field} is a formula with no saved result. Replace it with its value.")
        raise self.error(field, "is not a single value. Give text or a number.")

    def required(self, field: str) -> str:
        if text := self.text(field):
            return text
        raise self.place.error(f"the {field} is empty. Fill it in, or delete the row.")

    def plain_number(self, field: str) -> str:
        """The cell spelled plainly if it is a number, and otherwise as it stands."""
        text = self.text(field)
        found = readings(text)
        if self.decimal_mark is None and found and ("," in text or len(set(found.values())) > 1):
            raise self.error(
                field,
                "is ambiguous, for the file does not show whether its decimal mark is a point or a comma. "
                "Use one mark throughout and no thousands separators, or save the file as xlsx.",
            )
        return found.get(self.decimal_mark or ".", text)

    def flag(self, field: str) -> bool | None:
        """True or false; None if the cell is empty."""
        text = self.text(field).lower()
        if text and text not in _FLAGS:
            raise self.error(field, "is neither true nor false. Write one of those.")
        return _FLAGS.get(text)
