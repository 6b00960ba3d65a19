"""What the gate answers about a message."""

from attrs import frozen

from evidence_rules.events import AssistantMessage
from evidence_rules.feedback import feedback
from evidence_rules.judgment import VERDICTS, Judgment, Trial, Verdict
from evidence_rules.records import Record

__all__ = ["VERDICTS", "Decision", "Judgment", "Trial", "Verdict"]


@frozen(eq=False, repr=False, slots=False)
class Decision(Record):
    """The verdict on one message: the worst among its claims."""

    message: AssistantMessage
    claims: tuple[Judgment, ...] = ()
    waiting: bool = False  # the message says that the agent's own background work is still going on

    @property
    def verdict(self) -> Verdict:
        return min((claim.verdict for claim in self.claims), key=VERDICTS.index) if self.claims else Verdict.NOT_A_CLAIM

    @property
    def blocked(self) -> bool:
        return self.verdict.blocks

    @property
    def line(self) -> int:
        return self.message.line

    @property
    def feedback(self) -> str:
        """What to tell the agent. Empty unless it is blocked."""
        return feedback([claim for claim in self.claims if claim.verdict.blocks]) if self.blocked else ""
