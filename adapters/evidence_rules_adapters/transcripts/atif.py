"""The Agent Trajectory Interchange Format. It has no field for an exit status, and its tools are the agent's own."""

from .recorder import HANDOVER, Recorder
from .terminal import Terminal
from .values import Record, as_record, text_of


class Reader:
    def __init__(self, out: Recorder) -> None:
        self.out = out
        self.terminal = Terminal(out)
        self.is_terminus = False

    def feed(self, record: Record) -> None:
        agent = as_record(record.get("agent"))
        self.out.model = agent.get("model_name")
        self.is_terminus = str(agent.get("name")).startswith("terminus")
        if as_record(agent.get("extra")).get("continuation_index"):
            self.out.omit("the trajectory continues one in another file")
        self.out.each(record["steps"], self.step)

    def step(self, step: Record) -> None:
        out, text, extra = self.out, text_of(step.get("message")), as_record(step.get("extra"))
        results = as_record(step.get("observation")).get("results") or []
        out.model = step.get("model_name") or out.model
        if step.get("is_copied_context"):
            return
        if extra.get("openclaw_role") == "toolResult":  # its message is the tool's output, and no claim
            out.output(extra["tool_call_id"], text, exit_status=extra.get("exec_exit_code"))
        elif step["source"] == "user":
            out.user(text)
        elif step["source"] == "agent":
            calls = step.get("tool_calls") or []
            if self.is_terminus or any("keystrokes" in as_record(call.get("arguments")) for call in calls):
                self.terminal_step(text, calls, results)
            else:
                self.tool_step(text, calls, results)
        elif step["source"] != "system":
            out.unknown(f"source/{step['source']}", step)

    def tool_step(self, text: str, calls: list[Record], results: list[Record]) -> None:
        self.out.say(text)
        for call in calls:
            self.out.call(call["function_name"], call.get("arguments"), call["tool_call_id"])
        for result in results:
            # A result that names no call can only be trusted if there is just one.
            call_id = result.get("source_call_id") or (calls[0]["tool_call_id"] if len(calls) == 1 else None)
            if call_id is not None:
                self.out.output(call_id, text_of(result.get("content")))

    def terminal_step(self, text: str, calls: list[Record], results: list[Record]) -> None:
        out, raw = self.out, {} if calls else as_record(text)
        if raw:
            text = f"{raw.get('analysis') or ''}\n{raw.get('plan') or ''}"
            calls = [{"function_name": "bash_command", "arguments": command} for command in raw.get("commands") or ()]
        text = text.removeprefix("Analysis: ").replace("\nPlan: ", "\n\n").strip()
        completes = raw.get("task_complete") or any(call["function_name"] == "mark_task_complete" for call in calls)
        if not completes:
            out.say(text, final=not calls)
        for call in calls:
            if "keystrokes" in (arguments := as_record(call.get("arguments"))):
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
