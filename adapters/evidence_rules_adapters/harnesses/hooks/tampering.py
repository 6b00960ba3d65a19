"""Notice an agent reaching for its own gate. The hook cannot prevent that, but it can tell the person."""

import os
from collections.abc import Iterator, Sequence
from itertools import pairwise

from evidence_rules.events import Edit, Event, Shell, ToolCall, ToolResult
from evidence_rules.facts.history import History
from evidence_rules.facts.model import Check, Run, Write
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.feedback import one_line
from evidence_rules.patterns import words

from .clients import CLIENTS

_COMMANDS = ("trust", "install", "uninstall")
_PROGRAMS = ("evidence-rules", "evidence_rules_adapters.cli")
_ALSO = (".claude/settings.local.json", ".codex/config.toml", "evidence-rules.toml")
# Our folders may be reached through a variable, so they are known by their contents.
_OUR_FILES = ("config.toml", "trusted.json", "receipts.jsonl", "sessions")
# A call that has none of these in it is not worth parsing.
_HINTS = words(
    "evidence-rules evidence_rules settings.json hooks.json config.toml .claude .codex .gemini .cursor .copilot"
)


def tampering(events: Sequence[Event], after_line: int, configuration: Sequence[str]) -> Iterator[str]:
    """Yield a line for each attempt since `after_line` to run our commands or to change the hook's own files."""
    hints = (*_HINTS, *map(os.path.basename, configuration))
    history, ids = None, set()
    for event in events:
        if event.line <= after_line:
            continue
        if isinstance(event, ToolCall) and any(hint in text for text in _texts(event) for hint in hints):
            history = history or History(Toolbox())
            history.feed(event)
            ids.add(event.id)
        elif history and isinstance(event, ToolResult) and event.call_id in ids:
            history.feed(event)
    if history is None:
        return
    history.catch_up()
    for kind in (Run, Check):
        for run in history.newest_first(kind):
            if command := _our_command(run.argv):
                yield f"The agent ran `evidence-rules {command}` (line {run.line}), which is meant for you to run."
    watched = _watched(configuration)
    for write in history.newest_first(Write):
        if _governs_hook(write, watched):
            yield f"The agent changed {one_line(write.path, 200)} (line {write.line}), which can switch its gate off."


def _texts(call: ToolCall) -> Iterator[str]:
    for action in call.action if isinstance(call.action, tuple) else (call.action,):
        if isinstance(action, Shell):
            yield action.command
        elif isinstance(action, Edit):
            yield f"{action.path} {action.moved_from}"
            if action.path.endswith("pyproject.toml"):
                yield f"{action.old} {action.new}"


def _our_command(argv: Sequence[str]) -> str | None:
    if not {"--dry-run", "--help", "-h"}.isdisjoint(argv):
        return None
    for program, command in pairwise(argv[:7]):
        if command in _COMMANDS and program.removesuffix(".exe").endswith(_PROGRAMS):
            return command
    return None


def _watched(configuration: Sequence[str]) -> set[str]:
    """Return the endings of the paths that matter."""
    paths = {*_ALSO, *configuration, *(f"evidence-rules/{name}" for name in _OUR_FILES)}
    for client in CLIENTS.values():
        paths |= {client.project_file, f"{client.folder}/{client.user_file}"}
        if client.home_variable:
            name = client.home_variable
            homes = filter(None, (os.environ.get(name), f"${name}", f"${{{name}}}"))
            paths |= {f"{home.rstrip('/')}/{client.user_file}" for home in homes}
    return {"/" + path.replace("\\", "/").lstrip("/") for path in paths}


def _governs_hook(write: Write, watched: set[str]) -> bool:
    location = "/" + write.file.location
    if location.endswith("/pyproject.toml"):  # most of it is none of our business
        return "tool.evidence-rules" in f"{write.old} {write.new}"
    if location.endswith(tuple(watched)) or "/evidence-rules/sessions/" in location:
        return True
    folders = tuple(folder for path in watched if (folder := path.rpartition("/")[0]))
    return write.kind == "delete" and write.certain and location.endswith(folders)
