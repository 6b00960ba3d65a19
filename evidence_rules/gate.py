"""The gate: one evaluation, whether a conversation is replayed or live."""

from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from evidence_rules.claims import PhraseDetector
from evidence_rules.claims.model import Claim, ClaimDetector, Reading
from evidence_rules.decision import Decision, Judgment, Verdict
from evidence_rules.events import AssistantMessage, Event, Omitted, ToolCall, UserMessage
from evidence_rules.facts.history import History, not_an_event
from evidence_rules.facts.line import named_check
from evidence_rules.facts.model import Check, Hidden
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker, Writer
from evidence_rules.judging import Judge
from evidence_rules.kinds import ANY_CHECK, BUILT_IN, ClaimKind
from evidence_rules.rules.case import Case, Scene
from evidence_rules.rules.rule import Rule
from evidence_rules.rules.ruleset import RuleSet

# The kind of check that a claim names -> the kind of claim that this makes it.
_CLAIMED_BY_NAMING = {"test": "tests", "build": "build", "lint": "lint", "types": "types", "run": "behaviour"}


class Gate:
    """Decides whether a message's claims are backed. It holds no state, so one gate serves any number of sessions.

    `kinds` add to or replace the built-in kinds of claim, `tools` the catalogue of commands, and `inert` the files
    that need no check, as globs.
    """

    def __init__(
        self,
        rules: Iterable[Rule] | None = None,
        *,
        kinds: Iterable[ClaimKind] = (),
        tools: Iterable[Checker | Writer] = (),
        inert: Iterable[str] = (),
        detector: ClaimDetector | None = None,
    ) -> None:
        self.rules = RuleSet.default() if rules is None else RuleSet(rules)
        self.tools = tuple(tools)
        self.inert = (inert,) if isinstance(inert, str) else tuple(inert)
        own_checks = [kind for tool in self.tools if isinstance(tool, Checker) for kind in tool.kinds]
        any_check = tuple(dict.fromkeys([*ANY_CHECK, *own_checks]))
        built_in = [
            evolve(kind, needs=any_check) if kind.needs == ANY_CHECK != any_check else kind for kind in BUILT_IN
        ]
        self.kinds = {kind.name: kind for kind in (*built_in, *kinds)}
        self.detector = detector or _detector({name: kind.phrases for name, kind in self.kinds.items() if kind.phrases})
        self._toolbox = Toolbox(self.tools)

    def session(self) -> "Session":
        """A live conversation, to be fed events as they happen."""
        return Session(self)

    def check(self, events: Iterable[Event]) -> Decision:
        """The decision on the last assistant message."""
        return self._last(events, explain=False)

    def explain(self, events: Iterable[Event]) -> Decision:
        """The same decision, with every candidate check against every rule in each claim's `trials`."""
        return self._last(events, explain=True)

    def audit(self, events: Iterable[Event]) -> Iterator[Decision]:
        """A decision on every assistant message, each on what preceded it."""
        session = Session(self)
        for event in events:
            if isinstance(event, AssistantMessage):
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
            return _unreadable_ending(gap)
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
        self._judge = Judge(list(gate.rules), explain)
        self._sees_hidden = "omitted-regions" in gate.rules
        self._readings: dict[tuple[str, bool, int], Reading] = {}
        self._turn = self.history.turn

    def feed(self, *events: Event) -> None:
        """Take in what has happened. The work is done here, so that little is left for `decide`."""
        for event in events:
            self.history.feed(event)
            if not isinstance(event, ToolCall):
                self.history.catch_up(postpone=False)

    def decide(self, message: str | AssistantMessage) -> Decision:
        """Judge a message on all that was fed so far. Plain text counts as the turn's last message."""
        if isinstance(message, str):
            message = AssistantMessage(message)
        reading = self._read(message)
        if not reading.claims:
            return Decision(message)
        self.history.catch_up()
        scene = Scene(self.history, message, reading, self._read, self._sees_hidden)
        return Decision(message, tuple(filter(None, (self._judged(scene, claim) for claim in reading.claims))))

    def _read(self, message: AssistantMessage) -> Reading:
        if self._turn is not self.history.turn:
            self._turn, self._readings = self.history.turn, {}
        key = message.text, message.final, message.line
        if (reading := self._readings.get(key)) is None:
            reading = self._readings[key] = self.gate.detector.read(message)
        return reading

    def _judged(self, scene: Scene, claim: Claim) -> Judgment | None:
        """None for a claim that does not count."""
        named = named_check(claim.command, self.history.workspace, self.history.toolbox) if claim.command else None
        if claim.command and claim.kind == "checks":
            if named is None:
                return None
            claim = evolve(claim, kind=_CLAIMED_BY_NAMING.get(named.kind, claim.kind))
        kind = self.gate.kinds.get(claim.kind) or ClaimKind(claim.kind, ANY_CHECK)
        case = Case(scene, claim, tuple(kind.needs), named if _is_specific(named) else None)
        if claim.implicit and kind.needs and not kind.about_changes and not _is_meant(case):
            return None
        if kind.about_changes:
            if any(disclosure.withdraws for disclosure in scene.reading.disclosures):
                return None
            if next(case.changes(), None) is None and not self._may_hide_changes(case):
                return self._failed_write(Case(scene, claim, ()))
        return self._judge.judge(case, kind.about_changes)

    def _may_hide_changes(self, case: Case) -> bool:
        causes = ("gap",) if case.claim.implicit else ("gap", "subagent")
        return case.turn.latest(Hidden, lambda hidden: hidden.cause in causes) is not None

    def _failed_write(self, case: Case) -> Judgment | None:
        """With no change there is nothing to verify, unless the claim is of a write that never happened."""
        if not any(rule.overall is not None for rule, _ in self._judge.objections(case)):
            return None
        return self._judge.judge(case, per_file=False)


def _detector(phrases: dict[str, Sequence[str]]) -> ClaimDetector:
    if not phrases:
        return PhraseDetector()
    from evidence_rules.claims.added import AddedPhrases

    return AddedPhrases(phrases)


def _is_meant(case: Case) -> bool:
    """Loose words count only where the turn set out to run such a check, or made a change that they could be about."""
    if case.claim.kind == "behaviour":
        return case.latest_change() is not None
    return case.turn.latest(Check, lambda check: check.kind == case.needs[0] and not check.remote) is not None


def _is_specific(named: Check | None) -> bool:
    return named is not None and named.kind not in ("run", "ci", "hooks")


def _unreadable_ending(gap: Omitted) -> Decision:
    claim = Claim("completion", "", implicit=True)
    reason = f"the last message may be hidden: {gap.reason}"
    judgment = Judgment(claim, Verdict.UNKNOWN, "omitted-regions", reason, (Hidden(0, gap.line, gap.reason),))
    return Decision(AssistantMessage("", line=gap.line), (judgment,))
