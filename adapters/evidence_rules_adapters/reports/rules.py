"""Rules and conditions, as JSON values and as lines for a person."""

import os
from collections.abc import Callable, Iterator
from textwrap import dedent
from typing import Any

from evidence_rules import Rule
from evidence_rules.conditions import BY_NAME
from evidence_rules.feedback import one_line

from ..config import Config
from ..config.conditions import parameters
from .text import FINDING_STYLES, Line, counted

JsonObject = dict[str, Any]
Lines = Callable[[list[JsonObject]], Iterator[Line]]

BUILT_IN = "built in"
_PACKS = "evidence_rules.packs."
_LONGEST = 1000


def origin(rule: Rule) -> str:
    if rule.origin.startswith(_PACKS):
        return f"{rule.origin.removeprefix(_PACKS)} pack"
    return BUILT_IN if rule.origin.startswith("evidence_rules.") else _shortened(rule.origin)


def rule(rule: Rule) -> JsonObject:
    return {
        "id": rule.id,
        "blocks": rule.blocks,
        "origin": origin(rule),
        "description": rule.description or rule.reason,
        "per": rule.per,
        "when": None if rule.when is None else repr(rule.when),
        "require": repr(rule.require),
        "reason": rule.reason,
        "examples": [{"outcome": outcome.value, "story": dedent(story).strip()} for outcome, story in rule.examples],
    }


def listing(rules: list[JsonObject]) -> Iterator[Line]:
    widths = {key: max((len(rule[key]) for rule in rules), default=0) + 2 for key in ("id", "origin")}
    for rule in rules:
        yield [
            (_safe(rule["id"]).ljust(widths["id"]), "bold"),
            ("blocks  ", "") if rule["blocks"] else ("warns   ", "yellow"),
            (_safe(rule["origin"]).ljust(widths["origin"]), "cyan"),
            (_safe(rule["description"] or rule["require"]), "dim"),
        ]


def other_settings(config: Config, notices: list[str]) -> Iterator[Line]:
    """Yield the settings besides rules that decide verdicts, and the files that they came from."""
    gate = config.gate()
    facts = {
        "Disabled": config.disabled,
        "Inert": gate.inert,
        "Declared commands": [tool.command for tool in gate.tools],
        "Read from": [_shortened(path) for path in config.files] or ["no configuration file"],
    }
    yield []
    yield from ([(f"{name}: ", "dim"), (_safe(", ".join(values)), "")] for name, values in facts.items() if values)
    yield from ([(notice, "yellow")] for notice in notices)


def explanation(rules: list[JsonObject]) -> Iterator[Line]:
    for at, rule in enumerate(rules):
        if at:
            yield []
        effect = "blocks" if rule["blocks"] else "only warns"
        asked = "each candidate check" if rule["per"] == "check" else "each claim as a whole"
        yield [(_safe(rule["id"]), "bold"), (f" ({_safe(rule['origin'])}) judges {asked}, and {effect}", "dim")]
        if rule["description"] != rule["reason"]:
            yield [(_safe(rule["description"]), "")]
        for key in ("when", "require", "reason"):
            if rule[key]:
                yield [(f"  {key:<9}", "cyan"), (_safe(rule[key]), "")]
        for example in rule["examples"]:
            yield []
            yield [(f"  {example['outcome']}", FINDING_STYLES[example["outcome"]])]
            yield from ([(line, "")] for line in story_lines(example["story"]))


def story_lines(story: str) -> list[str]:
    return [f"    {_safe(line)}" for line in story.strip().splitlines()]


def test_results(results: list[JsonObject]) -> Iterator[Line]:
    for result in results:
        count = f" ({counted(result['examples'], 'example')})"
        state = ("FAILED  ", "bold red") if result["problems"] else ("ok      ", "green")
        yield [state, (_safe(result["id"]), "bold"), (count, "dim")]
        for line in (line for problem in result["problems"] for line in problem.splitlines()):
            yield [(" " * (2 + len(line) - len(line.lstrip())) + _safe(line), "")]


def conditions() -> list[JsonObject]:
    return [
        {"name": name, "takes": [each.name for each in parameters(function)], "description": function.__doc__}
        for name, function in BY_NAME.items()
    ]


def condition_lines(conditions: list[JsonObject]) -> Iterator[Line]:
    for each in conditions:
        yield [(f"{each['name']:<22}", "bold"), (f"{', '.join(each['takes']):<24}", "cyan"), (each["description"], "")]


def _safe(text: str) -> str:
    """Return text from a project's file on one line, with nothing in it that could steer the terminal."""
    return one_line(text, _LONGEST)


def _shortened(path: str) -> str:
    path, home = path.removeprefix(os.getcwd() + os.sep), os.path.expanduser("~")
    return "~" + path.removeprefix(home) if path.startswith(home + os.sep) else path
