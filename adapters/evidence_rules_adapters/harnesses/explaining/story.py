"""A stop's turn in the notation of `evidence_rules.testing`, with paths and secrets masked."""

import re
import shlex
from collections.abc import Iterator

from evidence_rules import paths
from evidence_rules.events import (
    AssistantMessage,
    Delegate,
    Edit,
    Event,
    Invoke,
    Omitted,
    Other,
    Shell,
    ToolCall,
    ToolResult,
    UserMessage,
    View,
)
from evidence_rules.feedback import PREFIX, one_line
from evidence_rules.secrets import mask
from evidence_rules.testing import StoryError, story

from .replay import Replay, observations

_ROOT = "/repo"  # where a story's project is
_OUTPUT_LINES = (6, 60)  # of each command; the longer only if the shorter changes the verdict
_WIDTH = 400
_VERBS = {"create": "write", "update": "edit", "delete": "delete"}
_STATES = {"refused": "denied", "interrupted": "interrupted", "running": "running"}
# The folders of an absolute path, unless they are the story's own or the same on every machine.
_PRIVATE_FOLDERS = re.compile(
    r"(?<![\w.:/~$}*<)-])(?!/(?:repo|dev|usr|bin|tmp)/)(?:[A-Za-z]:|~)?(?:[/\\][\w.@+-]+)+[/\\](?=[\w.])"
)
_HOME = re.compile(r"(?:[A-Za-z]:)?[/\\](?:home|Users)[/\\][^\s/\\'\"]+")


def story_of(replay: Replay) -> str:
    """Return the turn as a case: a heading with the receipt's verdict, then the steps."""
    verdict = replay.receipt.get("verdict")
    for output_lines in _OUTPUT_LINES:
        steps = "\n".join(_StoryWriter(replay, output_lines).lines())
        try:
            reproduced = replay.config.gate().check(story(steps)).verdict
        except StoryError:
            reproduced = None
        if reproduced == verdict:
            break
    heading = [f"== stop-{one_line(str(replay.receipt.get('id')), 16)} {verdict}"]
    if reproduced != verdict:
        heading.append(
            f"# As written it gives {reproduced or 'no verdict'}: the stop depended on something that it leaves out."
        )
    return "\n".join([*heading, steps])


class _StoryWriter:
    def __init__(self, replay: Replay, output_lines: int) -> None:
        self._replay = replay
        self._output_lines = output_lines
        self._observed = {each.call_id: each.paths for each in observations(replay.receipt)}
        first_folder = next((event.cwd for event in replay.events if isinstance(event, ToolCall)), None)
        self._project = first_folder or replay.directory
        self._tool_calls = {e.id for e in replay.events if isinstance(e, ToolCall) and isinstance(e.action, Invoke)}
        self._results: dict[str | None, list[ToolResult]] = {}
        for event in replay.events:
            if isinstance(event, ToolResult):
                self._results.setdefault(event.call_id, []).append(event)

    def lines(self) -> Iterator[str]:
        events = self._replay.events
        prompts = [at for at, event in enumerate(events) if isinstance(event, UserMessage) and event.human]
        yield "user Carry on."
        for event in [*events[prompts[-1] if prompts else 0 :], self._replay.message]:
            yield from self._event(event)
        for claim in self._replay.reopened:
            yield f"# Still open from an earlier stop: {self._masked(one_line(claim.text, 160))}"

    def _event(self, event: Event) -> Iterator[str]:
        if isinstance(event, ToolCall):
            yield from self._call(event)
            if event.id in self._observed:
                changed = ", ".join(map(self._path, self._observed[event.id][:5])) or "no file"
                yield f"# The work tree showed that it changed {changed}."
        elif isinstance(event, AssistantMessage) and event.final:
            yield from self._text("say", event.text)
        elif isinstance(event, UserMessage) and PREFIX in event.text and not event.human:
            yield "hook"
        elif isinstance(event, Omitted):
            yield "gap"

    def _call(self, call: ToolCall) -> Iterator[str]:
        action, sub = call.action, "sub " if call.parent and call.parent not in self._tool_calls else ""
        results = self._results.get(call.id, [])
        if isinstance(action, Shell):
            yield from self._text(sub + ("$" if action.dialect == "posix" else "PS>"), self._command(action, call))
            yield from self._result(results)
        elif isinstance(action, Edit | tuple):
            refused = bool(results) and results[-1].state in ("refused", "failed")
            for edit in action if isinstance(action, tuple) else (action,):
                path = self._path(paths.resolve(edit.path, call.cwd or "."))
                yield f"{sub}{'refused' if refused else _VERBS[edit.kind]} {path}"
        elif isinstance(action, Delegate):
            yield f"{sub}agent {self._masked(one_line(action.role, 40)) or 'general-purpose'}"
        elif isinstance(action, View):
            yield from self._view(action, sub)
        elif not isinstance(action, Other):
            yield f"# A call of {one_line(getattr(action, 'tool', type(action).__name__), 60)}."

    def _view(self, view: View, sub: str) -> Iterator[str]:
        if view.medium == "screenshot":
            yield f"{sub}screenshot"
        elif view.medium == "image" and view.target:
            yield f"{sub}view {self._path(view.target)}"

    def _command(self, shell: Shell, call: ToolCall) -> str:
        folder = self._path(call.cwd) if call.cwd else _ROOT
        return shell.command if folder == _ROOT else f"cd {shlex.quote(folder)} && {shell.command}"

    def _result(self, results: list[ToolResult]) -> Iterator[str]:
        if not results:
            yield "lost"
            return
        last = results[-1]
        output = self._masked("\n".join(result.output for result in results)).strip().splitlines()
        yield from (f"| {_printable(line[:_WIDTH])}".rstrip() for line in output[-self._output_lines :])
        if last.state in _STATES:
            yield _STATES[last.state]
        elif last.exit_status is None:
            yield "exit 1" if last.state == "failed" else "exit ?"
        elif last.exit_status:
            yield f"exit {last.exit_status}"
        if last.cut:
            yield "cut"

    def _text(self, verb: str, text: str) -> Iterator[str]:
        first, *more = map(_printable, self._masked(text).strip().splitlines() or ["true"])
        yield f"{verb} {first}"
        yield from (f"> {line}".rstrip() for line in more)

    def _path(self, path: str) -> str:
        return _printable(self._masked(path)).removeprefix(f"{_ROOT}/")

    def _masked(self, text: str) -> str:
        """Return the text with the project at /repo, and without secrets or the names of other folders."""
        if len(self._project) > 1:
            for spelling in {self._project, paths.resolve(self._project)}:
                text = re.sub(rf"{re.escape(spelling)}(?![\w.-])", _ROOT, text)
        return mask(_PRIVATE_FOLDERS.sub("/elsewhere/", _HOME.sub("/home/user", text)))


def _printable(line: str) -> str:
    """Return a line without colours or other control characters, which a terminal would obey."""
    plain = re.sub(r"\x1b\[[0-9;]*m", "", line)
    return "".join(character if character.isprintable() or character == "\t" else "\ufffd" for character in plain)
