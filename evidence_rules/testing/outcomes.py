"""What one rule says of a story."""

from collections.abc import Iterable
from functools import cached_property, reduce
from operator import and_, or_

from attrs import frozen

from evidence_rules.claims.model import Claim
from evidence_rules.decision import Decision
from evidence_rules.events import Event
from evidence_rules.facts.model import Check
from evidence_rules.gate import Gate
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import Condition, Rule
from evidence_rules.testing.notation import StoryError
from evidence_rules.testing.pools import HIDDEN
from evidence_rules.testing.stories import Story


@frozen
class CaseFinding:
    """A rule's finding on a claim as a whole, or on one candidate check for it."""

    case: Case
    finding: Finding
    check: Check | None = None
    others: tuple[Outcome, ...] = ()  # what the other rules say of the same candidate


def with_rules(gate: Gate, rules: Iterable[Rule]) -> Gate:
    """The same gate with other rules."""
    return Gate(rules, kinds=gate.kinds.values(), tools=gate.tools, inert=gate.inert, detector=gate.detector)


class Explainer:
    """`Gate.explain`, with the `Case` of each claim, about which any rule can then be asked."""

    def __init__(self, gate: Gate) -> None:
        self._cases: dict[Claim, Case] = {}
        listener = Rule("(listener)", require=Condition(self._listen, per="claim"), accepts_admission=False)
        self._gate = with_rules(gate, [*gate.rules, listener])

    def _listen(self, case: Case) -> bool:
        self._cases[case.claim] = case
        return True

    def __call__(self, events: Iterable[Event]) -> tuple[Decision, dict[Claim, Case]]:
        self._cases = {}
        return self._gate.explain(events), self._cases


class Probe:
    """Runs a rule inside a gate, in place of any of the same id, and collects everything that it says."""

    def __init__(self, rule: Rule, gate: Gate | None = None) -> None:
        if not isinstance(rule, Rule):
            raise TypeError(f"{rule!r} is not a rule; declare it with @rule or Rule(...)")
        gate = gate or Gate()
        others = [other for other in gate.rules if other.id != rule.id]
        self.rule = rule
        self.without = with_rules(gate, others)
        self.gate = with_rules(gate, [*others, rule])
        self._explain = Explainer(self.gate)
        self._heard: tuple[Story, tuple[Decision, list[CaseFinding]]] | None = None

    @cached_property
    def minds_hidden_work(self) -> bool:
        """Whether hidden work after a pass can block. A gate may be built to overlook it."""
        stories = (Story("$ pytest", hidden, "say The tests pass.") for hidden in HIDDEN)
        return any(self.gate.check(story.events).blocked for story in stories)

    def ask(self, events: Iterable[Event]) -> tuple[Decision, list[CaseFinding]]:
        (decision, cases), rule, answers = self._explain(events), self.rule, []
        for judgment in decision.claims:
            if (case := cases.get(judgment.claim)) is None:
                continue
            if rule.per == "claim" or rule.overall is not None:
                answers.append(CaseFinding(case, rule.on_claim(case)))
            for target, check, findings in judgment.trials if rule.per == "check" else ():
                others = [found.outcome for id, found in findings.items() if id != rule.id]
                answers.append(CaseFinding(case.about(target, check), findings[rule.id], check, tuple(others)))
        return decision, answers

    def hear(self, story: Story) -> tuple[Decision, list[CaseFinding]]:
        """`ask`, remembered while one law after another asks about the same story."""
        if self._heard is None or self._heard[0] is not story:
            self._heard = story, self.ask(story.events)
        return self._heard[1]

    def finding(self, story: Story) -> Finding:
        decision, answers = self.hear(story)
        if not decision.claims:
            raise StoryError("the rule is never asked: the story's last message makes no claim that counts")
        if not answers:
            raise StoryError("the rule is never asked: it judges a check, and the story has none")
        return overall(answers)


def overall(answers: list[CaseFinding]) -> Finding:
    """The worst, over the things claimed, of the finding on the check that comes nearest to backing each."""
    things: dict[object, list[CaseFinding]] = {}
    for answer in answers:
        things.setdefault((answer.case.claim, answer.case.target, answer.check is None), []).append(answer)
    return reduce(and_, map(_nearest, things.values()))


def _nearest(answers: list[CaseFinding]) -> Finding:
    def promise(answer: CaseFinding) -> tuple[bool, int, int]:
        recorded = answer.check is not None and not answer.check.hidden
        return recorded, -answer.others.count(Outcome.FAILS), -answer.others.count(Outcome.UNKNOWN)

    best = max(map(promise, answers))
    return reduce(or_, (answer.finding for answer in answers if promise(answer) == best))


def finding_of(rule: Rule, story: str | Story, gate: Gate | None = None) -> Finding:
    """What a rule finds at a story's last message, with its reason and evidence.

    Where there are several checks, it is judged on the recorded one to which the gate's other rules object least.
    """
    return Probe(rule, gate).finding(Story(story))


def outcome_of(rule: Rule, story: str | Story, gate: Gate | None = None) -> Outcome:
    """Whether a rule holds, fails or is unknown at a story's last message."""
    return finding_of(rule, story, gate).outcome
