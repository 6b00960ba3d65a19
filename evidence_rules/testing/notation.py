"""Reads the story notation: a step a line, each followed by the lines that qualify it."""

import json
from collections.abc import Iterable
from typing import Any

from attrs import evolve, frozen

from evidence_rules.decision import Verdict
from evidence_rules.errors import EvidenceRulesError
from evidence_rules.testing.steps import MESSAGES, Step

_OF_A_COMMAND = ("|", "exit", "lost", "running", "interrupted", "denied", "cut")
# verb -> what must follow it on its line, if anything, and the qualifiers that it takes
_VERBS: dict[str, tuple[str | None, tuple[str, ...]]] = {
    "$": ("a command", (">", *_OF_A_COMMAND)),
    "PS>": ("a command", (">", *_OF_A_COMMAND)),
    "finish": (None, ("|", "exit", "interrupted", "cut")),
    "edit": ("a path", ("-", "+", "lost")),
    "write": ("a path", ("+", "lost")),
    "delete": ("a path", ("lost",)),
    "refused": ("a path", ()),
    "read": ("a path", ("|", "lost")),
    "view": ("a path", ("lost",)),
    "screenshot": (None, ("lost",)),
    "tool": ("a name", (">", "|", "exit", "lost", "denied")),
    "agent": ("a type, such as Explore", (">", "|", "lost", "running")),
    "say": ("a message", (">",)),
    "user": (None, (">",)),
    "hook": (None, (">",)),
    "gap": (None, ()),
}
_QUALIFIERS = {qualifier for _, qualifiers in _VERBS.values() for qualifier in qualifiers}

_WANTS = {verdict.value: (verdict,) for verdict in Verdict} | {
    "allow": (Verdict.BACKED, Verdict.NOT_A_CLAIM),
    "block": (Verdict.UNBACKED, Verdict.UNKNOWN),
}


class StoryError(EvidenceRulesError):
    """A story cannot be read, or does not put the question that it was meant to."""


@frozen
class StoryCase:
    """A named story and the verdict wanted on its last message. `line` is that of its heading."""

    name: str
    want: str
    story: str
    line: int = 0

    def accepts(self, verdict: Verdict) -> bool:
        return verdict in _WANTS[self.want]


def parse_steps(text: str) -> list[Step]:
    """The steps of a story. Line 1 is its first line that is not blank."""
    return _steps(enumerate(_lines(text.lstrip("\ufeff").lstrip()), 1))


def parse_cases(text: str) -> list[StoryCase]:
    """The stories of a file in which each follows a heading `== NAME WANT`."""
    sections: list[list[tuple[int, str]]] = []
    for number, line in enumerate(_lines(text.lstrip("\ufeff")), 1):
        if line.startswith("=="):
            sections.append([])
        if sections:
            sections[-1].append((number, line))
        elif line and not line.startswith("#"):
            raise StoryError(f"line {number}: a story needs a heading, `== NAME WANT`, before it")
    return [_case(*section) for section in sections]


def _case(heading: tuple[int, str], *body: tuple[int, str]) -> StoryCase:
    number, words = heading[0], heading[1].split()
    if len(words) != 3 or words[2] not in _WANTS:
        raise StoryError(f"line {number}: a heading is `== NAME WANT`, where WANT is one of {', '.join(_WANTS)}")
    if not any(step.verb == "say" for step in _steps(body)):
        raise StoryError(f"line {number}: {words[1]} has no `say`, so there is nothing to judge")
    story = "\n".join(line for _, line in body if not line.startswith("#"))
    return StoryCase(words[1], words[2], story.strip(), number)


def _lines(text: str) -> list[str]:
    return [line.lstrip().removesuffix("\r") for line in text.split("\n")]


def _unescaped(text: str, escape: str, meaning: str) -> str:
    """A second backslash keeps the escape as it is written."""
    return escape.join(part.replace(escape, meaning) for part in text.split("\\" + escape))


def _steps(lines: Iterable[tuple[int, str]]) -> list[Step]:
    groups: list[list[tuple[int, str, str]]] = []
    for number, line in lines:
        word, _, rest = line.partition(" ")
        if not line or line.startswith("#"):
            continue
        if word not in _QUALIFIERS:
            groups.append([])
        elif not groups:
            raise StoryError(f"line {number}: `{word}` has no step before it")
        groups[-1].append((number, word, rest))
    return [_qualified(_step(*first), rest) for first, *rest in groups]


def _step(number: int, verb: str, text: str) -> Step:
    if delegated := verb == "sub":
        verb, _, text = text.partition(" ")
    if verb not in _VERBS:
        raise StoryError(f"line {number}: {verb!r} is not a step; the steps are {', '.join(_VERBS)}")
    if delegated and verb in (*MESSAGES, "gap"):
        raise StoryError(f"line {number}: `sub` takes a call, not `{verb}`")
    if (needed := _VERBS[verb][0]) and not text.strip():
        raise StoryError(f"line {number}: `{verb}` needs {needed}")
    text = _unescaped(text, "\\n", "\n") if verb in MESSAGES else text
    return Step(verb, text.strip(), delegated=delegated, line=number)


def _qualified(step: Step, qualifiers: list[tuple[int, str, str]]) -> Step:
    changes: dict[str, Any] = {}
    texts: dict[str, list[str]] = {">": [step.text]}
    for number, word, rest in qualifiers:
        if word not in _VERBS[step.verb][1]:
            raise StoryError(f"line {number}: `{word}` cannot follow `{step.verb}`")
        if word in (">", "|", "-", "+"):
            texts.setdefault(word, []).append(_unescaped(rest, "\\e", "\x1b") if word == "|" else rest)
        else:
            changes |= _ending(number, word, rest.strip())
    for mark, name in ((">", "text"), ("|", "output"), ("-", "old"), ("+", "new")):
        if mark in texts:
            changes[name] = "\n".join(texts[mark])
    step = evolve(step, **changes)
    if step.verb == "tool":
        tool_arguments(step)
    return step


def _ending(number: int, word: str, rest: str) -> dict[str, Any]:
    """Return the fields of a step that a line such as `exit 1` or `lost` sets."""
    if word == "exit":
        if rest != "?" and not rest.removeprefix("-").isdecimal():
            raise StoryError(f"line {number}: `exit` needs a number, or ? where no status is recorded")
        return {"exit": None if rest == "?" else int(rest)}
    if rest:
        raise StoryError(f"line {number}: `{word}` stands alone on its line")
    return {"cut": True} if word == "cut" else {"state": word}


def tool_arguments(step: Step) -> dict[str, Any]:
    """Return the JSON object that follows a tool's name."""
    try:
        arguments = json.loads(step.text.partition(" ")[2] or "{}")
    except ValueError as error:
        raise StoryError(f"line {step.line}: the tool's arguments are not JSON: {error}") from None
    if not isinstance(arguments, dict):
        raise StoryError(f"line {step.line}: the tool's arguments must be a JSON object")
    return arguments
