"""mini-swe-agent: chat messages with one tool, called natively or written as a fenced block."""

import re

from ..bounds import is_cut
from ..recorder import Recorder
from ..values import JsonObject, as_object, first, text_of
from . import chat

_FENCE = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\n")
_MARKER = r"(?:COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT)"


class Reader(chat.Reader):
    def __init__(self, out: Recorder) -> None:
        super().__init__(out)
        self.fenced: object = None
        self.submitting: object = None
        self.prompted = False

    def conversation(self, request: JsonObject) -> None:
        config = as_object(as_object(request.get("info")).get("config"))
        self.out.cwd = as_object(config.get("environment")).get("cwd")
        self.out.model = as_object(config.get("model")).get("model_name")
        super().conversation(request)

    def message(self, message: JsonObject) -> None:
        extra = as_object(message.get("extra"))
        self.out.timestamp = extra.get("timestamp") or self.out.timestamp
        if message["role"] == "exit":
            self.submitted(extra.get("exit_status") == "Submitted")
        elif not self.observation(message):
            super().message(message)

    def item(self, item: JsonObject) -> None:
        if item.get("type") == "function_call":
            self.call(item["name"], item.get("arguments"), item.get("call_id") or item.get("id"))
        elif not self.observation(item):
            super().item(item)

    def observation(self, message: JsonObject) -> bool:
        """Read the result that the harness keeps beside what the model saw, or return False if there is none."""
        extra = as_object(message.get("extra"))
        if not isinstance(extra.get("raw_output"), str) or extra.get("returncode", -1) < 0:
            return False
        call, self.fenced = first(message, ("tool_call_id", "call_id")) or self.fenced, None
        self.out.result(call, extra["raw_output"], extra["returncode"], cut=is_cut(extra["raw_output"]))
        return True

    def assistant(self, message: JsonObject) -> None:
        prose, *fenced = _FENCE.split(text_of(message.get("content")))
        if message.get("tool_calls") or len(fenced) != 1:  # the harness runs exactly one block, or none
            super().assistant(message)
            return
        self.out.say(prose.strip().removeprefix("THOUGHT:").strip())
        self.fenced = object()
        self.call("bash", {"command": fenced[0].partition("\n```")[0]}, self.fenced)

    def call(self, name: str, arguments: object, id: object) -> None:
        command = str(as_object(arguments).get("command")).strip()
        if all(map(_is_plumbing, command.split("&&"))) and re.search(_MARKER, command):
            name, arguments = "submit", {}
        self.submitting = id if name != "submit" and re.search(_MARKER, command) else None
        super().call(name, arguments, id)

    def user(self, message: JsonObject) -> None:
        text = text_of(message["content"])
        call, self.fenced = self.fenced, None
        if call is None:
            self.out.user(text, human=not self.prompted or text.startswith("The user added a new task"))
            self.prompted = True
        elif self.submitting is not None and not text.startswith(("<returncode>", "{")):
            self.submitted(True)
        else:
            self.out.output(call, text)

    def submitted(self, accepted: bool) -> None:
        """A command that both works and submits has no result of its own, but is accepted only if it exits zero."""
        if accepted and self.submitting is not None:
            self.out.result(self.submitting, "", 0, cut=True)
            self.out.finish()


def _is_plumbing(command: str) -> bool:
    return bool(re.fullmatch(r"\s*+(?:echo|git add|git diff|cat|cd) [^&|;<>`$\n]*+", command))
