"""The worker's process: reads a time limit and a request from each line, and writes one line back."""

import faulthandler
import importlib
import json
import sys
from typing import Any

from evolution.checks.tree import Node


def decode(value: Any) -> Any:
    """JSON turns a node into a list that begins with its operator."""
    if not isinstance(value, list):
        return value
    if value and isinstance(value[0], str):
        return Node(value[0], tuple(decode(value[1])), value[2])
    return [decode(item) for item in value]


def respond(line: str) -> str:
    seconds, request = line.split(" ", 1)
    path, args = json.loads(request)
    module, name = path.split(".")
    try:
        function = getattr(importlib.import_module(f"evolution.checks.isolated.{module}"), name)
    except ImportError as error:
        return str(error)
    # This watchdog needs neither the interpreter's lock nor a living parent. It writes "Timeout" and ends the process.
    faulthandler.dump_traceback_later(float(seconds), exit=True, file=sys.stdout)
    try:
        result = function(*map(decode, args))
    except Exception:  # SymPy and Pint decline what they cannot do with errors of many kinds
        result = None
    faulthandler.cancel_dump_traceback_later()
    return f"ok {json.dumps(result)}"


if __name__ == "__main__":
    for request_line in sys.stdin:
        print(respond(request_line), flush=True)
