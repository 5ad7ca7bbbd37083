"""Results go to standard output, as JSON or for people. Everything else goes to standard error."""

import json
import sys
from collections.abc import Iterable
from typing import Any

from pydantic_core import to_jsonable_python
from rich.console import Console, RenderableType
from rich.table import Table

from evolution.report.text import inert


def emit(value: Any) -> None:
    print(json.dumps(to_jsonable_python(value)))


def show(view: Iterable[RenderableType]) -> None:
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else 120)
    for part in view:
        console.print(inert(part) if isinstance(part, str) else part, soft_wrap=not isinstance(part, Table))


def tell(message: str) -> None:
    print(inert(message), file=sys.stderr)
