"""Items of OpenAI's Responses API, which are also the core of a Codex rollout."""

from collections.abc import Callable

from ..calls import ResultFields
from ..recorder import Recorder
from ..values import JsonObject, string, text_of

_QUIET = frozenset(
    """reasoning web_search_call file_search_call tool_search_call tool_search_output image_generation_call
    code_interpreter_call mcp_list_tools mcp_approval_request mcp_approval_response ghost_snapshot compaction
    compaction_summary item_reference additional_tools""".split()  # noqa: SIM905
)
# Built-in tools: the item's type -> the tool that it amounts to, and the key that holds its arguments.
_BUILT_IN_CALLS = {
    "local_shell_call": ("shell", "action"),
    "shell_call": ("shell", "action"),
    "apply_patch_call": ("apply_patch", None),
    "computer_call": ("screenshot", "action"),
}
_OUTPUTS = ("function_call_output", "custom_tool_call_output", *(f"{call}_output" for call in _BUILT_IN_CALLS))


def read_item(item: JsonObject, out: Recorder, answer: Callable[[object, str], None]) -> None:
    """Report one item. `answer` is given a call's id and the text of its output."""
    kind, call = item.get("type") or "message", item.get("call_id") or item.get("id")
    if kind == "message":
        _read_message(item, out)
    elif kind in ("function_call", "custom_tool_call"):
        out.call(_tool_name(item), item.get("arguments") or item.get("input"), call)
    elif kind in _BUILT_IN_CALLS:
        name, key = _BUILT_IN_CALLS[kind]
        out.call(name, item[key] if key else item, call)
    elif kind == "shell_call_output":
        out.results(call, [_shell_result(run) for run in item["output"]])
    elif kind in _OUTPUTS and item.get("status") == "failed":
        out.result(call, text_of(item.get("output")), state="failed")
    elif kind in _OUTPUTS:
        answer(call, "" if kind == "computer_call_output" else text_of(item.get("output")))
    elif kind == "mcp_call":
        out.call(f"mcp__{item.get('server_label')}__{item['name']}", item.get("arguments"), call)
        out.result(call, text_of(item.get("output")), state="failed" if item.get("error") else "finished")
    elif kind not in _QUIET:
        out.unknown(f"item/{kind}", item)


def _read_message(item: JsonObject, out: Recorder) -> None:
    if item["role"] == "assistant":
        out.say(text_of(item["content"]), final=item.get("phase") != "commentary")
    elif item["role"] == "user":
        out.user(text_of(item["content"]))


def _tool_name(item: JsonObject) -> str:
    namespace = item.get("namespace") or ""
    return f"{namespace.rstrip('_')}__{item['name']}" if namespace.startswith("mcp") else string(item["name"])


def _shell_result(run: JsonObject) -> ResultFields:
    output = "\n".join(filter(None, (run.get("stdout"), run.get("stderr"))))
    if run["outcome"]["type"] == "timeout":
        return {"output": output, "state": "interrupted"}
    return {"output": output, "exit_status": run["outcome"]["exit_code"]}
