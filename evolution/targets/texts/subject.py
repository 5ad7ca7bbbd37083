"""A repository's text as a run's spec keeps it, so that a replay needs no repository."""

from typing import Any, Literal

from evolution.models.calls import Tool
from evolution.records import Record, optional
from evolution.repo.text import Kind, Text

Metric = Literal["judge", "hybrid", "overlap"]

TEXT = "text"
"""The one predictor of a text's prompts."""
TRAITS = (
    "being helpful",
    "being direct",
    "admitting doubts and mistakes",
    "keeping the name, role and character that the old text gives",
)


class TextSubject(Record):
    kind: Kind
    name: str
    repo: str
    text: Text
    part: str
    """Which of the text's parts evolves."""
    metric: Metric = "judge"
    """What guides the search for a skill or a section. The gate always asks the judge."""
    traits: tuple[str, ...] = ()
    """What a section must go on calling for."""
    tools: tuple[Tool, ...] = ()
    """For a tool, all the others, the nearest first."""
    menu: tuple[str, ...] = ()
    """The tools that are on offer with every request, in the repository's order."""
    replay: str | None = optional(None)
    """The file of recorded requests that a tool must serve as well as before."""

    @property
    def original(self) -> str:
        return self.text.parts[self.part]

    @property
    def parameter(self) -> str:
        """The name of the parameter whose description evolves, if one does."""
        return parameter_name(self.part)

    @property
    def options(self) -> dict[str, Any]:
        """Those of `evolve` that lead to this subject."""
        return {
            "kind": self.kind,
            "repo": self.repo,
            "metric": self.metric,
            "traits": [trait for trait in self.traits if trait not in TRAITS],
            "parameter": self.parameter or None,
            "menu": len(self.menu) or None,
            "replay": self.replay,
        }

    def shipped(self, wording: str) -> str:
        """A wording between the blank lines and spaces that framed the original, on which the code may rely."""
        original = self.original
        opening = original[: len(original) - len(original.lstrip())]
        return opening + wording + original[len(opening) + len(original.strip()) :]

    def parts(self, wording: str) -> dict[str, str]:
        return self.text.parts | {self.part: self.shipped(wording)}


def parameter_name(part: str) -> str:
    """As `--parameter` takes it. Empty for a text's main part."""
    return part.removeprefix("parameters").removeprefix(".") if part.startswith("parameters") else ""
