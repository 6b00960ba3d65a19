"""The gate and the loop policy for one conversation, in a harness of one's own."""

import logging
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypedDict

from evidence_rules import AssistantMessage, Decision, EvidenceRulesError, Gate, Omitted, UserMessage
from evidence_rules.events import Event, Observed, ToolCall
from evidence_rules.feedback import PREFIX, one_line
from evidence_rules.loop import LoopPolicy, Progress, Step, give_up, has_background_work

from ..config import fingerprint
from ..receipts import ReceiptLog, decision_receipt, digest
from ..transcripts import Tool, TranscriptAdapter
from .conversation import Conversation

# With no logging set up, a warning goes to standard error.
warn: Callable[[str], None] = logging.getLogger("evidence_rules").warning


class GuardOptions(TypedDict, total=False):
    """The keyword arguments that every integration passes on to its `Guard`."""

    policy: LoopPolicy
    tools: Sequence[Tool]
    cwd: str | os.PathLike[str]
    receipts: ReceiptLog
    notify: Callable[[str], object]


class Guard:
    """Says whether an agent may stop, and counts the times that it was sent back.

    `tools` describes tools with unusual names or results, and `cwd` is the project's folder as the agent sees it.
    `adapter` is the format of the messages, where it should not be told from them. With `witness`, the files in the
    folder are asked what scripts changed. `notify` is given each notice for the person. `harness` is the name that
    receipts bear.
    """

    def __init__(
        self,
        gate: Gate | None = None,
        *,
        policy: LoopPolicy | None = None,
        tools: Iterable[Tool] = (),
        adapter: str | TranscriptAdapter | None = None,
        cwd: str | os.PathLike[str] | None = None,
        witness: bool = False,
        receipts: ReceiptLog | None = None,
        notify: Callable[[str], object] = warn,
        harness: str = "embedded",
    ) -> None:
        self.gate = gate or Gate()
        self.policy = policy or LoopPolicy()
        self.decision: Decision | None = None
        tools = tuple(tools)
        self._witness = self._observe if witness else None
        self._project = os.path.abspath(cwd or ".")
        self._receipts = receipts
        self._notify = notify
        self._harness = harness
        self._rules = fingerprint(self.gate, tools) if receipts else ""
        self._digest = ""  # of the events so far, chained so that the guard can be pickled
        self._conversation = Conversation(tools, self._project if witness else cwd, adapter)
        self._session = self.gate.session()
        self._last_word: AssistantMessage | Omitted | None = None
        self._sent_back = False
        self._named_tools: set[str] = set()  # the unfamiliar ones that the person was told of
        self._observed: dict[str, Sequence[str]] = {}  # what the work tree showed in this turn, by call id

    @property
    def blocks(self) -> int:
        """How often the agent was sent back since the last human message."""
        self._conversation.read()
        return self._conversation.progress.blocks

    def save_progress(self) -> dict[str, Any]:
        """Return how far the turn has come, as plain values for the guard that is made for its next stop."""
        self._conversation.read()
        return self._conversation.progress.to_json() | {"named_tools": sorted(self._named_tools)}

    def restore_progress(self, saved: dict[str, Any]) -> None:
        """Go on from what the turn's last guard saved, if anything. Call it after `feed`."""
        if saved:
            blocks_in_history = self.blocks
            self._conversation.progress = progress = Progress.from_json(saved)
            progress.blocks = max(progress.blocks, blocks_in_history)
            self._conversation.unreviewed.clear()
            self._named_tools.update(saved.get("named_tools", ()))

    def feed(self, *items: object, time: float | None = None) -> None:
        """Take in events, or messages in OpenAI's or Anthropic's format, as dicts or as their SDKs' objects.

        `time` is when the calls among them started, or the results came, in seconds since 1970.
        """
        self._conversation.add(items, time=time)

    def review(self, latest: str | Sequence[object] | None = None) -> Step:
        """Return what to do with an agent that wants to stop.

        Give its closing words, the whole list of messages, or nothing if all was fed. Of a list, only the messages
        added since the last review are read.
        """
        if isinstance(latest, str):
            self.feed(AssistantMessage(latest))
        elif isinstance(latest, Sequence):
            self._conversation.follow(latest, mid_turn=self._sent_back)
        elif latest is not None:
            raise TypeError(f"review() takes text or a list of messages, not {type(latest).__name__}; see feed()")
        for event in self._conversation.take():
            self._take_in(event)
        self._name_unfamiliar_tools()
        self.decision = decision = self._decide()
        waits = decision.blocked and decision.waiting and has_background_work(self._conversation.events)
        return self._take_step(decision, self.policy.next(decision, self.blocks, background_work=waits))

    def let_go(self) -> None:
        """Tell the person that the agent could not be sent back after all, though the last review said to retry."""
        if self._sent_back and self.decision:
            self._conversation.progress.blocks -= 1
            self._take_step(self.decision, give_up(self.decision, "The agent could not be sent back"))

    def _name_unfamiliar_tools(self) -> None:
        new = [name for name in self._conversation.unfamiliar_tools if name not in self._named_tools]
        if new:
            self._named_tools.update(new)
            names = one_line(", ".join(new), 400)
            self._notify(f"{PREFIX} Judged only by name, arguments and output: {names}. Describe them with `tools=`.")

    def _take_in(self, event: Event) -> None:
        if isinstance(event, UserMessage) and event.line in self._conversation.unreviewed:
            self._conversation.progress.keep_open(self._decide())  # what an earlier guard blocked here
        self._session.history.feed(event)
        if self._receipts:
            _, _, so_far = self._digest.partition(":")
            self._digest = digest(f"{so_far}{event!r}")
        if isinstance(event, AssistantMessage | Omitted):
            self._last_word = event
        elif isinstance(event, UserMessage) and event.human:
            self._last_word, self._observed = None, {}

    def _decide(self) -> Decision:
        """Return the decision on the turn's latest message, which stands if the agent has stopped without another."""
        if isinstance(self._last_word, Omitted):
            return self.gate.check([self._last_word])
        message = self._last_word or AssistantMessage("", final=False)
        return self._conversation.progress.decide(self._session, message, self._witness)

    def _observe(self, calls: Sequence[ToolCall]) -> list[Observed]:
        from .witness import observe

        new = [call for call in calls if call.id not in self._observed]
        observed = observe(new, self._conversation.events, self._project, self._session)
        self._observed |= {str(each.call_id): each.paths for each in observed}
        return observed

    def _take_step(self, decision: Decision, step: Step) -> Step:
        self._sent_back = step.action == "retry"
        self._write_receipt(decision, step)
        self._conversation.progress.advance(decision, step)
        if step.notice:
            self._notify(step.notice)
        return step

    def _write_receipt(self, decision: Decision, step: Step) -> None:
        if self._receipts is None:
            return
        progress = self._conversation.progress
        receipt = decision_receipt(
            decision,
            rules=self._rules,
            source={"events": self._digest or digest("")},
            reopened=progress.open_claims,
            observed=self._observed,
            harness=self._harness,
            action=step.action,
        )
        try:
            written = self._receipts.append(receipt, supersedes=progress.receipt)
        except EvidenceRulesError as error:
            self._notify(f"{PREFIX} {error}")
        else:
            progress.receipt = written["id"] if decision.blocked else None
