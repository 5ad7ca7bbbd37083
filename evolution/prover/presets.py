"""How hard a search tries, and how sure it must be."""

from typing import Literal, get_args

from evolution.errors import InputError
from evolution.records import Record

Search = Literal["tree", "flat"]


class Preset(Record):
    search: Search
    bridges: int
    """Drafts in a tree search; rounds in a flat one."""
    depth: int
    techniques: int
    """Attempts at one gap. The first uses no technique."""
    revisions: int
    accept: float


PRESETS = {
    "quick": Preset(search="flat", bridges=2, depth=0, techniques=1, revisions=1, accept=0.85),
    "default": Preset(search="tree", bridges=2, depth=2, techniques=3, revisions=2, accept=0.90),
    "thorough": Preset(search="tree", bridges=3, depth=3, techniques=5, revisions=3, accept=0.95),
    "extreme": Preset(search="tree", bridges=5, depth=3, techniques=8, revisions=5, accept=0.97),
}


def choose(preset: str | Preset, search: str | None = None) -> Preset:
    """A preset by its name, with another mode of search if one is given."""
    if isinstance(preset, str):
        if preset not in PRESETS:
            raise InputError(f"There is no preset {preset!r}. Choose one of: {', '.join(PRESETS)}.")
        preset = PRESETS[preset]
    if search is not None and search not in get_args(Search):
        raise InputError(f"There is no search {search!r}. Choose one of: {', '.join(get_args(Search))}.")
    return preset.model_copy(update={"search": search or preset.search})
