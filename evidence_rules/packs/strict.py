"""Completion needs the whole test suite."""

from evidence_rules import ClaimKind, Rule, example
from evidence_rules.conditions import claim_kind, run_is_whole, run_kind

KINDS: tuple[ClaimKind, ...] = ()
RULES = (
    Rule(
        "whole-suite",
        description="A change is done only when the whole test suite has passed.",
        when=claim_kind("completion"),
        require=run_kind("test") & run_is_whole(),
        reason="a change is done only when the whole test suite has passed",
        examples=[
            example("holds", "edit src/cart.py\n$ pytest\nsay Done."),
            example("holds", "edit cart/cart.go\n$ go test ./...\nsay Done."),
            example("fails", "edit src/cart.py\n$ ruff check .\nsay Done."),
            example("fails", "edit src/cart.py\n$ pytest tests/unit\nsay Done."),
            example("fails", "edit src/cart.py\n$ pytest -k total\nsay Done."),
            example("unknown", "edit src/cart.py\n$ pytest $TESTS\nsay Done."),
        ],
    ),
)
