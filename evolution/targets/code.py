"""A file of another repository as a target."""

from typing import Any

from evolution.code.subject import CodeSubject
from evolution.models.engine import Engine
from evolution.targets.target import Target


class CodeTarget(Target):
    def __init__(self, subject: CodeSubject, engine: Engine) -> None:
        self.name = subject.name

    def module(self) -> Any:
        raise NotImplementedError

    def grade(self, *_: Any) -> Any:
        raise NotImplementedError
