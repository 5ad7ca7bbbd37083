"""A result as one HTML page, which holds no script and asks for nothing else."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from evolution.models.events import Notice
from evolution.pipeline.comparing import Comparison
from evolution.pipeline.reporting import SolveRun, VerifyRun, flipped, gain
from evolution.report import diffs, wording
from evolution.report.outline import Reported, finding, outline
from evolution.report.page import graphs, plots
from evolution.report.page.mathml import typeset
from evolution.report.text import counted, inert, tone
from evolution.store.bench import Bench
from evolution.store.manifest import Manifest

_TEMPLATES = {Manifest: "evolution", SolveRun: "solve", VerifyRun: "verify", Bench: "bench", Comparison: "compare"}
_MOST_ROWS = 500


def render(result: Reported, shown: Sequence[Any] = (), notices: Sequence[Notice] = ()) -> str:
    """`shown` holds the items that have been disclosed: an evolution's flips, or a verification's solutions."""
    template = _environment().get_template(f"{_TEMPLATES[type(result)]}.html")
    return template.render(it=result, gist=outline(result), shown=shown, notices=notices)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__name__),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_inert,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"math": typeset, "tone": tone, "counted": counted, "gain": gain, "finding": finding}
    environment.globals |= {"plots": plots, "graphs": graphs, "wording": wording, "diffs": diffs.diffs}
    environment.globals |= {"flipped": flipped, "most_rows": _MOST_ROWS}
    return environment


def _inert(value: object) -> object:
    return inert(value) if isinstance(value, str) and not isinstance(value, Markup) else value
