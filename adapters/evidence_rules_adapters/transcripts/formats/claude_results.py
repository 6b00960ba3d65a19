"""Claude Code's results, and what it keeps of them beside a transcript: subagents' records and large outputs."""

import os
import re
from heapq import merge
from operator import itemgetter

from ..calls import ResultFields
from ..source import file_in, values_in
from ..values import JsonObject, as_object, seconds, word_after

Timed = list[tuple[float, object]]


_REFUSALS = (
    *("<tool_use_error>", "The user doesn't want", "Permission to use", "Permission for this", "Hook PreToolUse"),
    *("PreToolUse:", "Claude requested permissions", "This Bash command contains", "Tool permission request failed"),
    *("User rejected", "[Request interrupted by user for tool use]"),
)
_BLOCKS = ("requires approval", "require approval", "was blocked", "operation blocked by hook")
_SILENCE = ("(Bash completed with no output)", "(PowerShell completed with no output)", "(No content)")
_LAUNCHES = (
    "Command running in background",
    "Command was manually backgrounded",
    "Command did not complete within",
)


def unflagged_result(text: str, details: JsonObject) -> ResultFields:
    """Return the result of a command that Claude Code does not flag as an error. Not all such exited zero."""
    task = details.get("backgroundTaskId") or details.get("taskId")
    if task or text.startswith((*_LAUNCHES, "Monitor started")):
        path = text.partition("written to: ")[2].partition(".output")[0]
        return {
            "output": details.get("stdout") or "",
            "state": "running",
            "task": task or word_after("ID: ", text),
            "output_path": path + ".output" if path else None,
        }
    output = "" if text in _SILENCE else text
    if "Shell cwd was reset to " in output[-500:]:
        output = output.rpartition("Shell cwd was reset to ")[0].rstrip("\n")
    if details.get("interrupted"):
        return {"output": output, "state": "interrupted"}
    excused = details.get("returnCodeInterpretation") or details.get("exitMeaning")
    return {"output": output, "exit_status": 1 if excused else 0}


def flagged_result(text: str, *, numbered: bool = False) -> ResultFields:
    """Return the result of a call that Claude Code flags as an error.

    Hooks word their refusals freely. Where all real failures are `numbered`, a single line with no number is a refusal.
    """
    first_line, _, rest = text.partition("\n")
    if first_line.startswith("Exit code ") and (number := first_line[10:].strip()).removeprefix("-").isdecimal():
        stopped = "[Request interrupted by user" in rest[:2_000] or rest.startswith("Command timed out")
        return {"output": rest, "exit_status": int(number), "state": "interrupted" if stopped else "failed"}
    if text.startswith(("Command timed out", "Command was aborted", "Interrupted by user")):
        return {"output": rest, "state": "interrupted"}
    refused = text.startswith(_REFUSALS) or any(phrase in first_line for phrase in _BLOCKS)
    return {"output": text, "state": "refused" if refused or (numbered and not rest) else "failed"}


def subagent_records(transcript: str | None, agent: str) -> Timed:
    """Return each record with its time."""
    return _timed(_beside(transcript, "subagents", f"agent-{agent}.jsonl"))


def workflow_records(transcript: str | None, run: str) -> Timed:
    """Return the records of all a workflow's agents in order of time, or none if the file of one is missing."""
    journal = _timed(_beside(transcript, "subagents", "workflows", run, "journal.jsonl"))
    agents = dict.fromkeys(agent for _, entry in journal if (agent := as_object(entry).get("agentId")))
    files = [_timed(_beside(transcript, "subagents", "workflows", run, f"agent-{agent}.jsonl")) for agent in agents]
    return list(merge(*files, key=itemgetter(0))) if all(files) else []


def _timed(path: str | None) -> Timed:
    timed, now = [], 0.0
    for record in values_in(path) if path else ():
        now = seconds(as_object(record).get("timestamp")) or now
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


def whole_output(transcript: str | None, fields: ResultFields, details: JsonObject) -> ResultFields:
    """Return the result with as much of a large output as can be found in place of its preview."""
    output = fields.get("output", "")
    if not output.startswith("<persisted-output>"):
        fields["cut"] = " truncated] ..." in output
        return fields
    path = fields["output_path"] = output.partition("saved to: ")[2].partition("\n")[0].strip()
    if saved := _beside(transcript, "tool-results", path.replace("\\", "/").rpartition("/")[2]):
        fields["output"], fields["cut"] = _ends_of(saved)
    else:
        preview = output.partition("):\n")[2].removesuffix("</persisted-output>")
        fields["output"], fields["cut"] = details.get("stdout") or preview, True
    return fields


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
