"""What happens when a live agent wants to stop. Every hook, guard and framework integration asks here."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, TypeAlias

from attrs import asdict, evolve, field, fields_dict, frozen

from evidence_rules.claims.model import Claim
from evidence_rules.decision import Decision
from evidence_rules.errors import ConfigError
from evidence_rules.events import AssistantMessage, Event, Observed, ToolCall, ToolResult
from evidence_rules.feedback import PREFIX, one_line
from evidence_rules.gate import Session
from evidence_rules.records import Record
from evidence_rules.secrets import mask

# Given the calls whose effect on files the record leaves open, it returns what it saw each of them change.
Witness: TypeAlias = Callable[[Sequence[ToolCall]], Iterable[Observed]]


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

    def next(self, decision: Decision, blocks_so_far: int, *, background_work: bool = False) -> Step:
        """Return the step that follows a decision.

        `blocks_so_far` counts the `retry` steps since the last human message. `background_work` says that something
        which the agent started is still running.
        """
        if not decision.blocked:
            return Step("pass")
        if self.observe:
            return Step("pass", notice=_notice(decision, "Observing only"))
        if background_work and decision.waiting:
            return Step("pass", notice=_notice(decision, "The agent is waiting for its background work"))
        if blocks_so_far < self.max_blocks:
            return Step("retry", feedback=decision.feedback)
        blocks = "1 block" if blocks_so_far == 1 else f"{blocks_so_far} blocks"
        return give_up(decision, f"The agent was let go after {blocks}")


class Progress:
    """How far a turn has come: its `blocks`, and the claims that were blocked and are still open.

    `receipt` is the id of the blocking receipt that the next one supersedes.
    """

    def __init__(self, blocks: int = 0, open_claims: Iterable[Claim] = (), receipt: str | None = None) -> None:
        self.blocks = blocks
        self.open_claims = tuple(open_claims)
        self.receipt = receipt

    def decide(self, session: Session, message: AssistantMessage, witness: Witness | None = None) -> Decision:
        """Return the decision on the message at which the agent stops, and on every claim that is still open."""
        if witness and self._has_claims(session, message):
            session.feed(*witness(session.open_calls()))
        return session.decide(message, reopen=self.open_claims)

    def advance(self, decision: Decision, step: Step) -> None:
        """Count a block. Blocked claims stay open unless the step is a pass and the agent waits for nothing."""
        if step.action == "retry":
            self.blocks += 1
        if step.action != "pass" or decision.waiting:
            self.keep_open(decision)
        else:
            self.open_claims = ()

    def keep_open(self, decision: Decision) -> None:
        """Make the decision's blocked claims the open ones. A claim that was repeated is kept once."""
        blocked = {(each.kind, each.text): each.claim for each in decision.claims if each.verdict.blocks}
        self.open_claims = tuple(blocked.values())

    def _has_claims(self, session: Session, message: AssistantMessage) -> bool:
        return bool(self.open_claims or session.read(message).claims)

    def to_json(self) -> dict[str, Any]:
        """Return plain values that `from_json` reads, with secrets masked."""
        claims = [claim_to_json(claim) for claim in self.open_claims]
        return {"blocks": self.blocks, "open_claims": claims, "receipt": self.receipt}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Progress":
        """Return the progress that `to_json` stored. An empty object is a turn that has just begun."""
        claims = map(claim_from_json, stored.get("open_claims", ()))
        return cls(blocks=int(stored.get("blocks", 0)), open_claims=claims, receipt=stored.get("receipt"))


def claim_to_json(claim: Claim) -> dict[str, Any]:
    """Return a claim's fields, with its text cut short and secrets masked."""
    command = mask(claim.command) if claim.command else None
    return asdict(evolve(claim, text=one_line(claim.text, 200), command=command))


def claim_from_json(stored: dict[str, Any]) -> Claim:
    """Return the claim that `claim_to_json` stored, in this release or another."""
    known: dict[str, Any] = {}
    for name in fields_dict(Claim).keys() & stored.keys():
        known[name] = tuple(stored[name]) if isinstance(stored[name], list) else stored[name]
    known["values"] = tuple(map(tuple, known.get("values", ())))
    return Claim(**known)


def has_background_work(events: Iterable[Event]) -> bool:
    """Return True if the latest result of some call says that it is still running."""
    states = {event.call_id: event.state for event in events if isinstance(event, ToolResult)}
    return "running" in states.values()


def give_up(decision: Decision, why: str) -> Step:
    """Return the step that lets a blocked claim through, and tells the person why."""
    return Step("give_up", notice=_notice(decision, why))


def _notice(decision: Decision, why: str) -> str:
    """Return a line that names the worst claim or the rule that is not met, and then the other claims."""
    blocked = [each for each in decision.claims if each.verdict.blocks]
    blocked.sort(key=lambda each: (each.claim.implicit, each.verdict is not decision.verdict))
    worst = blocked[0]
    if worst.breaks_house_rule:
        problem = f"The rule {one_line(worst.rule or '', 80)} is not met"
    else:
        problem = f'"{one_line(worst.text, 160)}" is unverified' if worst.text else "Its last message is unverified"
    notice = f"{PREFIX} {why}. {problem}: {one_line(worst.reason, 400)}."
    texts = dict.fromkeys(each.text for each in blocked if not (each.claim.implicit or each.breaks_house_rule))
    others = [f'"{one_line(text, 80)}"' for text in texts if text != worst.text]
    if others:
        notice += f" Also unverified: {', '.join(others[:3])}."
    return notice
