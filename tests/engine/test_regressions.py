from pathlib import Path

import pytest

from evidence_rules import Gate
from evidence_rules.testing import parse_cases, story

CASES = parse_cases(Path(__file__).with_name("regressions.txt").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_the_first_claim_gets_the_policy_s_verdict(case):
    claims = [judged for judged in Gate().check(story(case.story)).claims if not judged.claim.implicit]
    assert claims[0].verdict == case.want
