"""How much of a long text is kept, so that memory grows with the number of calls and not with their size."""

import math
from collections.abc import Iterator
from typing import Any

from evidence_rules.patterns import compiled

from .values import JsonObject, string

HEAD, MIDDLE, TAIL = 6_000, 8_000, 12_000
CUT_MARK = "\n[...]\n"

_LONGEST_LINE, _LONGEST_SEARCHED = 400, 4_000
_LONGEST_ARGUMENT, _LONGEST_PATH = 8_000, 300
_ARGUMENTS_TEXT, _ARGUMENTS_VALUES, _ARGUMENTS_DEPTH = 64_000, 2_000, 8

_QUOTED = r"""'[^']*+'|"(?:[^"\\$`]|\\.)*+"|2>&1|2>/dev/null"""
_READING = (
    r"\s*+(?:rg|grep|find|ls|cat|sed|nl|head|tail|wc|sort|cd|git (?:diff|show|log|grep|status|rev-parse)"
    r"|gh (?:issue|pr diff))(?:\s(?!.*(?:-exec|`))|$)"
)
_LOG_NAME = r"(?:\.(?:log|out|output|err|txt|tmp|xml|tap)|(?<!package)\.json)\b|/tmp/"

_COLOUR = r"\x1b\[[\d;]*+[A-Za-z]"

# The lines that are worth keeping from the middle of an output, in lower case. A search is slow, so each pattern is
# tried only on the lines that hold one of its words.
_COUNTED = "pass|fail|error|warning|problem|issue|offen[cs]e|skip|ignored|pending|test|spec|example|check|assertion"
_SUMMARY_WORDS = (*_COUNTED.replace("[cs]e", "").split("|"), "build ", "exit")
_SUMMARY = (
    rf"(?<![\w.])\d++ (?:{_COUNTED})|\b(?:{_COUNTED})[a-z]{{0,6}}+(?: run)?(?:[:=] *+\d| ++\d++$)|test result"
    r"|\bbuild (?:succe|fail)|\bno tests?\b|\b(?:all|tests?|checks?) pass|\bexit(?:ed)?(?: with)?[ _]?(?:code|status)"
)
_FAILURE_WORDS = (
    *("fail", "error", "err!", "fatal", "panic", "exception", "traceback", "assert", "abort", "crash", "segmentation"),
    *("killed", "timed out", "not found", "denied", "cannot ", "not ok", *"✗✘✕✖❌●"),
)
_PLACE_IN_A_FILE = r"\.[a-z]{1,6}+[:(]\d++[:,)]"  # a diagnostic, in whatever human language
_TEST_FILE = r"(?<![\w./-])(?=[\w./-]{0,200}?(?:test|spec))[\w/-][\w./-]{0,200}\.[a-z]{1,6}+\b"
_LINE_START = (
    r"(?P<passing>\W*?(?:[✓✔√]|--- pass|=== (?:run|pause|cont)|ok \d))"
    r"|(?P<summary>\W*+(?:ok|pass|passed|success\w*+)\b|(?:fail|failed|failure|total)\b)"
    r"|(?P<failure>e {2,})"
    r"|(?P<heading>[$>+] \S|={2,}+>? ?\w|-{3,}+ ?\w|#{2}|\[\d++/\d++\]|(?:running|testing|step|make\[\d++\]:) )"
)
_RANKS = {"summary": 0, "failure": 1, "heading": 2}


# Searching a long output is costly, so the marks are grouped under a word that they share.
_CUT_MARKS = {
    "truncat": (
        *("characters truncated]", "lines truncated]", "lines truncated)", "tokens truncated…", "chars truncated…"),
        *("Warning: truncated output", "...output truncated...", "(Output was truncated", "truncated due to length"),
        *("[... output truncated: ", "... Output truncated at ", "_This content has been truncated"),
    ),
    " omitted": ("[... omitted ", "chars omitted]", "interior bytes omitted"),
}
_CUT_AT_AN_END = (
    *("<response clipped>", "[Showing lines ", "Output too large", "<output_head>", "<tool_output_masked>"),
    "[persisted_output]",
)


def is_cut(output: str) -> bool:
    """Return True if the output bears a harness's mark that part of it is missing."""
    for word, marks in _CUT_MARKS.items():
        if word in output and any(mark in output for mark in marks):
            return True
    ends = output if len(output) < 1_600 else output[:800] + output[-800:]
    return any(map(ends.__contains__, _CUT_AT_AN_END))


def shortened(text: str, head: int = HEAD, tail: int = TAIL) -> str:
    """Return the text, or only its two ends if it is long."""
    if len(text) <= head + tail:
        return string(text)
    start, _, end = _split(text, head, tail)
    return string(start + CUT_MARK + end)


def bounded_output(output: str) -> tuple[str, bool]:
    """Return the ends of an output and the telling lines between them, and whether any such line had to be left out."""
    if len(output) <= HEAD + MIDDLE + TAIL:
        return string(output), False
    start, middle, end = _split(output, HEAD, TAIL)
    lines = compiled(_COLOUR).sub("", middle).splitlines()
    kept, room, lost = [], MIDDLE - len(CUT_MARK), False
    for _, number in sorted(_telling_lines(lines)):
        size = min(len(lines[number]), _LONGEST_LINE) + 1
        if size > room:
            lost = True
            break
        kept.append(number)
        room -= size
        lost = lost or len(lines[number]) > _LONGEST_LINE
    between = "\n".join(lines[number][:_LONGEST_LINE] for number in sorted(kept))
    return string(CUT_MARK.join(filter(None, (start, between, end)))), lost


def only_shows_source(command: str) -> bool:
    """Return True if a command line only searches or prints files, and none of them could be the log of a check."""
    unquoted = compiled(_QUOTED).sub("''", command)
    is_reading = all(map(compiled(_READING).match, filter(str.strip, compiled(r"[|&;\n]").split(unquoted))))
    return is_reading and "$" not in unquoted and not compiled(_LOG_NAME).search(command)


def _split(text: str, head: int, tail: int) -> tuple[str, str, str]:
    """Return the head, middle and tail, broken at line ends so that half a line cannot pass for a whole one."""
    start, end = text[:head], text[len(CUT_MARK) - tail :]
    start, end = start.rpartition("\n")[0] or start, end.partition("\n")[2] or end
    return start, text[len(start) : len(text) - len(end)], end


def _telling_lines(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the rank and index of each line that could bear on a verdict."""
    whole = "\n".join(lines).lower()
    summary_words = [word for word in _SUMMARY_WORDS if word in whole]
    failure_words = [word for word in _FAILURE_WORDS if word in whole]
    # A repeated failure or file name tells nothing new, while summaries add up.
    seen: set[str] = set()
    files: set[str] = set()
    for number, line in enumerate(whole.split("\n")):
        if line in seen:
            continue
        kind = _kind_of_line(line, summary_words, failure_words)
        if kind in ("failure", None):
            seen.add(line)
        if kind in _RANKS:
            yield _RANKS[kind], number
        elif (file := _test_file(line)) and file not in files:
            files.add(file)
            yield _RANKS["heading"], number


def _kind_of_line(line: str, summary_words: list[str], failure_words: list[str]) -> str | None:
    if len(line) > _LONGEST_SEARCHED:  # such as a whole JSON document
        return "failure" if any(map(line.__contains__, (*summary_words, *failure_words))) else None
    start = compiled(_LINE_START).match(line)
    kind = start.lastgroup if start else None
    if kind == "passing" or line.endswith("... ok") or ("::" in line and compiled(r"::\S++ passed").search(line)):
        return None
    if kind == "summary" or (any(map(line.__contains__, summary_words)) and compiled(_SUMMARY).search(line)):
        return "summary"
    if any(map(line.__contains__, failure_words)) or compiled(_PLACE_IN_A_FILE).search(line):
        return "failure"
    return kind


def _test_file(line: str) -> str | None:
    found = compiled(_TEST_FILE).search(line) if "test" in line or "spec" in line else None
    return found[0] if found else None


def bounded_arguments(arguments: JsonObject) -> JsonObject:
    """Return a call's arguments as plain JSON of a bounded size. Long texts give way first, so that paths stay."""
    text_left, values_left = _ARGUMENTS_TEXT, _ARGUMENTS_VALUES

    def copy(value: object, depth: int) -> Any:
        nonlocal text_left, values_left
        values_left -= 1
        if isinstance(value, str):
            size = _LONGEST_ARGUMENT if text_left > 0 else _LONGEST_PATH
            text_left -= min(len(value), size)
            return shortened(value, size // 2, size // 2)
        if isinstance(value, dict | list) and depth > _ARGUMENTS_DEPTH:
            return CUT_MARK
        if isinstance(value, dict):
            wanted = ((key, item) for key, item in value.items() if values_left > 0 or depth == 0)
            return {string(str(key)[:_LONGEST_PATH]): copy(item, depth + 1) for key, item in wanted}
        if isinstance(value, list):
            items = [copy(item, depth + 1) for item in value if values_left > 0]
            return items if len(items) == len(value) else [*items, CUT_MARK]
        return value if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)) else None

    bounded_copy: JsonObject = copy(arguments, 0)
    return bounded_copy
