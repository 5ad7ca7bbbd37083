"""Run a small model-written Python check in Monty, an interpreter with no files, network or environment."""

from evolution.checks.isolated.worker import Worker
from evolution.checks.result import StepCheck, consistent, refuted, undecided
from evolution.errors import Failure
from evolution.records import canonical

SECONDS = 1.0
MEMORY = 64 << 20


def check_code(source: str, worker: Worker) -> StepCheck:
    """A check that passes is only `consistent`: a model chose what it tests."""
    return StepCheck.model_validate(worker.once(canonical(["sandbox", source]), lambda: canonical(_run(source))))


def _run(source: str) -> StepCheck:
    import pydantic_monty as monty

    try:
        with (
            monty.Monty(request_timeout=10 * SECONDS) as pool,
            pool.checkout(limits={"max_feed_duration_secs": SECONDS, "max_memory": MEMORY}) as session,
        ):
            result = session.feed_run(source.encode(errors="replace").decode(), print_callback=lambda *_: None)
    except (monty.MontySyntaxError, monty.MontyRuntimeError, monty.MontyConversionError) as error:
        message = str(error).partition("\n")[0][:200]
        if isinstance(error.exception(), AssertionError):
            return refuted(f"the check failed with {message}", "counterexample")
        return undecided(f"the check did not finish: {message}")
    except (monty.MontyError, OSError, RuntimeError) as error:
        if isinstance(error, monty.MontyCrashedError) and error.timed_out:
            return undecided("the check ran out of time")
        raise Failure(f"The code sandbox stopped ({error}). Check that pydantic-monty works, then retry.") from error
    if result is True:
        return consistent("the check gave True")
    if result is False:
        return refuted("the check gave False", "counterexample")
    return undecided("the check's last expression was neither True nor False")
