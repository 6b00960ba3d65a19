"""What Claude Code keeps in a folder beside a session's transcript: subagents' records and large outputs."""

import os
import time
from collections.abc import Iterator

from .outcomes import Outcome
from .source import values_in
from .values import Record


def subagent_records(transcript: str | None, agent: str) -> Iterator[tuple[str, object]]:
    """Each record, with its time."""
    if path := _beside(transcript, "subagents", f"agent-{agent}.jsonl"):
        for record in values_in(path):
            yield str(record.get("timestamp", "")) if isinstance(record, dict) else "", record


def subagents_active_since(transcript: str, since: str) -> set[str]:
    """The ids of the subagents whose files were written at or after this UTC time."""
    folder = os.path.join(os.path.splitext(transcript)[0], "subagents")
    if not os.path.isdir(folder):
        return set()
    return {
        entry.name.removeprefix("agent-").removesuffix(".jsonl")
        for entry in os.scandir(folder)
        if entry.name.endswith(".jsonl")
        and time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(entry.stat().st_mtime)) >= since[:19]
    }


def whole_output(transcript: str | None, outcome: Outcome, details: Record) -> Outcome:
    """Replace the preview of a large output with as much of it as can be found."""
    output = outcome.get("output", "")
    if not output.startswith("<persisted-output>"):
        outcome["cut"] = " truncated] ..." in output
        return outcome
    path = outcome["output_path"] = output.partition("saved to: ")[2].partition("\n")[0].strip()
    if saved := _beside(transcript, "tool-results", path.replace("\\", "/").rpartition("/")[2]):
        outcome["output"], outcome["cut"] = _ends_of(saved)
    else:
        preview = output.partition("):\n")[2].removesuffix("</persisted-output>")
        outcome["output"], outcome["cut"] = details.get("stdout") or preview, True
    return outcome


def _beside(transcript: str | None, folder: str, name: str) -> str | None:
    """A file in the session's own folder. Names come from the transcript, so nothing outside it is opened."""
    if transcript is None or "\0" in name:
        return None
    here = os.path.dirname(transcript)
    session = os.path.dirname(here) if os.path.basename(here) == "subagents" else os.path.splitext(transcript)[0]
    home = os.path.join(os.path.realpath(session), folder)
    path = os.path.realpath(os.path.join(home, name))
    return path if os.path.dirname(path) == home and os.path.isfile(path) and os.access(path, os.R_OK) else None


def _ends_of(path: str) -> tuple[str, bool]:
    """Return a file's text, or its two ends if it is huge, and whether that leaves anything out."""
    reach = 1_000_000
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        head = file.read(reach)
        file.seek(max(len(head), size - reach))
        return (head + file.read(reach)).decode(errors="replace"), size > 2 * reach
