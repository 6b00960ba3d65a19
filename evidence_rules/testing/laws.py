"""What must be true of any rule, on any story. Each law raises `RuleCheckError` with the story that breaks it."""

from collections.abc import Iterator

from attrs import evolve

from evidence_rules.decision import Decision, Verdict
from evidence_rules.errors import EvidenceRulesError
from evidence_rules.events import AssistantMessage, Event, Omitted, ToolResult
from evidence_rules.facts.model import Check, Fact
from evidence_rules.rules.findings import Outcome
from evidence_rules.testing.outcomes import CaseFinding, Probe, with_rules
from evidence_rules.testing.steps import MESSAGES, Step, gap
from evidence_rules.testing.stories import Story

_ASK_WITH_CARE = "Ask with has, has_no or ran, which are unknown across a gap, or add `& window.is_complete()`."
_STRICTNESS = {Verdict.UNBACKED: 2, Verdict.UNKNOWN: 1, Verdict.BACKED: 0, Verdict.NOT_A_CLAIM: 0}


class RuleCheckError(EvidenceRulesError, AssertionError):
    """A rule disagrees with one of its examples, or breaks a law. `story` shows it, where one does."""

    def __init__(self, message: str, story: Story | None = None) -> None:
        super().__init__(message)
        self.story = story


def broken(probe: Probe, problem: str, story: Story, wanted: Outcome | None = None) -> RuleCheckError:
    shown = story.quoted() if wanted is None else f'example("{wanted}", {story.quoted()})'
    return RuleCheckError(f"rule {probe.rule.id}: {problem}\n\n{shown}", story)


def never_raises(probe: Probe, story: Story) -> None:
    """The gate turns an exception into `unknown`, which would pass for a real answer."""
    rule = probe.rule
    for answer in probe.hear(story)[1]:
        if answer.finding.outcome is not Outcome.UNKNOWN:
            continue
        try:
            if answer.check is None and rule.overall is not None:
                rule.overall(answer.case)
            asked = answer.check is not None or rule.per == "claim"
            if asked and (rule.when is None or rule.when(answer.case).outcome is not Outcome.FAILS):
                rule.require(answer.case)
        except Exception as error:
            raise broken(probe, f"it raises {type(error).__name__}: {error}", story) from error


def findings_cite_real_events(probe: Probe, story: Story) -> None:
    lines = {step.line for step in story if step.verb not in MESSAGES}
    decision, answers = probe.hear(story)
    cited = [answer.finding.evidence for answer in answers] + [judgment.evidence for judgment in decision.claims]
    for fact in (fact for evidence in cited for fact in evidence):
        if not isinstance(fact, Fact) or fact.line not in lines:
            raise broken(probe, f"it cites {fact!r}, which is no fact of the story", story)


def hiding_never_flips(probe: Probe, story: Story) -> None:
    """Hiding the last check, or anything after it, never turns a block into a pass.

    Nor does hiding anything after a candidate turn the rule's finding on it from fails to holds, or back.
    """
    decision, answers = probe.hear(story)
    if not probe.minds_hidden_work or not (answers or decision.blocked):
        return
    events = story.events
    last_check = _last_check(probe, events)
    for at, step in enumerate(story[:-1]):
        for hidden, stand_in in _hidings(events, step):
            after, new_answers = probe.ask(hidden)
            # A hidden human message joins two turns, which changes what the claim is about.
            problem = _flip(answers, new_answers, step, last_check) if step.verb != "user" else None
            if not problem and step.line >= last_check and decision.blocked and not after.blocked:
                problem = f"the verdict goes from {decision.verdict} to {after.verdict}"
            if problem:
                what = _hidden_part(step, stand_in)
                shown = Story(story[:at], stand_in, story[at + 1 :])
                raise broken(probe, f"when a gap hides {what}, {problem}.\n{_ASK_WITH_CARE}", shown, Outcome.UNKNOWN)


def _hidden_part(step: Step, stand_in: list[Step]) -> str:
    return f"`{step.verb} {step.text}`" if len(stand_in) == 1 else f"the result of `{step.verb} {step.text}`"


def _flip(answers: list[CaseFinding], new_answers: list[CaseFinding], hidden: Step, last_check: int) -> str | None:
    """Return how a finding went from one end to the other, if one did."""
    before = {_question(answer): answer.finding.outcome for answer in answers}
    rejected = {_question(answer) for answer in answers if Outcome.FAILS in answer.others}
    for answer in reversed(new_answers):
        follows = hidden.line > answer.check.line if answer.check else hidden.line >= last_check
        old, new = before.get(_question(answer)), answer.finding.outcome
        # A new objection does no harm to a candidate that other rules had already turned down.
        is_harmless = new is Outcome.FAILS and _question(answer) in rejected
        if follows and old is not None and new not in (old, Outcome.UNKNOWN) and not is_harmless:
            return f"its finding goes from {old} to {new}"
    return None


def adding_it_never_helps(probe: Probe, story: Story) -> None:
    without, with_it = probe.without.check(story.events), probe.gate.check(story.events)
    if _STRICTNESS[with_it.verdict] < _STRICTNESS[without.verdict]:
        raise broken(probe, f"the verdict is {without.verdict} without it, and {with_it.verdict} with it", story)


def order_is_irrelevant(probe: Probe, story: Story) -> None:
    rules = list(probe.gate.rules)
    first, second = probe.gate.check(story.events), with_rules(probe.gate, rules[::-1] + rules).check(story.events)
    if _gist(first) != _gist(second):
        raise broken(probe, "asked again with the rules in another order, the gate decides differently", story)


def renaming_changes_nothing_else(probe: Probe, story: Story) -> None:
    """Under another id, the rule gives the same verdicts, reasons and feedback."""
    decision = probe.gate.check(story.events)
    for name in (f"!{probe.rule.id}", f"~{probe.rule.id}"):  # before and after every other id
        renamed = with_rules(probe.gate, [*probe.without.rules, evolve(probe.rule, id=name)]).check(story.events)
        restored = [evolve(each, rule=probe.rule.id) if each.rule == name else each for each in renamed.claims]
        if _gist(evolve(renamed, claims=tuple(restored))) != _gist(decision) or renamed.feedback != decision.feedback:
            raise broken(probe, "under another id, the gate decides differently or gives other feedback", story)


def decisions_are_final(probe: Probe, story: Story) -> None:
    """A message gets the same decision live, in an audit of the whole story, and when the story ends with it."""
    events, session = story.events, probe.gate.session()
    audited = iter(list(probe.gate.audit(events)))
    for at, event in enumerate(events):
        if isinstance(event, AssistantMessage):
            alone = probe.gate.check(events[: at + 1])
            if not _gist(alone) == _gist(next(audited)) == _gist(session.decide(event)):
                raise broken(probe, f"line {event.line} is decided differently live, in an audit and alone", story)
        session.feed(event)


LAWS = (
    never_raises,
    findings_cite_real_events,
    order_is_irrelevant,
    decisions_are_final,
    renaming_changes_nothing_else,
    adding_it_never_helps,
    hiding_never_flips,
)


def _gist(decision: Decision) -> list[object]:
    return [(judged.claim, judged.verdict, judged.rule, judged.reason, judged.lines) for judged in decision.claims]


def _question(answer: CaseFinding) -> object:
    check = answer.check
    return answer.case.claim, answer.case.target, check and (check.line, check.command, check.hidden)


def _last_check(probe: Probe, events: list[Event]) -> int:
    session = probe.gate.session()
    session.feed(*events)
    return next((check.line for check in session.history.newest_first(Check)), 0)


def _hidings(events: list[Event], step: Step) -> Iterator[tuple[list[Event], list[Step]]]:
    """The events with a gap for the whole step, then for its result alone, each with the steps that say so."""
    if step.verb == "gap":
        return
    first, *rest = (at for at, event in enumerate(events) if event.line == step.line)
    omitted = Omitted(line=step.line)
    yield [omitted if at == first else event for at, event in enumerate(events) if at not in rest], [gap()]
    if rest and isinstance(events[rest[0]], ToolResult) and step.verb != "refused":
        lost = evolve(step, state="lost", output="", exit=0, cut=False)
        yield [omitted if at in rest else event for at, event in enumerate(events)], [lost, gap()]
