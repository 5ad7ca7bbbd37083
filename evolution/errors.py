"""What can go wrong, and the exit code of each kind. A failure is never a score."""

from collections.abc import Iterator
from contextlib import contextmanager


class EvolutionError(Exception):
    """An error whose message is written for the user: the cause, then the remedy."""

    exit_code = 1


class Failure(EvolutionError):
    """An outage, a crashed checker or a damaged store. The run can be resumed."""


class ModelChanged(Failure):
    """Another model has begun to answer under the same name. The run cannot be resumed."""


class InputError(EvolutionError, ValueError):
    """Bad usage or input."""

    exit_code = 2


class Refused(EvolutionError):
    """A promotion that the evidence does not allow."""

    exit_code = 3


class OutOfBudget(EvolutionError):
    """The next call would pass a limit."""

    exit_code = 4


class Halt(BaseException):
    """Carries an error out through DSPy and GEPA, which would score any `Exception` as zero and go on."""

    def __init__(self, error: Exception) -> None:
        super().__init__(str(error))
        self.error = error


@contextmanager
def halting() -> Iterator[None]:
    """Wrap code that an optimizer calls, so that its errors stop the run."""
    try:
        yield
    except Exception as error:
        raise Halt(error) from error


@contextmanager
def surfacing() -> Iterator[None]:
    """Wrap a call into DSPy or GEPA, so that a `Halt` comes out as the ordinary error that it carries."""
    try:
        yield
    except Halt as halt:
        raise halt.error from halt.error.__cause__
