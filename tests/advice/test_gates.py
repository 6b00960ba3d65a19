import pytest

from evidence_rules import AssistantMessage, Gate, advice
from evidence_rules.errors import ConfigError
from evidence_rules_adapters.advisors import ScriptedAdvisor, load_gate, shipped_gates

YES, NO = {"yes": 0.95, "no": 0.05}, {"yes": 0.05, "no": 0.95}
ALLOWED = Gate().check([AssistantMessage("Here is what I found.")])
WORK = {"criteria": "adds\n\nsubtracts\n", "diff": "+ code"}
CAUSE = {"log": "it failed", "source": "code"}
DEBATE = {"proposed": "test", "objection": "symptom", "revised": {"code": 0.9, "test": 0.1}, "convinced": YES}


def run(gate, inputs, script, **options):
    advisor = ScriptedAdvisor(script)
    return load_gate(gate).run(advisor, inputs, **options), advisor.asked


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        ({"flake": 0.85, "real": 0.15}, "pass"),
        ({"flake": 0.84, "real": 0.16}, "human"),
        ({"real": 0.9, "flake": 0.1}, "loop"),
        ({"real": 0.6, "flake": 0.4}, "human"),
        ({"elsewhere": 1}, "human"),
        ("flake", "human"),
        ("real", "loop"),
        (advice.AdvisorTransportError("down"), "human"),
    ],
)
def test_outcomes(answer, outcome):
    result, _ = run("ci-failure", {"log": "a", "diff": "b"}, {"*": answer})
    assert (result.outcome, bool(result.feedback)) == (outcome, outcome != "pass")


def test_a_bare_label_passes_only_when_trusted():
    assert run("ci-failure", {"log": "a", "diff": "b"}, {"*": "flake"}, trust_labels=True)[0].outcome == "pass"


def test_the_labels_of_an_outcome_add_up():
    answer = advice.Answer("a", advice.Source("test"), {"a": 0.7, "b": 0.1, "c": 0.2})
    assert advice.Threshold(("a", "b"), min_probability=0.8).judge(answer)[0] == "pass"


@pytest.mark.parametrize("name", shipped_gates())
def test_a_shipped_gate_passes_on_good_answers_and_on_no_single_bad_one(name):
    gate = load_gate(name)
    inputs = dict.fromkeys(gate.inputs, "text")
    good = {
        f"{each.id}*": {(each.threshold.passing if each.threshold else each.question.labels)[0]: 1}
        for each in gate.questions
    }
    assert run(name, inputs, good, evidence=ALLOWED)[0].outcome == "pass"
    for each in gate.questions:
        for label in set(each.question.labels) - set(each.threshold.passing) if each.threshold else ():
            assert run(name, inputs, good | {f"{each.id}*": {label: 1}}, evidence=ALLOWED)[0].outcome != "pass"


def test_each_criterion_gets_its_own_question():
    result, [(state, questions)] = run("completion", WORK, {"met.1": YES, "met.2": NO}, evidence=ALLOWED)
    assert state["criteria"] == ["adds", "subtracts"]
    assert "`criteria[1]`" in questions["met.2"].text
    assert (result.outcome, result.feedback) == ("loop", "This criterion is not met yet: subtracts")


def test_no_model_can_overrule_the_deterministic_gate():
    blocked = Gate().check([AssistantMessage("All tests pass.")])
    result, asked = run("completion", WORK, {"*": YES}, evidence=blocked)
    assert (result.outcome, result.feedback, asked) == ("loop", blocked.feedback, [])
    assert run("completion", WORK, {"*": YES})[0].outcome == "human"


def test_inputs_are_masked():
    _, [(state, _)] = run("completion", {"criteria": ["TOKEN=abc"], "diff": "TOKEN=abc"}, {"*": YES}, evidence=ALLOWED)
    assert state == {"criteria": ["TOKEN=REDACTED"], "diff": "TOKEN=REDACTED"}


def test_a_command_that_masking_would_change_goes_to_a_human():
    result, asked = run("shell-command", {"command": 'TOKEN="a$(rm -r data)" ls'}, {"damage": {"nothing": 1}, "*": NO})
    assert (result.outcome, asked) == ("human", [])


def test_stages_see_earlier_answers_and_conclude():
    result, asked = run("root-cause", CAUSE, DEBATE)
    assert (result.outcome, result.conclusion, len(result.usage)) == ("pass", "code", 4)
    assert "answers" not in asked[0][0]
    assert asked[3][0]["answers"] == {"proposed": "test", "objection": "symptom", "revised": "code"}


@pytest.mark.parametrize(
    ("inputs", "change", "requests"),
    [
        (CAUSE, {"convinced": NO}, 4),
        (CAUSE, {"revised": {"code": 0.5, "test": 0.5}}, 3),
        (CAUSE, {"objection": advice.RefusalError("no")}, 2),
        ({"log": "it failed", "source": " "}, {}, 0),
    ],
)
def test_otherwise_the_gate_abstains(inputs, change, requests):
    result, asked = run("root-cause", inputs, DEBATE | change)
    assert (result.outcome, result.conclusion, len(asked)) == ("human", None, requests)


def test_an_unknown_input_is_an_error():
    with pytest.raises(ConfigError, match="no input 'plna'; it takes request, plan"):
        run("plan", {"plna": "x"}, {})


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("", "could never stop anything"),
        ('pass-on = ["yep"]', "question 'q': 'yep' is not among the answers"),
        ('pass-on = ["yes"]\nloop-on = ["yes"]', "both pass and loop"),
        ('pass-on = ["yes"]\nmin-probability = 80', "at most 1"),
        ('pass-on = ["yes"]\neach = "a"', "must mention `item`"),
        ('pass-on = ["a"]\nlevels = ["a"]', "2 to 10 levels"),
        ('pass-on = ["yes"]\n[[question]]\nid = "r"\nask = "And?"', "'r' does not say which answers pass"),
        ('loop-on = ["no"]', "need pass-on"),
        ('passon = ["yes"]', r'mine.toml:5: question\[1\].passon: unknown key "passon"; did you mean "pass-on"'),
        ('pass-on = ["yes"]\nmin-probability = "high"', "must be a number"),
        ("pass-on = [", "mine.toml"),
    ],
)
def test_a_wrong_gate_file_is_explained(tmp_path, rest, words):
    (path := tmp_path / "mine.toml").write_text(f'inputs = ["a"]\n[[question]]\nid = "q"\nask = "Is `a` good?"\n{rest}')
    with pytest.raises(ConfigError, match=words):
        load_gate(path)
