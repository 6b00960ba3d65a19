"""The advisor behind every HTTP route: size limit, spending cap, retries and accounts."""

import json
import re
import time
from collections.abc import Mapping
from math import inf

import httpx
from attrs import evolve, field, frozen

from evidence_rules.advice import (
    AdvisorConfigError,
    AdvisorError,
    Question,
    Reply,
    Source,
    State,
    TooLargeError,
    Usage,
)
from evidence_rules.secrets import MASK, mask

from .budget import Budget
from .retries import PassingFault, with_retries
from .routes import Route
from .statuses import error_for
from .wire import Json, parse_object

_BYTES_A_TOKEN = 3.5  # an estimate for the size limit; the cap assumes the worst, one token a byte
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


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
        attempts: list[float] = []
        try:
            content = self._content(state, questions)
            ceiling = route.price.of(len(content), route.wire.output_limit(questions)) if route.price else 0.0
            with self._client() as client:
                response = with_retries(lambda: self._post(client, content, ceiling, attempts), self.timeout)
            body = parse_object(response.content, "the reply")
            usage = self._usage(body)
            self.budget.settle(ceiling, ceiling if usage.cost is None else usage.cost)
            outcome: Reply | AdvisorError = route.wire.read(body, questions, usage.source)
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
        request = route.wire.request(route.model or "", state, questions)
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
        headers = {"content-type": "application/json", "accept": "application/json", **route.wire.headers}
        if self.key:
            headers["authorization"] = f"Bearer {self.key}"
        local = httpx.URL(route.url).host in _LOOPBACK
        patience = self.timeout * route.wire.patience
        try:
            # What is meant for this machine must not leave it through a proxy.
            return httpx.Client(headers=headers, timeout=patience, transport=self.transport, trust_env=not local)
        except (ImportError, OSError, ValueError, httpx.InvalidURL) as error:
            raise AdvisorConfigError(f"the proxy or certificate settings are unusable: {error}") from None

    def _post(self, client: httpx.Client, content: bytes, ceiling: float, attempts: list[float]) -> httpx.Response:
        self.budget.reserve(ceiling)
        attempts.append(ceiling)
        try:
            response = client.post(self.route.url + self.route.wire.path, content=content)
        except httpx.RequestError as error:
            # A request that was cut off may still be charged, so its reservation stands.
            if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout):
                self.budget.settle(ceiling, 0)
            raise PassingFault(f"{type(error).__name__}: {error}") from None
        if not response.is_success:
            self.budget.settle(ceiling, 0)
            raise error_for(response)
        return response

    def _usage(self, body: Json) -> Usage:
        route = self.route
        reported = body["usage"] if isinstance(body.get("usage"), dict) else {}
        sane = {key: value for key, value in reported.items() if type(value) in (int, float) and 0 <= value < 1e12}
        input_tokens, output_tokens = (int(sane[key]) if key in sane else None for key in route.wire.token_keys)
        cost = sane.get("cost")
        if cost is None and route.price and input_tokens is not None:
            cost = route.price.of(input_tokens, output_tokens or 0)
        source = Source(route.name, self._printable(route.reported_model(body.get("model"))))
        return Usage(source, input_tokens=input_tokens, output_tokens=output_tokens, cost=cost)

    def _printable(self, text: str) -> str:
        """A server's words as one short line, free of secrets and control characters."""
        text = mask(text.replace(self.key, MASK) if self.key else text)[:300]
        return " ".join("".join(each if each.isprintable() else " " for each in text).split())
