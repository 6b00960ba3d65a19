"""Ten times the conversation takes about ten times the work, counted in function calls."""

import cProfile
import pstats

import pytest

from bench.shapes import SHAPES


def calls(shape, n):
    with cProfile.Profile() as profile:
        assert shape(n) == SHAPES[shape]
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape.__name__)
def test_work_grows_in_line_with_the_conversation(shape):
    shape(2)  # imports and patterns
    assert calls(shape, 300) < 13 * calls(shape, 30)
