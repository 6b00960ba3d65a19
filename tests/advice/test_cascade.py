import pytest

from evidence_rules import advice
from evidence_rules_adapters.advisors import ScriptedAdvisor

QUESTIONS = {"a": advice.YesNo("A?"), "b": advice.YesNo("B?")}
SURE, UNSURE = {"yes": 0.8, "no": 0.2}, {"yes": 0.6, "no": 0.4}
DOWN = advice.AdvisorTransportError("down")


def cascade(*scripts):
    advisors = [ScriptedAdvisor(script) for script in scripts]
    reply = advice.Cascade(advisors).ask({}, QUESTIONS)
    return reply, [[id for _, questions in each.asked for id in questions] for each in advisors]


def test_only_abstentions_go_on():
    reply, asked = cascade({"a": SURE, "b": UNSURE}, {"*": "no"}, {"*": "yes"})
    assert asked == [["a", "b"], ["b"], []]
    assert [each.label for each in reply.answers.values()] == ["yes", "no"]
    assert len(reply.usage) == 2


def test_a_failure_is_passed_over_and_reported():
    reply, _ = cascade({"*": DOWN}, {"*": "no"})
    assert (len(reply.answers), reply.unanswered, reply.failures) == (2, {}, ("transport error: down",))


def test_an_unsure_answer_stays_unsure_when_no_better_comes():
    assert cascade({"*": UNSURE}, {"*": DOWN})[0].answers["a"].probability == 0.6


def test_every_reason_is_given_when_all_fail():
    reply, _ = cascade({"*": DOWN}, {"*": advice.RefusalError("no")})
    assert (reply.answers, reply.unanswered["a"]) == ({}, "transport error: down; refusal: no")


def test_too_large_goes_back_to_the_caller_with_what_was_spent():
    with pytest.raises(advice.TooLargeError) as caught:
        cascade({"*": UNSURE}, {"*": advice.TooLargeError("big")})
    assert len(caught.value.usage) == 1
