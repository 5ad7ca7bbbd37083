"""Options that several commands share, and the one place where errors become messages and exit codes."""

import inspect
import signal
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from typer import Option

from evolution.errors import EvolutionError, InputError

RoleName = Literal["microkernel", "explorer", "verifier", "bridge"]

Json = Annotated[bool, Option("--json", help="Print only JSON, one object a line.")]
Home = Annotated[Path | None, Option(help="Where runs and the registry are kept. [default: ./output]")]
Domain = Annotated[Literal["math", "physics"] | None, Option(help="[default: math]")]
Seed = Annotated[int | None, Option(help="[default: 0]")]
Run = Annotated[str, typer.Argument(help="A run's id, or its folder.")]
Resume = Annotated[str | None, Option(metavar="RUN", help="Go on with a run, without paying again.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what to expect, and spend nothing.")]
Memory = Annotated[bool | None, Option("--memory/--no-memory", help="Recall lessons of earlier runs. [default: off]")]
Rerank = Annotated[bool | None, Option("--rerank/--no-rerank", help="Have the model order them. [default: off]")]
Columns = Annotated[list[str] | None, Option("--column", metavar="FIELD=NAME", help="Name a column of the file.")]

_SETTINGS = {
    "model": Annotated[str | None, Option(help="A LiteLLM name, local:GGUF or command:ARGV. [default: embedded]")],
    "judge_model": Annotated[str | None, Option(help="Runs the verifier. [default: --model]")],
    "api_base": Annotated[
        str | None, Option(metavar="URL", help="The model's server, or several with commas between.")
    ],
    "domain": Domain,
    "seed": Seed,
    "concurrency": Annotated[int | None, Option(help="Calls in flight. [default: 8; 1 for a local model]")],
    "timeout": Annotated[float | None, Option(help="Seconds that one request may take. [default: 300]")],
    "ray": Annotated[str | None, Option(metavar="ADDRESS", help="Run a local model and tests on this Ray cluster.")],
    "max_calls": Annotated[int | None, Option(help="Hard limit on requests, failed ones included.")],
    "max_tokens": Annotated[int | None, Option(help="Hard limit on tokens, in and out.")],
    "max_cost": Annotated[float | None, Option(help="Hard limit in dollars.")],
    "max_minutes": Annotated[float | None, Option(help="No call starts after this.")],
    "home": Home,
}

_EXITS = {"reject": 3, "flawed": 3, "unsolved": 3, "inconclusive": 4, "unverified": 4}


def exit_code(*outcomes: str) -> int:
    """Of several outcomes, a definite failure counts before an open question."""
    return min((_EXITS[outcome] for outcome in outcomes if outcome in _EXITS), default=0)


def command(
    group: typer.Typer, shared: Mapping[str, tuple[Any, Any]] | None = None
) -> Callable[[Callable[..., int]], Any]:
    """Register a function that returns an exit code. If it takes `**settings`, it gets the model and limit options.

    `shared` gives further ones that it gets there, each with its annotation and default.
    """
    options = {**(shared or {}), **{name: (annotation, None) for name, annotation in _SETTINGS.items()}}

    def register(function: Callable[..., int]) -> Any:
        @wraps(function)
        def run(**arguments: Any) -> None:
            try:
                code = function(**arguments)
            except (EvolutionError, OSError, KeyboardInterrupt) as error:
                code = _complain(error)
            raise typer.Exit(code)

        own = list(inspect.signature(function).parameters.values())
        if own[-1].kind is inspect.Parameter.VAR_KEYWORD:
            keyword = inspect.Parameter.KEYWORD_ONLY
            own[-1:] = [inspect.Parameter(name, keyword, annotation=a, default=d) for name, (a, d) in options.items()]
        run.__signature__ = inspect.Signature(own)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return group.command()(run)

    return register


def named_columns(pairs: list[str] | None) -> dict[str, str] | None:
    for pair in pairs or ():
        if "=" not in pair:
            raise InputError(f"--column {pair} needs the form FIELD=NAME, as in --column problem=Prompt.")
    return dict(pair.split("=", 1) for pair in pairs) if pairs else None


def _complain(error: BaseException) -> int:
    from evolution.cli.output import tell

    interrupted = isinstance(error, KeyboardInterrupt)
    if interrupted:
        # Should a call still be in flight, one more Ctrl-C ends the process at once. The journal is safe from that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    tell("\n".join(["Interrupted." if interrupted else f"Error: {error}", *getattr(error, "__notes__", ())]))
    return 130 if interrupted else getattr(error, "exit_code", 1)
