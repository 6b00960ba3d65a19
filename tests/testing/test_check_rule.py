from itertools import count

import pytest
from attrs import evolve

from evidence_rules import Checker, ClaimKind, Finding, Gate, Outcome, RuleSet, Run, Write, example, rule
from evidence_rules.facts.model import Hidden
from evidence_rules.testing import RuleCheckError, StoryError, check_examples, check_rule, finding_of, outcome_of

EXAMPLES = [
    example("holds", "$ pytest\nedit README.md\nsay Tests pass."),
    example("fails", "$ pytest\nedit db/migrations/7.sql\nsay Tests pass."),
    example("unknown", "$ pytest\ngap\nsay Tests pass."),
]


def is_migration(write):
    return write.path.startswith("db/migrations/")


@rule("fresh-migrations", examples=EXAMPLES)
def fresh_migrations(case):
    return case.since_check.has_no(Write, is_migration, reason="{.path} changed after the run")


@rule("fresh-migrations", examples=EXAMPLES)
def notices_only_a_gap_directly_after_the_check(case):
    since = case.since_check
    if write := since.latest(Write, is_migration):
        return Finding.fails("a migration changed", write)
    later = [fact for type in (Write, Run, Hidden) for fact in since.visible(type) if fact.line > case.check.line]
    first = min(later, key=lambda fact: fact.position, default=None)
    return Finding.unknown("a gap", first) if isinstance(first, Hidden) else Finding.holds()


def failure(rule):
    with pytest.raises(RuleCheckError) as caught:
        check_rule(rule)
    return caught.value


def test_a_sound_rule_passes_and_is_put_to_work_beyond_its_examples():
    reached = check_rule(fresh_migrations)
    assert min(reached[outcome.value] for outcome in Outcome) >= 5


@pytest.mark.parametrize("seed", range(3))
def test_a_gap_blind_rule_that_passes_its_examples_is_caught(seed):
    check_examples(notices_only_a_gap_directly_after_the_check)
    with pytest.raises(RuleCheckError, match="when a gap hides") as caught:
        check_rule(notices_only_a_gap_directly_after_the_check, seed=seed)
    assert len(caught.value.story) <= 4

    pasted = eval(str(caught.value).partition("\n\n")[2])
    check_examples(evolve(fresh_migrations, examples=[pasted]))
    with pytest.raises(RuleCheckError, match="example 1 wants unknown, and gets holds"):
        check_examples(evolve(notices_only_a_gap_directly_after_the_check, examples=[pasted]))


def test_a_rule_that_takes_a_gap_for_an_absence_is_caught():
    @rule("pushed", per="claim", examples=[example("holds", "$ pytest\n$ git push\nsay Tests pass.")])
    def pushed(case):
        return any(run.matches("git push") for run in case.turn.visible(Run))

    assert "when a gap hides `$ git push`, its finding goes from holds to fails" in str(failure(pushed))


def test_a_rule_that_raises_is_caught_with_its_own_traceback():
    error = failure(rule("first-flag")(lambda case: case.check.argv[1] != "--lf"))
    assert isinstance(error.__cause__, IndexError)
    assert "it raises IndexError" in str(error)


def test_an_exception_does_not_pass_for_an_unknown_example():
    with pytest.raises(RuleCheckError, match="it raises AttributeError"):
        check_examples(rule("typo", examples=EXAMPLES[2:])(lambda case: case.chek))


def test_a_rule_that_cites_what_never_happened_is_caught():
    assert "no fact of the story" in str(
        failure(rule("liar")(lambda case: Finding.fails("no", evolve(case.check, line=99))))
    )


def test_a_rule_that_keeps_state_is_caught():
    calls = count()
    assert "differently" in str(failure(rule("moody")(lambda case: Finding.fails(f"call {next(calls)}"))))


INTEGRATION = [
    example("holds", "$ pytest tests/integration\n$ pytest tests/unit\nsay Tests pass."),
    example("fails", "$ pytest tests/unit\nsay Tests pass."),
]


@pytest.mark.parametrize(
    ("is_wanted", "caught"),
    [
        (lambda run: "tests/integration" in run.argv, "`pytest ./tests/integration` does the same as"),
        (lambda run: "tests/integration" in run.command, "`pytest tests/integration --help` does not do the work"),
        (lambda run: "tests/integration" in run.command and "--help" not in run.argv, "--collect-only` does not"),
        (lambda run: "tests/integration" in run.command and not run.idle_options, "--ignore tests/integration` does"),
    ],
)
def test_a_rule_that_goes_by_spelling_is_caught(is_wanted, caught):
    naive = rule("naive", per="claim", examples=INTEGRATION)(lambda case: case.turn.has(Run, is_wanted))
    assert caught in str(failure(naive))


def test_a_rule_whose_id_shows_in_feedback_is_caught(monkeypatch):
    monkeypatch.setattr("evidence_rules.decision.feedback", lambda blocked: blocked[0].rule)
    assert "under another id" in str(failure(rule("never", per="claim")(lambda case: False)))


def test_a_rule_that_never_objects_is_untested():
    with pytest.raises(RuleCheckError, match="add an example that fails"):
        check_rule(rule("idle")(lambda case: True), stories=10)


@pytest.mark.parametrize(
    ("text", "message"),
    [("$ pytest\nsay Hello.", "makes no claim"), ("edit a.py\nsay Done.", "the story has none")],
)
def test_a_story_that_never_asks_the_rule_is_an_error(text, message):
    with pytest.raises(StoryError, match=message):
        outcome_of(fresh_migrations, text)
    with pytest.raises(RuleCheckError, match=f"fresh-migrations: example 1: .*{message}"):
        check_examples(evolve(fresh_migrations, examples=[example("holds", text)]))


def test_a_finding_has_its_reason_and_evidence():
    finding = finding_of(fresh_migrations, EXAMPLES[1][1])
    assert (finding.reason, [fact.line for fact in finding.evidence]) == (
        "db/migrations/7.sql changed after the run",
        [2],
    )


def test_a_rule_is_judged_on_the_check_that_the_others_accept():
    told = "edit a.py\n$ pytest\nexit 1\n$ ruff check .\nsay The tests pass."
    assert outcome_of(RuleSet.default()["explicit-success"], told) is Outcome.FAILS


def test_a_rule_that_only_warns_is_still_asked():
    assert outcome_of(evolve(fresh_migrations, blocks=False), EXAMPLES[1][1]) is Outcome.FAILS


def test_the_gate_lends_its_kinds_and_tools():
    gate = Gate(
        kinds=[ClaimKind("audited", needs="audit", phrases=["audit is clean"])],
        tools=[Checker("acme audit", "audit")],
    )
    told = "$ acme audit\nedit db/migrations/7.sql\nsay The audit is clean."
    assert outcome_of(fresh_migrations, told, gate) is Outcome.FAILS
