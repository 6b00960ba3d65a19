"""Which files an audit reads, in a fixed order, and which of those in a folder are none of its business."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from glob import escape, glob
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from evidence_rules.errors import TranscriptError

from ..transcripts.source import COMPRESSED_ENDINGS, text_of_stream

PathLike: TypeAlias = str | os.PathLike[str]

_JSON_ENDINGS = (".json", ".jsonl", ".ndjson", ".traj")
_ENDINGS = (*_JSON_ENDINGS, ".txt", ".log")
# A file with any other ending is tried only if it starts as JSON, or has a record after a few lines of a log.
_RECORD = r'\A\s*+(\[\s*+)?\{\s*+"|\n\{"|(\A|\n)user:\n<'
_QUOTATION = r'```|"""'  # prose and source may quote a record
_NEVER_ENTERED = (".git", ".venv", "node_modules", "__pycache__")
# Beside SESSION.jsonl, the folder SESSION holds these, and they are read with it.
_PARTS_OF_A_SESSION = ("subagents", "tool-results")
_PART = "it is part of its session's transcript"

# harness -> the variable that moves its folder, where that is by default, and the transcripts' folders inside it
_HOMES = {
    "Claude Code": ("CLAUDE_CONFIG_DIR", "~/.claude", "projects"),
    "Codex": ("CODEX_HOME", "~/.codex", "*sessions"),
    "Gemini CLI": ("GEMINI_CLI_HOME", "~", ".gemini/tmp/*/chats"),
    "Copilot CLI": ("COPILOT_HOME", "~/.copilot", "session-state"),
    "Cursor": ("", "~/.cursor", "projects/*/agent-transcripts"),
    "pi": ("PI_CODING_AGENT_DIR", "~/.pi/agent", "sessions"),
}


class Found(NamedTuple):
    path: str
    size: int = 0
    named: bool = False  # by the user, who then expects a transcript
    stream: bool = False  # standard input or a pipe, which only this process can read
    error: str | None = None
    skipped: str | None = None


def find(paths: Iterable[PathLike]) -> Iterator[Found]:
    """Yield each path in turn, and for a folder the files in it and under it, by name."""
    for path in (os.fspath(each) for each in paths):
        try:
            status = None if path == "-" else os.stat(path)
        except (OSError, ValueError):
            yield Found(path, named=True)  # reading it will say what is wrong
            continue
        if status is None:
            yield Found(path, named=True, stream=True)
        elif stat.S_ISDIR(status.st_mode):
            yield from _walk(path, path)
        else:
            yield Found(path, status.st_size, named=True, stream=not stat.S_ISREG(status.st_mode))


def is_bystander(path: str, error: TranscriptError) -> bool:
    """Return whether a file that could not be loaded is something else or empty, and not a damaged transcript."""
    if not _plain_name(path).endswith(_ENDINGS):
        return True
    cause, _, damage = str(error).partition(":")
    if damage or not cause.startswith(("not a transcript", "the transcript is empty")):
        return False
    if not _plain_name(path).endswith(_JSON_ENDINGS):
        return True
    return _start(path).lstrip()[:1] in ("", "{", "[")


def _walk(folder: str, top: str, skipped: str | None = None, of_a_session: bool = False) -> Iterator[Found]:
    try:
        entries = sorted(os.scandir(folder), key=attrgetter("name"))
    except OSError as error:
        yield Found(folder, error=f"cannot be read: {str(error.strerror).lower()}")
        return
    gemini_sessions = None
    for entry in entries:
        if not entry.is_dir(follow_symlinks=False):
            if _plain_name(entry.name).endswith(_ENDINGS) or _may_be_a_transcript(entry):
                yield from _file(entry, skipped or (_PART if _is_codex_subagent(entry, top) else None))
        elif of_a_session and entry.name in _PARTS_OF_A_SESSION:
            yield from _walk(entry.path, top, _PART)
        elif entry.name not in _NEVER_ENTERED:
            gemini_sessions = _gemini_sessions(entries) if gemini_sessions is None else gemini_sessions
            reason = _PART if entry.name in gemini_sessions else skipped
            yield from _walk(entry.path, top, reason, os.path.isfile(f"{entry.path}.jsonl"))


def _is_codex_subagent(entry: os.DirEntry[str], top: str) -> bool:
    """Return True for a subagent's rollout whose parent's is also under the `top` folder."""
    if not entry.name.startswith("rollout-") or "thread_spawn" not in _readable_start(entry):
        return False
    from ..transcripts.formats.codex_subagents import parent_rollout

    parent = parent_rollout(entry.path)
    return parent is not None and parent.startswith(os.path.join(os.path.abspath(top), ""))


def _gemini_sessions(entries: list[os.DirEntry[str]]) -> set[str]:
    """Return the ids of the sessions among these files. Each keeps its subagents in a folder of that name."""
    starts = (_readable_start(entry) for entry in entries if entry.name.startswith("session-"))
    return {found[1] for start in starts if (found := re.search(r'"sessionId":\s*"([^"]+)"', start))}


def _readable_start(entry: os.DirEntry[str]) -> str:
    try:
        return _start(entry.path) if entry.is_file() else ""
    except (OSError, TranscriptError):
        return ""


def _file(entry: os.DirEntry[str], skipped: str | None) -> Iterator[Found]:
    try:
        status = entry.stat()
    except OSError:
        yield Found(entry.path, skipped=skipped)
        return
    if stat.S_ISREG(status.st_mode):  # a pipe would never end
        yield Found(entry.path, 0 if skipped else status.st_size, skipped=skipped)


def _may_be_a_transcript(entry: os.DirEntry[str]) -> bool:
    try:
        start = _start(entry.path) if entry.is_file() else ""
    except TranscriptError:
        return False
    except OSError:
        return True  # so that it is listed, with the cause
    record = re.search(_RECORD, start)
    return record is not None and not re.search(_QUOTATION, start[: record.start()])


def _start(path: str) -> str:
    with open(path, "rb") as file, ExitStack() as stack:
        return text_of_stream(file, stack).read(8000)


def _plain_name(name: str) -> str:
    stem, ending = os.path.splitext(name.lower())
    return stem if ending in COMPRESSED_ENDINGS else stem + ending


def transcript_folders() -> dict[str, list[str]]:
    """Return the folders in which harnesses keep their own transcripts, by harness. None is opened."""
    found = {}
    for harness, (variable, default, inside) in _HOMES.items():
        home = os.path.expanduser(os.environ.get(variable) or default)
        if folders := sorted(glob(os.path.join(escape(home), inside))):
            found[harness] = folders
    return found
