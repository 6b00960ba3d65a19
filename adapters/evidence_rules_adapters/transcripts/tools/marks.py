"""Results from harnesses that have no field for an exit status, and write it in the text if at all.

A mark counts only at the very start or end of the text, where the harness puts it.
"""

import re
from functools import cache
from operator import methodcaller

from evidence_rules.events import Action, Edit, Invoke, Shell
from evidence_rules.patterns import compiled

from ..bounds import is_cut
from ..calls import TERMINAL, ResultFields, State
from ..values import JsonObject, as_object, between, decoded, first, integer, text_of

_CODE = r"(?P<code>-?\d{1,10})"
_LEADING = (
    rf"\[exit_code={_CODE}\]\n*",
    rf"<returncode>{_CODE}</returncode>\n",
    rf"Command executed in terminal .*\sExit code: {_CODE}\n(?:Output:\n)?",
    rf"Command failed with exit code {_CODE}\.\n(?:Output:\n)?",
    rf"Command executed successfully \(exit code {_CODE}\)\.\n?(?:Output:\n)?",
    r"Command executed(?: in terminal .*|\.)\n?(?:Output:\n)?",
)
_TRAILING = (
    rf"\[Command finished with exit code {_CODE}\]",
    rf"\[The command completed with exit code {_CODE}\.[^\]]*\]",
    rf"\(?(?:Command|Process) exited with code {_CODE}[.)]?",
    rf"<(?:shellId: \S+ completed|exited) with exit code {_CODE}>",
    r"\[Current working directory: (?P<cwd>.*)\]",
    r"\[(?:Python [Ii]nterpreter|Jupyter [\w ]+): .*\]",
    r"\S+@[^\s:]+:\S* ?[#$]",
)
# A command can print these itself, so they count only if it does not mention an exit status.
_LOOSE = rf"(?i)[\[(]?(?:exit|return)[ _]?code[:= ] ?{_CODE}[\])]?"
_MENTIONS = ("exit code", "exit_code", "exitcode", "return code", "return_code", "returncode")
_RUNNING = (
    r"Command still running \(session (?P<task>[^,)]+).*",
    r"<command (?:with shellId: |started in [\w ]*with shellId: )(?P<task>[^\s>]+)(?: is still running.*|>)",
    r"(?P<task>)\[The command (?:has no new output|timed out).*",
    r"(?P<task>)Command is still running.*",
)
_STOPPED = ("Command aborted", "Command timed out", "(Command timed out", "(Command was aborted")
_KILLED = ("The last command <command>",)  # ...</command> timed out and has been killed
_SILENCE = ("(no output)", "(no new output)", "Your command ran successfully and did not produce any output.")
_REFUSED = (
    *("Command not executed", "The user denied", "The user rejected", "User rejected", "Interrupted by user"),
    *("Tool [", "Skipping tool", "Missing required parameter", "Error validating args"),
)
_EDIT_ERRORS = (
    *("error", "ran into", "failed", "could not", "invalid", "no replacement", "the tool execution failed"),
    *("your proposed edit has", "your edit was not applied", "parameter `", "file already exists", "<tool_use_error>"),
    *("apply_patch verification failed", "the path "),
)
_STATUS_KEYS = ("exit_code", "exitCode", "returncode", "return_code", "exit_status")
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


def read(action: Action | None, text: str, *, failed: bool = False) -> tuple[ResultFields, str | None]:
    """Return what a result's text says of this action, and the shell's directory afterwards if it gives that."""
    text = text.removeprefix("OBSERVATION:\n")
    if text.startswith(_REFUSED):
        return {"output": text, "state": "refused"}, None
    if isinstance(action, Invoke):
        return _invoked(text, failed), None
    if not isinstance(action, Shell | Edit | tuple):
        return {"output": text, "state": "failed" if failed else "finished", "cut": is_cut(text)}, None
    body = _object_in(text)
    if isinstance(action, Edit | tuple):
        failed = failed or text.lstrip()[:40].lower().startswith(_EDIT_ERRORS) or bool(body.get("error"))
        return {"output": text, "state": "refused" if failed or body.get("success") is False else "finished"}, None
    if (code := integer(first(body, _STATUS_KEYS))) is not None:
        output = "\n".join(filter(None, (text_of(body.get(key)) for key in ("output", "stdout", "stderr"))))
        fields: ResultFields | None = {"output": output, "exit_status": code, "cut": is_cut(output)}
    elif body.get("status") == "error" and "tool" in body:
        fields = {"output": text, "state": "refused"}
    else:
        fields = codex_result(text) if text.startswith(('{"output"', "Chunk ID", "Exit code: ", "Wall")) else None
    directory = None
    if fields is None:
        fields, directory = _unmarked(text, action.command)
    if failed and fields.get("state", "finished") == "finished":
        fields["state"] = "failed"
    return fields, directory


def _object_in(text: str) -> JsonObject:
    return body if isinstance(body := decoded(text), dict) else {}


def _invoked(text: str, failed: bool) -> ResultFields:
    """Return the result of an undescribed tool. Some harnesses store an MCP server's whole reply, as JSON."""
    body = _object_in(text) or (
        {"content": as_object(f'{{"list": {text}}}').get("list")} if text.startswith('[{"type"') else {}
    )
    blocks = body.get("content")
    if isinstance(blocks, list) and blocks and all(isinstance(block, dict) and "text" in block for block in blocks):
        text = text_of(blocks)
    failed = failed or body.get("isError") is True or text.startswith("tool call error")
    return {
        "output": text,
        "exit_status": integer(first(body, _STATUS_KEYS)),
        "state": "failed" if failed else "finished",
        "cut": is_cut(text),
    }


def _unmarked(text: str, command: str) -> tuple[ResultFields, str | None]:
    loose = not any(map(command.lower().__contains__, _MENTIONS))
    found: dict[str, str] = {}
    start = text[:1_000]
    for pattern in _leading(loose):
        if mark := pattern.match(start):
            found, text = mark.groupdict(), text[mark.end() :]
            text = (between(text, "output") or text).strip("\n") if mark[0].startswith("<returncode>") else text
            break
    else:
        text, found = _strip_trailing(text, _trailing(loose))
    echo = command.strip()
    if text.startswith(echo) and text[len(echo) : len(echo) + 1] in ("\r", "\n", "[") and " " in echo:
        text = text[len(echo) :].lstrip("\r\n")
    fields: ResultFields = {"output": "" if text.strip() in _SILENCE else text, "cut": is_cut(text)}
    if "task" in found or found.get("code") == "-1":
        fields["state"], fields["task"] = "running", found.get("task") or TERMINAL
    elif "code" in found:
        fields["exit_status"] = int(found["code"])
    elif text.rstrip().rpartition("\n")[2].startswith(_STOPPED) or text.startswith(_KILLED):
        fields["state"] = "interrupted"
    return fields, found.get("cwd")


@cache
def _leading(loose: bool) -> list[re.Pattern[str]]:
    return [*map(re.compile, (*_LEADING, *[_LOOSE + r"(?:\n|\Z)"] * loose))]


@cache
def _trailing(loose: bool) -> list[re.Pattern[str]]:
    return [*map(re.compile, (*_TRAILING, *_RUNNING, *[_LOOSE] * loose))]


def _strip_trailing(text: str, patterns: list[re.Pattern[str]]) -> tuple[str, dict[str, str]]:
    """Return the text without the harness's last lines, and what they say. The outermost line has the last word."""
    found: dict[str, str] = {}
    for _ in range(6):
        rest, _, line = text.rstrip().rpartition("\n")
        mark = next(filter(None, map(methodcaller("fullmatch", line[:600]), patterns)), None)
        if mark is None or (mark.re.pattern == _LOOSE and found):
            break
        found, text = mark.groupdict() | found, rest.rstrip()
    if found and text.endswith("]") and "[Python Interpreter: " in text[-300:]:
        text = text.rpartition("[Python Interpreter: ")[0]
    return text, found


def codex_result(text: str) -> ResultFields | None:
    """Return a Codex tool output of any generation, or None if it has none of Codex's marks."""
    if text.startswith('{"output"') and isinstance(metadata := (body := as_object(text)).get("metadata"), dict):
        return _exited(str(body["output"]), integer(metadata.get("exit_code")))
    if header := compiled(_CODEX_HEADER).match(text):
        output, code = text[header.end() :], header["code"] or header["exit"]
        if header["session"]:
            return {"output": output, "state": "running", "task": header["session"], "cut": is_cut(output)}
        fields = _exited(output, int(code) if code else None)
        fields["cut"] |= bool(header["cut"])
        return fields
    if text.startswith("failed in sandbox"):
        if denied := re.search(r"exit code: (-?\d{1,10}), stdout: ", text[:2_000]):
            return _exited(text[denied.end() :], int(denied[1]))
        return {"output": text, "state": "interrupted" if "timed out" in text[:2_000] else "failed"}
    if text.startswith("aborted") or "\naborted by user" in text[:80]:
        return {"state": "interrupted"}
    return {"output": text, "state": "refused"} if text.startswith(_CODEX_REFUSALS) else None


def _exited(output: str, code: int | None) -> ResultFields:
    timed_out = code == 124 and "command timed out" in output[:2_000]
    state: State = "interrupted" if timed_out or (code or 0) < 0 else "finished"
    return {"output": output, "exit_status": code, "state": state, "cut": is_cut(output)}
