"""What differs between one HTTP API and another, and the helpers for reading their replies."""

import json
from collections.abc import Collection, Mapping
from typing import Any, Protocol, TypeAlias, TypeVar

from evidence_rules.advice import MalformedReplyError, MissingAnswerError, Question, Reply, Source, State

Json: TypeAlias = dict[str, Any]
_Value = TypeVar("_Value")


class Wire(Protocol):
    """One API's request and reply."""

    path: str
    headers: Mapping[str, str]
    token_keys: tuple[str, str]  # where `usage` counts input and output
    patience: float  # the share of the deadline for which one attempt may stall before it is given up

    def request(self, model: str, state: State, questions: Mapping[str, Question]) -> Json: ...

    def output_limit(self, questions: Mapping[str, Question]) -> int:
        """The most tokens that a reply can be charged for."""

    def read(self, body: Json, questions: Mapping[str, Question], source: Source) -> Reply: ...


def parse_object(text: str | bytes, what: str) -> Json:
    try:
        return expect(json.loads(text), dict, what)
    except (ValueError, RecursionError):
        raise MalformedReplyError(f"{what} is not JSON") from None


def expect(value: object, kind: type[_Value], what: str) -> _Value:
    if not isinstance(value, kind):
        raise MalformedReplyError(f"{what} is missing or of the wrong type")
    return value


def expect_ids(answered: Collection[str], asked: Collection[str]) -> None:
    if missing := [id for id in asked if id not in answered]:
        more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        raise MissingAnswerError(f"the reply has no answer to {missing[0]}{more}")
    if len(answered) > len(asked):
        raise MalformedReplyError("the reply answers a question that was not asked")
