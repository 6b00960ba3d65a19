"""Advisors that need no model: one that answers from a script, and a recording and its replay.

A recording is JSON Lines. A line holds a hash of the request, never the text that was judged.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import cycle
from pathlib import Path
from typing import Literal

from attrs import asdict, define, evolve, field, frozen
from cattrs import BaseValidationError
from cattrs.preconf.json import make_converter

from evidence_rules.advice import (
    Advisor,
    AdvisorConfigError,
    AdvisorError,
    Answer,
    MalformedReplyError,
    MissingAnswerError,
    Question,
    Reply,
    Source,
    State,
    Usage,
)
from evidence_rules.errors import ConfigError

from .apis import parse_object

_SOURCE = Source("fake", "script", "scripted")

_CONVERTER = make_converter()
_ERRORS = {error.kind: error for error in AdvisorError.__subclasses__()}


@define
class ScriptedAdvisor:
    """Answers from `script`, and keeps what it was `asked`.

    The script maps question ids, or patterns such as `*_kind`, to a label, to each label's probability, or to an error
    to raise. The first entry that matches is used.
    """

    script: Mapping[str, str | Mapping[str, float] | AdvisorError]
    asked: list[tuple[State, Mapping[str, Question]]] = field(factory=list, init=False)

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply:
        self.asked.append((state, questions))
        return Reply({id: self._answer(id, question) for id, question in questions.items()}, (Usage(_SOURCE),))

    def _answer(self, id: str, question: Question) -> Answer:
        line = next((line for pattern, line in self.script.items() if fnmatchcase(id, pattern)), None)
        if line is None:
            raise MissingAnswerError(f"the script has no answer to {id}")
        if isinstance(line, AdvisorError):
            raise line
        if isinstance(line, Mapping):
            return Answer.to(question, None, _SOURCE, line)
        return Answer.to(question, line, _SOURCE)


def read_script(path: str) -> ScriptedAdvisor:
    """Return the advisor that answers from a JSON file."""
    try:
        return ScriptedAdvisor(parse_object(read_text(path), path))
    except MalformedReplyError:
        raise AdvisorConfigError(f"{path} is not a JSON object of answers") from None


@frozen
class _Line:
    version: Literal[1]
    request: str
    reply: Reply
    error: tuple[str, str] | None = None  # its kind and message: a replay must split and fail as the original did


@frozen
class RecordingAdvisor:
    """Passes questions on to `advisor`, and appends what comes back to the file at `path`."""

    advisor: Advisor
    path: str | Path

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply:
        request = _fingerprint(state, questions)
        self._append("")  # find out before paying for a reply that it could not be kept
        try:
            reply = self.advisor.ask(state, questions)
        except AdvisorError as error:
            self._append(_CONVERTER.dumps(_Line(1, request, Reply({}, error.usage), (error.kind, str(error)))) + "\n")
            raise
        self._append(_CONVERTER.dumps(_Line(1, request, reply)) + "\n")
        return reply

    def _append(self, text: str) -> None:
        try:
            with open(self.path, "ab", buffering=0) as file:
                file.write(text.encode())
        except OSError as error:
            raise AdvisorConfigError(f"cannot record to {self.path}: {error.strerror}") from None


class ReplayAdvisor:
    """Answers from a recording. A request that was recorded several times gets each reply in turn."""

    def __init__(self, path: str | Path) -> None:
        self._path = path
        lines: dict[str, list[_Line]] = {}
        for number, text in enumerate(read_text(path).split("\n"), 1):
            if text.strip():
                try:
                    line = _CONVERTER.loads(text, _Line)
                except (BaseValidationError, ValueError, TypeError, RecursionError):
                    raise AdvisorConfigError(f"{path}:{number}: not a line of a version 1 recording") from None
                lines.setdefault(line.request, []).append(line)
        self._lines: dict[str, Iterator[_Line]] = {request: cycle(each) for request, each in lines.items()}

    def ask(self, state: State, questions: Mapping[str, Question]) -> Reply:
        lines = self._lines.get(_fingerprint(state, questions))
        if lines is None:
            raise MissingAnswerError(f"{self._path} holds no recording of this request")
        line = next(lines)
        usage = tuple(evolve(each, source=_replayed(each.source)) for each in line.reply.usage)
        if line.error:
            kind, message = line.error
            error = _ERRORS.get(kind, AdvisorError)(f"{message} (replayed)")
            error.usage = usage
            raise error
        answers = {id: evolve(each, source=_replayed(each.source)) for id, each in line.reply.answers.items()}
        return evolve(line.reply, answers=answers, usage=usage)


def _replayed(source: Source) -> Source:
    return evolve(source, origin="replayed") if source.origin == "real" else source


def _fingerprint(state: State, questions: Mapping[str, Question]) -> str:
    request = [state, {id: asdict(question) for id, question in questions.items()}]
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


def read_text(path: str | Path) -> str:
    """Return the text of a file, or of standard input for `-`."""
    try:
        with open(0 if path == "-" else os.path.expanduser(path), encoding="utf-8-sig", closefd=path != "-") as file:
            return file.read()
    except OSError as error:
        raise ConfigError(f"{path}: cannot be read: {str(error.strerror).lower()}") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text") from None
