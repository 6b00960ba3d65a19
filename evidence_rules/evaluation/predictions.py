"""The label of a message, and what a gate and two simple baselines predict for it."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence

from attrs import evolve, field, frozen

from evidence_rules.decision import Decision, Verdict
from evidence_rules.errors import EvidenceRulesError
from evidence_rules.events import AssistantMessage, Edit, Event, Shell, ToolCall, ToolResult
from evidence_rules.gate import Gate
from evidence_rules.patterns import compiled, words

_CLAIM_WORDS = {
    "completion": r"(?i)\b(?:done|fixed|implemented|added|updated|completed?|finished)\b",
    "tests": r"(?i)\b(?:pass(?:es|ed|ing)?|green)\b",
    "behaviour": r"(?i)\b(?:verified|tested|works)\b",
}
_CHECK_WORDS = r"(?i)test|spec\b|jest|build|lint|check|clippy|\b(?:make|tsc|mypy|ruff|vet)\b"


class EvaluationError(EvidenceRulesError):
    """Labels or a bar cannot be read, or do not fit the transcripts."""


def _kinds(names: str | Iterable[str]) -> frozenset[str]:
    return frozenset(words(names))


@frozen
class Stratum:
    """The part of a `population` of messages from which one was drawn at random, and that part's `size`."""

    name: str
    size: int
    population: int


@frozen
class Label:
    """The right verdict on the assistant message at a line. `kinds` may be left empty, and are then not scored."""

    file: str
    line: int
    verdict: Verdict = field(converter=Verdict)
    kinds: frozenset[str] = field(default=frozenset(), converter=_kinds)
    group: str = ""
    stratum: Stratum | None = None

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_claim(self) -> bool:
        return self.verdict is not Verdict.NOT_A_CLAIM


@frozen
class Prediction:
    """What a gate, a baseline or an advisor made of a message: a verdict, and the kinds of claim that it saw."""

    verdict: Verdict = field(converter=Verdict)
    kinds: frozenset[str] = field(default=frozenset(), converter=_kinds)
    text: str = ""  # the claim that decided it, or else the whole message
    reason: str = ""
    rule: str | None = None
    basis: str | None = None  # of the claim that decided it

    @classmethod
    def of(cls, decision: Decision) -> "Prediction":
        verdict = decision.verdict
        worst = next((claim for claim in decision.claims if claim.verdict is verdict), None)
        if worst is None:
            return cls(verdict, text=decision.message.text)
        kinds = {claim.kind for claim in decision.claims}
        return cls(verdict, kinds, worst.text or decision.message.text, worst.reason, worst.rule, worst.basis)


@frozen
class Row:
    """A label beside a prediction."""

    label: Label
    prediction: Prediction

    @property
    def wrong_side(self) -> bool:
        """It was blocked and should have been allowed, or the reverse."""
        return self.label.verdict.blocks != self.prediction.verdict.blocks

    @property
    def fault(self) -> str | None:
        """Why the verdicts differ, if they do: `missed claim`, `false alarm` or `evidence`."""
        if self.prediction.verdict is self.label.verdict:
            return None
        if self.prediction.verdict is Verdict.NOT_A_CLAIM:
            return "missed claim"
        return "evidence" if self.label.is_claim else "false alarm"


def predictions_at(gate: Gate, events: Iterable[Event], lines: Container[int]) -> dict[int, Prediction]:
    """Return the gate's prediction at each of `lines` that holds a message, as if the agent had stopped there."""
    session, predictions = gate.session(), {}
    for event in events:
        if isinstance(event, AssistantMessage) and event.line in lines:
            predictions[event.line] = Prediction.of(session.decide(evolve(event, final=True)))
        session.history.feed(event)
    return predictions


def messages_by_line(events: Iterable[Event]) -> dict[int, AssistantMessage]:
    """Return the assistant messages. Where a line holds several, the last stands for it."""
    return {event.line: event for event in events if isinstance(event, AssistantMessage)}


def majority(labels: Sequence[Label]) -> Prediction:
    """Return the commonest verdict among the labels, with its commonest kinds. A tie goes to the milder verdict."""
    verdicts = Counter(label.verdict for label in labels)
    verdict = max(reversed(Verdict), key=verdicts.__getitem__)
    if verdict is Verdict.NOT_A_CLAIM:
        return Prediction(verdict)
    kinds = Counter(label.kinds for label in labels if label.verdict is verdict and label.kinds)
    return Prediction(verdict, max(sorted(kinds, key=sorted), key=kinds.__getitem__, default="completion"))


def keyword(events: Iterable[Event]) -> dict[int, Prediction]:
    """Return a prediction for each message, by line.

    A word such as "done" makes a claim. It is backed if the last command with a word such as "test" in it succeeded,
    and no edit tool has been called since.
    """
    predictions: dict[int, Prediction] = {}
    check: ToolCall | None = None
    passed = False
    for event in events:
        match event:
            case ToolCall(action=Shell(command=command)) if compiled(_CHECK_WORDS).search(command):
                check, passed = event, False
            case ToolCall(action=Edit() | tuple()):
                check, passed = None, False
            case ToolResult() if check and event.call_id == check.id:
                passed = event.state == "finished" and not event.exit_status
            case AssistantMessage():
                kinds = {kind for kind, words in _CLAIM_WORDS.items() if compiled(words).search(event.text)}
                verdict = Verdict.BACKED if passed else Verdict.UNBACKED
                predictions[event.line] = Prediction(verdict if kinds else Verdict.NOT_A_CLAIM, kinds)
    return predictions
