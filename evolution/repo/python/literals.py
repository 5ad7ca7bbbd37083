"""Spelling a string as Python source. Only its marks become code, and those are fields that were there before."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from evolution.repo.templates import SURROGATE

_WORD = re.compile(r"[^ \n]{1,60} *\n*| +\n*|\n+")


@dataclass(frozen=True)
class Speller:
    quote: str
    marks: Mapping[str, str]

    def line(self, value: str) -> str:
        fields = "".join(self.marks[mark] for mark in SURROGATE.findall(value))
        other = "'" if self.quote == '"' else '"'
        # Before Python 3.12 a field cannot hold its own string's quote.
        free = [quote for quote in (self.quote, other, '"""', "'''") if quote not in fields] or [self.quote]
        quote = other if not fields and value.count(self.quote) > value.count(other) else free[0]
        return self._quoted("".join(_escaped(character, quote[0]) for character in value), quote)

    def wrapped(self, value: str, room: int) -> list[str]:
        """Literals that are joined by standing side by side. Each ends after a space or a line break."""
        lines = [""]
        for word in _WORD.findall(value):
            if lines[-1] and (lines[-1].endswith("\n") or len(self.line(lines[-1] + word)) > room):
                lines.append("")
            lines[-1] += word
        return [self.line(line) for line in lines]

    def block(self, value: str, raw: bool, continued: bool) -> str:
        """A triple-quoted literal. `continued` starts it with a backslash and a line break."""
        quote = self.quote * 3
        body = "".join(c if c in "\n\t" else _escaped(c, "") for c in value)
        if (
            raw
            and body == value.replace("\\", "\\\\")
            and quote not in value
            and not value.endswith((self.quote, "\\"))
        ):
            return "r" + self._quoted(value, quote)
        body = re.sub(rf"{self.quote}(?={self.quote * 2}|\Z)", rf"\\{self.quote}", body)
        return self._quoted("\\\n" * continued + body, quote)

    def _quoted(self, body: str, quote: str) -> str:
        if not SURROGATE.search(body):
            return quote + body + quote
        body = SURROGATE.sub(lambda mark: self.marks[mark[0]], body.replace("{", "{{").replace("}", "}}"))
        return f"f{quote}{body}{quote}"


def _escaped(character: str, quote: str) -> str:
    if character in ("\\", quote):
        return f"\\{character}"
    return character if character.isprintable() or SURROGATE.match(character) else ascii(character)[1:-1]
