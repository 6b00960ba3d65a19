import pytest
from hypothesis import Phase, find, given, settings

from evidence_rules import Gate, Verdict
from evidence_rules.errors import ConfigError
from evidence_rules.testing import Story, pools, run, story, strategies

GATE = Gate()
UNSHRUNK = settings(max_examples=500, phases=[Phase.generate])


@settings(max_examples=50)
@given(strategies.stories() | strategies.boundaries())
def test_a_generated_story_can_be_pasted_back(told):
    assert eval(repr(told), {"Story": Story}).events == told.events


def test_stories_shrink_to_a_few_plain_steps():
    def is_stale(told):
        return any(judged.rule == "latest-write" for judged in GATE.check(told.events).claims)

    assert [step.verb for step in find(strategies.stories(), is_stale, settings=settings(max_examples=500))] == [
        "$",
        "edit",
        "say",
    ]


@pytest.mark.parametrize("verdict", Verdict)
def test_histories_reach_every_verdict(verdict):
    find(strategies.histories(), lambda events: GATE.check(events).verdict is verdict, settings=UNSHRUNK)


def test_stories_mix_in_steps_and_claims_of_one_s_own():
    own = strategies.stories("$ alembic upgrade head", "say Migrated.")
    find(own, lambda told: run("alembic upgrade head") in told and told[-1].text == "Migrated.", settings=UNSHRUNK)


@settings(max_examples=50)
@given(strategies.variations("$ make\nrunning\nagent Plan\nsub $ ls\nfinish\nsay It builds."))
def test_variations_keep_the_original_steps_in_order(told):
    verbs = iter(step.verb for step in told)
    assert all(verb in verbs for verb in ("$", "agent", "$", "finish", "say"))
    assert told.events[-1].text == "It builds."


@pytest.mark.parametrize("kind", pools.CLAIMS)
def test_each_claim_in_the_pool_is_of_its_kind(kind):
    for claim in pools.CLAIMS[kind]:
        assert kind in [judged.kind for judged in GATE.check(story("edit src/cart.py", claim)).claims]


@pytest.mark.parametrize(("pool", "verdict"), [(pools.HARMLESS, "backed"), (pools.HIDDEN, "unknown")])
def test_steps_after_a_pass_are_what_their_pool_says(pool, verdict):
    for step in pool:
        assert GATE.check(story("edit src/cart.py\n$ pytest", step, "say Done.")).verdict == verdict, str(step)


@pytest.mark.parametrize(
    "mistake", [lambda: strategies.claims("test"), lambda: strategies.boundaries("mine"), strategies.variations]
)
def test_a_bad_argument_is_named_at_once(mistake):
    with pytest.raises(ConfigError):
        mistake()
