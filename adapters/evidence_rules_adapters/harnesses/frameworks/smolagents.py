"""smolagents. Its checks of a final answer cannot see the step that gave it, so the agent is wrapped."""

from collections.abc import Callable
from typing import Any, Unpack

from smolagents import ActionStep, CodeAgent, FinalAnswerStep, MultiStepAgent, ToolCall, ToolOutput

from evidence_rules import Gate

from ...transcripts import Recorder, Tool
from ...transcripts.values import JsonObject
from ..guard import Guard, GuardOptions
from .outputs import words_of

_LAST_VALUE = "Last output from code snippet:\n"


class GatedAgent:
    """Runs a `CodeAgent` or a `ToolCallingAgent`, and sends it back when its final answer is not backed."""

    def __init__(self, agent: MultiStepAgent, gate: Gate | None = None, **options: Unpack[GuardOptions]) -> None:
        self.agent, self.gate, self.options = agent, gate or Gate(), options
        self.guard: Guard | None = None

    def run(self, task: str, *, reset: bool = True, **arguments: Any) -> Any:
        """Return the answer of `agent.run`, run again with the feedback for as long as the policy says."""
        if reset or self.guard is None:
            subagents = [Tool(name, "delegate") for name in self.agent.managed_agents]
            options: GuardOptions = self.options | {"tools": [*subagents, *self.options.get("tools", ())]}
            self.guard = Guard(self.gate, adapter=_Steps(self.agent), harness="smolagents", **options)
        while True:
            self.guard.feed({"task": task})
            answer = self._one_run(self.guard, task, reset=reset, **arguments)
            step = self.guard.review(words_of(answer if isinstance(answer, dict | list) else str(answer)))
            if step.action != "retry":
                return answer
            task, reset, arguments = step.feedback, False, {"max_steps": arguments.get("max_steps")}

    def _one_run(self, guard: Guard, task: str, **arguments: Any) -> Any:
        answer, unanswered = None, []
        for event in self.agent.run(task, stream=True, **arguments):
            if isinstance(event, ToolCall) and event.name != "final_answer":
                unanswered.append(event.id)
                guard.feed({"id": event.id, "name": event.name, "arguments": event.arguments})
            elif isinstance(event, ToolOutput) and event.id in unanswered:
                unanswered.remove(event.id)
                guard.feed({"id": event.id, "text": event.observation})
            elif isinstance(event, ActionStep):
                if len(unanswered) == 1:  # of several, the error does not say which it is from
                    guard.feed({"id": unanswered[0], **self._ending(event)})
                unanswered = []
            elif isinstance(event, FinalAnswerStep):
                answer = event.output
        return answer

    @staticmethod
    def _ending(step: ActionStep) -> JsonObject:
        """Return the result of a snippet, or of a tool that raised."""
        logs, _, value = (step.observations or "").removeprefix("Execution logs:\n").partition(_LAST_VALUE)
        if step.error:
            return {"output": f"{logs}{step.error}", "state": "failed"}
        is_shown = value != "None" and not step.is_final_answer
        return {"output": logs + value if is_shown else logs, "exit_status": 0}


class _Steps:
    """The adapter for what `GatedAgent` feeds its guard."""

    def __init__(self, agent: MultiStepAgent) -> None:
        tools = agent.tools | agent.managed_agents if isinstance(agent, CodeAgent) else {}
        self.functions = {name: list(tool.inputs) for name, tool in tools.items() if name != "final_answer"}

    def recognises(self, record: JsonObject) -> bool:
        return False

    def reader(self, out: Recorder) -> Callable[[JsonObject], None]:
        out.functions |= self.functions

        def feed(record: JsonObject) -> None:
            if "task" in record:
                out.user(record["task"])
            elif "name" in record:
                out.call(record["name"], record["arguments"], record["id"])
            elif "text" in record:
                out.output(**record)
            else:
                out.result(**record)

        return feed
