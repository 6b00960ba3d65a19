"""OpenCode's exports, database dumps and `run --format json`. A call and its result share one part."""

from evidence_rules.events import Invoke

from ..bounds import is_cut
from ..calls import State
from ..recorder import Recorder
from ..values import JsonObject, as_object, integer

# A `patch` part lists what changed in a step, but not when, so it cannot be ordered against the step's checks.
_QUIET = (
    "reasoning",
    "step-start",
    "step-finish",
    "snapshot",
    "patch",
    "file",
    "compaction",
    "subtask",
    "agent",
    "retry",
)


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out

    def feed(self, record: JsonObject) -> None:
        if "messages" in record:
            self.out.cwd = as_object(record.get("info") or record.get("session")).get("directory")
            self.out.each(record["messages"], self.message)
        elif "parts" in record:
            self.message(record)
        elif "part" in record:
            self.part(record["part"], record["part"].get("messageID"))
        elif record.get("type") != "error":
            self.out.unknown(record.get("type"), record)

    def message(self, message: JsonObject) -> None:
        info, parts = message.get("info", message), message["parts"]
        self.out.cwd = as_object(info.get("path")).get("cwd") or self.out.cwd
        self.out.model = info.get("modelID") or self.out.model
        if info["role"] == "user":
            typed = [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]
            self.out.user("\n".join(typed), human=bool(typed) or any(part["type"] == "subtask" for part in parts))
        elif info.get("summary") is not True:  # a recap for compaction claims nothing new
            for part in parts:
                self.out.read(part, lambda part: self.part(part, self.out.line))

    def part(self, part: JsonObject, reply: object) -> None:
        kind = part["type"]
        self.out.timestamp = as_object(part.get("time")).get("start")
        if kind == "text":
            if not part.get("synthetic"):
                self.out.say(part["text"], reply=reply)
        elif kind == "tool":
            self.tool(part["tool"], part["state"])
        elif kind not in _QUIET:
            self.out.unknown(f"part/{kind}", part)

    def tool(self, name: str, state: JsonObject) -> None:
        out, metadata = self.out, as_object(state.get("metadata"))
        times = as_object(state.get("time"))
        out.timestamp = times.get("start")
        out.call(name, state.get("input"), key := object())  # exporters redact `callID`
        out.timestamp = times.get("end")
        if state["status"] == "error":
            error = str(state.get("error"))
            ran = isinstance(out.action_of(key), Invoke) and "rejected permission" not in error
            out.result(key, error, state="interrupted" if "aborted" in error else "failed" if ran else "refused")
        elif state["status"] == "completed" and "exit" in metadata:
            output, code = state["output"], integer(metadata["exit"])
            cut = bool(metadata.get("truncated")) or is_cut(output)
            output = "" if output == "(no output)" else output
            ending: State = "interrupted" if code is None else "finished"
            out.result(key, output, code, ending, cut=cut, output_path=metadata.get("outputPath"))
        elif state["status"] == "completed":
            out.output(key, state.get("output") or "")
