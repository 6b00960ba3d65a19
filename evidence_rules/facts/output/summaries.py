"""Finds what a runner says of its own result: in a format from the catalogue, or else by its shape."""

import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.catalogue.summaries import FORMATS
from evidence_rules.facts.tools import Checker
from evidence_rules.patterns import compiled

_MANY_HINTS = 30
_LONGEST_LINE = 600
_CLOSING_LINES = 12


class Summary(NamedTuple):
    """A statement of a result. `says` is as in the table of formats, or `ran`. One `by_shape` may have no kind."""

    kind: str
    language: str
    says: str
    text: str
    at: int
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    by_shape: bool = False

    @property
    def good(self) -> bool:
        return self.says in ("passed", "part")

    @property
    def bad(self) -> bool:
        return self.says in ("failed", "error")


def plain_text(output: str) -> str:
    """Return output without colours, carriage returns or prefixes, and with no line long enough to slow a pattern."""
    if "\x1b" in output:
        output = compiled(r"\x1b\[[0-9;?]*[a-zA-Z]").sub("", output)
    if "\r" in output:
        output = output.replace("\r\n", "\n").replace("\r", "\n")
    if "test: " in output or ":test:" in output:
        output = compiled(signs.PACKAGE_PREFIX).sub("", output)
    if len(output) > _LONGEST_LINE and max(map(len, lines := output.split("\n"))) > _LONGEST_LINE:
        output = "\n".join(
            line[start : start + _LONGEST_LINE] for line in lines for start in range(0, len(line) or 1, _LONGEST_LINE)
        )
    return output


def summaries(output: str, checker: Checker, may_guess: bool = True) -> list[Summary]:
    """Return the summaries that this tool may have printed, in order. Guesses are those known only by their shape."""
    if not output or checker.reports == ("none",):
        return []
    if checker.passes or checker.fails:
        own = ((checker.passes, "passed"), (checker.fails, "failed"))
        return _scan(output, {"": [("", checker.kinds[0], "", pattern, says) for pattern, says in own if pattern]})
    found = _scan(output, _rows(tuple(checker.reports)))
    if checker.reports == ("ci",) or not may_guess:
        return found
    main_kind = checker.kinds[0] if checker.kinds[0] != "run" else "test"
    if any(each.says != "error" and (checker.reports or each.kind == main_kind) for each in found):
        return found
    if checker.reports and not found and (borrowed := _in_another_format(output, main_kind)):
        return borrowed
    return found + by_shape(output, known={each.text for each in found})


def _in_another_format(output: str, kind: str) -> list[Summary]:
    """Return, as guesses, the summaries of other tools of a kind. One tool often runs another inside."""
    formats = tuple(name for name, (own_kind, _, _) in FORMATS.items() if own_kind == kind)
    found = _scan(output, _rows(formats)) if formats and kind in ("test", "lint") else []
    return [summary._replace(by_shape=True) for summary in found if summary.says != "error"]


# A hint's longest word -> each (hint, kind, language, pattern, says) with that word.
_Rows = dict[str, list[tuple[str, str, str, str, str]]]


@cache
def _rows(formats: tuple[str, ...]) -> _Rows:
    general = [name for name, (kind, _, _) in FORMATS.items() if kind not in ("ci", "parse")]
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
        _from_format(kind, language, says, match)
        for kind, language, pattern, says in hinted
        for match in compiled(pattern).finditer(output)
    ]
    return sorted(found, key=lambda summary: summary.at)


def _from_format(kind: str, language: str, says: str, match: re.Match[str]) -> Summary:
    groups = match.groupdict()
    counts = {name: int(value) for name, value in groups.items() if value and value.isdecimal() and len(value) < 12}
    if "passed" in groups and "total" not in counts and (counts or says != "part"):
        counts.setdefault("passed", 0)
    if kind == "test" and "skipped" not in counts:
        rest_of_line = match.string[match.end() : match.end() + 80].partition("\n")[0]
        counts |= _skipped_in(match[0][-300:] + rest_of_line)
    return _from_counts(counts, kind, says, match[0], match.start())._replace(language=language)


def _skipped_in(line: str) -> dict[str, int]:
    """Return the count of skipped tests in a line, if it has one."""
    lowered = line.lower()
    if not any(stem in lowered for stem in dict(signs.COUNT_WORDS)["skipped"]):
        return {}  # most have none, and the patterns for counts take a millisecond to compile
    return {name: count for name, count in _counts(line).items() if name == "skipped"}


def _from_counts(counts: dict[str, int], kind: str, says: str, text: str, at: int) -> Summary:
    failed = counts.get("failed", 0) + counts.get("errors", 0)
    passed = counts.get("passed")
    if "total" in counts and passed is None:
        passed = max(counts["total"] - failed - counts.get("skipped", 0), 0)
    if failed:
        says = "failed"
    elif passed == 0 and says != "failed":
        says = "empty"
    shown = " ".join(text.split()).strip("=] ")[:120]
    return Summary(kind, "", says, shown, at, passed, failed or None, counts.get("skipped"))


def by_shape(output: str, known: Collection[str] = ()) -> list[Summary]:
    """Return what the closing lines say in counts, such as "Passed: 12, Failed: 0", or else in a plain verdict."""
    closing = _closing_lines(output)
    lines = [(at, line) for at, line in closing if not any(text in " ".join(line.split()) for text in known)]
    found = [summary for block in _blocks_of_counts(lines) if (summary := _counted(*block))]
    if not any(summary.kind == "test" and summary.says != "empty" for summary in found):
        found = _tests_ran(lines) or found
    if not found:
        verdicts = {summary.kind: summary for at, line in lines[-4:] if (summary := _verdict(at, line))}
        found = list(verdicts.values())
    return [summary._replace(by_shape=True) for summary in found]


def _closing_lines(output: str) -> Iterator[tuple[int, str]]:
    """Yield the last few short lines that are not blank, each with its place in the output."""
    lines = output.rstrip().rsplit("\n", 2 * _CLOSING_LINES)
    at, placed = 0, []
    for line in lines:
        if line.strip() and "\n" not in line and (len(line) < 160 or line[0] == "{"):
            placed.append((at, line))
        at += len(line) + 1
    yield from placed[-_CLOSING_LINES:]


def _blocks_of_counts(lines: list[tuple[int, str]]) -> list[tuple[dict[str, int], str, int]]:
    """Return each group of counts with its text and place. A summary may give one count a line."""
    blocks: list[tuple[dict[str, int], str, int]] = []
    follows_counts = False
    for at, line in lines:
        counts = _counts(line)
        if len(counts) == 1 and not _is_only_a_count(line):
            counts = {}
        if counts and follows_counts and len(counts) == 1 and blocks[-1][0].keys().isdisjoint(counts):
            earlier, text, start = blocks.pop()
            blocks.append((earlier | counts, f"{text} {line}", start))
        elif counts:
            blocks.append((counts, line, at))
        follows_counts = bool(counts)
    return blocks


def _is_only_a_count(line: str) -> bool:
    """Return True for "7 passed in 0.2s", and False for a log's "attempt 3 failed with a timeout"."""
    return len(line.split()) < 12 and compiled(signs.LONE_COUNT).search(line.replace('"', "")) is not None


def _counts(line: str) -> dict[str, int]:
    """Return the counts in a line by their meaning, whether each number stands before its word or after it."""
    if not any(map(str.isdecimal, line)):
        return {}
    line = line.lower().replace('"', "")  # the keys of a JSON result read like any other words
    counts: dict[str, int] = {}
    if fraction := compiled(signs.FRACTION_PASSED).search(line) or compiled(signs.PASSED_FRACTION).search(line):
        passed, total = int(fraction[1]), int(fraction[2])
        counts = {"passed": passed, "missing": max(total - passed, 0)}
        line = line[: fraction.start()] + line[fraction.end() :]
    elif fraction := compiled(signs.FRACTION_FAILED).search(line):
        return {"failed": int(fraction[1] or fraction[3]), "total": int(fraction[2] or fraction[4])}
    word_first = [(word, number) for word, number in compiled(signs.WORD_THEN_COUNT).findall(line) if _meaning(word)]
    count_first = []
    for number, first, second in compiled(signs.COUNT_THEN_WORDS).findall(line):
        word = second if _meaning(second) and _meaning(first) in (None, "total") else first
        if _meaning(word):
            count_first.append((word, number))
    for word, number in word_first if len(word_first) > len(count_first) else count_first:
        counts.setdefault(str(_meaning(word)), int(number))
    return counts


@cache
def _meaning(word: str) -> str | None:
    """Return what a word beside a number counts: passed, failed, errors, skipped, total or something expected."""
    word = word[:24]
    return next((meaning for meaning, stems in signs.COUNT_WORDS if word.startswith(stems)), None)


def _counted(counts: dict[str, int], text: str, at: int) -> Summary | None:
    if missing := counts.get("missing", 0) - counts.get("skipped", 0):
        counts.setdefault("failed", max(missing, 0))
    if counts.keys().isdisjoint(("passed", "failed", "errors", "skipped")):
        return None
    is_of_tests = "passed" in counts or ("total" in counts and "failed" in counts)
    if counts.keys() <= {"skipped", "total"}:
        if counts.get("total", counts["skipped"]) != counts["skipped"] or not counts["skipped"]:
            return None
        counts["passed"], is_of_tests = 0, True
    if not is_of_tests:
        counts.pop("total", None)
    elif "passed" in counts and 2 * counts.get("total", 0) > sum(counts.values()) and "failed" not in counts:
        return None  # some are not accounted for
    return _from_counts(counts, "test" if is_of_tests else "", "passed", text, at)


def _tests_ran(lines: list[tuple[int, str]]) -> list[Summary]:
    """Return a line such as "Ran 2 tests", with the verdict that follows it, if there is one."""
    for index, (at, line) in enumerate(lines):
        if ran := compiled(signs.TESTS_RAN).search(line):
            total = int(ran[1] or ran[2])
            rest = "\n".join(text for _, text in lines[index + 1 :])
            if failure := compiled(signs.FAILED_ITEM).search(rest):
                return [Summary("test", "", "failed", failure[0], at)]
            skipped = max((_counts(text).get("skipped", 0) for _, text in lines[index:]))
            says = "passed" if compiled(signs.TESTS_SUCCEEDED).search(rest) else "ran"
            return [_from_counts({"total": total, "skipped": skipped}, "test", says, line, at)]
    return []


def _verdict(at: int, line: str) -> Summary | None:
    if not compiled(signs.SUCCEEDED).search(line):
        return None
    is_of_tests = compiled(signs.TESTS_SUCCEEDED).search(line) is not None
    return Summary("test" if is_of_tests else "", "", "part", " ".join(line.split())[:120], at)


def named_tests(output: str, patterns: tuple[tuple[str, str], ...]) -> tuple[str, ...]:
    """Return the tests and files that the output names in lines of these shapes."""
    found = [name for hint, pattern in patterns if hint in output for name in compiled(pattern).findall(output)]
    return tuple(dict.fromkeys(name.strip() for name in found))
