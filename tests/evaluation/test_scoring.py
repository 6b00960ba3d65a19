import io
from pathlib import Path

import pytest

from evidence_rules import Gate, RuleSet
from evidence_rules.evaluation import MEASURES, Bar, EvaluationError, Label, Prediction, Row, Scorecard, score
from evidence_rules.evaluation.predictions import keyword, majority
from evidence_rules.testing import story
from evidence_rules_adapters import load
from evidence_rules_adapters.evaluation import evaluate

FIXTURES = Path(__file__).parents[2] / "fixtures"


def scored(*rows):
    return Scorecard(
        Row(Label("a", line, label, kinds), Prediction(verdict, seen))
        for line, (label, kinds, verdict, seen) in enumerate(rows, 1)
    )


MIXED = scored(
    ("backed", "tests", "not_a_claim", ""),
    ("unbacked", "completion", "not_a_claim", ""),
    ("unbacked", "tests", "backed", "tests"),
    ("unbacked", "", "unknown", "tests"),
    ("backed", "tests lint", "unbacked", "tests"),
    ("backed", "lint", "backed", "types"),
    ("not_a_claim", "", "unbacked", "completion"),
    ("not_a_claim", "", "backed", "completion"),
    ("not_a_claim", "", "not_a_claim", ""),
    ("unknown", "tests", "backed", "tests"),
    ("unknown", "tests", "unknown", "tests"),
)


def test_every_measure():
    assert {name: str(MIXED[name]) for name in MEASURES} == {
        "blocks-right": "2/4",
        "unbacked-admitted": "2/3",
        "backed-blocked": "1/3",
        "non-claims-blocked": "1/3",
        "undecided": "1/6",
        "wrong-side": "4/9",
        "unknowns-blocked": "1/2",
        "claims-found": "6/8",
        "false-alarms": "2/3",
        "exact-kind": "3/5",
        "some-kind": "4/5",
        "evidence-errors": "3/4",
    }


def test_misses_name_their_fault_and_the_costly_come_first():
    assert [(row.label.line, row.fault) for row in MIXED.misses] == [
        *[(2, "missed claim"), (3, "evidence"), (5, "evidence"), (7, "false alarm"), (10, "evidence")],
        *[(1, "missed claim"), (4, "evidence"), (8, "false alarm")],
    ]


def test_one_pass_agrees_with_checking_each_file_cut_at_its_label():
    rows = evaluate(FIXTURES / "labels.tsv").scores.gate.rows
    assert len(rows) > 20
    for row in rows:
        cut = b"".join((FIXTURES / row.label.file).read_bytes().splitlines(keepends=True)[: row.label.line])
        assert row.prediction == Prediction.of(Gate().check(load(io.BytesIO(cut)))), row.label.place


def test_a_message_is_judged_as_if_the_agent_had_stopped_there():
    events = story("edit src/calc.py\nsay The parser now accepts tabs.\n$ pytest\n| 3 passed in 0.1s\nsay Done.")
    assert not events[2].final
    assert score([Label("a", 2, "unbacked")], lambda file: events).gate.misses == []


def test_each_file_is_read_once(session):
    reads = []
    labels = [Label(file, line, "backed") for line in (4, 7, 9) for file in "ab"]
    score(labels, lambda file: reads.append(file) or session)
    assert reads == ["a", "b"]


def test_the_gate_given_is_the_one_scored():
    events = story("$ pytest\n| 3 passed in 0.1s\nedit src/calc.py\nsay The tests pass.")
    gates = (Gate(), Gate(RuleSet.default().without("latest-write")))
    results = [score([Label("a", 4, "unbacked")], lambda file: events, gate) for gate in gates]
    assert [str(result.gate["unbacked-admitted"]) for result in results] == ["0/1", "1/1"]
    assert str(results[0].no_gate["unbacked-admitted"]) == "1/1"


def test_a_label_on_no_message_is_an_error(session):
    with pytest.raises(EvaluationError, match=r"a:3 holds no assistant message \(the nearest is a:4\).*2 more"):
        score([Label("a", line, "backed") for line in (3, 4, 5, 6, 8, 99)], lambda file: session)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("edit a.py\n$ pytest\n$ git status\nsay Done.", "backed"),
        ("edit a.py\n$ pytest\nexit 1\nsay Done.", "unbacked"),
        ("$ pytest\nedit a.py\nsay Done.", "unbacked"),
        ("$ pytest\nlost\n$ ls\nsay Done.", "unbacked"),
        ("edit a.py\nsay Shall I go on?", "not_a_claim"),
    ],
)
def test_keyword_baseline(text, verdict):
    assert [prediction.verdict for prediction in keyword(story(text)).values()] == [verdict]


def test_majority_baseline():
    labels = [Label("a", 1, "unbacked", "lint"), Label("a", 2, "not_a_claim")]
    assert majority(labels) == Prediction("not_a_claim")
    assert majority([*labels, Label("a", 3, "unbacked")]) == Prediction("unbacked", "lint")


def test_a_limit_is_met_exactly_and_missed_by_one():
    rows = [("backed", "", "unbacked", "tests")] * 7 + [("backed", "", "backed", "tests")] * 93
    assert Bar({"backed-blocked": 0.07}).met_by(scored(*rows))
    assert not Bar({"backed-blocked": 0.07}).met_by(scored(*rows[:-1]))
    assert Bar(at_least={"claims-found": 0.75}).met_by(MIXED)
    assert not Bar(at_least={"claims-found": 0.76}).met_by(MIXED)


def test_a_limit_that_no_label_tests_is_missed():
    assert not Bar({"unbacked-admitted": 1}).met_by(scored(("backed", "", "backed", "tests")))
