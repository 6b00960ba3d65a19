"""Separate a program's own output from what a harness writes around it.

A mark counts only at the very start or end of the text, where the harness puts it and a program's output cannot.
"""

import re
from typing import TypedDict

from evidence_rules.patterns import compiled

from .calls import State
from .values import Record, as_record, integer, word_after

_EDGE = 2_000

# The name of the background task in a harness that has one terminal, and so names none.
TERMINAL = "terminal"


class Outcome(TypedDict, total=False):
    """The keyword arguments of `Recorder.result`."""

    output: str
    exit_status: int | None
    state: State
    cut: bool
    output_path: str | None
    task: object


# Searching a long output is costly, so the marks are grouped under a word that they share.
_CUT_MARKS = {
    "truncat": (
        *("characters truncated]", "lines truncated]", "lines truncated)", "tokens truncated…", "chars truncated…"),
        *("Warning: truncated output", "...output truncated...", "(Output was truncated", "truncated due to length"),
        "[... output truncated: ",
    ),
    " omitted": ("[... omitted ", "chars omitted]", "interior bytes omitted"),
}
_CUT_AT_AN_END = (
    *("<response clipped>", "[Showing lines ", "Output too large", "<output_head>", "<tool_output_masked>"),
    "[persisted_output]",
)


def is_cut(output: str) -> bool:
    for word, marks in _CUT_MARKS.items():
        if word in output and any(mark in output for mark in marks):
            return True
    ends = output if len(output) < 1_600 else output[:800] + output[-800:]
    return any(map(ends.__contains__, _CUT_AT_AN_END))


_CLAUDE_REFUSALS = (
    *("<tool_use_error>", "The user doesn't want", "Permission to use", "Permission for this", "Hook PreToolUse"),
    *("PreToolUse:", "Claude requested permissions", "This Bash command contains", "Tool permission request failed"),
    *("User rejected", "[Request interrupted by user for tool use]"),
)
_CLAUDE_BLOCKS = ("requires approval", "require approval", "was blocked", "operation blocked by hook")
_CLAUDE_SILENCE = ("(Bash completed with no output)", "(PowerShell completed with no output)", "(No content)")
_CLAUDE_LAUNCHES = (
    "Command running in background",
    "Command was manually backgrounded",
    "Command did not complete within",
)


def claude_success(text: str, details: Record) -> Outcome:
    """Return the outcome of a command that Claude Code does not flag as an error. Not all such exited zero."""
    task = details.get("backgroundTaskId") or details.get("taskId")
    if task or text.startswith((*_CLAUDE_LAUNCHES, "Monitor started")):
        path = text.partition("written to: ")[2].partition(".output")[0]
        return {
            "output": details.get("stdout") or "",
            "state": "running",
            "task": task or word_after("ID: ", text),
            "output_path": path + ".output" if path else None,
        }
    output = "" if text in _CLAUDE_SILENCE else text
    if "Shell cwd was reset to " in output[-500:]:
        output = output.rpartition("Shell cwd was reset to ")[0].rstrip("\n")
    if details.get("interrupted"):
        return {"output": output, "state": "interrupted"}
    excused = details.get("returnCodeInterpretation") or details.get("exitMeaning")
    return {"output": output, "exit_status": 1 if excused else 0}


def claude_error(text: str, *, numbered: bool = False) -> Outcome:
    """A Claude Code result that is flagged as an error.

    Hooks word their refusals freely. Where all real failures are `numbered`, a single line with no number is a refusal.
    """
    first_line, _, rest = text.partition("\n")
    if first_line.startswith("Exit code ") and (number := first_line[10:].strip()).removeprefix("-").isdecimal():
        stopped = "[Request interrupted by user" in rest[:_EDGE] or rest.startswith("Command timed out")
        return {"output": rest, "exit_status": int(number), "state": "interrupted" if stopped else "failed"}
    if text.startswith(("Command timed out", "Command was aborted", "Interrupted by user")):
        return {"output": rest, "state": "interrupted"}
    refused = text.startswith(_CLAUDE_REFUSALS) or any(phrase in first_line for phrase in _CLAUDE_BLOCKS)
    return {"output": text, "state": "refused" if refused or (numbered and not rest) else "failed"}


_CODEX_HEADER = (
    r"(?:Command: (?s:.*?)\n(?=Chunk ID))?(?:Chunk ID: .*\n)?(?:Exit code: (?P<code>-?\d{1,10})\n)?Wall time:? .*\n"
    r"(?:Process exited with code (?P<exit>-?\d{1,10})\n|Process running with session ID (?P<session>\d+)\n)?"
    r"(?:Original token count: .*\n)?(?P<cut>Total output lines: .*\n)?Output:\n?"
)
_CODEX_REFUSALS = (
    *("apply_patch verification failed", "failed to parse function arguments", "execution error", "write_stdin failed"),
    *("exec command rejected", "patch rejected", "rejected by user", "exec_command failed", "unsupported call"),
    *("error: Failed to find", "error: invalid", "error: Failed to read", "invalid patch", "Command blocked by"),
    *("approval policy is", "unable to locate image", "Tool call blocked by", "collab spawn failed"),
)


def codex(text: str) -> Outcome | None:
    """A Codex tool output of any generation, or None if it has none of Codex's marks."""
    if text.startswith('{"output"') and isinstance(metadata := (body := as_record(text)).get("metadata"), dict):
        return _exited(str(body["output"]), integer(metadata.get("exit_code")))
    if header := compiled(_CODEX_HEADER).match(text):
        output, code = text[header.end() :], header["code"] or header["exit"]
        if header["session"]:
            return {"output": output, "state": "running", "task": header["session"], "cut": is_cut(output)}
        outcome = _exited(output, int(code) if code else None)
        outcome["cut"] |= bool(header["cut"])
        return outcome
    if text.startswith("failed in sandbox"):
        if denied := re.search(r"exit code: (-?\d{1,10}), stdout: ", text[:_EDGE]):
            return _exited(text[denied.end() :], int(denied[1]))
        return {"output": text, "state": "interrupted" if "timed out" in text[:_EDGE] else "failed"}
    if text.startswith("aborted") or "\naborted by user" in text[:80]:
        return {"state": "interrupted"}
    return {"output": text, "state": "refused"} if text.startswith(_CODEX_REFUSALS) else None


def _exited(output: str, code: int | None) -> Outcome:
    timed_out = code == 124 and "command timed out" in output[:_EDGE]
    state: State = "interrupted" if timed_out or (code or 0) < 0 else "finished"
    return {"output": output, "exit_status": code, "state": state, "cut": is_cut(output)}
