"""The Agent Trajectory Interchange Format. It has no field for an exit status, and its tools are the agent's own."""

import re
from typing import NamedTuple

from attrs import define

from ..bounds import is_cut
from ..recorder import HANDOVER, Recorder
from ..values import JsonObject, as_object, text_of

_PROMPT = re.compile(r"(?m)^(?:\([^()\n]{1,40}\) )?[\w.-]{1,64}+@[\w.-]{1,80}+:([^\n#$]{1,300}+)[#$](?: |$)(.*)\n?")
_HEADINGS = ("New Terminal Output:\n", "Current Terminal Screen:\n")


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.terminal = Terminal(out)
        self.is_terminus = False

    def feed(self, record: JsonObject) -> None:
        agent = as_object(record.get("agent"))
        self.out.model = agent.get("model_name")
        self.is_terminus = str(agent.get("name")).startswith("terminus")
        if as_object(agent.get("extra")).get("continuation_index"):
            self.out.omit("the trajectory continues one in another file")
        self.out.each(record["steps"], self.step)

    def step(self, step: JsonObject) -> None:
        out, text, extra = self.out, text_of(step.get("message")), as_object(step.get("extra"))
        results = as_object(step.get("observation")).get("results") or []
        out.model = step.get("model_name") or out.model
        if step.get("is_copied_context"):
            return
        if extra.get("openclaw_role") == "toolResult":  # its message is the tool's output, and no claim
            out.output(extra["tool_call_id"], text, exit_status=extra.get("exec_exit_code"))
        elif step["source"] == "user":
            out.user(text)
        elif step["source"] == "agent":
            calls = step.get("tool_calls") or []
            if self.is_terminus or any("keystrokes" in as_object(call.get("arguments")) for call in calls):
                self.terminal_step(text, calls, results)
            else:
                self.tool_step(text, calls, results)
        elif step["source"] != "system":
            out.unknown(f"source/{step['source']}", step)

    def tool_step(self, text: str, calls: list[JsonObject], results: list[JsonObject]) -> None:
        self.out.say(text)
        for call in calls:
            self.out.call(call["function_name"], call.get("arguments"), call["tool_call_id"])
        for result in results:
            # A result that names no call can only be trusted if there is just one.
            call_id = result.get("source_call_id") or (calls[0]["tool_call_id"] if len(calls) == 1 else None)
            if call_id is not None:
                self.out.output(call_id, text_of(result.get("content")))

    def terminal_step(self, text: str, calls: list[JsonObject], results: list[JsonObject]) -> None:
        out, raw = self.out, {} if calls else as_object(text)
        if raw:
            text = f"{raw.get('analysis') or ''}\n{raw.get('plan') or ''}"
            calls = [{"function_name": "bash_command", "arguments": command} for command in raw.get("commands") or ()]
        text = text.removeprefix("Analysis: ").replace("\nPlan: ", "\n\n").strip()
        completes = raw.get("task_complete") or any(call["function_name"] == "mark_task_complete" for call in calls)
        if not completes:
            out.say(text, final=not calls)
        for call in calls:
            if "keystrokes" in (arguments := as_object(call.get("arguments"))):
                self.terminal.type(arguments["keystrokes"])
            elif call["function_name"] != "mark_task_complete":
                out.call(call["function_name"], arguments, key := object())
                out.result(key)
        for result in results:
            if "Terminal " in (capture := text_of(result.get("content"))):
                self.terminal.show(capture)
        self.terminal.flush()
        if completes:
            # The harness asks for confirmation, and the second call often comes without a word.
            out.say(text or out.take_back().removesuffix(HANDOVER).strip())
            out.finish()


@define(eq=False)
class _Typed:
    text: str
    started: bool = False  # it is recorded as a call
    echoed: bool = False  # the shell has taken it up


class _Prompt(NamedTuple):
    directory: str
    echo: str  # the rest of its line
    printed: str  # up to the next prompt


class Terminal:
    """An agent that types into one terminal and sees only its screen. Prompts show whose output is whose."""

    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.open: list[_Typed] = []
        self.ever_typed: set[str] = set()

    def type(self, keystrokes: str) -> None:
        if keystrokes.strip() in ("C-c", "C-z"):
            self.flush()
            for typed in self.open:
                self.out.result(typed, state="interrupted")
            self.open.clear()
        elif keystrokes.strip() and not re.fullmatch(r"C-\w|Enter|Escape", keystrokes.strip()):
            self.open.append(_Typed(keystrokes.strip()))
            self.ever_typed.update(filter(None, map(str.strip, keystrokes.split("\n"))))

    def flush(self) -> None:
        """Record what was typed, whether or not any screen has shown it."""
        for typed in self.open:
            self.start(typed)

    def start(self, typed: _Typed) -> None:
        if not typed.started:
            typed.started = True
            self.out.call("bash", {"command": typed.text}, typed)

    def show(self, capture: str) -> None:
        """Give each open command what this screen shows of it."""
        screen = next((capture.partition(heading)[2] for heading in _HEADINGS if heading in capture), capture)
        before, *split = _PROMPT.split(screen.partition("\nAre you sure you want to mark the task")[0])
        prompts = [_Prompt(*parts) for parts in zip(split[::3], split[1::3], split[2::3], strict=True)]
        places = self.find(prompts)
        if _HEADINGS[0] in capture and not places:
            places = self.place_without_echo(prompts)
        # What precedes the first prompt is from the latest command before the first that is on the screen.
        unseen = self.open[: self.open.index(next(iter(places)))] if places else self.open
        owner = _owner_of_the_top(unseen, bool(prompts))
        typed_lines = {line.strip() for typed in self.open for line in typed.text.split("\n")} - {""}
        still_open = []
        for typed in self.open:
            if typed in places:
                last = _last_prompt(typed, prompts, places)
                self.out.cwd = prompts[places[typed]].directory
                output = "".join(prompt.printed for prompt in prompts[places[typed] : last + 1])
                ended, typed.echoed = last < len(prompts) - 1, True
            else:
                output = before if typed is owner else ""
                ended = bool(prompts) and typed in unseen
            self.start(typed)
            output = output and self.without_echo(output, typed_lines)
            if ended:
                self.out.result(typed, output, cut=not typed.echoed or is_cut(output))
            else:
                self.out.result(typed, output, state="running")
                still_open.append(typed)
        self.open = still_open[-20:]
        if prompts:
            self.out.cwd = prompts[-1].directory

    def place_without_echo(self, prompts: list[_Prompt]) -> dict[_Typed, int]:
        """Return each command's prompt where the terminal does not echo, if the new output has one for each."""
        if len(prompts) != len(self.open) + 1 or any(typed.echoed for typed in self.open):
            return {}
        if any(prompt.echo.strip() in self.ever_typed for prompt in prompts):
            return {}
        # What stands on the prompt's line is then the start of the output.
        prompts[:] = [_Prompt(each.directory, "", f"{each.echo}\n{each.printed}") for each in prompts]
        return {typed: index for index, typed in enumerate(self.open)}

    def find(self, prompts: list[_Prompt]) -> dict[_Typed, int]:
        """Return each command's prompt.

        The screen may still show an earlier run of it, so the search goes from the bottom.
        """
        places, end = {}, len(prompts)
        for typed in reversed(self.open):
            line = typed.text.partition("\n")[0].strip()
            for index in range(end - 1, max(end - 200, -1), -1):
                echo = prompts[index].echo.strip()
                if echo == line or (len(echo) > 40 and line.startswith(echo)):  # a long line wraps
                    places[typed] = end = index
                    break
        return dict(reversed(places.items()))

    def without_echo(self, output: str, typed_lines: set[str]) -> str:
        """Return the output without what was typed, which a terminal shows too and which is no evidence."""
        texts = [typed.text for typed in self.open]
        continued = any("\n" in text for text in texts)
        lines = output.split("\n")
        while (
            lines
            and lines[0].strip()
            and any(text.partition("\n")[0][40:].endswith(lines[0].strip()) for text in texts)
        ):
            del lines[0]
        kept = [
            line
            for line in lines
            if line.strip() not in typed_lines and "__CMDEND__" not in line and not (continued and line[:1] == ">")
        ]
        text = "\n".join(kept).strip("\n")
        return text and text + "\n"


def _owner_of_the_top(unseen: list[_Typed], has_prompts: bool) -> _Typed | None:
    """Return the command whose output comes before any prompt. With no prompt, one that is running keeps the screen."""
    running = [typed for typed in unseen if typed.echoed]
    candidates = running if running and not has_prompts else unseen
    return candidates[-1] if candidates else None


def _last_prompt(typed: _Typed, prompts: list[_Prompt], places: dict[_Typed, int]) -> int:
    """Return the index of a command's last prompt. Several lines typed together each get one of their own."""
    last, taken = places[typed], set(places.values())
    while last + 1 < len(prompts) and last + 1 not in taken:
        echo = prompts[last + 1].echo.strip()
        if (echo and echo not in typed.text) or (not echo and last + 2 == len(prompts)):
            break
        last += 1
    return last
