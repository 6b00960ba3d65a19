"""What a rule is asked about: one claim, one thing claimed, and one candidate check."""

from collections.abc import Callable, Iterator

from evidence_rules.claims.model import Claim, Disclosure, Reading
from evidence_rules.errors import ConfigError
from evidence_rules.events import AssistantMessage
from evidence_rules.facts.files import File
from evidence_rules.facts.history import PUSHES, History
from evidence_rules.facts.model import Check, Fact, Write
from evidence_rules.rules.stretch import Stretch


class Scene:
    """What every case about one message shares."""

    __slots__ = ("history", "message", "read", "reading", "sees_hidden")

    def __init__(
        self,
        history: History,
        message: AssistantMessage,
        reading: Reading,
        read: Callable[[AssistantMessage], Reading],
        sees_hidden: bool,
    ) -> None:
        self.history = history
        self.message = message
        self.reading = reading
        self.read = read
        self.sees_hidden = sees_hidden


class Case:
    """`target` is the changed file that needs covering, or None where the claim is not about one file.

    `needs` are the kinds of check that the claim accepts, and `named` is the check that its words name, if any.
    """

    __slots__ = ("_check", "_scene", "claim", "history", "named", "needs", "target")

    def __init__(
        self,
        scene: Scene,
        claim: Claim,
        needs: tuple[str, ...],
        named: Check | None = None,
        target: File | None = None,
        check: Check | None = None,
    ) -> None:
        self._scene = scene
        self._check = check
        self.history = scene.history
        self.claim = claim
        self.needs = needs
        self.named = named
        self.target = target

    def about(self, target: File | None, check: Check) -> "Case":
        return Case(self._scene, self.claim, self.needs, self.named, target, check)

    @property
    def check(self) -> Check:
        """The candidate."""
        if self._check is None:
            raise ConfigError('a rule with per="claim" has no candidate check')
        return self._check

    @property
    def message(self) -> AssistantMessage:
        return self._scene.message

    @property
    def disclosures(self) -> tuple[Disclosure, ...]:
        """What this message admits."""
        return self._scene.reading.disclosures

    def disclosures_since(self, fact: Fact) -> Iterator[Disclosure]:
        """What the agent has admitted in this turn since a fact, in this message or an earlier one."""
        yield from self.disclosures
        for position, message in reversed(self.history.turn.messages):
            if position < fact.position:
                return
            yield from self._scene.read(message).disclosures

    def since(self, fact: Fact | int) -> Stretch:
        """From a fact, or a position, up to the claim."""
        return Stretch(self.history, fact if isinstance(fact, int) else fact.position)

    @property
    def since_check(self) -> Stretch:
        """What the candidate cannot have seen. Continuous integration saw only what was pushed."""
        return Stretch(self.history, self.start_of(self.check), self._scene.sees_hidden)

    @property
    def turn(self) -> Stretch:
        return self.since(self.history.turn.start)

    @property
    def conversation(self) -> Stretch:
        return self.since(-1)

    def start_of(self, check: Check) -> int:
        if not check.remote:
            return check.position
        pushes = self.history.newest_first(PUSHES)
        return next((push.position for push in pushes if push.position < check.position), -1)

    def changes(self) -> Iterator[Write]:
        """The last write to each file that matters and that the agent changed in this turn."""
        for group in self.changes_by_project():
            yield from group

    def latest_change(self) -> Write | None:
        return max(self.latest_by_project(), key=lambda write: write.position, default=None)

    def latest_by_project(self) -> list[Write]:
        """The newest change in each group of `changes_by_project`."""
        return [write for group in self.changes_by_project() if (write := next(group, None))]

    def changes_by_project(self) -> Iterator[Iterator[Write]]:
        """The `changes`, in groups that any project-wide check covers either wholly or not at all."""
        for files in self.history.turn.changes.values():
            yield (writes[-1] for writes in reversed(files.values()) if writes and not writes[-1].tidying)

    def outdates(self, write: Write, check: Check) -> bool:
        """Whether this write, coming after the check, makes it stale."""
        file, target = write.file, self.target
        if write.position <= self.history.tidied.get(file.location, -1):
            return False
        if write.position in self.history.undone or (write.undoes is not None and write.undoes > check.position):
            return not write.certain  # a stash and its pop leave the tree as the check saw it
        if check.remote:
            return write.authored and file.matters
        if write.source and check.names(write.source) and not check.names(file):
            return not write.certain  # a plain copy of a checked file carries the check with it
        if check.hidden:  # it could have been of the target alone
            return file.matters if target is None else target.is_within(file.location)
        return check.covers(file) or (target is not None and file.location == target.location)
