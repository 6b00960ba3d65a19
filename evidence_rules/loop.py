"""What to do with a decision when the agent wants to stop. Every hook and framework integration asks here."""

from typing import Literal

from attrs import field, frozen

from evidence_rules.decision import Decision
from evidence_rules.errors import ConfigError
from evidence_rules.records import Record


@frozen(eq=False, repr=False, slots=False)
class Step(Record):
    """What happens next.

    - `pass`: let the agent stop;
    - `retry`: send it `feedback` and let it go on;
    - `give_up`: let it stop, though its claim is unverified.

    `notice` is for the person, and is set whenever a blocked claim is let through.
    """

    action: Literal["pass", "retry", "give_up"]
    feedback: str = ""
    notice: str = ""


@frozen(eq=False, repr=False, slots=False)
class LoopPolicy(Record):
    """Sends an agent back at most `max_blocks` times in one human turn. With `observe` it never does."""

    max_blocks: int = field(default=2)
    observe: bool = False

    @max_blocks.validator
    def _is_a_count(self, _: object, value: object) -> None:
        if type(value) is not int or value < 0:
            raise ConfigError(f"max_blocks must be a whole number, 0 or more, not {value!r}")

    def next(self, decision: Decision, blocks_so_far: int) -> Step:
        """`blocks_so_far` counts the `retry` steps since the last human message."""
        if not decision.blocked:
            return Step("pass")
        if self.observe:
            return Step("pass", notice=_notice(decision, "Observing only"))
        if blocks_so_far < self.max_blocks:
            return Step("retry", feedback=decision.feedback)
        blocks = "1 block" if blocks_so_far == 1 else f"{blocks_so_far} blocks"
        return Step("give_up", notice=_notice(decision, f"The agent was let go after {blocks}"))


def _notice(decision: Decision, why: str) -> str:
    from evidence_rules.feedback import PREFIX, one_line

    worst = next(claim for claim in decision.claims if claim.verdict is decision.verdict)
    claim = f'"{one_line(worst.text, 160)}"' if worst.text else "Its last message"
    return f"{PREFIX} {why}. {claim} is unverified: {one_line(worst.reason, 400)}."
