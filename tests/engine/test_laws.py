"""The laws, on the built-in rules."""

import ast
import inspect
import pickle
import re
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import Phase, find, given, settings
from hypothesis import strategies as st

import evidence_rules
from evidence_rules import AssistantMessage, Finding, Gate, Outcome, RuleSet, builtin, conditions, example, rule
from evidence_rules.facts.model import Hidden
from evidence_rules.testing import RuleCheckError, StoryError, check_rule, outcome_of, story, strategies

RULES = RuleSet.default()
GATE = Gate()
FEW = settings(max_examples=settings().max_examples // 2)
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)


@each_rule
def test_a_built_in_rule_keeps_its_examples_and_the_laws(rule):
    check_rule(rule, stories=settings().max_examples // 3)


@FEW
@given(strategies.stories() | strategies.boundaries())
def test_renaming_every_rule_changes_nothing_else(told):
    renamed = Gate(evolve(rule, id=rule.id[::-1]) for rule in RULES).check(told.events)
    decision = GATE.check(told.events)
    assert renamed.feedback == decision.feedback
    assert [evolve(each, rule=each.rule and each.rule[::-1]) for each in renamed.claims] == list(decision.claims)


def test_the_built_in_rules_import_only_documented_names():
    manual = "".join(page.read_text(encoding="utf-8") for page in (Path(__file__).parents[2] / "docs").glob("rule*.md"))
    imports = [node for node in ast.walk(ast.parse(inspect.getsource(builtin))) if isinstance(node, ast.ImportFrom)]
    names = [alias.name for node in imports for alias in node.names]
    assert set(names) <= {*evidence_rules.__all__, *conditions.__all__}
    assert [name for name in names if not re.search(f"`{name.replace('_', '[_-]')}[`(]", manual)] == []
    assert "import evidence_rules" not in inspect.getsource(builtin)


@pytest.mark.parametrize(
    ("id", "told"),
    [
        ("target-identity", "$ pytest\ngap\nsay The tests pass."),
        ("target-identity", "write logo.svg\n$ xmllint draft.svg\ngap\nsay Done."),
        ("explicit-success", "$ pytest\ngap\nsay I fixed src/cart.py."),
    ],
)
def test_gaps_to_which_a_rule_was_once_blind(id, told):
    assert outcome_of(RULES[id], told) is Outcome.UNKNOWN


@each_rule
def test_its_boundary_reaches_every_outcome_that_it_can_give(rule):
    # A check's kind is always known, and what is hidden can raise a doubt but prove nothing.
    impossible = {"check-kind": Outcome.UNKNOWN, "omitted-regions": Outcome.FAILS}.get(rule.id)

    def gives(outcome, told):
        try:
            return outcome_of(rule, told) is outcome
        except StoryError:
            return False

    search = settings(max_examples=500, phases=[Phase.generate])
    for outcome in Outcome:
        if outcome is not impossible:
            find(strategies.boundaries(rule.id), lambda told, outcome=outcome: gives(outcome, told), settings=search)


def test_the_laws_catch_a_fault_planted_in_omitted_regions():
    @rule("omitted-regions", examples=[example("unknown", "$ pytest\nagent general-purpose\nsay The tests pass.")])
    def overlooks_gaps(case):
        hidden = case.since_check.latest(Hidden, lambda hidden: hidden.cause != "gap")
        return Finding.unknown(hidden.reason, hidden) if hidden else Finding.holds()

    with pytest.raises(RuleCheckError, match="goes from unknown to holds"):
        check_rule(overlooks_gaps)


@FEW
@given(strategies.stories(), st.permutations([rule.id for rule in RULES]))
def test_the_order_in_which_rules_are_tried_changes_no_verdict(told, ids):
    # A RuleSet sorts its rules, so only a new ranking really tries them in another order.
    shuffled = Gate(evolve(RULES[id], rank=rank) for rank, id in enumerate(ids))
    assert [rule.id for rule in shuffled.rules] == ids
    assert verdicts(shuffled.check(told.events)) == verdicts(GATE.check(told.events))


@FEW
@given(strategies.stories())
def test_explaining_changes_no_verdict(told):
    assert verdicts(GATE.explain(told.events)) == verdicts(GATE.check(told.events))


@FEW
@given(st.lists(strategies.histories(max_steps=4), max_size=3), st.lists(strategies.events(), max_size=6))
def test_live_replayed_and_cut_short_are_alike_even_on_a_jumbled_record(histories, stray):
    events = [*stray, *(event for history in histories for event in history), *story("say Done.")]
    session, audited = GATE.session(), iter(list(GATE.audit(events)))
    for at, event in enumerate(events):
        if isinstance(event, AssistantMessage):
            assert session.decide(event) == next(audited) == GATE.check(events[: at + 1])
        session.feed(event)


@FEW
@given(strategies.stories())
def test_gates_events_and_decisions_survive_pickling(told):
    decision = GATE.explain(told.events)
    gate, events, copied = pickle.loads(pickle.dumps((GATE, told.events, decision)))
    assert gate.rules == GATE.rules
    assert gate.explain(events) == copied == decision


@FEW
@given(strategies.stories(), st.integers(0, 16))
def test_a_session_pickled_midway_carries_on(told, cut):
    *events, message = told.events
    session = GATE.session()
    session.feed(*events[:cut])
    session.decide("Done.")
    resumed = pickle.loads(pickle.dumps(session))
    resumed.feed(*events[cut:])
    assert resumed.decide(message) == GATE.check(told.events)


def verdicts(decision):
    return [(judged.claim, judged.verdict) for judged in decision.claims]
