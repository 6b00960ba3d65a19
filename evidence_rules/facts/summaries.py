"""Reads runners' own summaries out of a command's output."""

import re
from functools import cache
from typing import NamedTuple

from evidence_rules.facts.catalogue.summaries import FORMATS
from evidence_rules.facts.tools import Checker
from evidence_rules.patterns import compiled

_MANY_HINTS = 30
_LONGEST_LINE = 600
# What a monorepo's runner puts before each line of a package's tests: `web:test: `, `apps/web test: `.
_PACKAGE_PREFIX = r"^(?:[\w@/.-]+:|[\w@.-]+/[\w/.-]+ )test(?::[\w-]+)?: ?"


class Summary(NamedTuple):
    kind: str
    language: str
    says: str
    text: str
    at: int
    passed: int | None = None
    failed: int | None = None

    @property
    def good(self) -> bool:
        return self.says in ("passed", "part")

    @property
    def bad(self) -> bool:
        return self.says in ("failed", "error")


def plain_text(output: str) -> str:
    """Output without colours, carriage returns or prefixes, and with no line long enough to slow a pattern."""
    if "\x1b" in output:
        output = compiled(r"\x1b\[[0-9;?]*[a-zA-Z]").sub("", output)
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    if "test: " in output or ":test:" in output:
        output = compiled(_PACKAGE_PREFIX).sub("", output)
    if len(output) > _LONGEST_LINE and max(map(len, lines := output.split("\n"))) > _LONGEST_LINE:
        output = "\n".join(
            line[start : start + _LONGEST_LINE] for line in lines for start in range(0, len(line) or 1, _LONGEST_LINE)
        )
    return output


def summaries(output: str, checker: Checker) -> list[Summary]:
    """The summaries that this tool may have printed, in order."""
    if not output:
        return []
    if checker.passes or checker.fails:
        own = ((checker.passes, "passed"), (checker.fails, "failed"))
        return _scan(output, {"": [("", checker.kinds[0], "", pattern, says) for pattern, says in own if pattern]})
    found = _scan(output, _rows(tuple(checker.reports)))
    if not checker.reports and checker.kinds[0] != "hooks" and not any(summary.kind == "test" for summary in found):
        found += _scan(output, _rows(("plain",)))
    return found


# A hint's longest word -> each (hint, kind, language, pattern, says) with that word.
_Rows = dict[str, list[tuple[str, str, str, str, str]]]


@cache
def _rows(formats: tuple[str, ...]) -> _Rows:
    general = [name for name, (kind, _, _) in FORMATS.items() if kind not in ("ci", "parse") and name != "plain"]
    by_word: _Rows = {}
    for kind, language, rows in map(FORMATS.__getitem__, formats or general):
        for hints, pattern, says in rows:
            for hint in hints.split("|"):
                by_word.setdefault(max(hint.split() or [""], key=len), []).append((hint, kind, language, pattern, says))
    return by_word


def _scan(output: str, by_word: _Rows) -> list[Summary]:
    # Output repeats itself, so its distinct words are much quicker to search than the whole.
    distinct = " ".join(set(output.split())) if len(by_word) > _MANY_HINTS else output
    hinted = {row[1:]: None for word in by_word if word in distinct for row in by_word[word] if row[0] in output}
    found = [
        _summary(kind, language, says, match)
        for kind, language, pattern, says in hinted
        for match in compiled(pattern).finditer(output)
    ]
    return sorted(found, key=lambda summary: summary.at)


def _summary(kind: str, language: str, says: str, match: re.Match[str]) -> Summary:
    groups = match.groupdict()
    counts = {name: int(value) for name, value in groups.items() if value and value.isdecimal() and len(value) < 12}
    failed = counts.get("failed", 0) + counts.get("errors", 0)
    passed = counts.get("passed", 0) if "passed" in groups and (counts or says != "part") else None
    if "total" in counts:
        passed = max(counts["total"] - failed - counts.get("skipped", 0), 0)
    if failed:
        says = "failed"
    elif passed == 0 and says != "failed":
        says = "empty"
    text = " ".join(match[0].split()).strip("=] ")[:120]
    return Summary(kind, language, says, text, match.start(), passed, failed or None)
