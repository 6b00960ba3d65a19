"""Holds a rule to its examples and to the laws."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain

from evidence_rules.gate import Gate
from evidence_rules.rules.findings import Outcome
from evidence_rules.rules.rule import Rule
from evidence_rules.testing.laws import LAWS, RuleCheckError, broken, never_raises
from evidence_rules.testing.notation import StoryError
from evidence_rules.testing.outcomes import Probe, overall
from evidence_rules.testing.spellings import doing_nothing_never_satisfies, spelling_is_irrelevant
from evidence_rules.testing.stories import Story

Law = Callable[[Probe, Story], None]


def check_examples(rule: Rule, gate: Gate | None = None) -> None:
    """Raise `RuleCheckError` unless the rule gives each of its examples' outcomes. This needs no Hypothesis."""
    __tracebackhide__ = True
    probe = Probe(rule, gate)
    for number, (wanted, text) in enumerate(rule.examples, 1):
        try:
            story = Story(text)
            finding = probe.finding(story)
        except StoryError as error:
            raise RuleCheckError(f"rule {rule.id}: example {number}: {error}") from None
        never_raises(probe, story)
        if finding.outcome is not wanted:
            reason = f" ({finding.reason})" if finding.reason else ""
            raise broken(probe, f"example {number} wants {wanted}, and gets {finding.outcome}{reason}", story)


def check_rule(rule: Rule, gate: Gate | None = None, *, stories: int = 100, seed: int = 0) -> Counter[str]:
    """Run a rule's examples, then the laws on those and on generated stories. Gives how often each outcome came up.

    `gate` supplies the other rules, and any kinds or tools that the rule relies on. A failure raises `RuleCheckError`,
    an AssertionError, with a short story that shows it.
    """
    __tracebackhide__ = True
    check_examples(rule, gate)
    probe, reached = Probe(rule, gate), Counter[str]()
    examples = [Story(text) for _, text in rule.examples]
    for story in examples:
        spelling_is_irrelevant(probe, story)
        doing_nothing_never_satisfies(probe, story)
    for story in chain(examples, _generated(examples, stories, seed)):
        for law in LAWS:
            if error := _violation(law, probe, story):
                raise _shrunk(law, probe, story, error)
        if answers := probe.hear(story)[1]:
            reached[overall(answers).outcome.value] += 1
    if set(reached) <= {Outcome.HOLDS.value}:
        raise RuleCheckError(f"rule {rule.id}: no story made it object, so it is untested; add an example that fails")
    return reached


def _generated(examples: list[Story], count: int, seed: int) -> Iterator[Story]:
    """Half are the examples with steps added, so that a rule about paths or commands of its own is put to work."""
    from evidence_rules.testing import strategies  # first, as it explains a missing Hypothesis

    # isort: split
    import hypothesis

    sources = [strategies.variations(*examples)] * 2 if examples else []
    sources += [strategies.boundaries(), strategies.stories(*examples)]
    drawn: list[Story] = []

    def collect(story: Story) -> None:
        drawn.append(story)

    settings = hypothesis.settings(
        max_examples=max(1, count // len(sources)),
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
        database=None,
        deadline=None,
        derandomize=False,
    )
    for number, source in enumerate(sources):
        hypothesis.seed(seed * len(sources) + number)(settings(hypothesis.given(source)(collect)))()
        yield from drawn
        drawn.clear()


def _violation(law: Law, probe: Probe, story: Story) -> RuleCheckError | None:
    try:
        law(probe, story)
    except RuleCheckError as error:
        return error
    return None


def _shrunk(law: Law, probe: Probe, story: Story, error: RuleCheckError) -> RuleCheckError:
    """Drop steps for as long as the law stays broken. Hypothesis could not shorten the rule's own examples."""
    for at in range(len(story) - 1):
        shorter = Story(story[:at], story[at + 1 :])
        with suppress(StoryError):  # the step was needed by a later `finish` or `sub`
            if smaller := _violation(law, probe, shorter):
                return _shrunk(law, probe, shorter, smaller)
    return error
