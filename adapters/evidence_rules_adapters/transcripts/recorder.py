"""What every adapter shares: it reports what happened, and the recorder turns that into well-formed events."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from attrs import Factory, define

from evidence_rules import records
from evidence_rules.events import AssistantMessage, Omitted, Other, UserMessage

from .calls import Calls
from .noise import Noise
from .outcomes import TERMINAL
from .speakers import INTERRUPTIONS, is_human
from .tools import DIRECTORY, STATEMENT, TASK, Dialect, actions_of, kind_of
from .values import MALFORMED, Record, as_record, bounded, first, string

if TYPE_CHECKING:
    from .mapping import Tool

# What a bare `submit` or `finish` says.
HANDOVER = "The task is complete."


@define(eq=False, repr=False)
class Census(records.Record):
    """What an adapter did not understand, by type of record or block. A new client version shows itself here."""

    omitted: dict[str, int] = Factory(dict)
    passed_over: dict[str, int] = Factory(dict)
    unparsed_lines: int = 0

    def __bool__(self) -> bool:
        return bool(self.omitted or self.passed_over or self.unparsed_lines)


class Recorder(Calls):
    """Collects one transcript's `events`.

    An adapter sets `cwd` and `dialect` when it learns them, and calls `user`, `say`, `call` and `result`. Numbering,
    marking a turn's last message, bounding output and following background work are done here.
    """

    def __init__(self, tools: "Iterable[Tool]" = ()) -> None:
        super().__init__()
        self.tools = {tool.name: tool for tool in tools}
        self.census = Census()
        self.dialect: Dialect = "posix"
        self.path: str | None = None
        self.one_document = False
        self.noise = Noise()
        self._last_word: int | None = None
        self._reply: object = None

    def read(self, record: object, feed: Callable[[Any], None]) -> None:
        """Give `feed` one record. If its shape is not what `feed` expects, it becomes an omitted region."""
        try:
            feed(record)
        except MALFORMED:
            self._count(self.census.omitted, "malformed record")
            self.omit("a record has an unexpected shape")

    def each(self, records: Iterable[object], feed: Callable[[Any], None]) -> None:
        """Read the records inside a document. Where that is the whole transcript, their index is their line."""
        if not isinstance(records, list):
            raise TypeError("expected a list of records")
        numbering, self.one_document = self.one_document, False
        for index, record in enumerate(records, 1):
            if numbering:
                self.line = index
            self.read(record, feed)

    def user(self, text: str, *, human: bool = True) -> None:
        """Text in the user's role. Known notices and this gate's own feedback are never `human`."""
        if text.startswith(INTERRUPTIONS):
            self.carry_on()  # it was cut off, and handed nothing over
        self.stop()
        self.learn_project(text)
        self.events.append(UserMessage(bounded(text), human and is_human(text), line=self.line))

    def learn_project(self, text: str) -> None:
        """Take the directory from a harness's opening words to the model, if nothing else has given it."""
        if not (self.cwd or self.calls):
            from .projects import announced_project

            self.cwd = announced_project(text)

    def say(self, text: str, *, final: bool = True, reply: object = None, joint: str = "\n\n") -> None:
        """The agent's words, `final` until it does something more. Adjacent parts of one `reply` are joined."""
        text = string(text)
        if self.is_saying(reply) and (earlier := self.take_back()):
            text = earlier + joint + text
        if text.strip():
            self.carry_on()
            self._last_word, self._reply = len(self.events), reply
            self.events.append(AssistantMessage(text, final, line=self.line))

    def is_saying(self, reply: object) -> bool:
        return reply is not None and reply == self._reply and self._last_word is not None

    def take_back(self) -> str:
        """Remove the agent's message if it is the latest event, and give its text."""
        if self._last_word != len(self.events) - 1 or not isinstance(last := self.events[-1], AssistantMessage):
            return ""
        self.events.pop()
        self._last_word = None
        return last.text

    def finish(self, text: str = "") -> None:
        """The agent hands over by calling a tool. What it said along with the call is part of the same message."""
        self.say(f"{self.take_back()}\n\n{text.strip() or HANDOVER}".strip())

    def stop(self) -> None:
        """The agent has stopped, so its latest message stays final."""
        self._last_word = None

    def carry_on(self) -> None:
        """The agent is still at work, so its latest message was not final."""
        if self._last_word is not None:
            message: Any = self.events[self._last_word]
            self.events[self._last_word] = AssistantMessage(message.text, False, line=message.line)
            self._last_word = None

    def call(self, name: str, arguments: object, id: object = None, *, parent: str | None = None) -> None:
        """A call of a tool, with its arguments as an object, as JSON text or as free text."""
        given = as_record(arguments) or ({"input": arguments} if isinstance(arguments, str) else {})
        tool = self.tools.get(name)
        kind, given = tool.translate(given) if tool else (kind_of(name, given), given)
        if kind == "finish" and parent is None:
            statement = first(given, STATEMENT)
            self.finish(statement if isinstance(statement, str) else "")
            self.ignore(id)
            return
        if parent is None:
            self.carry_on()
        if kind in ("poll", "stop"):
            self.poll(id, first(given, TASK) or TERMINAL, stops=kind == "stop")
            return
        try:
            actions = actions_of(kind, name, given, self.dialect)
        except MALFORMED:
            self.unreadable(id, Omitted(f"the arguments of a {string(name)[:60]} call cannot be read", line=self.line))
            return
        directory = first(given, DIRECTORY) if kind in ("shell", "powershell") else None
        pending = self.start(actions, id, cwd=directory, parent=parent)
        pending.name, pending.tool = name, tool
        self.deliver_early_result(id)

    def output(self, id: object, text: str, *, failed: bool = False, exit_status: int | None = None) -> None:
        """A result as the model saw it. An exit status is taken from the harness's marks in it, unless it is given."""
        from . import marks

        pending = self.calls.get(id)
        if pending is None:
            self.hold(id, lambda: self.output(id, text, failed=failed, exit_status=exit_status))
            return
        outcome = pending.tool.outcome(text) if pending.tool else None
        if outcome is None:
            outcome, directory = marks.read(pending.action, text, failed=failed)
            self.cwd = directory or self.cwd
        elif failed:
            outcome["state"] = "failed"
        if exit_status is not None and outcome.get("state") != "running":
            outcome["exit_status"] = exit_status
        if (
            id in self.polls
            and outcome.get("exit_status") is None
            and outcome.get("state") in (None, "finished", "failed")
        ):
            outcome["state"] = "running"
        self.result(id, **outcome)

    def no_calls(self, parent: str) -> None:
        """The record shows that this subagent neither ran nor changed anything."""
        self.start([Other("no calls")], key := object(), parent=parent)
        self.result(key)

    def omit(self, reason: str) -> None:
        self.events.append(Omitted(reason, line=self.line))

    def unknown(self, kind: object, record: Record) -> None:
        """A record or block of an unknown type: an omitted region if it could hide a call, and counted either way."""
        from .drift import could_hide_work

        name = string(str(kind)[:60])
        if could_hide_work(name, record):
            self._count(self.census.omitted, name)
            self.omit(f"a record of the unknown type {name!r} could hide a tool call or a message")
        else:
            self._count(self.census.passed_over, name)

    @staticmethod
    def _count(counts: dict[str, int], name: str) -> None:
        counts[name] = counts.get(name, 0) + 1
