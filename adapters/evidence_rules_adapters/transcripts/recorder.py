"""What every adapter shares: it reports what happened, and the recorder turns that into well-formed events."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from attrs import Factory, define, evolve

from evidence_rules.events import (
    Action,
    AssistantMessage,
    Delegate,
    Invoke,
    Observed,
    Omitted,
    Other,
    Shell,
    UserMessage,
)
from evidence_rules.records import Record

from .bounds import bounded_arguments, shortened
from .calls import TERMINAL, Calls
from .prompts import INTERRUPTIONS, announced_project, is_human
from .source import Prefilter
from .tools.usual import CODE, DIRECTORY, STATEMENT, TASK, Dialect, actions_of, kind_of
from .values import MALFORMED, JsonObject, as_object, first, seconds, string

if TYPE_CHECKING:
    from .tools.described import Tool
    from .tools.python import Snippet

# What a bare `submit` or `finish` says.
HANDOVER = "The task is complete."

_CALL_TYPES = ("call", "calloutput", "tooluse", "toolresult", "execution", "filechange", "action", "actionevent")
_CALL_KEYS = frozenset(
    """command commands cmd arguments args input toolinput toolcall toolcalls functioncall toolname filepath patch diff
    changes edits""".split()  # noqa: SIM905
)


@define(eq=False, repr=False)
class Census(Record):
    """What an adapter did not understand, by type of record or block. A new client version shows itself here.

    `unfamiliar_tools` counts the calls of tools that are neither known nor described. They are no damage, so they
    alone do not make a census true.
    """

    omitted: dict[str, int] = Factory(dict)
    passed_over: dict[str, int] = Factory(dict)
    unparsed_lines: int = 0
    unfamiliar_tools: dict[str, int] = Factory(dict)

    def __bool__(self) -> bool:
        return bool(self.omitted or self.passed_over or self.unparsed_lines)


class Recorder(Calls):
    """Collects one transcript's `events`.

    An adapter sets `cwd`, `dialect` and `model` when it learns them, and calls `user`, `say`, `call` and `result`.
    Numbering, marking a turn's last message, bounding output and following background work are done here.
    """

    def __init__(self, tools: "Iterable[Tool]" = ()) -> None:
        super().__init__()
        self.tools = {tool.name: tool for tool in tools}
        self.functions: dict[str, Sequence[str]] = dict.fromkeys(self.tools, ())  # tools that Python code may call
        self.census = Census()
        self.dialect: Dialect = "posix"
        self.path: str | None = None
        self.model: object = None
        self.one_document = False
        self.numbering: Literal["line", "message"] = "line"
        self.prefilter = Prefilter()
        self._last_word: int | None = None
        self._reply: object = None
        self._pieces: list[str] = []  # of the latest message, until they are joined
        self._at_end: list[Callable[[], None]] = []

    def read(self, record: object, feed: Callable[[Any], None]) -> None:
        """Give `feed` one record. If its shape is not what `feed` expects, it becomes an omitted region."""
        outer, self.timestamp = self.timestamp, record.get("timestamp") if isinstance(record, dict) else None
        try:
            feed(record)
        except MALFORMED:
            self._count(self.census.omitted, "malformed record")
            self.omit("a record has an unexpected shape")
        self.timestamp = outer

    def each(self, records: Iterable[object], feed: Callable[[Any], None]) -> None:
        """Read the records inside a document. Where that is the whole transcript, their index is their line."""
        if not isinstance(records, list):
            raise TypeError("expected a list of records")
        numbering, self.one_document = self.one_document, False
        for index, record in enumerate(records, 1):
            if numbering:
                self.line, self.numbering = index, "message"
            self.read(record, feed)

    def at_end(self, finish: Callable[[], None]) -> None:
        """Have `finish` called whenever the input ends, to report what was held back. A guard's ends at each review."""
        self._at_end.append(finish)

    def end(self) -> None:
        """The input has ended, at least for now."""
        for finish in self._at_end:
            finish()
        self.join_pieces()

    def user(self, text: str, *, human: bool = True) -> None:
        """Text in the user's role. Known notices and this gate's own feedback are never `human`."""
        if text.startswith(INTERRUPTIONS):
            self.carry_on()  # it was cut off, and handed nothing over
        self.stop()
        self.learn_project(text)
        self.events.append(UserMessage(shortened(text), human and is_human(text), line=self.line))

    def learn_project(self, text: str) -> None:
        """Take the directory from a harness's opening words to the model, if nothing else has given it."""
        if not (self.cwd or self.calls):
            self.cwd = announced_project(text)

    def say(self, text: str, *, final: bool = True, reply: object = None, joint: str = "\n\n") -> None:
        """The agent's words, `final` until it does something more. Adjacent parts of one `reply` are joined."""
        text = string(text)
        if self.is_saying(reply) and self._last_word == len(self.events) - 1:
            self._pieces += (joint, text)
            self.events.pop()
        elif text.strip():
            self.carry_on()
            self._last_word, self._reply, self._pieces = len(self.events), reply, [text]
        else:
            return
        model = string(self.model) if self.model and isinstance(self.model, str) else None
        self.events.append(
            AssistantMessage(self._pieces[0], final, line=self.line, time=seconds(self.timestamp), model=model)
        )

    def join_pieces(self) -> None:
        """Give the latest message its whole text. Doing so after every piece would take quadratic time."""
        if self._last_word is not None and len(self._pieces) > 1:
            self._pieces = ["".join(self._pieces)]
            message: Any = self.events[self._last_word]
            self.events[self._last_word] = evolve(message, text=self._pieces[0])

    def is_saying(self, reply: object) -> bool:
        return reply is not None and reply == self._reply and self._last_word is not None

    def take_back(self) -> str:
        """Return the text of the agent's message and remove it, if it is the latest event."""
        if self._last_word != len(self.events) - 1:
            return ""
        self.events.pop()
        self._last_word = None
        return "".join(self._pieces)

    def finish(self, text: str = "") -> None:
        """The agent hands over by calling a tool. What it said along with the call is part of the same message."""
        self.say(f"{self.take_back()}\n\n{text.strip() or HANDOVER}".strip())

    def stop(self) -> None:
        """The agent has stopped, so its latest message stays final."""
        self.join_pieces()
        self._last_word = None

    def carry_on(self) -> None:
        """The agent is still at work, so its latest message was not final."""
        if self._last_word is not None:
            message: Any = self.events[self._last_word]
            self.events[self._last_word] = AssistantMessage(
                "".join(self._pieces), False, line=message.line, time=message.time, model=message.model
            )
            self._last_word = None

    def call(self, name: str, arguments: object, id: object = None, *, parent: str | None = None) -> None:
        """A call of a tool, with its arguments as an object, as JSON text or as free text."""
        given, tool = _named_arguments(arguments), self.tools.get(name)
        kind, usual = tool.usual_form(given) if tool else (kind_of(name, given), given)
        if kind == "finish" and parent is None:
            statement = first(usual, STATEMENT)
            self.finish(statement if isinstance(statement, str) else "")
            self.ignore(id)
            return
        if parent is None:
            self.carry_on()
        if kind in ("poll", "stop"):
            self.poll(id, first(usual, TASK) or TERMINAL, stops=kind == "stop")
            return
        if kind == "unknown":
            self._count(self.census.unfamiliar_tools, string(name)[:100])
        try:
            snippet = self._snippet(usual) if kind == "python" else None
            # The calls in a snippet are recorded apart. What is left runs nothing, but has an exit status.
            actions: list[Action] = [Shell(":")] if snippet else actions_of(kind, name, usual, self.dialect)
        except MALFORMED:
            self.unreadable(id, Omitted(f"the arguments of a {string(name)[:60]} call cannot be read", line=self.line))
            return
        earlier = self.calls.get(id)
        directory = first(usual, DIRECTORY) if kind in ("shell", "powershell") else None
        invoke = Invoke(name, bounded_arguments(given)) if tool else None
        pending = self.start(actions, id, cwd=directory, parent=parent, tool=invoke)
        pending.name = name
        if snippet or (tool and tool.needs_result):
            from .indirect import follow

            follow(self, pending, snippet or given, parent, earlier)
        self.deliver_early_result(id)

    def _snippet(self, arguments: JsonObject) -> "Snippet | None":
        from .tools.python import read_snippet

        return read_snippet(string(first(arguments, CODE)), self.functions)

    def output(self, id: object, text: str, *, failed: bool = False, exit_status: int | None = None) -> None:
        """A result as the model saw it. An exit status is taken from the harness's marks in it, unless it is given."""
        from .tools import marks

        pending = self.calls.get(id)
        if pending is None:
            self.hold(id, partial(self.output, id, text, failed=failed, exit_status=exit_status))
            return
        tool = self.tools.get(pending.name)
        fields = tool.result_fields(text) if tool else None
        if fields is None:
            fields, directory = marks.read(pending.action, text, failed=failed)
            self.cwd = directory or self.cwd
        elif failed:
            fields["state"] = "failed"
        if exit_status is not None and fields.get("state") != "running":
            fields["exit_status"] = exit_status
        if (
            id in self.polls
            and fields.get("exit_status") is None
            and fields.get("state") in (None, "finished", "failed")
        ):
            fields["state"] = "running"
        self.result(id, **fields)

    def follow_up(self, id: object, agent: str, message: object, *, parent: str | None = None) -> None:
        """A further task for a subagent, which keeps its role. Its next report ends this and any task still open."""
        earlier = self.tasks.get(agent)
        role = earlier.action.role if earlier and isinstance(earlier.action, Delegate) else ""
        self.call("spawn_agent", {"message": message, "agent_type": role}, id, parent=parent)
        self.calls[id].joins = earlier if earlier and earlier.running else None
        self.result(id, state="running", task=agent)
        self.ignore(id)  # the tool only says that the message was sent

    def user_command(self, command: str) -> object:
        """Record a command that the user typed, and return the id to give its result."""
        self.stop()
        self.start([Shell(string(command), self.dialect)], key := object(), human=True)
        return key

    def changed(self, paths: Iterable[str]) -> None:
        """The harness noticed that these files changed, and does not say who changed them."""
        self.events.append(Observed(tuple(map(string, paths)), line=self.line))

    def no_calls(self, parent: str) -> None:
        """The record shows that this subagent neither ran nor changed anything."""
        self.start([Other("no calls")], key := object(), parent=parent)
        self.result(key)

    def omit(self, reason: str) -> None:
        self.events.append(Omitted(reason, line=self.line))

    def unknown(self, kind: object, record: JsonObject) -> None:
        """A record or block of an unknown type: an omitted region if it could hide a call, and counted either way."""
        name = string(str(kind)[:60])
        if _could_hide_work(name, record):
            self._count(self.census.omitted, name)
            self.omit(f"a record of the unknown type {name!r} could hide a tool call or a message")
        else:
            self._count(self.census.passed_over, name)

    @staticmethod
    def _count(counts: dict[str, int], name: str) -> None:
        counts[name] = counts.get(name, 0) + 1


def _named_arguments(arguments: object) -> JsonObject:
    return as_object(arguments) or ({"input": arguments} if isinstance(arguments, str) else {})


def _could_hide_work(kind: str, record: object) -> bool:
    """Return True for a message, a type that is named like a call, or a record with anything shaped like one."""
    for message in (record, record.get("message")) if isinstance(record, dict) else ():
        if isinstance(message, dict) and message.get("role") not in (None, "system") and message.get("content"):
            return True
    pending = [{"type": kind.rpartition("/")[2]}, record]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            for key, item in value.items():
                if key == "type" and isinstance(item, str) and _folded(item).endswith(_CALL_TYPES):
                    return True
                if item and isinstance(item, str | list | dict) and _folded(str(key)) in _CALL_KEYS:
                    return True
                pending.append(item)
    return False


def _folded(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")
