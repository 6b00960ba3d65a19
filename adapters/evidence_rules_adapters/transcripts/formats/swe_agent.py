"""SWE-agent trajectories: each step is a thought, one command line and what it printed. No exit status is recorded."""

import re
import shlex

from ..recorder import Recorder
from ..values import JsonObject, as_object

_BROWSING = ("goto", "scroll_up", "scroll_down", "find_file", "search_file", "search_dir", "filemap", "set_cursors")


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out

    def feed(self, record: JsonObject) -> None:
        steps = record["trajectory"]
        # The harness submits by itself when it runs out of money or context, and that claims nothing.
        if "exit_" in str(as_object(record.get("info")).get("exit_status")) and steps[-1]["action"].strip() == "submit":
            steps = steps[:-1]
        self.out.user("")  # the task is in `history`, which repeats the whole run
        self.out.each(steps, self.step)

    def step(self, step: JsonObject) -> None:
        out, state, observation = self.out, as_object(step.get("state")), step.get("observation") or ""
        out.cwd = state.get("working_dir") or out.cwd
        out.say((step.get("thought") or "").strip())
        if command := step["action"].strip():
            shown = re.match(r"\[File: (.{1,500}?) \(\d+ lines total\)\]", observation)
            out.call(*_tool_call(command, shown[1] if shown else state.get("open_file")), key := object())
            out.output(key, observation)
        else:
            out.carry_on()


def _tool_call(command: str, open_file: object) -> tuple[str, JsonObject]:
    name = command.split(maxsplit=1)[0]
    if name in ("submit", "exit_forfeit", *_BROWSING):
        return name, {}
    if name in ("edit", "insert", "append"):
        return "edit", {"path": open_file}
    if name in ("create", "open"):
        return "write" if name == "create" else "read", {"path": open_file}
    if name == "str_replace_editor":
        # shlex is slow on a long word, and a text that long is not kept anyway.
        _, verb, path, *options = shlex.split(
            command if len(command) < 100_000 else command[:4_000].partition(" --")[0]
        )
        texts = {flag[2:]: text for flag, text in zip(options[::2], options[1::2], strict=False)}
        return name, {**texts, "command": verb, "path": path}
    return "bash", {"command": command}
