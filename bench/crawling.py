"""Looks for input that makes a reader crawl. Run `pytest bench/crawling.py` on a machine that is otherwise idle.

This takes a clock, since a regular expression that backtracks makes no calls for the tests to count.
"""

import json
import re
from time import process_time
from timeit import timeit

import pytest

from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.output.summaries import plain_text
from evidence_rules.patterns import compiled
from tests.catalogue.test_patterns import OUTPUTS, ROWS
from tests.claims import test_detector
from tests.shell import test_limits
from tests.transcripts import test_codex
from tests.transcripts.formats import EDIT, WRITERS, Run
from tests.transcripts.reading import read

SIGNS = ("NOT_FOUND", "ECHOED_COMMAND", "STEP_PASSED", "NOTHING_FIXED", "SOMETHING_FIXED")
PATTERNS = {name: [pattern for _, pattern, _ in rows] for name, rows in ROWS.items()} | {
    name: [getattr(signs, name)] for name in SIGNS
}
LONG_LINES = [
    *("a", " ", "\n", "<", "[", "{", "1", "a@", "hook ", "<skill>", "Command: "),
    *("apply_patch '*** Begin Patch", "```bash\n"),
]


def seconds(function, *arguments):
    return timeit(lambda: function(*arguments), timer=process_time, number=1)  # with no garbage collection


@pytest.mark.parametrize("shape", test_limits.SHAPES)
def test_command_lines(shape):
    # Sixteen times the length would take 256 times as long if the cost were quadratic.
    judge = test_limits.judge_repeated
    assert any(seconds(judge, shape, 640) < 48 * seconds(judge, shape, 40) for _ in range(3))


@pytest.mark.parametrize("unit", test_detector.REPEATED)
def test_messages(unit):
    detect = test_detector.read_repeated
    assert any(seconds(detect, unit, 8000) < 24 * seconds(detect, unit, 1000) + 0.05 for _ in range(3))


@pytest.mark.parametrize("unit", test_codex.REPEATED)
def test_scripts(unit):
    assert seconds(test_codex.read_repeated, unit, 40_000 // len(unit)) < 2


@pytest.mark.parametrize("name", WRITERS)
def test_long_lines_of_transcripts(name):
    for unit in LONG_LINES:
        long = unit * (60_000 // len(unit))
        story = WRITERS[name]([EDIT, Run(long, long, 1)], long).replace("Fix the", json.dumps(long)[1:-1])
        assert seconds(read, story) < 1, unit


def near_misses(pattern):
    """A start and a part to repeat, both cut from text that the pattern matches."""
    matches = sorted((match[0] for output in OUTPUTS if (match := compiled(pattern).search(output))), key=len)
    tokens = re.findall(r"\w+|(?s:.)", matches[-1][:150] if matches else "")
    for at in range(len(tokens) + 1):
        start = "".join(tokens[:at])
        parts = {"".join(tokens[at : at + length]) for length in (1, 4, 5)} | {" ", "\n", "1"}
        yield from ((start, part) for part in parts if part)
        yield from (("", part) for part in (start, start + "\n") if part)


def search_time(pattern, start, part, times):
    return seconds(compiled(pattern).findall, plain_text(start + part * times + "\0 in 1s"))


def crawls(pattern, start, part):
    """Short texts come first, so that an exponential pattern is caught while it still ends."""
    if search_time(pattern, start, part, 18) > 0.005 and search_time(pattern, start, part, 18) > 0.005:
        return True
    times = 3000 // len(part) + 20
    if search_time(pattern, start, part, times) < 0.001:
        return False
    return all(
        search_time(pattern, start, part, times * 8) > 32 * search_time(pattern, start, part, times) for _ in range(3)
    )


@pytest.mark.parametrize("name", PATTERNS)
def test_no_pattern_is_superlinear(name):
    assert [(each, *miss) for each in PATTERNS[name] for miss in near_misses(each) if crawls(each, *miss)] == []


@pytest.mark.parametrize(("pattern", "part"), [(r"^(?:(?:\d+ passed|\d+ \w+), )+x", "1 passed, "), (r"^[^x]*x", "a\n")])
def test_a_slow_pattern_is_caught(pattern, part):
    assert crawls(pattern, "", part)
