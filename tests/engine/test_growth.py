"""Ten times the conversation takes about ten times the work, counted in function calls."""

import cProfile
import pstats

import pytest

from bench.shapes import SHAPES
from evidence_rules import Gate
from evidence_rules.testing import story


def calls(shape, n):
    with cProfile.Profile() as profile:
        assert shape(n) == SHAPES[shape]
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_work_grows_in_line_with_the_conversation(shape):
    shape(2)  # imports and patterns
    assert calls(shape, 300) < 13 * calls(shape, 30)


def test_a_claim_that_nothing_backs_looks_at_only_the_latest_earlier_checks():
    turns = "".join(f"$ pytest tests/test_{n}.py\nuser Go on.\n" for n in range(100))
    decision = Gate().explain(story(f"{turns}say The full suite passes."))
    assert decision.verdict == "unbacked"
    assert len(decision.claims[0].trials) == 20
