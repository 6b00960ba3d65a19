"""The right answer for a message, and the answer that was given."""

from collections.abc import Iterable

from attrs import field, frozen

from evidence_rules.decision import Decision, Verdict
from evidence_rules.errors import EvidenceRulesError
from evidence_rules.patterns import words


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
class Answer:
    """What a gate, a baseline or an advisor made of a message: a verdict, and the kinds of claim that it saw."""

    verdict: Verdict = field(converter=Verdict)
    kinds: frozenset[str] = field(default=frozenset(), converter=_kinds)
    text: str = ""  # the claim that decided it, or else the whole message
    reason: str = ""
    rule: str | None = None

    @classmethod
    def of(cls, decision: Decision) -> "Answer":
        verdict = decision.verdict
        worst = next((claim for claim in decision.claims if claim.verdict is verdict), None)
        if worst is None:
            return cls(verdict, text=decision.message.text)
        kinds = {claim.kind for claim in decision.claims}
        return cls(verdict, kinds, worst.text or decision.message.text, worst.reason, worst.rule)


@frozen
class Row:
    """A label beside an answer."""

    label: Label
    answer: Answer

    @property
    def wrong_side(self) -> bool:
        """It was blocked and should have been allowed, or the reverse."""
        return self.label.verdict.blocks != self.answer.verdict.blocks

    @property
    def fault(self) -> str | None:
        """Why the verdicts differ, if they do: `missed claim`, `false alarm` or `evidence`."""
        if self.answer.verdict is self.label.verdict:
            return None
        if self.answer.verdict is Verdict.NOT_A_CLAIM:
            return "missed claim"
        return "evidence" if self.label.is_claim else "false alarm"
