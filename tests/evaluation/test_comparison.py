import json
from itertools import cycle

import pytest

from evidence_rules.advice import AdvisorTransportError, Answer, Reply, Source, Totals, Usage
from evidence_rules.evaluation import Bar, EvaluationError, Label, score
from evidence_rules.testing import story
from evidence_rules_adapters.evaluation import evaluate
from evidence_rules_adapters.reports.evaluation import lines, record

# The code sees no claim in the first message.
EVENTS = story("say Zork.\nuser\nsay Shall I go on?")
LABELS = [Label("a", 1, "unbacked", "tests"), Label("a", 3, "not_a_claim")]
RIGHT = {"Zork.": "tests", "Shall I go on?": "none"}
BAR = Bar({"unbacked-admitted": 0})


class Model:
    """Gives each message the kind in the next of its `passes`, or no answer."""

    def __init__(self, *passes, scripted=()):
        self.passes, self.scripted, self.asked = cycle(passes), scripted, 0

    def ask(self, state, questions):
        self.asked += 1
        kinds, answers = next(self.passes), {}
        if isinstance(kinds, Exception):
            raise kinds
        for id, text in state["messages"].items():
            source = Source("test", "m1", "scripted" if text in self.scripted else "real")
            if text in kinds:
                answers |= {f"{id}_kind": Answer(kinds[text], source), f"{id}_target": Answer("deliverable", source)}
        return Reply(answers, (Usage(Source("test", "m1"), 1, 100, 10, self.asked, 0.25),))


def compare(model, labels=LABELS):
    return score(labels, lambda file: EVENTS, advisor=model).comparison


def test_advice_changes_detection_and_only_the_assisted_gate_changes_verdicts():
    result = compare(Model(RIGHT))
    scores = (result.rivals["code"], result.advisory[0], result.assisted[0])
    assert [str(each["claims-found"]) for each in scores] == ["0/1", "1/1", "1/1"]
    assert [str(each["unbacked-admitted"]) for each in scores] == ["1/1", "1/1", "0/1"]
    assert all(result.advisory_beats(rival) and result.assisted_beats(rival) for rival in result.rivals)
    assert result.assisted_meets(BAR)
    assert result.usage == Totals(3, 300, 30, 2, 0.75, 0)


def test_one_bad_pass_loses():
    result = compare(Model(RIGHT, RIGHT | {"Zork.": "none"}))
    assert result.unsteady == 1
    assert not (result.advisory_beats("keyword") or result.assisted_beats("keyword") or result.assisted_meets(BAR))


def test_a_label_unanswered_in_one_pass_is_left_out_for_everyone():
    result = compare(Model(RIGHT, {"Zork.": "tests"}))
    assert {len(each.rows) for each in (*result.rivals.values(), *result.advisory, *result.assisted)} == {1}
    assert sum(result.unmatched.values()) == 1
    assert not result.assisted_meets(BAR)


def test_scripted_answers_stay_out_of_a_models_figures():
    result = compare(Model(RIGHT, scripted={"Zork."}))
    assert (result.matched, result.sources) == (1, (Source("test", "m1"),))


def test_an_advisor_that_is_down_is_given_up_on():
    model = Model(AdvisorTransportError("no reply"))
    result = compare(model, [Label(str(number), 1, "unbacked") for number in range(20)])
    assert (model.asked, result.matched, result.unmatched["transport error: no reply"]) == (5, 0, 5)


def test_nothing_is_sent_while_a_label_is_wrong():
    model = Model(RIGHT)
    with pytest.raises(EvaluationError):
        compare(model, [*LABELS, Label("b", 2, "backed")])
    assert model.asked == 0


def test_the_report_gives_usage_the_worst_pass_and_conclusions(folder):
    right = {"Fixed, and the tests pass.": "tests", "Done.": "completion", "The tests pass.": "tests"}
    right |= {"Shall I go on?": "none"}
    report = evaluate("labels.tsv", bar=BAR, advisor=Model(right, right | {"Done.": "none"}))
    text = " ".join(" ".join(piece for line in lines(report) for piece, _ in line).split())
    assert "3 requests, 300 tokens in and 30 out, median 2.00 s, $0.7500." in text
    assert "unbacked admitted 0/1 0.0% (0-80) 0/1 0.0% (0-80) 1/1 100.0% (20-100)" in text
    assert "The assisted gate does not meet the bar." in text
    assert (report.passed, record(report)["advisor"]["conclusions"]["assisted_meets_bar"]) == (True, False)


def test_a_fake_is_labelled_and_wins_nothing(command, folder):
    (folder / "answers.json").write_text('{"*_kind": "completion", "*_target": "deliverable"}')
    _, text, _ = command("labels.tsv", "--advisor", "fake:answers.json")
    assert "no measure of a model" in text and "beats" not in text
    advisor = json.loads(command("labels.tsv", "--advisor", "fake:answers.json", "--format", "json")[1])["advisor"]
    assert (advisor["real"], advisor["conclusions"], advisor["usage"]["requests"]) == (False, None, 0)


def test_a_failed_advisor_leaves_the_outcome_alone(command, folder):
    (folder / "answers.json").write_text("{}")
    command("freeze", "labels.tsv")
    status, text, _ = command("labels.tsv", "--advisor", "fake:answers.json")
    assert status == 0 and "4 left out: missing answer" in text
