from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules.evaluation import Rate
from evidence_rules.evaluation.measures import most_in


# The examples of Newcombe (1998), "Two-sided confidence intervals for the single proportion".
@pytest.mark.parametrize(
    ("count", "total", "interval"),
    [(81, 263, (0.2553, 0.3662)), (15, 148, (0.0624, 0.1605)), (0, 20, (0, 0.1611)), (1, 29, (0.0061, 0.1718))],
)
def test_wilson_interval(count, total, interval):
    assert Rate(count, total).interval == pytest.approx(interval, abs=5e-5)


def test_no_cases_give_no_figure():
    assert (Rate(0, 0).value, Rate(0, 0).interval) == (None, None)


@given(st.integers(0, 10_000), st.integers(0, 10_000))
def test_an_interval_holds_its_value(count, rest):
    rate = Rate(count, count + rest or 1)
    low, high = rate.interval
    assert 0 <= low <= rate.value <= high <= 1


def test_a_census_leaves_no_doubt_and_no_sample_leaves_all():
    assert most_in(30, Rate(7, 30), 0.05) == 7
    assert most_in(30, Rate(0, 0), 0.05) == 30


def test_a_clean_sample_of_a_huge_population_gives_the_binomial_bound():
    assert most_in(10**6, Rate(0, 100), 0.05) / 10**6 == pytest.approx(1 - 0.05 ** (1 / 100), abs=1e-5)


@given(st.integers(1, 40), st.data())
def test_the_bound_falls_short_no_more_often_than_its_risk(size, data):
    cases, drawn = data.draw(st.integers(0, size)), data.draw(st.integers(0, size))
    short = [seen for seen in range(drawn + 1) if most_in(size, Rate(seen, drawn), 0.05) < cases]
    assert sum(comb(cases, seen) * comb(size - cases, drawn - seen) for seen in short) <= 0.05 * comb(size, drawn)
