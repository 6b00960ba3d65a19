"""`claude -p --output-format stream-json` and the Agent SDK: Claude Code's messages in another envelope."""

from evidence_rules.events import Delegate

from ..values import JsonObject, as_object
from . import claude_code

_BOOKKEEPING = frozenset(
    """stream_event rate_limit_event tool_progress tool_use_summary auth_status prompt_suggestion keep_alive
    control_request control_response control_cancel_request""".split()  # noqa: SIM905
)


class Reader(claude_code.Reader):
    def feed(self, record: JsonObject) -> None:
        kind = record.get("type")
        if kind == "assistant" or kind == "user":
            parent = record.get("parent_tool_use_id")
            self.conversation(record, self.delegate_id(parent) if parent else None)
        elif kind == "result":
            self.out.stop()  # its text repeats the last message
        elif kind == "system":
            self.system(record)
        elif kind not in _BOOKKEEPING:
            self.out.unknown(kind, record)

    def system(self, record: JsonObject) -> None:
        subtype = record.get("subtype")
        if subtype == "init":
            self.out.cwd = record.get("cwd")
            self.version = record.get("claude_code_version") or self.version
        elif subtype == "task_notification":
            summary = record.get("summary") or ""
            is_subagent = isinstance(getattr(self.out.tasks.get(str(record["task_id"])), "action", None), Delegate)
            report = as_object(record.get("handback_report")).get("text") or summary
            self.task_ended(record["task_id"], record.get("status"), summary, report if is_subagent else "")
        elif subtype == "task_updated":
            self.task_ended(record["task_id"], record["patch"].get("status"))
