"""The stop hook: from a client's payload to its reply."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from attrs import evolve

from evidence_rules import Claim, Decision, EvidenceRulesError, Gate, Session
from evidence_rules.events import Observed, ToolCall
from evidence_rules.feedback import PREFIX, one_line
from evidence_rules.loop import LoopPolicy, Step, give_up, has_background_work

from ...config import Config, load_config
from ...receipts import ReceiptLog, decision_receipt, digest
from .clients import CLIENTS, Payload, client_named, reply_to
from .evidence import Evidence, TranscriptReader
from .state import HookState
from .tampering import tampering

if TYPE_CHECKING:
    from ...transcripts import Tool

_MAX_NOTICES = 10
# A stop that comes more often than a person could have installed the hook is a transcript that has stuck.
_MAX_DELIVERIES = 4


def respond(
    payload: Mapping[str, Any],
    harness: str = "claude-code",
    *,
    gate: Gate | None = None,
    policy: LoopPolicy | None = None,
    tools: "Iterable[Tool]" = (),
    observe: bool = False,
    witness: bool = True,
    project: str | None = None,
) -> dict[str, Any]:
    """Return the reply to one call of a hook. It counts blocks, writes a receipt, and turns any fault into a notice.

    Without a `gate`, the configuration is read for the folder `project`, or else the payload's. With `witness`, the
    work tree is asked what scripts changed. It can wait two seconds for a lagging transcript, so call it in a thread
    from asynchronous code.
    """
    client = client_named(harness)
    given = Payload(dict(payload), harness)
    hook = _Hook(given, harness, observe=observe, witness=witness)
    feedback = ""
    try:
        if given.event in client.journal_events:
            from .cursor import collect

            return collect(given, hook.state)
        if given.hands_over:
            config = Config(gate) if gate else _configuration(given.directory, project)
            config.tools += tuple(tools)
            policy = policy or LoopPolicy(config.hook.max_blocks, config.hook.observe)
            with hook.state.locked():
                feedback = hook.run(config, evolve(policy, observe=True) if observe else policy)
    except Exception as error:
        hook.notices.append(f"The last message was not checked: {_describe(error)}.")
    return _deliver(given.sender, feedback, hook.notices)


def _deliver(client: str, feedback: str, notices: list[str]) -> dict[str, Any]:
    """Return the reply. Where it may have no place for notices, they go to standard error, which the client logs."""
    lines = list(dict.fromkeys(notices))[:_MAX_NOTICES]
    notice = "\n".join(f"{PREFIX} {one_line(line.removeprefix(PREFIX), 1200)}" for line in lines)
    reply = reply_to(client, feedback, notice)
    if notice and "systemMessage" not in reply:
        print(notice, file=sys.stderr)
    return reply


def _describe(error: Exception) -> str:
    return str(error) if isinstance(error, EvidenceRulesError) else f"{type(error).__name__}: {error}"


def _configuration(directory: str, project: str | None) -> Config:
    """Return the configuration for the agent's folder. An agent that has left the project is held to the project's."""
    if project and not f"{directory}/".startswith(project.rstrip("/") + "/"):
        directory = project
    try:
        return load_config(cwd=directory or None)
    except Exception as error:
        return Config(notices=(f"The default rules apply, as the configuration is wrong: {_describe(error)}",))


class _Hook:
    """One call of the hook, and the `notices` that it has for the person."""

    def __init__(self, payload: Payload, harness: str, *, observe: bool, witness: bool) -> None:
        self.payload = payload
        self.harness = harness
        self.witness = witness
        self.notices: list[str] = []
        # Entries that would give the same answer share their state, whichever settings file each is in.
        owner = harness if payload.sender == "cursor" else payload.sender
        self.state = HookState(owner, payload.session or payload.transcript, payload.agent, observing=observe)
        signs = [payload.turn, payload.moment, payload.after_block, payload.fields.get("loop_count"), payload.message]
        self._stop = digest(json.dumps(signs, default=str))

    def run(self, config: Config, policy: LoopPolicy) -> str:
        """Judge the stop, and return the feedback if the agent is to go on."""
        state = self.state
        evidence, decision = self._judge(config)
        if self._may_be_a_repeat and evidence.state == "whole" and evidence.message.line == state.message_line:
            state.deliveries += 1
            self._save()
            return state.feedback
        self.notices += config.notices
        self._report_weaknesses(evidence, config)
        reopened = state.progress.open_claims
        step = self._step(evidence, decision, policy)
        self._write_receipt(evidence, decision, step, config, reopened)
        if step.notice:
            self.notices.insert(0, f"{step.notice} `evidence-rules why` explains.")
        self._remember(evidence, step, config)
        return step.feedback

    @property
    def _may_be_a_repeat(self) -> bool:
        """Return True if the payload is the last stop's, as it is when the hook is installed twice."""
        return self._stop == self.state.last_stop and self.state.deliveries < _MAX_DELIVERIES

    def _judge(self, config: Config) -> tuple[Evidence, Decision]:
        gate, evidence, decision = config.gate(), None, None
        try:
            readings = self._readings(config)
            while decision is None:
                evidence = next(readings)
                decision = self._decide(gate, evidence)
            assert evidence is not None
        except Exception as error:
            said = evidence.message.text if evidence else self.payload.message
            evidence = Evidence.lacking("unreadable", f"the gate failed ({_describe(error)})", said)
            decision = self._decide(Gate(), evidence)
            assert decision is not None
        if evidence.state in ("unreadable", "blind"):  # with no record, nothing says that a hand-over is of changes
            decision = evolve(decision, claims=tuple(each for each in decision.claims if not each.claim.implicit))
        return evidence, decision

    def _readings(self, config: Config) -> Iterator[Evidence]:
        if self.harness == "cursor":
            from .cursor import gather

            yield gather(self.payload, self.state, config.tools)
        elif self.payload.sender == "cursor":
            yield Evidence.lacking("blind", "Cursor runs this hook without its results", "")
        else:
            reader = TranscriptReader(self.payload, self.state, config.tools, may_be_a_repeat=self._may_be_a_repeat)
            yield from reader.readings(config.gate())

    def _decide(self, gate: Gate, evidence: Evidence) -> Decision | None:
        """Return the decision, or None if the evidence is an excerpt and too short to decide on."""
        self.state.enter_turn(self.payload.turn, evidence.prompt_line, complete=evidence.state == "whole")

        def decide(session: Session) -> Decision:
            can_observe = self.witness and evidence.state == "whole" and self.payload.directory
            witness = partial(self._observe, session, evidence) if can_observe else None
            return self.state.progress.decide(session, evidence.message, witness)

        if evidence.source.get("skipped"):
            from .recent import decide_on_excerpt

            return decide_on_excerpt(gate, evidence.events, decide)
        session = gate.session()
        for event in evidence.events[:-1]:
            session.history.feed(event)
        return decide(session)

    def _observe(self, session: Session, evidence: Evidence, calls: Sequence[ToolCall]) -> list[Observed]:
        """Return what the calls changed. An earlier stop's answer stands, as later changes can only blur it."""
        seen = self.state.observed
        if new := [call for call in calls if call.id not in seen and call.time is not None]:
            from ..witness import observe

            for each in observe(new, evidence.events, self.payload.directory, session):
                seen[str(each.call_id)] = list(each.paths)
        return [Observed(tuple(seen[call.id]), call.id, line=call.line) for call in calls if call.id in seen]

    def _report_weaknesses(self, evidence: Evidence, config: Config) -> None:
        """Tell the person whatever weakens the gate."""
        state = self.state
        message_is_lost = evidence.state == "behind" and not evidence.message.text and not self.payload.silent
        if evidence.state == "unreadable" or message_is_lost:
            self.notices.append(f"Nothing that the agent says can be confirmed: {evidence.why}.")
        elif evidence.state == "blind" and not state.told_observing:
            self.notices.append(f"Observing only: {evidence.why}, so no claim can be checked.")
            state.told_observing = True
        if state.rules not in ("", config.fingerprint()):
            self.notices.append("The rules in force have changed since the agent last stopped.")
        try:
            self.notices += tampering(evidence.events, state.searched_to, config.files)
        except Exception as error:
            self.notices.append(f"The agent's calls were not searched for changes to its gate: {_describe(error)}.")
        state.searched_to = max(event.line for event in evidence.events[-2:]) or state.searched_to

    def _step(self, evidence: Evidence, decision: Decision, policy: LoopPolicy) -> Step:
        if evidence.state == "blind":
            return Step("pass")
        payload, progress = self.payload, self.state.progress
        background_work = payload.background_work
        if background_work is None:
            background_work = decision.blocked and has_background_work(evidence.events)
        step = policy.next(decision, progress.blocks, background_work=background_work)
        if step.action == "retry" and payload.ignores_a_block():
            step = give_up(decision, f"{CLIENTS[payload.sender].title} takes no block once its task is complete")
        progress.advance(decision, step)
        if step.action == "retry" and not self._save():  # a block that cannot be counted could repeat for ever
            blocks = evidence.blocks_on_record() or (policy.max_blocks if payload.after_block else 0)
            return policy.next(decision, blocks)
        return step

    def _write_receipt(
        self, evidence: Evidence, decision: Decision, step: Step, config: Config, reopened: Sequence[Claim]
    ) -> None:
        payload, state = self.payload, self.state
        receipt = decision_receipt(
            decision,
            rules=config.fingerprint(),
            source=evidence.source | {"state": evidence.state},
            reopened=reopened,
            observed=state.observed,
            harness=self.harness,
            session=payload.session,
            agent=payload.agent or None,
            directory=payload.directory,
            action=step.action,
            notices=[one_line(notice, 400) for notice in self.notices[:_MAX_NOTICES]],
        )
        # A message without claims answers a block only as the direct reply to it.
        answers_block = bool(decision.claims or reopened or payload.after_block)
        try:
            written = ReceiptLog().append(receipt, supersedes=state.progress.receipt if answers_block else None)
        except EvidenceRulesError as error:
            self.notices.append(f"This decision is not on record: {error}.")
            return
        if decision.blocked:
            state.progress.receipt = written["id"]
        elif answers_block:
            state.progress.receipt = None

    def _remember(self, evidence: Evidence, step: Step, config: Config) -> None:
        state, sent_back = self.state, step.action == "retry"
        state.last_stop, state.feedback, state.deliveries = self._stop, step.feedback, 1
        state.rules = config.fingerprint()
        state.blocked_length = len(self.payload.message) if sent_back else 0
        if evidence.state == "whole":
            state.message_line = evidence.message.line
        else:
            state.last_stop = ""  # nothing would tell a repeat from a new stop with the same words
        if not sent_back and not (self.payload.turn or evidence.prompt_line):
            state.end_turn()  # nothing will mark the next one
        if self._save() and self.harness == "cursor" and not sent_back:
            from .cursor import end_turn

            end_turn(state, at_stop=True)

    def _save(self) -> bool:
        """Return whether the state could be saved."""
        try:
            self.state.save()
        except OSError as error:
            self.notices.append(f"The hook cannot keep its state beside {self.state.stem}: {error.strerror}.")
            return False
        return True
