"""The facts of a conversation so far, indexed by what rules ask for.

Feeding an event only files it. Calls are analysed when a question reaches them, the current turn first and earlier
turns as far back as the question goes, so judging the last message of a long transcript reads little of it.
"""

from bisect import bisect_left, bisect_right, insort
from collections import deque
from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import Any

from attrs import evolve

from evidence_rules import paths
from evidence_rules.events import (
    AssistantMessage,
    Delegate,
    Edit,
    Event,
    Invoke,
    Observed,
    Omitted,
    Other,
    Shell,
    ToolCall,
    ToolResult,
    UserMessage,
)
from evidence_rules.facts.calls import Call
from evidence_rules.facts.catalogue import filetypes, signs
from evidence_rules.facts.effects import Context, Texts
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.model import Basis, Check, Fact, Hidden, Run, Write
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.patterns import compiled

_POSITIONS_AN_EVENT, _POSITIONS_A_PART = 1 << 20, 1 << 12
_KEPT_OUTPUT, _KEPT_LINES = 32_000, 200
_position = attrgetter("position")

# Keys of the index, beside each type of fact. The key of a kind of check, or of a file that checks were given, has
# only the newest of those that are alike.
UNRESOLVED = "checks whose latest run failed or has no result"
ACTS = "commits, pushes, merges and deployments"
OPERATIONS = "what version control did to the work tree"
MATTERING = "writes to files that are not inert"
TEST_EDITS = "the agent's writes to test files"
TEST_CUTS = "those of them that may delete or skip a test"
FAILED_TESTS = "test runs that failed"
FOLDER_WRITES = "writes to whole folders"
UNSEEN = "hidden work that may have written"


class Turn:
    """Everything since a human message."""

    def __init__(self, start: int, request: str = "") -> None:
        self.start = start
        self.request = request
        self.calls: list[Call] = []
        self.messages: list[tuple[int, AssistantMessage]] = []
        self.context: Context | None = None
        self.logs: dict[str, Call] = {}  # files that hold the output of its checks
        # The agent's own writes that matter, by checkout, project, language and role, then by file.
        self.changes: dict[tuple[object, ...], dict[str, list[Write]]] = {}


class Index:
    """Lists of facts by key, each in order of position."""

    def __init__(self) -> None:
        self.lists: dict[object, list[Any]] = {}
        self._alike: dict[object, list[Check]] = {}

    def add(self, fact: Fact) -> None:
        for key in _keys(fact):
            insort(self.lists.setdefault(key, []), fact, key=_position)
        if isinstance(fact, Check):
            self._regroup(fact, is_added=True)

    def remove(self, fact: Fact) -> None:
        for key in _keys(fact):
            _remove(self.lists[key], fact)
        if isinstance(fact, Check):
            self._regroup(fact, is_added=False)

    def _regroup(self, check: Check, is_added: bool) -> None:
        """Keep only the newest of each group of repeats on show, so that no question has to walk through them."""
        same_command = check.command, check.directory, check.kind
        groups: list[object] = [(same_command, check.kinds, check.selection, check.result._replace(detail=""))]
        if _is_decisive(check):
            groups.append(same_command)
        for group in groups:
            members = self._alike.setdefault(group, [])
            before = members[-1:]
            if is_added:
                insort(members, check, key=_position)
            else:
                _remove(members, check)
            for old in before:
                for key in _keys_of_newest(old, group == same_command):
                    _remove(self.lists[key], old)
            for new in members[-1:]:
                for key in _keys_of_newest(new, group == same_command):
                    insort(self.lists.setdefault(key, []), new, key=_position)


def _is_decisive(check: Check) -> bool:
    """Return True if it takes the place of the earlier runs of its command."""
    if check.incidental or check.result.basis is Basis.GUESSED:
        return False
    return check.status in ("passed", "failed") or (check.status == "unknown" and check.result.pending)


def _keys(fact: Fact) -> Iterator[object]:
    yield type(fact)
    if isinstance(fact, Run) and fact.act:
        yield ACTS
    elif isinstance(fact, Hidden) and fact.changes != "none":
        yield UNSEEN
    elif isinstance(fact, Check) and fact.kind == "test" and fact.status == "failed":
        yield FAILED_TESTS
    elif isinstance(fact, Write):
        yield from _keys_of_write(fact)


def _keys_of_write(write: Write) -> Iterator[object]:
    file = write.file
    yield FOLDER_WRITES if file.folder else ("written", file.location)
    if not file.matters:
        return
    yield MATTERING
    if write.operation:
        yield OPERATIONS
    if write.authored and (file.is_test or file.language in filetypes.TESTS_BESIDE_CODE):
        yield TEST_EDITS
        old, new = write.old or "", write.new or ""
        if write.kind == "delete" or len(old) > len(new) or compiled(signs.SKIP_MARK).search(new):
            yield TEST_CUTS


def _keys_of_newest(check: Check, of_its_command: bool) -> list[object]:
    if of_its_command:
        return [UNRESOLVED] if check.status in ("failed", "unknown") else []
    return [*check.kinds, *(("file", place) for place in set(check.selection.files))]


def _remove(facts: list[Any], fact: Fact) -> None:
    at = bisect_left(facts, fact.position, key=_position)
    while facts[at] is not fact:
        at += 1
    del facts[at]


class History:
    def __init__(self, toolbox: Toolbox, inert: tuple[str, ...] = ()) -> None:
        self.workspace = Workspace(inert=inert)
        self.toolbox = toolbox
        self.texts = Texts()
        self.index = Index()
        self.turn = Turn(0)
        self.now = 0
        self.tidied: dict[str, int] = {}  # throwaway files and folders, and when each was removed
        self._turns = [self.turn]
        self._cwd = "."
        self._by_id: dict[str, Call] = {}
        self._awaited: deque[Call] = deque()  # calls without an id that have no result
        self._ambiguous = False
        self._has_acted = False  # once it has, the project's root stays as it is
        self._oldest_read: int | None = None  # the first turn that is in the index
        self._due: dict[Call, None] = {}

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
                self.turn = Turn(self.now, event.text)
                self._turns.append(self.turn)
                self._awaited.clear()
        elif isinstance(event, Observed) and event.call_id is not None:
            if call := self._by_id.get(event.call_id):
                call.observed = event
                self._revisit(call)
        elif isinstance(event, Omitted | Observed):
            self._add(Call(event, self.now, self._cwd, len(self._turns) - 1))
        else:
            raise not_an_event(event)

    def _call(self, event: ToolCall) -> None:
        cwd = self._cwd
        if event.cwd:
            cwd = paths.resolve(event.cwd, self.workspace.root)
            if self._cwd == "." and not self._by_id and not self._has_acted and paths.is_absolute(cwd):
                self.workspace.root = self._cwd = cwd
        call = Call(event, self._position_of(event), cwd, len(self._turns) - 1)
        if event.id is None:
            self._ambiguous = bool(self._awaited)
            self._awaited.append(call)
        else:
            self._by_id[event.id] = call
        if event.parent and (parent := self._by_id.get(event.parent)) and not parent.has_recorded_calls:
            parent.has_recorded_calls = True
            self._revisit(parent)
        action = event.action
        if isinstance(action, Edit) and action.kind == "create" and action.new:
            self.texts.add(paths.resolve(action.path, cwd), call.position, action.new)
        if not isinstance(action, Other):
            self._has_acted = True
            self._add(call)

    def _position_of(self, event: ToolCall) -> int:
        """Return now, or for a part of a tool's work the moment of the tool's call: only its result may tell of it."""
        tool = self._by_id.get(event.parent or "")
        if tool is None or not isinstance(tool.action, Invoke) or tool.position < self.turn.start:
            return self.now
        tool.parts += 1
        return tool.position + tool.parts * _POSITIONS_A_PART

    def _add(self, call: Call) -> None:
        insort(self.turn.calls, call, key=_position)
        if self._oldest_read is not None:
            self._due[call] = None

    def _receive(self, result: ToolResult) -> None:
        if result.call_id is not None:
            call = self._by_id.get(result.call_id)
        else:
            # With several calls open and no ids, a result could be anyone's, so it is no one's.
            call = self._awaited.popleft() if self._awaited else None
            call = None if self._ambiguous else call
        if call is None:
            return
        call.result, call.ended = _joined(call.result, result), self.now
        if result.output_path:
            self._turns[call.turn].logs[paths.resolve(result.output_path, call.cwd)] = call
        self._revisit(call)

    def _revisit(self, call: Call) -> None:
        # A subagent's work belongs to the turn that reports it, which may be read while its own turn is not.
        is_late_report = isinstance(call.action, Delegate) and call.turn < len(self._turns) - 1
        if call.indexed is not None or is_late_report:
            self._due[call] = None

    def catch_up(self) -> None:
        """Analyse whatever has arrived since the last question."""
        if self._oldest_read is None:
            self._oldest_read = len(self._turns) - 1
            self._due |= dict.fromkeys(self.turn.calls)
        due, self._due = self._due, {}
        for call in due:
            self._analyse(call)

    def newest_first(self, key: object, after: int = -1) -> Iterator[Any]:
        """Yield the facts under a key, back to a position. Call `catch_up` first."""
        facts, seen = self.index.lists.setdefault(key, []), 0
        while True:
            upcoming = facts[-seen - 1].position if seen < len(facts) else -1
            read_from = self._turns[self._oldest_read or 0].start
            if self._oldest_read and read_from > max(upcoming, after):
                self._oldest_read -= 1
                for call in self._turns[self._oldest_read].calls:
                    self._analyse(call)
            elif upcoming > after:
                seen += 1
                yield facts[-seen]
            else:
                return

    def named_check(self, command: str) -> Check | None:
        """Return what a command that a message names would check, if it ran."""
        call = Call(ToolCall(Shell(command)), 1, self.workspace.root, 0)
        call.recognise(Context(self.workspace, self.toolbox, Texts()), logs=[])
        return call.line.last_check() if call.line else None

    def turn_start(self, position: int) -> int:
        return self._turn_at(position).start

    def _turn_at(self, position: int) -> Turn:
        return self._turns[bisect_right(self._turns, position, key=lambda turn: turn.start) - 1]

    def _analyse(self, call: Call) -> None:
        turn = self._turns[call.turn]
        if call.indexed is None:
            self._recognise(call, turn)
        for fact in call.indexed or ():
            self.index.remove(fact)
            if (writes := self._changes_to(fact)) is not None:
                _remove(writes, fact)
        call.indexed = call.facts(self.workspace, self.toolbox)
        for fact in call.indexed:
            self.index.add(fact)
            if (writes := self._changes_to(fact)) is not None:
                insort(writes, fact, key=_position)
            if isinstance(fact, Write) and fact.tidying:
                self.tidied[fact.file.location] = max(fact.position, self.tidied.get(fact.file.location, 0))
        source = call.reads_log_of
        if source and call.result and source.logged.get(call.position) != call.result.output:
            source.logged[call.position] = call.result.output
            self._analyse(source)

    def _recognise(self, call: Call, turn: Turn) -> None:
        turn.context = turn.context or Context(self.workspace, self.toolbox, self.texts)
        call.recognise(turn.context, turn.logs)
        written = dict.fromkeys(call.line.logs_written(), call) if call.line else {}
        if turn.logs and not written:  # one that writes a log reads its own
            sources = (turn.logs.get(path) for path in call.files_read())
            call.reads_log_of = next((each for each in sources if each and each.position < call.position), None)
        turn.logs |= written

    def _changes_to(self, fact: Fact) -> list[Any] | None:
        """Return the list of its turn's changes to the same file, if the fact is a change of the agent's."""
        if not isinstance(fact, Write) or not fact.authored or not fact.file.matters:
            return None
        file = fact.file
        turn = self._turn_at(fact.position)
        group = turn.changes.setdefault((file.checkout, file.project, file.language, file.role), {})
        group[file.location] = writes = group.pop(file.location, [])  # the latest file goes last
        return writes


def _joined(earlier: ToolResult | None, result: ToolResult) -> ToolResult:
    """Return a result with the output that the same call gave before it."""
    if earlier is None:
        return result
    output = "\n".join(filter(None, (earlier.output, result.output)))
    dropped, output = output[:-_KEPT_OUTPUT], output[-_KEPT_OUTPUT:]
    # What is dropped must not take a failure with it.
    bad_news = dict.fromkeys(compiled(signs.BAD_NEWS).findall(dropped))
    output = "\n".join([*islice(bad_news, _KEPT_LINES), output])
    cut = earlier.cut or result.cut or bool(dropped)
    return evolve(result, output=output, cut=cut, output_path=result.output_path or earlier.output_path)


def not_an_event(value: object) -> TypeError:
    """Return the error for something fed in place of an event. To pass it over would let any claim in it through."""
    return TypeError(f"expected events, not {type(value).__name__}: `load` reads them from a file or from messages")
