"""Turns a server's error response into the right one of our errors."""

import re

import httpx

from evidence_rules.advice import AdvisorConfigError, AdvisorError, AdvisorTransportError, TooLargeError

from .retries import PassingFault, requested_wait

_OVERFLOW = re.compile(r"max_tokens_exceeded|context_length_exceeded|exceed_context_size|prompt is too long")
# Only these are read from an error's body: a schema failure's `input` repeats what we sent.
_MESSAGE_KEYS = ("error", "message", "detail", "msg", "error_type")


def error_for(response: httpx.Response) -> AdvisorError:
    """Return the error for a failed response. Only a `PassingFault` is retried."""
    status = response.status_code
    try:
        message = _message(response.json())
    except (ValueError, RecursionError):
        message = response.text if response.headers.get("content-type", "").startswith("text/plain") else ""
    text = f"HTTP {status}: {message}".removesuffix(": ")
    if status == 413 or (status == 400 and _OVERFLOW.search(response.text)):
        return TooLargeError(text)  # whatever the server advises, the same request will not fit next time

    may_pass = status in (408, 409, 429) or status >= 500
    should_retry = response.headers.get("x-should-retry")
    if should_retry == "true" or (may_pass and should_retry != "false"):
        return PassingFault(text, requested_wait(response.headers))
    return AdvisorTransportError(text) if may_pass else AdvisorConfigError(text)


def _message(body: object) -> str:
    if isinstance(body, dict):
        return next(filter(None, (_message(body.get(key)) for key in _MESSAGE_KEYS)), "")
    if isinstance(body, list):
        return "; ".join(filter(None, map(_message, body)))
    return body if isinstance(body, str) else ""
