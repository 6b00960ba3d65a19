"""When to try a request again, and the one deadline that bounds all its attempts."""

import random
import time
from collections.abc import Callable
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from math import inf
from threading import Thread
from typing import TypeVar

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, stop_before_delay

from evidence_rules.advice import AdvisorTransportError

ATTEMPTS = 3
_Result = TypeVar("_Result")


class PassingFault(AdvisorTransportError):
    """A failure that may not recur. `wait` is how many seconds the server asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


def with_retries(attempt: Callable[[], _Result], seconds: float) -> _Result:
    """Call `attempt` until it succeeds, its tries run out, or the next wait would reach the deadline."""
    deadline = time.monotonic() + seconds
    retrying = Retrying(
        retry=retry_if_exception_type(PassingFault),
        wait=_wait,
        stop=stop_after_attempt(ATTEMPTS) | stop_before_delay(seconds),
        reraise=True,
    )
    try:
        return retrying(lambda: _before(deadline, attempt))
    except TimeoutError:
        raise AdvisorTransportError(f"timed out: no whole reply within {seconds:g} s") from None


def requested_wait(headers: httpx.Headers) -> float | None:
    """The seconds that `retry-after-ms` or else `Retry-After` asks for, where it makes sense."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        try:
            seconds = float(headers[name].strip() or 0) * unit
        except (KeyError, ValueError):
            continue
        if 0 <= seconds < inf:
            return seconds
    try:
        return max(0.0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    except (KeyError, ValueError, OverflowError):
        return None


def _wait(state: RetryCallState) -> float:
    fault = state.outcome.exception() if state.outcome else None
    if isinstance(fault, PassingFault) and fault.wait is not None:
        return fault.wait
    return 0.5 * 2.0 ** (state.attempt_number - 1) * random.uniform(0.75, 1)


def _before(deadline: float, attempt: Callable[[], _Result]) -> _Result:
    """httpx times each read alone, so a server that trickles bytes would outlast any deadline but a thread's."""
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(attempt())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future.result(deadline - time.monotonic())
