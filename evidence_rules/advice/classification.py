"""Asks a model what each assistant message asserts. It sees the messages alone, with secrets masked."""

from collections.abc import Iterable, Sequence

from attrs import define, field, frozen

from evidence_rules.advice.advisor import Advisor
from evidence_rules.advice.errors import (
    AdvisorConfigError,
    AdvisorError,
    AdvisorTransportError,
    SpendingCapError,
    TooLargeError,
)
from evidence_rules.advice.questions import Choice, Question
from evidence_rules.advice.usage import Source, Usage
from evidence_rules.events import AssistantMessage, Event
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
_LASTING = (AdvisorConfigError, AdvisorTransportError, SpendingCapError)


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
    """Classify the assistant messages among `events` in one request, halved for as long as it is too large.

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
                continue
            while isinstance(error, _LASTING) and batches:
                batch = batch + batches.pop()
            result.errors.update({text: error.summary for text in batch if text not in result.advice})
    return result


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
