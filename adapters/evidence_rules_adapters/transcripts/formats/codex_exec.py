"""`codex exec --json` and the Codex SDK's event stream."""

from evidence_rules.events import Edit

from ..bounds import is_cut
from ..recorder import Recorder
from ..values import JsonObject, as_object, string, text_of

_BOOKKEEPING = ("thread.started", "item.updated", "error")
_QUIET_ITEMS = ("reasoning", "todo_list", "web_search", "error")


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.started: set[object] = set()

    def feed(self, record: JsonObject) -> None:
        kind = record.get("type")
        if kind in ("item.started", "item.completed"):
            self.item(record["item"], completed=kind == "item.completed")
        elif kind == "turn.started":
            self.started.clear()
            self.out.user("")  # the prompt is not in the stream, but each turn has one
        elif kind in ("turn.completed", "turn.failed"):
            self.out.stop()
        elif kind not in _BOOKKEEPING:
            self.out.unknown(kind, record)

    def item(self, item: JsonObject, *, completed: bool) -> None:
        kind, id = item.get("type") or item["item_type"], item["id"]
        if kind in ("agent_message", "assistant_message"):
            if completed:
                self.out.say(item["text"])
        elif kind in ("command_execution", "file_change", "mcp_tool_call", "collab_tool_call"):
            if id not in self.started:
                self.start(kind, item)
                self.started.add(id)
            if completed:
                self.started.discard(id)
                (self.agents_ended if kind == "collab_tool_call" else self.end)(item)
        elif kind not in _QUIET_ITEMS:
            self.out.unknown(f"item/{kind}", item)

    def start(self, kind: str, item: JsonObject) -> None:
        out = self.out
        out.carry_on()
        if kind == "command_execution":
            out.call("shell", item, item["id"])
        elif kind == "file_change":
            out.start([tuple(map(_edit, item["changes"]))], item["id"])
        elif kind == "mcp_tool_call":
            out.call(f"mcp__{item['server']}__{item['tool']}", item.get("arguments"), item["id"])
        elif item.get("tool") == "send_input":
            out.follow_up(item["id"], _receiver(item), item.get("prompt"))
        elif item.get("tool") == "spawn_agent":
            out.call("spawn_agent", {"prompt": item.get("prompt")}, item["id"])
        else:
            out.ignore(item["id"])

    def agents_ended(self, item: JsonObject) -> None:
        out, states = self.out, as_object(item.get("agents_states"))
        if item.get("tool") == "spawn_agent":
            out.result(
                item["id"], state="refused" if item.get("status") == "failed" else "running", task=_receiver(item)
            )
        elif item.get("tool") == "wait" and not item.get("receiver_thread_ids") and out.tasks:
            # This kind of wait does not say whom it heard from, and a further task is not in the stream at all.
            if not any(task.running for task in out.tasks.values()):
                out.follow_up(object(), next(reversed(out.tasks)), "")
            out.answer(next(task for task in out.tasks.values() if task.running))
        for agent, state in states.items():
            if agent in out.tasks and state["status"] not in ("pending_init", "running"):
                out.answer(out.tasks[agent], state.get("message") or "")

    def end(self, item: JsonObject) -> None:
        output = item.get("aggregated_output") or text_of(as_object(item.get("result")).get("content"))
        code, status = item.get("exit_code"), item.get("status")
        if status == "declined":
            self.out.result(item["id"], state="refused")
        elif status == "in_progress" or (code or 0) < 0:
            self.out.result(item["id"], output, state="running" if status == "in_progress" else "interrupted")
        else:
            self.out.result(
                item["id"], output, code, "failed" if status == "failed" else "finished", cut=is_cut(output)
            )


def _receiver(item: JsonObject) -> str:
    return str((item.get("receiver_thread_ids") or [item["id"]])[0])


def _edit(change: JsonObject) -> Edit:
    path, kind = string(change["path"]), change.get("kind")
    return Edit(path, "create" if kind == "add" else "delete" if kind == "delete" else "update")
