"""Cline and Roo Code: Anthropic messages whose results, and in older versions whose calls, are plain text."""

import re

from ..bounds import is_cut
from ..calls import ResultFields
from ..recorder import Recorder
from ..values import JsonObject, as_object, between, blocks_of, texts_of
from . import chat

_TAGGED_CALL = re.compile(
    r"<(execute_command|write_to_file|replace_in_file|apply_diff|insert_content|search_and_replace|read_file|list_files"
    r"|search_files|list_code_definition_names|browser_action|use_mcp_tool|ask_followup_question|new_task"
    r"|attempt_completion)>"
)
_PARAMETERS = ("command", "cwd", "path", "content", "result", "action", "url", "message", "mode")
_HEADER = re.compile(r"\[(\w+)\b")
_FROM_THE_PERSON = ("task", "feedback", "user_message")


class Reader(chat.Reader):
    def __init__(self, out: Recorder) -> None:
        super().__init__(out)
        self.waiting: list[tuple[str, object]] = []

    def conversation(self, request: JsonObject) -> None:
        if directory := re.search(r"Working Directory: (.+)", str(request.get("system_prompt"))):
            self.out.cwd = directory[1]
        super().conversation(request)

    def other_block(self, block: JsonObject) -> bool:
        runs = block.get("content") if block.get("name") == "run_commands" else None
        if not isinstance(runs, list) or not all("query" in as_object(run) for run in runs):
            return super().other_block(block)
        self.out.results(block["tool_use_id"], [_ran(run) for run in runs])
        return True

    def call(self, name: str, arguments: object, id: object) -> None:
        self.waiting.append((name, id := id or object()))
        self.out.call(name, arguments, id)

    def assistant(self, message: JsonObject) -> None:
        self.waiting.clear()
        blocks = []
        for block in blocks_of(message.get("content")):
            blocks += _untagged(block["text"]) if block["type"] == "text" else [block]
        super().assistant(message | {"content": blocks})

    def user(self, message: JsonObject) -> None:
        blocks = blocks_of(message["content"])
        for block in blocks:
            if block["type"] != "text":
                self.other_block(block)
        texts = texts_of(blocks)
        remaining = texts[::-1]
        while remaining:
            text = remaining.pop()
            header, marked, output = text.partition("] Result:")
            if marked and (tool := _HEADER.match(header)):
                output = output.removeprefix("\n") or (remaining.pop() if remaining else "")
                self.result(tool[1], output)
                if tool[1] == "attempt_completion":  # any other result may hold the same tags by chance
                    self.person(output)
            elif text.startswith(("Tool [", "Skipping tool")) and self.waiting:
                self.out.result(self.waiting.pop(0)[1], text, state="refused")
            elif text.startswith("<user_input"):
                self.out.user(text.partition(">")[2].removesuffix("</user_input>"))
            elif text.startswith("<environment_details>"):
                directory = re.search(r"# Current Work\w+ Directory \((.{1,500}?)\) Files", text[:20_000])
                self.out.cwd = directory[1] if directory else self.out.cwd
            else:
                self.person(text)
        for block in blocks:
            if block["type"] == "tool_result" and ("attempt_completion", block.get("tool_use_id")) in self.waiting:
                self.person("\n".join(texts_of(block.get("content"))))
        if not _from_the_harness(blocks, texts):
            self.out.user("\n".join(texts))

    def person(self, text: str) -> None:
        for tag in _FROM_THE_PERSON:
            if (words := between(text, tag)) is not None:
                self.out.user(words.strip())

    def result(self, name: str, text: str) -> None:
        """Results have no ids: each answers the first open call of its tool."""
        for index, (tool, call) in enumerate(self.waiting):
            if tool == name:
                del self.waiting[index]
                self.out.output(call, text)
                return
        self.out.omit("a result answers a call that is not recorded")


def _ran(run: JsonObject) -> ResultFields:
    """Return the result of one command of `run_commands`, which succeeds only on an exit status of zero."""
    error = run.get("error") or ""
    output = run["result"].removeprefix(f"[{error}]\n").replace("\n[stderr]\n", "\n", 1)
    fields: ResultFields = {"output": output, "cut": is_cut(output)}
    if run["success"] is True:
        fields["exit_status"] = 0
    elif (code := error.removeprefix("Command exited with code ")).isdecimal():
        fields["exit_status"] = int(code)
    else:
        fields["state"] = "interrupted" if "timed out" in error or "abort" in error else "failed"
    return fields


def _untagged(text: str) -> list[JsonObject]:
    """Return text with calls written as XML, as text and call blocks."""
    if (start := text.find("<thinking>")) >= 0 and (end := text.rfind("</thinking>")) > start:
        text = text[:start] + text[end + len("</thinking>") :]
    blocks: list[JsonObject] = []
    start = 0
    while (call := _TAGGED_CALL.search(text, start)) and (end := text.find(f"</{call[1]}>", call.end())) >= 0:
        body = text[call.end() : end]
        arguments = {key: value.strip("\n") for key in _PARAMETERS if (value := between(body, key)) is not None}
        blocks += [{"type": "text", "text": text[start : call.start()]}]
        blocks += [{"type": "tool_use", "name": call[1], "input": arguments}]
        start = end + len(call[0]) + 1
    return [*blocks, {"type": "text", "text": text[start:]}]


def _from_the_harness(blocks: list[JsonObject], texts: list[str]) -> bool:
    """Return whether a user message is in one of the harness's own forms. Current versions send a prompt as it is."""
    tagged = any(text.lstrip().startswith(("<", "[", "Tool [")) for text in texts)
    return tagged or any(block["type"] == "tool_result" for block in blocks)
