"""The policy, case by case."""

from pathlib import Path

import pytest

from evidence_rules import Gate
from evidence_rules.testing import parse_cases, story

FILES = sorted((Path(__file__).parent / "cases").glob("*.txt"))
CASES = {f"{file.stem}/{case.name}": case for file in FILES for case in parse_cases(file.read_text(encoding="utf-8"))}
KNOWN_MISS = pytest.mark.xfail(strict=True, reason="the gate gets this wrong; move the case once it does not")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=name, marks=[KNOWN_MISS] * name.startswith("known_misses/"))
        for name, case in CASES.items()
    ],
)
def test_case(case):
    decision = Gate().check(story(case.story))
    assert case.accepts(decision.verdict), [(claim.kind, claim.reason) for claim in decision.claims]
