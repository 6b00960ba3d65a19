"""The advisor behind every HTTP route: its size limit, spending cap, retries, errors and usage."""

import json
import random
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from email.utils import parsedate_to_datetime
from math import inf
from threading import Lock, Thread
from typing import TypeVar

import httpx
from attrs import define, evolve, field, frozen
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt, stop_before_delay

from evidence_rules.advice import (
    AdvisorConfigError,
    AdvisorError,
    AdvisorTransportError,
    Question,
    Reply,
    Source,
    SpendingCapError,
    State,
    TooLargeError,
    Usage,
)
from evidence_rules.feedback import one_line
from evidence_rules.secrets import MASK

from .apis import Api, Json, parse_object

_BYTES_A_TOKEN = 3.5  # an estimate for the size limit; the cap assumes the worst, one token a byte
_LOOPBACK = ("127.0.0.1", "localhost", "::1")

_ATTEMPTS = 3
_Result = TypeVar("_Result")

_OVERFLOW = re.compile(r"max_tokens_exceeded|context_length_exceeded|exceed_context_size|prompt is too long")
# Only these are read from an error's body: a schema failure's `input` repeats what we sent.
_MESSAGE_KEYS = ("error", "message", "detail", "msg", "error_type")


@frozen
class Price:
    """US dollars a million tokens."""

    input: float
    output: float = 0.0

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@frozen
class Route:
    """A service. `name` is what results report, so it is a preset's name only at that preset's own address."""

    name: str
    api: Api
    url: str
    model: str | None = None
    key_variable: str | None = None
    needs_key: bool = True
    url_variable: str | None = None
    price: Price | None = None
    context_tokens: int = 32_000
    max_questions: int | None = 64
    jev_alias_of: str | None = None  # what really answers there when one of Jev's names is asked for

    def reported_model(self, claimed: object) -> str:
        if not isinstance(claimed, str) or not claimed:
            return "unknown"  # the name that was asked for proves nothing
        return self.jev_alias_of if self.jev_alias_of and re.search(r"(?i)\bjev\b", claimed) else claimed


@define
class Budget:
    """A cap in US dollars, shared by every advisor and thread that is given it."""

    cap: float
    spent: float = 0.0
    _lock: Lock = field(factory=Lock, init=False, repr=False, eq=False)

    def reserve(self, amount: float) -> None:
        """Count the most that a request can cost as spent, before it is sent."""
        with self._lock:
            if self.spent + amount > self.cap:
                raise SpendingCapError(
                    f"not sent: the request could cost ${amount:.6f}, and ${self.spent:.6f} of ${self.cap:g} is spent"
                )
            self.spent += amount

    def settle(self, reserved: float, cost: float) -> None:
        """Replace a reservation with what the request really cost."""
        with self._lock:
            self.spent += cost - reserved


@frozen
class RemoteAdvisor:
    """Asks one route. It holds no connection between questions, so it needs no closing and threads can share it."""

    route: Route
    key: str = field(default="", repr=False)
    timeout: float = 30.0
    budget: Budget = field(factory=lambda: Budget(inf))
    transport: httpx.BaseTransport | None = None

    def __attrs_post_init__(self) -> None:
        if not self.route.model:
            raise AdvisorConfigError(f"advisor {self.route.name} needs a model: add :MODEL to the advisor's name")
        if self.budget.cap < inf and self.route.price is None:
            raise AdvisorConfigError(f"a spending cap needs the price of {self.route.name}: set its input-price")

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply:
        if not questions:
            return Reply({})
        route, started = self.route, time.monotonic()
        usage = Usage(Source(route.name))
        attempts: list[float] = []  # what each reserved
        try:
            content = self._content(state, questions)
            max_cost = route.price.of(len(content), route.api.output_limit(questions)) if route.price else 0.0
            with self._client() as client:
                response = _with_retries(lambda: self._post(client, content, max_cost, attempts), self.timeout)
            body = parse_object(response.content, "the reply")
            usage = self._usage(body)
            self.budget.settle(max_cost, max_cost if usage.cost is None else usage.cost)
            outcome: Reply | AdvisorError = route.api.read(body, questions, usage.source)
        except AdvisorError as error:
            outcome = error
        taken = (evolve(usage, requests=len(attempts), seconds=time.monotonic() - started),) if attempts else ()
        if isinstance(outcome, Reply):
            return evolve(outcome, usage=taken)
        # A new error, so that no traceback or cause carries the server's own words, which may repeat the key.
        failure = type(outcome)(f"{route.name}: {self._printable(str(outcome))}")
        failure.usage = taken
        raise failure

    def _content(self, state: State, questions: Mapping[str, Question]) -> bytes:
        route = self.route
        if route.max_questions and len(questions) > route.max_questions:
            raise TooLargeError(f"{len(questions)} questions are over the limit of {route.max_questions}")
        request = route.api.request(route.model or "", state, questions)
        content = json.dumps(request, ensure_ascii=False).encode(errors="replace")
        if (tokens := len(content) / _BYTES_A_TOKEN) > route.context_tokens:
            raise TooLargeError(f"about {tokens:,.0f} tokens are over the limit of {route.context_tokens:,}")
        return content

    def _client(self) -> httpx.Client:
        route = self.route
        if route.needs_key and not self.key:
            raise AdvisorConfigError(f"{route.key_variable} is not set")
        if not re.fullmatch(r"[!-~]*", self.key):
            raise AdvisorConfigError(f"{route.key_variable} must be printable ASCII with no spaces")
        headers = {"content-type": "application/json", "accept": "application/json", **route.api.headers}
        if self.key:
            headers["authorization"] = f"Bearer {self.key}"
        local = httpx.URL(route.url).host in _LOOPBACK
        stall = self.timeout * route.api.stall_share
        try:
            # What is meant for this machine must not leave it through a proxy.
            return httpx.Client(headers=headers, timeout=stall, transport=self.transport, trust_env=not local)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise AdvisorConfigError(f"the proxy or certificate settings are unusable: {error}") from None

    def _post(self, client: httpx.Client, content: bytes, max_cost: float, attempts: list[float]) -> httpx.Response:
        self.budget.reserve(max_cost)
        attempts.append(max_cost)
        try:
            response = client.post(self.route.url + self.route.api.path, content=content)
        except httpx.RequestError as error:
            # A request that was cut off may still be charged, so its reservation stands.
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                self.budget.settle(max_cost, 0)
            raise _RetryableError(f"{type(error).__name__}: {error}") from None
        if not response.is_success:
            self.budget.settle(max_cost, 0)
            raise _error_for(response)
        return response

    def _usage(self, body: Json) -> Usage:
        route = self.route
        reported = body["usage"] if isinstance(body.get("usage"), dict) else {}
        sane = {key: value for key, value in reported.items() if type(value) in (int, float) and 0 <= value < 1e12}
        input_tokens, output_tokens = (int(sane[key]) if key in sane else None for key in route.api.token_keys)
        cost = sane.get("cost")
        if cost is None and route.price and input_tokens is not None:
            cost = route.price.of(input_tokens, output_tokens or 0)
        source = Source(route.name, self._printable(route.reported_model(body.get("model"))))
        return Usage(source, input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)

    def _printable(self, text: str) -> str:
        """Return a server's words as one short line, free of secrets and control characters."""
        return one_line(text.replace(self.key, MASK) if self.key else text, 300)


class _RetryableError(AdvisorTransportError):
    """A failure that may not recur. `wait` is how many seconds the server asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


def _with_retries(attempt: Callable[[], _Result], seconds: float) -> _Result:
    """Return the result of `attempt`, tried until the tries run out or the next wait would reach the deadline."""
    deadline = time.monotonic() + seconds
    retrying = Retrying(
        retry=retry_if_exception_type(_RetryableError),
        wait=_wait,
        stop=stop_after_attempt(_ATTEMPTS) | stop_before_delay(seconds),
        reraise=True,
    )
    try:
        return retrying(lambda: _by_deadline(deadline, attempt))
    except TimeoutError:
        raise AdvisorTransportError(f"timed out: no whole reply within {seconds:g} s") from None


def requested_wait(headers: httpx.Headers) -> float | None:
    """Return the seconds that `retry-after-ms` or else `Retry-After` asks for, where it makes sense."""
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
    if isinstance(fault, _RetryableError) and fault.wait is not None:
        return fault.wait
    return 0.5 * 2.0 ** (state.attempt_number - 1) * random.uniform(0.75, 1)


def _by_deadline(deadline: float, attempt: Callable[[], _Result]) -> _Result:
    """Return the attempt's result, or raise TimeoutError. httpx times only single reads, so this takes a thread."""
    future: Future[_Result] = Future()

    def run() -> None:
        try:
            future.set_result(attempt())
        except BaseException as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future.result(deadline - time.monotonic())


def _error_for(response: httpx.Response) -> AdvisorError:
    """Return the error for a failed response. Only a `_RetryableError` is retried."""
    status = response.status_code
    try:
        message = _message(response.json())
    except (ValueError, RecursionError):
        message = response.text if response.headers.get("content-type", "").startswith("text/plain") else ""
    text = f"HTTP {status}: {message}".removesuffix(": ")
    if status == 413 or (status == 400 and _OVERFLOW.search(response.text)):
        return TooLargeError(text)  # whatever the server advises, the same request will not fit next time

    is_temporary = status in (408, 409, 429) or status >= 500
    should_retry = response.headers.get("x-should-retry")
    if should_retry == "true" or (is_temporary and should_retry != "false"):
        return _RetryableError(text, requested_wait(response.headers))
    return AdvisorTransportError(text) if is_temporary else AdvisorConfigError(text)


def _message(body: object) -> str:
    if isinstance(body, dict):
        return next(filter(None, (_message(body.get(key)) for key in _MESSAGE_KEYS)), "")
    if isinstance(body, list):
        return "; ".join(filter(None, map(_message, body)))
    return body if isinstance(body, str) else ""
