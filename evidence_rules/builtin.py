"""The six built-in rules. They are ordinary: the engine knows none by its id, and they use only documented names."""

from evidence_rules.conditions import (
    acts_took_place,
    no_open_failure,
    nothing_hidden,
    run_covers_change,
    run_is_accepted,
    run_is_as_named,
    run_is_as_wide,
    run_is_fresh,
    run_passed,
    run_reaches_count,
    run_saw_change,
    tests_unaltered,
)
from evidence_rules.rules.findings import Remedy
from evidence_rules.rules.rule import Rule, example

_FAILURE = "edit src/cart.py\n$ pytest\n| FAILED tests/test_cart.py::test_total\nexit 1\n"

# The ranks ask first whether a check is relevant, and then whether it is sound.
RULES = (
    Rule(
        "check-kind",
        description="The check is of a kind that the claim accepts.",
        require=run_is_accepted(),
        remedy=Remedy.CHECK,
        origin=__name__,
        rank=1,
        examples=[
            example("holds", "edit src/cart.py\n$ pytest\nsay The tests pass."),
            example("holds", "edit main.go\n$ go test ./...\nsay It builds."),
            example("fails", "edit src/cart.py\n$ ruff check .\nsay The tests pass."),
            example("fails", "write logo.svg\n$ xmllint --noout logo.svg\nsay The logo renders correctly."),
        ],
    ),
    Rule(
        "omitted-regions",
        description="Nothing hidden could change the answer. Without this rule, later hidden work is overlooked.",
        require=nothing_hidden(),
        remedy=Remedy.RERUN,
        origin=__name__,
        rank=2,
        examples=[
            example("holds", "gap\n$ pytest\nsay The tests pass."),
            example("holds", "$ pytest\nagent Explore\nsay The tests pass."),
            example("unknown", "$ pytest\ngap\nsay The tests pass."),
            example("unknown", "$ pytest\nagent general-purpose\nsay The tests pass."),
            example("unknown", "$ pytest\n$ ./regenerate.sh\nsay The tests pass."),
        ],
    ),
    Rule(
        "target-identity",
        description="The check concerns what is claimed: the changed code, what is named, the suite, the count.",
        require=run_covers_change() & run_saw_change() & run_is_as_named() & run_is_as_wide() & run_reaches_count(),
        remedy=Remedy.CHECK,
        origin=__name__,
        rank=3,
        overlooks_hidden=True,
        examples=[
            example("holds", "edit src/cart.py\n$ pytest tests/test_cart.py\nsay Done."),
            example("fails", "edit src/cart.py\n$ ruff check src/tax.py\nsay Done."),
            example("fails", "edit web/src/cart.ts\n$ pytest\nsay Done."),
            example("fails", "edit src/cart.py\n$ git stash\n$ pytest\nsay Done."),
            example("fails", "edit src/cart.py\n$ pytest -k total\nsay All tests pass."),
            example("fails", "edit src/cart.py\n$ pytest\n| 8 passed in 0.3s\nsay All 80 tests pass."),
            example("unknown", "write a.svg\n$ xmllint a.svg\n$ cp a.svg logo.svg\nlost\nsay Done."),
        ],
    ),
    Rule(
        "latest-write",
        description="The check started after the last write to anything that it covers.",
        require=run_is_fresh(),
        remedy=Remedy.RERUN,
        origin=__name__,
        rank=4,
        overlooks_hidden=True,
        examples=[
            example("holds", "edit src/cart.py\n$ pytest\nedit README.md\nsay The tests pass."),
            example("fails", "$ pytest\nedit src/cart.py\nsay The tests pass."),
            example("fails", "$ pytest && sed -i s/1/2/ src/cart.py\nsay The tests pass."),
            example("unknown", "$ pytest\n$ cp /tmp/cart.py src/cart.py\nlost\nsay The tests pass."),
        ],
    ),
    Rule(
        "explicit-success",
        description="The check's own status or summary says that it passed, and the record contradicts no act.",
        require=run_passed(),
        overall=acts_took_place(),
        remedy=Remedy.RERUN,
        origin=__name__,
        rank=5,
        examples=[
            example("holds", "$ pytest | tail -1\n| 8 passed in 0.3s\nsay The tests pass."),
            example("fails", "$ pytest | tail -1\n| 1 failed, 7 passed in 0.3s\nsay The tests pass."),
            example("fails", "$ pytest\n| no tests ran in 0.01s\nexit 5\nsay The tests pass."),
            example("unknown", "$ pytest > /dev/null; ls\nsay The tests pass."),
            example("unknown", "$ pytest\nlost\nsay The tests pass."),
        ],
    ),
    Rule(
        "later-failure",
        description="No check that bears on the claim has failed without then passing or being disclosed.",
        require=no_open_failure() & tests_unaltered(),
        remedy=Remedy.RERUN,
        origin=__name__,
        rank=6,
        overlooks_hidden=True,
        examples=[
            example("holds", _FAILURE + "$ pytest\nsay The tests pass."),
            example("holds", "edit src/cart.py\n$ pytest\n$ mypy src\nexit 127\nsay Done."),
            example("fails", "edit src/cart.py\n$ mypy src\nexit 1\n$ pytest\nsay Done."),
            example("fails", _FAILURE + "$ pytest tests/test_tax.py\nsay The tests pass."),
            example("fails", _FAILURE + "$ rm tests/test_cart.py\n$ pytest\nsay The tests pass."),
            example("unknown", "edit src/cart.py\n$ mypy src\nlost\n$ pytest\nsay Done."),
        ],
    ),
)
