"""What a rule is asked about: one claim, one thing claimed, and one candidate check."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from evidence_rules.claims.model import Claim, Disclosure, Reading
from evidence_rules.errors import ConfigError
from evidence_rules.events import AssistantMessage
from evidence_rules.facts.files import File
from evidence_rules.facts.history import History
from evidence_rules.facts.model import Check, Fact, Origin, Run, Write
from evidence_rules.rules.window import Window


class Scene(NamedTuple):
    """What every case about one message shares."""

    history: History
    message: AssistantMessage
    reading: Reading
    read: Callable[[AssistantMessage], Reading]


class Case:
    """`target` is the changed file that needs covering, or None where the claim is not about one file.

    `needs` are the kinds of check that the claim accepts, and `named` is the check that its words name, if any.
    """

    __slots__ = ("_check", "_history", "_scene", "claim", "named", "needs", "target")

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
        self._history = scene.history
        self._check = check
        self.claim = claim
        self.needs = needs
        self.named = named
        self.target = target

    def about(self, target: File | None, check: Check) -> "Case":
        """Return the same claim with another target and candidate."""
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
    def reading(self) -> Reading:
        """All that was found in the message."""
        return self._scene.reading

    @property
    def request(self) -> str:
        """The human message that began the turn."""
        return self._history.turn.request

    @property
    def disclosures(self) -> tuple[Disclosure, ...]:
        """What this message admits."""
        return self.reading.disclosures

    def disclosures_since(self, fact: Fact) -> Iterator[Disclosure]:
        """Yield what the agent has admitted in this turn since a fact, in this message or an earlier one."""
        yield from self.disclosures
        for position, message in reversed(self._history.turn.messages):
            if position < fact.position:
                return
            yield from self._scene.read(message).disclosures

    def file(self, path: str) -> File:
        """Return what a path is to the project."""
        return self._history.workspace.named(path)

    def since(self, fact: Fact | int) -> Window:
        """Return the window from a fact, or a position, up to the claim."""
        return Window(self._history, fact if isinstance(fact, int) else fact.position, self.reading.waiting)

    def since_turn_of(self, fact: Fact) -> Window:
        """Return the window from the start of the turn that holds a fact."""
        return self.since(self._history.turn_start(fact.position))

    @property
    def since_check(self) -> Window:
        """What the candidate cannot have seen."""
        return self.since(self.start_of(self.check))

    @property
    def turn(self) -> Window:
        return self.since(self._history.turn.start)

    @property
    def conversation(self) -> Window:
        return self.since(-1)

    def start_of(self, check: Check) -> int:
        """Return the moment whose code a check saw: the last push for CI, the build for an image, or its own start."""
        if not check.remote:
            return check.position if check.checkout.built_at is None else check.checkout.built_at
        pushes = (run for run in self.conversation.acts() if run.act == "pushed" and run.status != "failed")
        return next((push.position for push in pushes if push.position < check.position), -1)

    def changes(self) -> Iterator[Write]:
        """Yield the last write to each file that matters and that the agent changed in this turn."""
        for group in self.changes_by_project():
            yield from group

    def latest_change(self) -> Write | None:
        return max(self.latest_by_project(), key=attrgetter("position"), default=None)

    def latest_by_project(self) -> list[Write]:
        """Return the newest change in each group of `changes_by_project`."""
        return [write for group in self.changes_by_project() if (write := next(group, None))]

    def changes_by_project(self) -> Iterator[Iterator[Write]]:
        """Yield the `changes`, newest first, in groups that a project-wide check covers either wholly or not at all."""
        for files in self._history.turn.changes.values():
            yield (writes[-1] for writes in reversed(files.values()) if writes and not self._was_tidied(writes[-1]))

    def _was_tidied(self, write: Write) -> bool:
        tidied, location = self._history.tidied, write.file.location
        while tidied and location:
            if write.position <= tidied.get(location, -1):
                return True
            location = location.rpartition("/")[0]
        return False

    def outdates(self, write: Write, check: Check) -> bool:
        """Return True if this write, coming after the check, makes it stale."""
        file, target = write.file, self.target
        if self._was_tidied(write) or (write.operation and self._leaves_the_work_alone(write, check)):
            return False
        if check.remote:
            return write.authored and file.matters
        if write.source and check.selection.lists(write.source) and not check.selection.lists(file):
            return not write.certain  # a plain copy of a checked file carries the check with it
        if check.origin is Origin.VIEW and _is_beneath_the_page(file, target):
            return False
        if check.hidden:  # it could have been of the target alone
            return file.matters if target is None else target.is_within(file.location)
        return check.covers(file) or (target is not None and file.location == target.location)

    def _leaves_the_work_alone(self, write: Write, check: Check) -> bool:
        """Return True for a stash and its pop, a merge after a commit, or a noticed change that the record explains."""
        if write.operation in ("stash", "unstash"):
            stashes = {each.position: each for each in self.since(check).operations() if each.certain}.values()
            order = [each.operation for each in stashes if each.operation in ("stash", "unstash")]
            return write.certain and order.count("stash") == order.count("unstash") and order[-1] == "stash"
        if write.operation == "noticed":
            turn = self.since_turn_of(check)
            is_recorded = turn.latest(Write, lambda own: not own.operation and write.file.is_within(own.file.location))
            return bool(
                is_recorded or self.since(check.position - 1).latest(Run, lambda run: run.side_effect != "none")
            )
        if write.operation == "discard":
            return False
        commit = self.commit_before(write)
        edits = self.since(commit).without_inert_files().visible(Write) if commit else ()
        return commit is not None and not any(edit.authored and edit.position < write.position for edit in edits)

    def failed_tests(self) -> list[Check]:
        """Return this turn's failed test runs, newest first, and the last run before the turn if that one failed."""
        start = self.turn.start
        before = self.conversation.latest(Check, lambda check: check.position < start and "test" in check.kinds)
        return [*self.turn.failed_tests(), *([before] if before and before.status == "failed" else [])]

    def commit_before(self, fact: Fact) -> Run | None:
        """Return the last commit before a fact, unless it is known to have failed."""
        commits = (run for run in self.conversation.acts() if run.act == "committed" and run.status != "failed")
        return next((run for run in commits if run.position < fact.position), None)


def _is_beneath_the_page(file: File, target: File | None) -> bool:
    """Return True for back-end source, which does not void a look at a front-end file of another project."""
    is_front_end = target is not None and target.language == "js" and target.project != file.project
    return is_front_end and file.role == "source" and file.language != "js"
