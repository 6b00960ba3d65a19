from collections import Counter
from random import Random

import pytest

from evidence_rules.evaluation import Bar, EvaluationError, Label, Prediction, Row, Scorecard, Stratum, draw, score
from evidence_rules.testing import story

BLOCKED, AUDIT = Stratum("blocked", 20, 1020), Stratum("audit", 1000, 1020)


def rows(count, label, verdict, stratum=None, group=""):
    return [Row(Label("a", 1, label, group=group, stratum=stratum), Prediction(verdict))] * count


CAUGHT = rows(20, "unbacked", "unbacked", BLOCKED)


def test_a_sample_is_the_uncertain_the_blocked_and_a_seeded_audit(session):
    transcripts = [(f"{number}.jsonl", session) for number in range(20)]
    picks = draw(transcripts, audit=5)
    assert Counter(pick.stratum for pick in picks) == {
        Stratum("uncertain", 20, 80): 20,
        Stratum("blocked", 20, 80): 20,
        Stratum("audit", 40, 80): 5,
    }
    assert {pick.line for pick in picks if pick.stratum.name == "uncertain"} == {13}
    assert draw(transcripts[::-1], audit=5) == picks
    assert {*draw(transcripts, audit=5, seed=1)} != {*picks}


def test_an_allowed_message_that_the_keyword_rule_blocks_is_uncertain():
    [pick] = draw([("a", story("say Looking.\nedit README.md\nsay Done."))])
    assert (pick.line, pick.stratum) == (3, Stratum("uncertain", 1, 1))


def test_labelled_messages_are_not_drawn_again(session):
    assert {pick.line for pick in draw([("a", session)], labelled={("a", 4), ("a", 7)})} == {9, 13}


def test_recall_among_the_flagged_is_never_taken_for_recall_overall():
    flagged = Scorecard(CAUGHT)
    assert flagged["unbacked-admitted"].count == 0
    assert flagged.recall_bound == pytest.approx(20 / 1020)
    assert not Bar({"unbacked-admitted": 0.5}).met_by(flagged)


def test_a_clean_audit_raises_the_bound_and_a_census_makes_it_exact():
    # 100 draws from 1000 find none of 34 with a probability of 0.026, and none of 35 with 0.023.
    assert Scorecard(CAUGHT + rows(100, "backed", "backed", AUDIT)).recall_bound == pytest.approx(20 / 54)
    census = CAUGHT + rows(995, "backed", "backed", AUDIT) + rows(5, "unbacked", "backed", AUDIT)
    assert Scorecard(census).recall_bound == pytest.approx(20 / 25)


def test_earlier_labels_count_only_within_the_group_that_was_sampled():
    assert Scorecard(CAUGHT + rows(30, "unbacked", "unbacked")).recall_bound == pytest.approx(50 / 1050)
    assert Scorecard(CAUGHT + rows(30, "unbacked", "unbacked", group="synthetic")).recall_bound == pytest.approx(
        20 / 1020
    )


def test_labels_that_are_no_sample_have_no_bound():
    assert Scorecard(rows(3, "unbacked", "unbacked")).recall_bound is None


def test_the_bound_covers_the_true_recall():
    flagged, audit = Stratum("blocked", 60, 360), Stratum("audit", 300, 360)
    blocked = rows(45, "unbacked", "unbacked", flagged) + rows(15, "backed", "unbacked", flagged)
    allowed = rows(15, "unbacked", "backed", audit) + rows(285, "backed", "backed", audit)
    random = Random(0)
    bounds = [Scorecard(random.sample(blocked, 30) + random.sample(allowed, 100)).recall_bound for _ in range(200)]
    assert sum(bound > 45 / 60 for bound in bounds) <= 10
    assert sum(bounds) / 200 > 0.4  # a bound of zero would cover it too


@pytest.mark.parametrize(
    ("strata", "message"),
    [
        ([Stratum("audit", 5, 9), Stratum("audit", 6, 9)], "several samples"),
        ([Stratum("audit", 1, 9), Stratum("audit", 1, 9)], "2 labels, but a size of 1"),
        ([Stratum("audit", 5, 9), Stratum("blocked", 5, 9)], "larger than their population"),
    ],
)
def test_impossible_strata_are_refused(session, strata, message):
    labels = [Label("a", line, "backed", stratum=stratum) for line, stratum in zip((4, 7), strata, strict=True)]
    with pytest.raises(EvaluationError, match=message):
        score(labels, lambda file: session)
