"""The stop hook: from a client's payload to its reply."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from attrs import evolve

from evidence_rules import Decision, EvidenceRulesError, Gate
from evidence_rules.feedback import PREFIX, one_line
from evidence_rules.loop import LoopPolicy, Step

from ...config import Config, load_config
from ...receipts import ReceiptLog, decision_receipt
from .clients import client_named
from .evidence import Evidence, gather
from .payloads import Stop
from .state import Memory
from .tampering import tampering

if TYPE_CHECKING:
    from ...transcripts import Tool

_MAX_NOTICES = 10


def respond(
    payload: Mapping[str, Any],
    harness: str = "claude-code",
    *,
    gate: Gate | None = None,
    policy: LoopPolicy | None = None,
    tools: "Iterable[Tool]" = (),
    observe: bool = False,
    project: str | None = None,
) -> dict[str, Any]:
    """The reply to one call of a hook. It counts blocks, writes a receipt, and turns any fault into a notice.

    Without a `gate`, the configuration is read for the folder `project`, or else the payload's. It can wait two seconds
    for a lagging transcript, so call it in a thread from asynchronous code.
    """
    hook = _Hook(Stop(dict(payload)), harness)
    reply: dict[str, Any] = {}
    feedback = ""
    try:
        if hook.stop.event in hook.client.collects:
            from .cursor import collect

            reply = collect(hook.stop, hook.journal)
        elif hook.stop.hands_over:
            config = Config(gate, tools=tuple(tools)) if gate else hook.configuration(project, tuple(tools))
            policy = policy or LoopPolicy(config.hook.max_blocks, config.hook.observe)
            feedback = hook.run(config, evolve(policy, observe=True) if observe else policy)
    except Exception as error:
        hook.notices.append(f"The last message was not checked: {describe(error)}.")
    return reply | deliver(hook.speaker, feedback, hook.notices)


def deliver(harness: str, feedback: str, notices: list[str]) -> dict[str, Any]:
    """The reply. Where it has no place for notices, they go to standard error, which the client keeps in its log."""
    client, lines = client_named(harness), list(dict.fromkeys(notices))[:_MAX_NOTICES]
    notice = "\n".join(f"{PREFIX} {one_line(line.removeprefix(PREFIX), 900)}" for line in lines)
    if notice and not client.shows_notices:
        print(notice, file=sys.stderr)
    return client.reply(feedback, notice)


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, EvidenceRulesError) else f"{type(error).__name__}: {error}"


class _Hook:
    """One call of the hook, and the `notices` that it has for the person."""

    def __init__(self, stop: Stop, harness: str) -> None:
        self.stop, self.harness, self.client = stop, harness, client_named(harness)
        # Cursor also runs the hooks in Claude Code's settings.
        self.speaker = "cursor" if "cursor_version" in stop.payload else harness
        self.memory = Memory(harness, stop.session or stop.transcript, stop.agent)
        self.journal = f"{self.memory.stem}.jsonl"
        self.notices: list[str] = []

    def configuration(self, project: str | None, tools: "tuple[Tool, ...]") -> Config:
        """Files are found from a folder upward, so an agent that has left the project is held to it all the same."""
        directory = self.stop.directory
        if project and not f"{directory}/".startswith(project.rstrip("/") + "/"):
            directory = project
        try:
            config = load_config(cwd=directory or None)
        except Exception as error:
            config = Config(notices=(f"The default rules apply, as the configuration is wrong: {describe(error)}",))
        config.tools += tools
        return config

    def run(self, config: Config, policy: LoopPolicy) -> str:
        """Judge the stop, and give the feedback if the agent is to go on."""
        memory, rules = self.memory, config.fingerprint()
        self.notices += config.notices
        evidence, decision = self._judge(config)
        self._watch(evidence, config, rules)
        step = self._step(evidence, decision, policy)
        self.notices[:0] = filter(None, [step.notice])
        self._write_receipt(evidence, decision, step, rules)
        memory["moment"], memory["rules"] = self.stop.moment, rules
        memory["said"] = len(self.stop.message) if step.action == "retry" else 0
        if evidence.state == "whole":
            memory["message_line"] = evidence.message.line
        if self._remember() and self.client.collects and step.action != "retry":
            from .cursor import end_turn

            end_turn(self.journal)
        return step.feedback

    def _judge(self, config: Config) -> tuple[Evidence, Decision]:
        gate, evidence, decision = config.gate(), None, None
        try:
            readings = self._readings(config)
            while decision is None:
                evidence = next(readings)
                decision = evidence.decision(gate)
            assert evidence is not None
        except Exception as error:
            said = evidence.message.text if evidence else self.stop.message
            evidence = Evidence.lacking("unreadable", f"the gate failed ({describe(error)})", said)
            decision = Gate().check(evidence.events)
        if evidence.state in ("unreadable", "blind"):  # with no record, nothing says that a hand-over is of changes
            decision = Decision(decision.message, tuple(each for each in decision.claims if not each.claim.implicit))
        return evidence, decision

    def _readings(self, config: Config) -> Iterator[Evidence]:
        if self.client.collects:
            from . import cursor

            yield cursor.gather(self.stop, self.journal, config.tools)
        elif self.speaker != self.harness:
            yield Evidence.lacking("blind", "Cursor runs this hook without its results", "")
        else:
            yield from gather(self.stop, self.client, self.memory, config.gate(), config.tools)

    def _watch(self, evidence: Evidence, config: Config, rules: str) -> None:
        """Tell the person whatever weakens the gate."""
        memory, message = self.memory, evidence.message.text
        if evidence.state == "unreadable" or (evidence.state == "behind" and not message and not self.stop.silent):
            self.notices.append(f"Nothing that the agent says can be confirmed: {evidence.why}.")
        elif evidence.state == "blind" and not memory["told_blind"]:
            self.notices.append(f"Observing only: {evidence.why}, so no claim can be checked.")
            memory["told_blind"] = True
        if memory["rules"] not in ("", rules):
            self.notices.append("The rules in force have changed since the agent last stopped.")
        try:
            self.notices += tampering(evidence.events, memory["read_to"], config.files)
        except Exception as error:
            self.notices.append(f"The agent's calls were not searched for changes to its gate: {describe(error)}.")
        calls_end = max((event.line for event in evidence.events[-2:]), default=0)
        memory["read_to"] = calls_end or memory["read_to"]

    def _step(self, evidence: Evidence, decision: Decision, policy: LoopPolicy) -> Step:
        if evidence.state == "blind":
            return Step("pass")
        memory, stop = self.memory, self.stop
        memory.enter_turn(stop.turn, evidence.prompt_line)
        step = policy.next(decision, memory["blocks"])
        if step.action == "retry":
            memory["blocks"] += 1
            if not self._remember():  # a block that cannot be counted could repeat for ever
                blocks = evidence.blocks_on_record() or (policy.max_blocks if stop.after_block else 0)
                return policy.next(decision, blocks)
        elif not (stop.turn or evidence.prompt_line):
            memory["blocks"] = 0  # nothing will mark the next turn
        return step

    def _remember(self) -> bool:
        try:
            self.memory.save()
        except OSError as error:
            self.notices.append(f"The hook cannot keep its state beside {self.memory.stem}: {error.strerror}.")
            return False
        return True

    def _write_receipt(self, evidence: Evidence, decision: Decision, step: Step, rules: str) -> None:
        memory, stop = self.memory, self.stop
        receipt = decision_receipt(
            decision,
            rules=rules,
            source=evidence.source | {"state": evidence.state},
            harness=self.harness,
            session=stop.session,
            agent=stop.agent or None,
            directory=stop.directory,
            action=step.action,
            notices=[one_line(notice, 400) for notice in self.notices[bool(step.notice) : _MAX_NOTICES]],
        )
        # A message without claims answers a block only as the direct reply to it.
        supersedes = memory["block"] if decision.claims or memory["said"] or stop.after_block else ""
        try:
            written = ReceiptLog().append(receipt, supersedes=supersedes or None)
        except EvidenceRulesError as error:
            self.notices.append(f"This decision is not on record: {error}.")
        else:
            memory["block"] = written["id"] if decision.blocked else "" if supersedes else memory["block"]
