"""pi's sessions and JSON stream. OpenClaw writes the same records, but flags no failed command."""

from ..recorder import Recorder
from ..values import QUIET_BLOCKS, JsonObject, as_object, blocks_of, text_of

_BOOKKEEPING = frozenset(
    """model_change thinking_level_change compaction branch_summary custom label session_info agent_start agent_end
    turn_start turn_end message_start message_update tool_execution_start tool_execution_update tool_execution_end
    auto_compaction_start auto_compaction_end auto_retry_start auto_retry_end""".split()  # noqa: SIM905
)


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out

    def feed(self, record: JsonObject) -> None:
        kind = record.get("type")
        if kind == "session":
            self.out.cwd = record.get("cwd")
        elif kind in ("message", "message_end"):
            self.message(record["message"])
        elif kind == "custom_message":
            self.out.user(text_of(record.get("content")), human=False)
        elif kind not in _BOOKKEEPING:
            self.out.unknown(kind, record)

    def message(self, message: JsonObject) -> None:
        out, role = self.out, message["role"]
        out.timestamp = out.timestamp or message.get("timestamp")
        if role in ("user", "custom"):
            out.user(text_of(message["content"]), human=role == "user")
        elif role == "assistant":
            self.assistant(message)
        elif role == "toolResult":
            self.result(message)
        elif role == "bashExecution":
            key = out.user_command(message["command"])
            cut = bool(message.get("truncated"))
            if message.get("cancelled"):
                out.result(key, message["output"], state="interrupted", cut=cut)
            else:
                out.result(key, message["output"], message.get("exitCode"), cut=cut)
        else:
            out.unknown(f"role/{role}", message)

    def assistant(self, message: JsonObject) -> None:
        # The calls of a reply that was broken off are never run.
        broken_off, reply = message.get("stopReason") in ("aborted", "error"), object()
        self.out.model = message.get("model")
        for block in blocks_of(message["content"]):
            if block["type"] == "text":
                self.out.say(block["text"], final=not broken_off, reply=reply)
            elif block["type"] == "toolCall":
                self.out.call(block["name"], block.get("arguments"), block["id"])
                if broken_off:
                    self.out.result(block["id"], state="refused")
            elif block["type"] not in QUIET_BLOCKS:
                self.out.unknown(f"block/{block['type']}", block)

    def result(self, message: JsonObject) -> None:
        failed, code = bool(message.get("isError")), as_object(message.get("details")).get("exitCode")
        if message.get("toolName") == "bash" and not failed:
            code = code or 0  # pi's own tool flags every other exit status
        self.out.output(message["toolCallId"], text_of(message.get("content")), failed=failed, exit_status=code)
