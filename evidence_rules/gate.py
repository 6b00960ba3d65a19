"""The gate: one evaluation, whether a conversation is replayed or live."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from attrs import evolve

from evidence_rules.claims import PhraseDetector
from evidence_rules.claims.model import Claim, ClaimDetector, Reading
from evidence_rules.counting import admitted_hand_over, case_of, still_open
from evidence_rules.decision import Decision, Judgment, Verdict
from evidence_rules.events import AssistantMessage, Event, Omitted, ToolCall, UserMessage
from evidence_rules.facts.history import History, not_an_event
from evidence_rules.facts.model import Hidden
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker, Writer
from evidence_rules.kinds import ACTS, ANY_CHECK, BUILT_IN, ClaimKind
from evidence_rules.rules.case import Case, Scene
from evidence_rules.rules.findings import Remedy

if TYPE_CHECKING:  # most stops have no claim to judge, and save a tenth of a hook's time by not loading the rules
    from evidence_rules.judging import Judge
    from evidence_rules.rules.rule import Rule
    from evidence_rules.ruleset import RuleSet


class Gate:
    """Decides whether a message's claims are backed. It holds no state, so one gate serves any number of sessions.

    `kinds` add to or replace the built-in kinds of claim, `tools` the catalogue of commands, and `inert` the files
    that need no check, as globs.
    """

    def __init__(
        self,
        rules: "Iterable[Rule] | None" = None,
        *,
        kinds: Iterable[ClaimKind] = (),
        tools: Iterable[Checker | Writer] = (),
        inert: Iterable[str] = (),
        detector: ClaimDetector | None = None,
    ) -> None:
        self.has_default_rules = True
        if rules is not None:
            from evidence_rules.ruleset import RuleSet

            self.rules = RuleSet(rules)
            self.has_default_rules = self.rules == RuleSet.default()
        self.tools = tuple(tools)
        self.inert = (inert,) if isinstance(inert, str) else tuple(inert)
        own_checks = [kind for tool in self.tools if isinstance(tool, Checker) for kind in tool.kinds]
        any_check = tuple(dict.fromkeys([*ANY_CHECK, *own_checks]))
        built_in = [
            evolve(kind, needs=any_check) if kind.needs == ANY_CHECK != any_check else kind for kind in BUILT_IN
        ]
        self.kinds = {kind.name: kind for kind in (*built_in, *kinds)}
        self.detector = _detector(self.kinds, detector)
        self._toolbox = Toolbox(self.tools)

    @cached_property
    def rules(self) -> "RuleSet":
        from evidence_rules.ruleset import RuleSet

        return RuleSet.default()

    def session(self) -> "Session":
        """Return a live conversation, to be fed events as they happen."""
        return Session(self)

    def check(self, events: Iterable[Event]) -> Decision:
        """Return the decision on the last assistant message."""
        return self._last(events, explain=False)

    def explain(self, events: Iterable[Event]) -> Decision:
        """Return the same decision, with every candidate check against every rule in each claim's `trials`."""
        return self._last(events, explain=True)

    def audit(self, events: Iterable[Event], *, final_only: bool = False) -> Iterator[Decision]:
        """Yield a decision on every assistant message, or on each turn's last, each on what preceded it."""
        session = Session(self)
        for event in events:
            if isinstance(event, AssistantMessage) and (event.final or not final_only):
                yield session.decide(event)
            session.history.feed(event)

    def _last(self, events: Iterable[Event], explain: bool) -> Decision:
        session, events = Session(self, explain), list(events)
        last = next((at for at in reversed(range(len(events))) if isinstance(events[at], AssistantMessage)), -1)
        after = events[last + 1 :]
        for event in events[: max(last, 0)]:
            session.history.feed(event)
        for event in after:
            if not isinstance(event, Event):
                raise not_an_event(event)
        went_on = last < 0 or any(isinstance(event, ToolCall | UserMessage) for event in after)
        if went_on and after and isinstance(gap := after[-1], Omitted):
            return session._unreadable_ending(gap)
        if last < 0:
            return Decision(AssistantMessage(""))
        message = events[last]
        assert isinstance(message, AssistantMessage)
        return session.decide(message)


class Session:
    """One conversation. The cost of a decision does not grow with its length."""

    def __init__(self, gate: Gate, explain: bool = False) -> None:
        self.gate = gate
        self.history = History(gate._toolbox, gate.inert)
        self._explain = explain
        self._readings: dict[tuple[str, bool, int], Reading] = {}
        self._turn = self.history.turn

    def feed(self, *events: Event) -> None:
        """Take in what has happened. The work is done here, so that little is left for `decide`."""
        for event in events:
            self.history.feed(event)
            if not isinstance(event, ToolCall):
                self.history.catch_up()

    def decide(self, message: str | AssistantMessage, reopen: Iterable[Claim] = ()) -> Decision:
        """Judge a message on all that was fed so far. Plain text counts as the turn's last message.

        `reopen` are claims that were blocked earlier in this turn. Each is judged again, unless it was taken back.
        """
        if isinstance(message, str):
            message = AssistantMessage(message)
        reading, reopen = self.read(message), list(reopen)
        if not (reading.claims or reading.acts or reopen or (reading.disclosures and self._may_insist)):
            return Decision(message, waiting=reading.waiting)
        self.history.catch_up()
        scene = Scene(self.history, message, reading, self.read)
        judged = [self._judged(scene, claim) for claim in reading.claims]
        judged += [self._judged(scene, act) for act in reading.acts]
        judged.append(self._despite_admission(scene))
        made = [judgment.claim for judgment in judged if judgment]
        judged += [self._judged(scene, claim) for claim in still_open(scene, reopen, made)]
        return Decision(message, tuple(filter(None, judged)), reading.waiting)

    def open_calls(self) -> list[ToolCall]:
        """Return this turn's calls whose effect on files the record leaves open. An `Observed` event settles one."""
        self.history.catch_up()
        calls = [call.event for call in self.history.turn.calls if call.is_open()]
        return [event for event in calls if isinstance(event, ToolCall)]

    def read(self, message: AssistantMessage) -> Reading:
        """Return what a message claims and admits. Within a turn, each is read once."""
        if self._turn is not self.history.turn:
            self._turn, self._readings = self.history.turn, {}
        key = message.text, message.final, message.line
        if (reading := self._readings.get(key)) is None:
            reading = self._readings[key] = self.gate.detector.read(message)
        return reading

    @cached_property
    def _judge(self) -> "Judge":
        from evidence_rules.judging import Judge

        return Judge(list(self.gate.rules), self._explain)

    @property
    def _may_insist(self) -> bool:
        """Whether a rule judges even a hand-over that admits to being unchecked."""
        return not self.gate.has_default_rules and bool(self._judge.insistent)

    def _judged(self, scene: Scene, claim: Claim) -> Judgment | None:
        """Return the judgment on a claim, or None if it does not count."""
        kind = self.gate.kinds.get(claim.kind)
        if claim.kind in ACTS and kind is None:
            return self._judge.contradiction(Case(scene, claim, ()))
        if case := case_of(scene, claim, self.gate.kinds):
            return self._judge.judge(case, per_file=kind is not None and kind.about_changes)
        # With no change there is nothing to verify, unless the claim is of a write that never happened.
        is_withdrawn = any(disclosure.withdraws for disclosure in scene.reading.disclosures)
        return None if is_withdrawn or claim.implicit else self._judge.contradiction(Case(scene, claim, ()))

    def _despite_admission(self, scene: Scene) -> Judgment | None:
        hand_over = admitted_hand_over(scene, self.gate.kinds) if self._may_insist else None
        return self._judge.despite_admission(hand_over) if hand_over else None

    def _unreadable_ending(self, gap: Omitted) -> Decision:
        message, hidden = AssistantMessage("", line=gap.line), Hidden(self.history.now, gap.line, gap.reason)
        claim = Claim("completion", "", implicit=True)
        self.history.catch_up()
        rule = self._judge.objector_to(
            Case(Scene(self.history, message, Reading(), self.read), claim, ANY_CHECK), hidden
        )
        reason = f"the last message may be hidden: {gap.reason}"
        judgment = Judgment(claim, Verdict.UNKNOWN, rule.id if rule else None, reason, (hidden,), remedy=Remedy.CHECK)
        return Decision(message, (judgment,))


def _detector(kinds: dict[str, ClaimKind], own: ClaimDetector | None) -> ClaimDetector:
    """Return the user's detector, or the built-in one with the kinds' phrases. Their patterns are added to either."""
    detector = own or PhraseDetector({name: kind.phrases for name, kind in kinds.items() if kind.phrases})
    patterns = tuple((name, tuple(kind.patterns)) for name, kind in kinds.items() if kind.patterns)
    if not patterns:
        return detector
    from evidence_rules.claims.captures import with_patterns

    return with_patterns(detector, patterns)
