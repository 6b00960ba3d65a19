"""Codex's code mode, where one call runs a script that calls the tools and prints what it likes of their results."""

import glob
import re
from fnmatch import fnmatchcase
from typing import Any

from attrs import Factory, define

from evidence_rules.events import Omitted, Shell

from ..bounds import is_cut
from ..calls import Pending, ResultFields, State
from ..recorder import Recorder
from ..tools.javascript import Script, read_script
from ..tools.marks import codex_result
from ..tools.usual import COMMAND, COMPUTED, DIRECTORY, TASK
from ..values import JsonObject, as_object, first, integer, string, texts_of

_HEADER = re.compile(r"Script (\w+)(?: with cell ID (\S+))?.*\n(?:Wall time:? (\d+(?:\.\d+)?).*\n)?(?:Output:\n?)?")
# A line in which the script printed a result's field, such as `exit_code=1`.
_PRINTED = r"(?im)^[^\w\n]{{0,5}}{}[^\w\n-]{{0,3}}(-?\d{{1,10}}|undefined|null)[^\w\n]{{0,5}}$\n?"
_EXIT, _SESSION = _PRINTED.format("exit(?:[ _]?(?:code|status))?"), _PRINTED.format("session(?:[ _]?id)?")
# The same at the end of a title that the script prints over each result: `--- step 2 exit=0 ---`.
_EXIT_IN_TITLE = r"(?i)\A[^\n]{0,80}?\bexit(?:[ _]?(?:code|status))?[=: ]{1,2}(-?\d{1,10})[^\w\n]{0,5}(?:\n|\Z)"
_DEFAULT_YIELD_MS = 10_000

# A call in a script: the key that it is recorded under, and its arguments.
_ScriptCall = tuple[object, JsonObject]


@define
class _Cell:
    """A script's calls, by their index in the script, and what it has printed so far."""

    source: str
    script: Script
    calls: dict[int, _ScriptCall] = Factory(dict)
    printed: list[str] = Factory(list)
    seconds: float = 0


class Cells:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.by_call: dict[object, _Cell] = {}
        self.yielded: dict[str, _Cell] = {}
        self.stored: dict[str, Any] = {}
        self.unclaimed: dict[str | None, list[Pending]] = {}
        self.partly_read: list[Pending] = []  # the latest script's commands that have a computed part
        self.unread: list[tuple[str, object]] = []  # the names and keys of its calls that are gaps
        self.without_status: Pending | None = None

    def start(self, call: object, source: str) -> None:
        self.out.carry_on()
        self.unclaimed.pop(None, None)
        self.partly_read, self.unread = [], []
        cell = self.by_call[call] = _Cell(source, read_script(source, self.stored))
        for index, (name, given) in enumerate(cell.script.calls):
            arguments = _known_arguments(given)
            polls_own_command = name == "write_stdin" and "session_id" not in arguments and cell.calls
            if not name:
                self.out.omit("a script calls tools in a way that cannot be read")
            elif not polls_own_command:
                key = f"{call}.{len(cell.calls) + 1}"
                self.call(name, arguments, key)
                cell.calls[index] = key, arguments

    def call(self, name: str, arguments: JsonObject, key: object) -> None:
        out = self.out
        if name == "write_stdin":
            self.find_session(arguments)
        if first(arguments, COMMAND) == COMPUTED:
            out.unreadable(key, Omitted("a script computes the command that it runs", line=out.line))
        else:
            out.call(name, arguments, key)
        pending = out.calls[key]
        if key in out.polls:
            return
        if pending.action is None:
            self.unread.append((name, key))
        elif isinstance(pending.action, Shell) and COMPUTED in pending.action.command:
            self.partly_read.append(pending)
        elif isinstance(action := pending.action, Shell | tuple):
            self.unclaimed.setdefault(action.command if isinstance(action, Shell) else None, []).append(pending)

    def find_session(self, arguments: JsonObject) -> None:
        """A poll shows that a command is still running, even where no script printed its session's number."""
        session = str(arguments.get("session_id"))
        if session not in self.out.tasks and self.without_status:
            self.out.tasks[session], self.without_status = self.without_status, None
        if session in self.out.tasks:
            self.out.reopen(self.out.tasks[session])

    def claim(self, command: str | None) -> Pending | None:
        """Return the script's call that an event reports on: the one with this command, or else a patch."""
        waiting = self.unclaimed.get(command) or []
        while waiting:
            pending = waiting.pop(0)
            if not pending.ended:
                return pending
            if command is not None and not waiting:
                self.out.reopen(pending)
                return None if pending.ended else pending
        return self.fill_in(command)

    def fill_in(self, command: str | None) -> Pending | None:
        """Return the call whose computed part this command fills in. Failing that, it closes a call's gap."""
        for pending in self.partly_read:
            if command and isinstance(pending.action, Shell) and _fits(pending.action.command, command):
                self.partly_read.remove(pending)
                self.out.correct(pending, Shell(string(command), pending.action.dialect))
                self.out.reopen(pending)
                return pending
        for name, key in self.unread:
            if (name == "apply_patch") == (command is None) and self.out.explain(key, name):
                break
        return None

    def wait(self, call: object, arguments: JsonObject) -> None:
        if cell := self.yielded.pop(str(arguments["cell_id"]), None):
            self.by_call[call] = cell

    def output(self, call: object, content: Any) -> None:
        cell = self.by_call.pop(call)
        opening, *pieces = texts_of(content) or [""]
        header = _HEADER.match(opening)
        if header is None:
            for key, _ in cell.calls.values():
                self.out.result(key, state="interrupted")
            return
        cell.printed += [rest, *pieces] if (rest := opening[header.end() :]) else pieces
        cell.seconds += float(header[3] or 0)
        if header[2]:
            self.yielded[header[2]] = cell
        else:
            self.share_out(cell, header[1])

    def share_out(self, cell: _Cell, ending: str) -> None:
        """Give each call its own part of what was printed, or all of it and no status if the parts cannot be told."""
        printed, error = _printed_and_error(cell, ending)
        calls = list(cell.calls.values())
        commands = [call for call in calls if self.runs_a_command(call[0])]
        parts = _parts(printed + ([] if error is None else [error]), len(calls), len(commands))
        receivers = _receivers(cell, commands, len(parts), has_failed=error is not None)
        own = {key: part for (key, _), part in zip(receivers, parts, strict=False)}
        never_ran = error is not None and error.startswith(("SyntaxError", "apply_patch")) and not printed
        for key, arguments in calls:
            fields = _result(own[key], cell.source) if key in own else _joint_result(parts, cell.source)
            if not self.runs_a_command(key):
                refused = error is not None and (len(calls) == 1 or error.startswith("apply_patch"))
                fields["state"] = "refused" if refused else "finished"
            elif fields.get("exit_status") is None and fields.get("state", "finished") == "finished":
                fields["state"] = "refused" if never_ran else _state_without_status(cell, arguments, ending)
                if key not in self.out.polls:
                    self.without_status = self.out.calls[key]
            self.out.result(key, **fields)

    def runs_a_command(self, key: object) -> bool:
        return key in self.out.polls or isinstance(self.out.action_of(key), Shell)


def _known_arguments(given: object) -> JsonObject:
    """Return a call's arguments, less a directory or a session that is computed."""
    if not isinstance(given, dict):
        return {"input": given} if isinstance(given, str) and given != COMPUTED else {}
    return {key: value for key, value in given.items() if value != COMPUTED or key not in (*DIRECTORY, *TASK)}


def _fits(template: str, command: str) -> bool:
    """Return whether the command is the template with its computed parts filled in."""
    return fnmatchcase(command, "*".join(map(glob.escape, template.split(COMPUTED))))


def _printed_and_error(cell: _Cell, ending: str) -> tuple[list[str], str | None]:
    """Return what the script printed of its results, and the error that stopped it."""
    printed = [text for text in cell.printed if text not in cell.script.labels]
    if ending != "failed" or not printed or "Script error:" not in printed[-1]:
        return printed, None
    before, _, error = printed.pop().rpartition("Script error:")
    return [*printed, before] if before.strip() else printed, error.strip()


def _receivers(cell: _Cell, commands: list[_ScriptCall], parts: int, *, has_failed: bool) -> list[_ScriptCall]:
    """Return the call that each printed part belongs to, or none if that cannot be told."""
    calls = list(cell.calls.values())
    # A failure stops the script, so unless its calls ran at once, the error is that of the next call in order.
    if has_failed and len(calls) > 1 and ("Promise." in cell.source or parts != len(calls)):
        return []
    receivers = calls if parts == len(calls) else commands if parts == len(commands) else []
    return _in_printed_order(receivers, cell) if len(receivers) > 1 else receivers


def _joint_result(parts: list[str], source: str) -> ResultFields:
    joint = "\n".join(_result(part, source).get("output", "") for part in parts)
    return {"output": joint, "cut": is_cut(joint)}


def _state_without_status(cell: _Cell, arguments: JsonObject, ending: str) -> State:
    if ending != "completed":
        return "interrupted"
    return "running" if len(cell.calls) == 1 and _outlasted(cell, arguments) else "finished"


def _in_printed_order(calls: list[_ScriptCall], cell: _Cell) -> list[_ScriptCall]:
    """Return the calls in the order in which the script prints their results, or none if that is left to chance."""
    if cell.script.printed is None:
        return []
    printed = [cell.calls[index] for index in cell.script.printed if cell.calls.get(index) in calls]
    return printed if len(printed) == len(calls) else calls


def _outlasted(cell: _Cell, arguments: JsonObject) -> bool:
    """Return whether the call returned only because its time was up. A wait for approval also counts as time."""
    if "session_id" in cell.source.replace("session_id:", "") or "sandbox_permissions" in arguments:
        return False
    return cell.seconds * 1000 >= (integer(arguments.get("yield_time_ms")) or _DEFAULT_YIELD_MS)


def _parts(printed: list[str], calls: int, commands: int) -> list[str]:
    """Return what was printed, as one text a call if that can be done."""
    parts: list[str] = []
    for text in printed:
        if parts and len(text) < 40 and (re.fullmatch(_EXIT, text) or re.fullmatch(_SESSION, text)):
            parts[-1] += "\n" + text
        elif text != "{}" or calls == len(printed):  # a patch prints `{}`
            parts.append(text)
    return ["\n".join(parts)] if commands == 1 and len(parts) != calls else parts


def _result(text: str, source: str) -> ResultFields:
    body = as_object(text)
    if isinstance(body.get("output"), str) and ("wall_time_seconds" in body or "exit_code" in source):
        output, code, session = body["output"], integer(body.get("exit_code")), body.get("session_id")
    elif text.startswith(("Exit code: ", "Chunk ID: ")) and (fields := codex_result(text)):
        return fields
    else:
        output, code = _take_printed(_EXIT, text) if ".exit_code" in source else (text, None)
        if code is None and re.search(r"(?i)exit[ _a-z]{0,7}[=: ]{1,2}\$\{[^}]*\.exit_code", source):
            output, code = _take_printed(_EXIT_IN_TITLE, output)
        output, session = _take_printed(_SESSION, output) if ".session_id" in source else (output, None)
    running = session is not None and code is None
    state: Any = "running" if running else "finished"
    return {"output": output, "exit_status": code, "state": state, "task": session, "cut": is_cut(output)}


def _take_printed(pattern: str, text: str) -> tuple[str, int | None]:
    found = re.findall(pattern, text)
    if len(found) != 1:
        return text, None
    return re.sub(pattern, "", text), None if found[0].isalpha() else int(found[0])
