"""What is kept of long outputs, arguments, tasks and reports."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import Gate
from evidence_rules.events import ToolResult
from evidence_rules_adapters.transcripts.bounds import (
    HEAD,
    MIDDLE,
    TAIL,
    bounded_arguments,
    bounded_output,
    only_shows_source,
)
from tests.transcripts.formats import EDIT, WRITERS, Run
from tests.transcripts.reading import only, read

FILLER = "".join(f"fetched item {number} of the batch\n" for number in range(1_000))


@pytest.mark.parametrize(
    "line",
    [
        "1 failed, 2 passed in 0.1s",
        "FAIL\texample.org/shop/cart\t0.01s",
        "ok  \texample.org/shop/cart\t0.01s",
        "Tests run: 4, Failures: 0, Errors: 0",
        "not ok 3 - adds",
        "  ✗ adds two numbers",
        "src/cart.c:3:1: Fehler: erwartet",
        "E       assert 1 == 2",
        "> shop@1.0.0 lint",
        "tests/test_cart.py::test_total PASSED",
        "Exit code: 1",
    ],
)
def test_a_telling_line_is_kept_from_the_middle(line):
    kept, lost = bounded_output(f"{FILLER}{line}\n{FILLER}")
    assert f"\n{line}\n" in kept
    assert not lost


def test_colours_hide_nothing():
    assert "\n2 failed\n" in bounded_output(f"{FILLER}\x1b[31m2\x1b[0m failed\n{FILLER}")[0]


def test_a_summary_outranks_a_flood_of_errors_whose_loss_is_marked():
    errors = "".join(f"error: widget {number} is bent\n" for number in range(1_000))
    kept, lost = bounded_output(f"{FILLER}{errors}3 failed\n{FILLER}")
    assert "\n3 failed\n" in kept
    assert lost


def test_passing_tests_are_no_loss():
    passes = "".join(f"tests/test_cart.py::test_error_{number} PASSED\n" for number in range(5_000))
    assert not bounded_output(passes)[1]


def test_a_failure_inside_one_huge_line_is_a_loss():
    assert bounded_output(f"{'x ' * 20_000} 1 failed {'x ' * 20_000}")[1]


@given(st.lists(st.tuples(st.text("1 aF:.\n\r\x1b") | st.just("1 failed\n"), st.integers(0, 9_000)), max_size=5))
def test_what_is_kept_is_bounded(runs):
    assert len(bounded_output("".join(text * count for text, count in runs))[0]) <= HEAD + MIDDLE + TAIL


def test_a_failure_in_the_middle_of_a_long_output_still_blocks():
    failed = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\texample.org/shop/cart\t0.01s\n"
    run = Run("go test ./... | cat", f"{FILLER}{failed}{FILLER}ok  \texample.org/shop/tax\t0.01s\n")
    transcript = read(WRITERS["claude_code"]([EDIT, run], "All tests pass."))
    assert failed in only(ToolResult, transcript)[-1].output
    assert Gate().check(transcript).verdict == "unbacked"


def test_arguments_lose_their_long_texts_and_keep_their_paths():
    files = [{"content": "x" * 50_000, "path": f"src/{number}.py"} for number in range(100)]
    kept = bounded_arguments({"files": files, "ids": list(range(10_000)), "limit": float("nan"), "path": "a.py"})
    assert [file["path"] for file in kept["files"]] == [file["path"] for file in files]
    assert kept["path"] == "a.py"
    assert len(json.dumps(kept, allow_nan=False)) < 120_000


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ('cd app && rg -n "a|pytest" src package.json 2>/dev/null | head -50', True),
        ("git diff main\nsed -n '1,9p' a.py", True),
        ("cat a.py; pytest", False),
        ("cat run.log", False),
        ("grep -n x 'out.txt'", False),
        ('cat "$LOG"', False),
        ("find . -name '*.py' -exec python {} +", False),
        ("lsof", False),
    ],
)
def test_only_the_output_of_a_possible_check_is_searched(command, expected):
    assert only_shows_source(command) is expected
