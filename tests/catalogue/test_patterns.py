"""The catalogue's tables are well formed, and no output can make their patterns crawl."""

import re
from time import process_time

import pytest

from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.catalogue.programs import PROGRAMS
from evidence_rules.facts.catalogue.summaries import FORMATS
from evidence_rules.facts.output.summaries import plain_text
from evidence_rules.patterns import compiled
from tests.catalogue.test_runners import SAMPLES

OUTPUTS = [plain_text(sample.output) for sample in SAMPLES]
ROWS = {name: rows for name, (_, _, rows) in FORMATS.items() if rows}
SIGNS = ("NOT_FOUND", "ECHOED_COMMAND", "STEP_PASSED", "NOTHING_FIXED", "SOMETHING_FIXED")
PATTERNS = {name: [pattern for _, pattern, _ in rows] for name, rows in ROWS.items()} | {
    name: [getattr(signs, name)] for name in SIGNS
}


def test_checkers_name_known_formats():
    tools = [subcommand.tool for program in PROGRAMS.values() for subcommand in program.subcommands]
    assert {name for tool in tools for name in getattr(tool, "reports", ())} <= FORMATS.keys()


@pytest.mark.parametrize("name", ROWS)
def test_a_format_has_a_sample_and_no_hint_hides_a_match(name):
    matches = [
        (hint, output) for hint, pattern, _ in ROWS[name] for output in OUTPUTS if compiled(pattern).search(output)
    ]
    assert matches
    assert [(hint, output) for hint, output in matches if not any(map(output.__contains__, hint.split("|")))] == []


def near_misses(pattern):
    """A start and a part to repeat, both cut from text that the pattern matches."""
    matches = sorted((match[0] for output in OUTPUTS if (match := compiled(pattern).search(output))), key=len)
    tokens = re.findall(r"\w+|(?s:.)", matches[-1][:150] if matches else "")
    for at in range(len(tokens) + 1):
        start = "".join(tokens[:at])
        parts = {"".join(tokens[at : at + length]) for length in (1, 4, 5)} | {" ", "\n", "1"}
        yield from ((start, part) for part in parts if part)
        yield from (("", part) for part in (start, start + "\n") if part)


def seconds(pattern, start, part, times):
    text = plain_text(start + part * times + "\0 in 1s")
    began = process_time()
    compiled(pattern).findall(text)
    return process_time() - began


def crawls(pattern, start, part):
    """Short texts come first, so that an exponential pattern is caught while it still ends."""
    if seconds(pattern, start, part, 18) > 0.005 and seconds(pattern, start, part, 18) > 0.005:
        return True
    times = 3000 // len(part) + 20
    if seconds(pattern, start, part, times) < 0.001:
        return False
    return all(seconds(pattern, start, part, times * 8) > 32 * seconds(pattern, start, part, times) for _ in range(3))


@pytest.mark.parametrize("name", PATTERNS)
def test_no_pattern_is_superlinear(name):
    assert [(each, *miss) for each in PATTERNS[name] for miss in near_misses(each) if crawls(each, *miss)] == []


@pytest.mark.parametrize(("pattern", "part"), [(r"^(?:(?:\d+ passed|\d+ \w+), )+x", "1 passed, "), (r"^[^x]*x", "a\n")])
def test_a_slow_pattern_is_caught(pattern, part):
    assert crawls(pattern, "", part)
