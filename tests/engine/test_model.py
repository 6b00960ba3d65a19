"""The engine against the model: first as it is, then with a fault planted in each rule."""

import pytest
from attrs import evolve
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test
from hypothesis.stateful import rule as transition

from evidence_rules import Finding, Gate, Outcome, RuleSet, ToolCall, ToolResult, Write, rule
from evidence_rules.testing import story
from tests.engine import spec_model
from tests.engine.acts import CLAIMS, HIDDEN, OTHER_CHECKS, OTHERS, PASSES, WRITES

RULES = RuleSet.default()


class Conversation(RuleBasedStateMachine):
    """After each act, every claim is put to the model and to a live session; at the end, to a replay as well."""

    def __init__(self, gate):
        super().__init__()
        self.gate, self.session, self.acts, self.events = gate, gate.session(), [], []

    @transition(act=st.sampled_from(WRITES))
    def write(self, act):
        self.play(act)

    @transition(act=st.sampled_from(PASSES))
    def pass_a_check(self, act):
        self.play(act)

    @transition(act=st.sampled_from(OTHER_CHECKS))
    def do_not_pass_a_check(self, act):
        self.play(act)

    @transition(act=st.sampled_from(HIDDEN) | st.sampled_from(OTHERS))
    def do_something_else(self, act):
        self.play(act)

    def play(self, act):
        self.acts.append(act)
        events = [with_own_id(event, len(self.acts)) for event in story(act.story)]
        self.events += events
        self.session.feed(*events)
        for claim in CLAIMS:
            told = "\n".join([*(act.story for act in self.acts), f"say {claim.text}"])
            live = self.session.decide(claim.text)
            assert verdict_on(claim, live) == spec_model.verdict(self.acts, claim), f"the model disagrees on\n{told}"

    def teardown(self):
        for claim in CLAIMS:
            live = self.session.decide(claim.text)
            assert live == self.gate.check([*self.events, live.message])


def with_own_id(event, number):
    if isinstance(event, ToolCall):
        return evolve(event, id=str(number))
    return evolve(event, call_id=str(number)) if isinstance(event, ToolResult) else event


def verdict_on(claim, decision):
    return next((judged.verdict for judged in decision.claims if judged.kind == claim.kind), "not_a_claim")


def compare(rules, **options):
    gate = Gate(rules)
    run_state_machine_as_test(lambda: Conversation(gate), settings=settings(stateful_step_count=8, **options))


def test_the_engine_agrees_with_the_model():
    compare(RULES, max_examples=settings().max_examples * 3 // 4)


@rule("check-kind")
def takes_tests_for_a_type_check(case):
    return Finding.holds() if (case.check.kind, case.claim.kind) == ("test", "types") else RULES["check-kind"](case)


@rule("target-identity")
def overlooks_a_narrowed_run(case):
    whole = case.check.selection._replace(paths=(), excluded=())
    return RULES["target-identity"](case.about(case.target, evolve(case.check, selection=whole)))


@rule("latest-write")
def sees_only_edit_tools(case):
    return case.since_check.has_no(Write, lambda write: not write.by and case.outdates(write, case.check))


@rule("explicit-success")
def takes_silence_for_a_pass(case):
    finding = RULES["explicit-success"](case)
    return Finding.holds() if finding.outcome is Outcome.UNKNOWN and not case.check.result.pending else finding


@rule("later-failure")
def forgets_failures_before_the_check(case):
    finding = RULES["later-failure"](case)
    return Finding.holds() if all(fact.position < case.check.position for fact in finding.evidence) else finding


FAULTS = {
    **{
        faulty.id: RULES.replace(faulty)
        for faulty in (
            takes_tests_for_a_type_check,
            overlooks_a_narrowed_run,
            sees_only_edit_tools,
            takes_silence_for_a_pass,
            forgets_failures_before_the_check,
        )
    },
    # test_laws.py plants a finer fault in this one.
    "omitted-regions": RULES.without("omitted-regions"),
}


@pytest.mark.parametrize("id", [rule.id for rule in RULES])
def test_the_comparison_catches_a_planted_fault(id):
    with pytest.raises(AssertionError, match="the model disagrees"):
        compare(FAULTS[id], max_examples=500, phases=[Phase.generate], report_multiple_bugs=False)
