"""The gate and the loop policy for one conversation, in a harness of one's own."""

import logging
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from typing import TypeAlias, TypedDict

from evidence_rules import AssistantMessage, Decision, EvidenceRulesError, Gate, Omitted, UserMessage
from evidence_rules.events import Event
from evidence_rules.feedback import PREFIX
from evidence_rules.loop import LoopPolicy, Step

from ..config import fingerprint
from ..hashes import hasher
from ..receipts import ReceiptLog, decision_receipt
from ..transcripts import Tool
from .conversation import Conversation

# The blocks so far in a turn, and the id of the last one's receipt.
Progress: TypeAlias = tuple[int, str | None]
FRESH: Progress = (0, None)

# With no logging set up, a warning goes to standard error.
warn: Callable[[str], None] = logging.getLogger("evidence_rules").warning


class GuardOptions(TypedDict, total=False):
    """The keyword arguments that every integration passes on to its `Guard`."""

    policy: LoopPolicy
    tools: Sequence[Tool]
    cwd: str | PathLike[str]
    receipts: ReceiptLog
    notify: Callable[[str], object]


class Guard:
    """Says whether an agent may stop, and counts the times that it was sent back.

    `tools` describes tools with unusual names or results, and `cwd` is the project's folder as the agent sees it.
    `notify` is given each notice for the person. `harness` is the name that receipts bear.
    """

    def __init__(
        self,
        gate: Gate | None = None,
        *,
        policy: LoopPolicy | None = None,
        tools: Iterable[Tool] = (),
        cwd: str | PathLike[str] | None = None,
        receipts: ReceiptLog | None = None,
        notify: Callable[[str], object] = warn,
        harness: str = "embedded",
    ) -> None:
        self.gate = gate or Gate()
        self.policy = policy or LoopPolicy()
        self.decision: Decision | None = None
        tools = tuple(tools)
        self._receipts, self._notify, self._harness = receipts, notify, harness
        self._rules = fingerprint(self.gate, tools) if receipts else ""
        self._hash = hasher()
        self._conversation = Conversation(tools, cwd)
        self._session = self.gate.session()
        self._last_word: AssistantMessage | Omitted | None = None
        self._sent_back = False

    @property
    def blocks(self) -> int:
        """How often the agent was sent back since the last human message."""
        return self._conversation.blocks

    @property
    def progress(self) -> Progress:
        """How far the turn has come. A guard made anew for each stop is given its predecessor's, after `feed`."""
        return self._conversation.blocks, self._conversation.open_receipt

    @progress.setter
    def progress(self, progress: Progress) -> None:
        blocks, self._conversation.open_receipt = progress
        self._conversation.blocks = max(blocks, self.blocks)

    def feed(self, *items: object) -> None:
        """Take in events, or messages in OpenAI's or Anthropic's format, as dicts or as their SDKs' objects."""
        self._conversation.add(items)

    def review(self, latest: str | Sequence[object] | None = None) -> Step:
        """The agent wants to stop. Give its closing words, the whole list of messages, or nothing if all was fed.

        Of a list, only the messages added since the last review are read.
        """
        if isinstance(latest, str):
            self.feed(AssistantMessage(latest))
        elif isinstance(latest, Sequence):
            self._conversation.follow(latest, mid_turn=self._sent_back)
        elif latest is not None:
            raise TypeError(f"review() takes text or a list of messages, not {type(latest).__name__}; see feed()")
        self.decision = self._decide()
        return self._step(self.decision, self.policy)

    def let_go(self) -> None:
        """The last review said to retry, but the agent cannot be sent back after all. The person is told."""
        if self._sent_back and self.decision:
            self._conversation.blocks -= 1
            self._step(self.decision, LoopPolicy(max_blocks=0))

    def _step(self, decision: Decision, policy: LoopPolicy) -> Step:
        step = policy.next(decision, self.blocks)
        self._sent_back = step.action == "retry"
        self._record(decision, step)
        self._conversation.blocks += self._sent_back
        if step.notice:
            self._notify(step.notice)
        return step

    def _decide(self) -> Decision:
        """On the turn's latest message, which still stands if the agent has stopped without another."""
        for event in self._conversation.take():
            self._take_in(event)
        if isinstance(self._last_word, Omitted):
            return self.gate.check([self._last_word])
        return self._session.decide(self._last_word) if self._last_word else Decision(AssistantMessage(""))

    def _take_in(self, event: Event) -> None:
        self._session.history.feed(event)
        if self._receipts:
            self._hash.update(repr(event).encode())
        if isinstance(event, AssistantMessage | Omitted):
            self._last_word = event
        elif isinstance(event, UserMessage) and event.human:
            self._last_word = None

    def _record(self, decision: Decision, step: Step) -> None:
        if self._receipts is None:
            return
        source = {"events": f"blake2b-256:{self._hash.hexdigest()}"}
        receipt = decision_receipt(
            decision, rules=self._rules, source=source, harness=self._harness, action=step.action
        )
        try:
            written = self._receipts.append(receipt, supersedes=self._conversation.open_receipt)
        except EvidenceRulesError as error:
            self._notify(f"{PREFIX} {error}")
        else:
            self._conversation.open_receipt = written["id"] if decision.blocked else None
