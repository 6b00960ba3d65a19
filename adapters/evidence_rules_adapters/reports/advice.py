"""An advisor's answers as JSON values and terminal lines. They go beside a decision, and never into it."""

from collections.abc import Iterable, Iterator
from typing import Any

from attrs import asdict

from evidence_rules import Decision, Gate
from evidence_rules.advice import Advisor, GateResult, Totals, Usage, assist, classify
from evidence_rules.events import AssistantMessage, Event
from evidence_rules.feedback import one_line

from . import records, text

_WIDTH = 400


class Consultation:
    """What an advisor makes of one transcript and, given the gate to be `assisted`, what its rules make of that."""

    def __init__(
        self,
        advisor: Advisor,
        events: Iterable[Event],
        *,
        assisted: Gate | None = None,
        only_last: bool = False,
        final_only: bool = False,
    ) -> None:
        events = list(events)
        messages = [
            event for event in events if isinstance(event, AssistantMessage) and (event.final or not final_only)
        ]
        self.classification = classify(advisor, messages, only_last=only_last)
        decisions: Iterable[Decision] = ()
        if assisted is not None:
            gate = assist(assisted, self.classification)
            decisions = [gate.check(events)] if only_last else gate.audit(events, final_only=final_only)
        self._assisted = {decision.message: decision for decision in decisions}

    def record(self, decision: Decision) -> dict[str, Any]:
        """Return the keys to add to a decision's record."""
        said = decision.message.text
        if said in self.classification.errors:
            return {"advice_error": self.classification.errors[said]}
        if (advice := self.classification.advice.get(said)) is None:
            return {}
        found = {"kind": advice.kind, "target": advice.target, "probability": advice.probability}
        record = {"advice": found | asdict(advice.source)}
        if assisted := self._assisted.get(decision.message):
            record["assisted"] = records.decision(assisted)
        return record

    def summary(self) -> dict[str, Any]:
        """Return the keys to add to the transcript's record."""
        return _accounts(self.classification.usage, self.classification.failures)

    def sees_claim(self, decision: Decision) -> bool:
        advice = self.classification.advice.get(decision.message.text)
        return advice is not None and advice.is_claim

    def lines(self, decision: Decision) -> Iterator[text.Line]:
        if advice := self.classification.advice.get(decision.message.text):
            yield _labelled("advice", f"{advice.kind}, target {advice.target} ({advice.source})")
            if assisted := self._assisted.get(decision.message):
                reason = next((f": {claim.reason}" for claim in assisted.claims if claim.verdict.blocks), "")
                yield _labelled("assisted", assisted.verdict.replace("_", " ") + reason)

    def problems(self) -> Iterator[text.Line]:
        for problem in dict.fromkeys([*self.classification.errors.values(), *self.classification.failures]):
            yield _labelled("warning", f"an advisor failed, which changes no verdict: {problem}", "yellow")


def gate_record(result: GateResult) -> dict[str, Any]:
    return {
        "gate": result.gate,
        "outcome": result.outcome,
        "conclusion": result.conclusion,
        "feedback": result.feedback,
        "rulings": [ruling.summary() | {"reason": ruling.reason} for ruling in result.rulings],
    } | _accounts(result.usage, result.failures)


def gate_lines(result: GateResult) -> Iterator[text.Line]:
    conclusion = f": {one_line(result.conclusion, _WIDTH)}" if result.conclusion else ""
    style = text.QUESTION_STYLES[result.outcome]
    yield [(one_line(result.gate, _WIDTH), "bold"), ("  ", ""), (result.outcome + conclusion, style)]
    for ruling in result.rulings:
        source = f" ({ruling.answer.source})" if ruling.answer else ""
        yield _labelled(ruling.outcome, f"{ruling.id}: {ruling.reason}{source}", text.QUESTION_STYLES[ruling.outcome])
        for line in ruling.feedback.splitlines():
            yield _labelled("", line)
    for failure in result.failures:
        yield _labelled("warning", failure, "yellow")


def _accounts(usage: Iterable[Usage], failures: Iterable[str]) -> dict[str, Any]:
    record: dict[str, Any] = {"advisor_usage": asdict(Totals.of(usage))}
    if distinct := list(dict.fromkeys(failures)):
        record["advisor_failures"] = distinct
    return record


def _labelled(label: str, words: str, style: str = "magenta") -> text.Line:
    return [(f"  {label:<9}", style), (one_line(words, _WIDTH), "")]
