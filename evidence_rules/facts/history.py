"""The facts of a conversation so far, indexed by what rules ask for.

Feeding an event only files it. Calls are analysed when a question reaches them, the current turn first and earlier
turns as far back as the question goes, so judging the last message of a long transcript reads little of it. The output
of a call that changes nothing is read later still, when a question about checks goes back that far.
"""

from bisect import bisect_left, bisect_right, insort
from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from evidence_rules import paths
from evidence_rules.events import (
    AssistantMessage,
    Edit,
    Event,
    Observed,
    Omitted,
    Other,
    ToolCall,
    ToolResult,
    UserMessage,
)
from evidence_rules.facts.calls import Step
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.intent import Context, Texts
from evidence_rules.facts.model import Check, Fact, Hidden, Refusal, Run, Write
from evidence_rules.facts.toolbox import Toolbox

_POSITIONS_AN_EVENT = 1 << 20
_position = attrgetter("position")

# Keys of the index, beside each type of fact and each kind of check.
UNRESOLVED = "checks that failed or have no result"
PUSHES = "pushes"
MATTERING = "writes to files that are not inert"
_OF_CHANGES = (Write, MATTERING, Refusal, Hidden)


class Turn:
    """Everything since a human message."""

    __slots__ = ("changes", "context", "logs", "messages", "start", "steps")

    def __init__(self, start: int) -> None:
        self.start = start
        self.steps: list[Step] = []
        self.messages: list[tuple[int, AssistantMessage]] = []
        self.context: Context | None = None
        self.logs: dict[str, Step] = {}
        # The agent's own writes that matter, by project and language, then by file.
        self.changes: dict[tuple[str, str | None, str], dict[str, list[Write]]] = {}


class History:
    def __init__(self, toolbox: Toolbox, inert: tuple[str, ...] = ()) -> None:
        self.workspace = Workspace(inert=inert)
        self.toolbox = toolbox
        self.turn = Turn(0)
        self.now = 0
        self.tidied: dict[str, int] = {}  # throwaway files, and when each was removed
        self.undone: set[int] = set()  # the positions of stashes that were popped
        self._turns = [self.turn]
        self._cwd = "."
        self._by_id: dict[str, Step] = {}
        self._open: list[Step] = []  # calls without an id that await a result
        self._ambiguous = False
        self._has_acted = False  # once it has, the project's root stays as it is
        self.texts = Texts()
        self._oldest_read: int | None = None  # the first turn that is in the index
        self._due: dict[Step, None] = {}
        self._postponed: list[Step] = []  # in order; they change nothing, and their results are not yet read
        self._index: dict[object, list[Any]] = {}

    def feed(self, event: Event) -> None:
        self.now += _POSITIONS_AN_EVENT
        if isinstance(event, ToolResult):
            self._receive(event)
        elif isinstance(event, ToolCall):
            self._call(event)
        elif isinstance(event, AssistantMessage):
            self.turn.messages.append((self.now, event))
        elif isinstance(event, UserMessage):
            if event.human:
                self.turn = Turn(self.now)
                self._turns.append(self.turn)
                self._open, self._ambiguous = [], False
        elif isinstance(event, Omitted):
            self._add(Step(event, self.now, self._cwd, len(self._turns) - 1))
        elif not isinstance(event, Observed):
            raise not_an_event(event)

    def _call(self, call: ToolCall) -> None:
        cwd = self._cwd
        if call.cwd:
            cwd = paths.resolve(call.cwd, self.workspace.root)
            if self._cwd == "." and not self._by_id and not self._has_acted and paths.is_absolute(cwd):
                self.workspace.root = self._cwd = cwd
        step = Step(call, self.now, cwd, len(self._turns) - 1)
        if call.id is None:
            self._ambiguous = bool(self._open)
            self._open.append(step)
        else:
            self._by_id[call.id] = step
        if call.parent and (parent := self._by_id.get(call.parent)) and not parent.recorded:
            parent.recorded = True
            self._revisit(parent)
        action = call.action
        if isinstance(action, Edit) and action.kind == "create" and action.new:
            self.texts.add(paths.resolve(action.path, cwd), self.now, action.new)
        if not isinstance(action, Other):
            self._has_acted = True
            self._add(step)

    def _add(self, step: Step) -> None:
        self.turn.steps.append(step)
        if self._oldest_read is not None:
            self._due[step] = None

    def _receive(self, result: ToolResult) -> None:
        if result.call_id is not None:
            step = self._by_id.get(result.call_id)
        else:
            # With several calls open and no ids, a result could be anyone's, so it is no one's.
            step = self._open.pop(0) if self._open else None
            step = None if self._ambiguous else step
        if step:
            step.receive(result, self.now)
            if result.output_path:
                self._turns[step.turn].logs[paths.resolve(result.output_path, step.cwd)] = step
            self._revisit(step)

    def _revisit(self, step: Step) -> None:
        if step.indexed is not None:
            self._due[step] = None

    def catch_up(self, postpone: bool = True) -> None:
        """Analyse whatever has arrived since the last question."""
        if self._oldest_read is None:
            self._oldest_read = len(self._turns) - 1
            self._due = dict.fromkeys(self.turn.steps)
        if self._due:
            due, self._due = self._due, {}
            for step in due:
                self._analyse(step, self._index, postpone)

    def newest_first(self, key: object, after: int = -1) -> Iterator[Any]:
        """The facts under a key, back to a position. Call `catch_up` first."""
        facts, seen = self._index.setdefault(key, []), 0
        postponed = () if key in _OF_CHANGES else self._postponed
        while True:
            upcoming = facts[-seen - 1].position if seen < len(facts) else -1
            if postponed and postponed[-1].position > max(upcoming, after):
                self._analyse(self._postponed[-1], self._index, postpone=False)
            elif upcoming > after:
                seen += 1
                yield facts[-seen]
            elif upcoming < 0 and self._oldest_read and self._turns[self._oldest_read].start > after:
                self._reach_back(self._oldest_read)
            else:
                return

    def turn_start(self, position: int) -> int:
        return self._turns[bisect_right(self._turns, position, key=attrgetter("start")) - 1].start

    def _reach_back(self, end: int) -> None:
        # Doubling the reach keeps the cost of all the prepending linear.
        self._oldest_read = max(0, end - (len(self._turns) - end))
        earlier: dict[object, list[Any]] = {}
        for turn in self._turns[self._oldest_read : end]:
            for step in turn.steps:
                self._analyse(step, earlier, postpone=True)
        for key, facts in earlier.items():
            known = self._index.setdefault(key, [])
            known += facts
            known.sort(key=_position)

    def _analyse(self, step: Step, index: dict[object, list[Any]], postpone: bool) -> None:
        turn = self._turns[step.turn]
        if step.indexed is None:
            self._read(step, turn)
        for fact in step.indexed or ():
            for facts in self._lists(fact, index, turn):
                at = bisect_left(facts, fact.position, key=_position)
                del facts[facts.index(fact, at)]
        at = bisect_left(self._postponed, step.position, key=_position)
        if step in self._postponed[at : at + 1]:
            del self._postponed[at]
        if postpone and step.only_checks():
            self._postponed.insert(at, step)
            step.indexed = []
        else:
            step.indexed = step.facts()
        for fact in step.indexed:
            for facts in self._lists(fact, index, turn):
                insort(facts, fact, key=_position)
        if step.reads and step.result and (step.reads.logged or {}).get(step.position) != step.result.output:
            step.reads.logged = (step.reads.logged or {}) | {step.position: step.result.output}
            self._analyse(step.reads, index, postpone)

    def _read(self, step: Step, turn: Turn) -> None:
        turn.context = turn.context or Context(self.workspace, self.toolbox, self.texts)
        step.read(turn.context, turn.logs)
        if turn.logs:
            sources = (turn.logs.get(path) for path in step.files_read())
            step.reads = next((source for source in sources if source and source.position < step.position), None)
        if step.line and step.line.intents:
            written = dict.fromkeys(step.line.logs_written(), step)
            turn.logs |= written
            if step.reads and written:
                step.reads = None  # it reads the log that it has just written

    def _lists(self, fact: Fact, index: dict[object, list[Any]], turn: Turn) -> list[list[Any]]:
        """Every list in which the fact belongs."""
        keys: list[object] = [type(fact)]
        if isinstance(fact, Check):
            keys += fact.kinds
            if fact.result in ("failed", "unknown") and not fact.incidental:
                keys.append(UNRESOLVED)
        elif isinstance(fact, Run) and fact.argv[0] == "git" and "push" in fact.argv[:4] and fact.result != "failed":
            keys.append(PUSHES)
        elif isinstance(fact, Write) and fact.file.matters:
            keys.append(MATTERING)
        lists = [index.setdefault(key, []) for key in keys]
        if isinstance(fact, Write):
            file = fact.file
            if fact.undoes is not None and fact.certain:
                self.undone.add(fact.undoes)
            if fact.tidying:
                self.tidied[file.location] = max(fact.position, self.tidied.get(file.location, 0))
            if fact.authored and file.matters:
                group = turn.changes.setdefault((file.project, file.language, file.role), {})
                group[file.location] = writes = group.pop(file.location, [])  # the latest file goes last
                lists.append(writes)
        return lists


def not_an_event(value: object) -> TypeError:
    """To pass it over would let any claim in it through."""
    return TypeError(f"expected events, not {type(value).__name__}: `load` reads them from a file or from messages")
