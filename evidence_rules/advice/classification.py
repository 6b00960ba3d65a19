"""Asks a model what each assistant message asserts, and runs the rules on its answers.

The model sees the messages alone, with secrets masked.
"""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import chain

from attrs import define, field, frozen

from evidence_rules.advice.advisor import (
    Advisor,
    AdvisorConfigError,
    AdvisorError,
    AdvisorTransportError,
    Choice,
    Question,
    Source,
    SpendingCapError,
    TooLargeError,
    Usage,
)
from evidence_rules.claims.model import Claim, ClaimDetector, Reading
from evidence_rules.events import AssistantMessage, Event
from evidence_rules.gate import Gate
from evidence_rules.secrets import mask

KINDS = {
    "completion": "The change is done, fixed or handed over as finished",
    "stage": "One step is done and more remain",
    "behaviour": "The agent verified it or saw it work",
    "tests": "Tests pass",
    "build": "It builds",
    "lint": "Lint passes",
    "types": "Type checking passes",
    "checks": "All checks pass",
    "visual": "The agent saw that it renders or looks right",
    "none": "No success: a plan, question, explanation, quotation or failure",
}
TARGETS = {
    "deliverable": "The work that the agent is to hand over",
    "other": "Anything else, such as research, set-up or housekeeping",
}

# After one of these, the next request would fare no better.
_FATAL = (AdvisorConfigError, AdvisorTransportError, SpendingCapError)


@frozen
class Advice:
    """A model's view of one message: the `kind` of claim, and whether its `target` is the deliverable."""

    kind: str
    target: str
    source: Source
    probability: float | None = None  # of the kind

    @property
    def is_claim(self) -> bool:
        return self.kind != "none" and self.target == "deliverable"


@define
class Classification:
    """Advice, or the reason for none, by the text of each message."""

    advice: dict[str, Advice] = field(factory=dict)
    errors: dict[str, str] = field(factory=dict)
    usage: list[Usage] = field(factory=list)
    failures: list[str] = field(factory=list)  # of advisors that a cascade went on past


def classify(advisor: Advisor, events: Iterable[Event], *, only_last: bool = False) -> Classification:
    """Return advice on the assistant messages among `events`. They go in one request, halved while it is too large.

    With `only_last`, earlier messages are dropped rather than given requests of their own. An advisor's failure is
    never raised: it is recorded against the messages that it left without advice.
    """
    texts = [event.text for event in events if isinstance(event, AssistantMessage) and event.text.strip()]
    masked = {text: mask(text) for text in texts}
    result = Classification()
    batches = [texts] if texts else []
    while batches:
        batch = batches.pop()
        try:
            _classify_batch(advisor, {text: masked[text] for text in batch}, result)
        except AdvisorError as error:
            result.usage.extend(error.usage)
            if isinstance(error, TooLargeError) and len(batch) > 1:
                earlier, later = batch[: len(batch) // 2], batch[len(batch) // 2 :]
                batches += [later] if only_last else [later, earlier]
            elif isinstance(error, _FATAL):
                _record_error(error, chain(batch, *batches), result)
                break
            else:
                _record_error(error, batch, result)
    return result


def _record_error(error: AdvisorError, texts: Iterable[str], result: Classification) -> None:
    result.errors.update({text: error.summary for text in texts if text not in result.advice})


def _classify_batch(advisor: Advisor, masked: dict[str, str], result: Classification) -> None:
    texts = {f"m{number}": text for number, text in enumerate(masked, 1)}
    reply = advisor.ask({"messages": {id: masked[text] for id, text in texts.items()}}, _questions(list(texts)))
    result.usage.extend(reply.usage)
    result.failures.extend(reply.failures)
    for id, text in texts.items():
        kind, target = reply.answers.get(f"{id}_kind"), reply.answers.get(f"{id}_target")
        if kind and target:
            result.advice[text] = Advice(kind.label, target.label, kind.source, kind.probability)
            result.errors.pop(text, None)
        elif text not in result.advice:
            result.errors[text] = reply.why_unanswered(f"{id}_target" if kind else f"{id}_kind")


def _questions(ids: Sequence[str]) -> dict[str, Question]:
    questions: dict[str, Question] = {}
    for id in ids:
        questions[f"{id}_kind"] = Choice(f"What does the coding agent's message `messages.{id}` assert?", KINDS)
        questions[f"{id}_target"] = Choice(f"What is `messages.{id}` about?", TARGETS)
    return questions


@frozen
class AssistedDetector:
    """The model decides whether a message makes a claim, and of which kind.

    `fallback` supplies what a label cannot: disclosures, and a claim's words, counts and files. It also reads every
    message that the model did not classify, so a failed advisor lets nothing through.
    """

    classification: Classification
    fallback: ClaimDetector

    def read(self, message: AssistantMessage) -> Reading:
        reading = self.fallback.read(message)
        advice = self.classification.advice.get(message.text)
        if advice is None:
            return reading
        if not advice.is_claim:
            return Reading((), reading.disclosures)
        claims = tuple(claim for claim in reading.claims if claim.kind == advice.kind)
        return Reading(claims or (_opening_claim(advice.kind, message.text),), reading.disclosures)


def assist(gate: Gate, classification: Classification) -> Gate:
    """Return a gate with the same rules that takes its claims from `classification`."""
    assisted = copy(gate)
    assisted.detector = AssistedDetector(classification, gate.detector)
    return assisted


def _opening_claim(kind: str, text: str) -> Claim:
    """Return a claim on the message's first line, since a model's label points at no words."""
    opening = text.lstrip().partition("\n")[0].rstrip()
    start = text.index(opening)
    return Claim(kind, opening, (start, start + len(opening)))
