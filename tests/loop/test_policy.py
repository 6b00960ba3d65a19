import pytest

from evidence_rules import Gate, Omitted
from evidence_rules.errors import ConfigError
from evidence_rules.loop import LoopPolicy, Step


def decision(message, *events):
    session = Gate().session()
    session.feed(*events)
    return session.decide(message)


@pytest.mark.parametrize("limit", [0, 1, 2, 5])
def test_it_retries_up_to_the_limit_and_then_gives_up(limit):
    blocked = decision("All tests pass.")
    steps = [LoopPolicy(limit).next(blocked, count) for count in range(limit + 2)]
    assert steps[:limit] == [Step("retry", feedback=blocked.feedback)] * limit
    for step in steps[limit:]:
        assert (step.action, step.feedback) == ("give_up", "")
        assert '"All tests pass." is unverified' in step.notice


@pytest.mark.parametrize("policy", [LoopPolicy(), LoopPolicy(0), LoopPolicy(observe=True)])
def test_an_allowed_message_passes_in_silence(policy):
    assert policy.next(decision("Which file do you mean?"), 9) == Step("pass")


def test_unknown_is_sent_back_too():
    assert LoopPolicy().next(decision("All tests pass.", Omitted()), 0).action == "retry"


def test_observing_tells_only_the_person():
    step = LoopPolicy(observe=True).next(decision("All tests pass."), 0)
    assert (step.action, step.feedback) == ("pass", "")
    assert "unverified" in step.notice


def test_a_notice_is_one_printable_line():
    notice = LoopPolicy(0).next(decision("All tests pass.", Omitted("a\n\x1b[2Jgap")), 0).notice
    assert "gap" in notice
    assert notice.isprintable()


@pytest.mark.parametrize("limit", [-1, 1.5, "2", True, None])
def test_a_limit_that_is_no_count_is_refused(limit):
    with pytest.raises(ConfigError, match="max_blocks"):
        LoopPolicy(limit)
