"""What Claude Code keeps in a folder beside a session's transcript: subagents' records and large outputs."""

import os
import re
from heapq import merge
from operator import itemgetter

from .loading import file_in, values_in
from .outcomes import Outcome
from .values import Record, as_record, seconds

Timed = list[tuple[float, object]]


def subagent_records(transcript: str | None, agent: str) -> Timed:
    """Return each record with its time."""
    return _timed(_beside(transcript, "subagents", f"agent-{agent}.jsonl"))


def workflow_records(transcript: str | None, run: str) -> Timed:
    """Return the records of all a workflow's agents in order of time, or none if the file of one is missing."""
    journal = _timed(_beside(transcript, "subagents", "workflows", run, "journal.jsonl"))
    agents = dict.fromkeys(agent for _, entry in journal if (agent := as_record(entry).get("agentId")))
    files = [_timed(_beside(transcript, "subagents", "workflows", run, f"agent-{agent}.jsonl")) for agent in agents]
    return list(merge(*files, key=itemgetter(0))) if all(files) else []


def _timed(path: str | None) -> Timed:
    timed, now = [], 0.0
    for record in values_in(path) if path else ():
        now = seconds(as_record(record).get("timestamp")) or now
        timed.append((now, record))
    return timed


def subagents_active_since(transcript: str, since: str) -> set[str]:
    """Return the ids of the subagents whose files were written at or after this time."""
    return {
        name.removeprefix("agent-").removesuffix(".jsonl")
        for folder, _, names in os.walk(os.path.join(os.path.splitext(transcript)[0], "subagents"))
        for name in names
        if name.endswith(".jsonl") and os.path.getmtime(os.path.join(folder, name)) >= int(seconds(since) or 0)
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


def _beside(transcript: str | None, *names: str) -> str | None:
    """Return the path of a file in the session's own folder. The transcript may be a subagent's."""
    if transcript is None:
        return None
    own = re.fullmatch(r"(.*)[\\/]subagents(?:[\\/]workflows[\\/][^\\/]+)?[\\/][^\\/]+", transcript)
    return file_in(own[1] if own else os.path.splitext(transcript)[0], *names)


def _ends_of(path: str) -> tuple[str, bool]:
    """Return a file's text, or its two ends if it is huge, and whether that leaves anything out."""
    reach = 1_000_000
    with open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        head = file.read(reach)
        file.seek(max(len(head), size - reach))
        return (head + file.read(reach)).decode(errors="replace"), size > 2 * reach
