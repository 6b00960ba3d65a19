"""mini-swe-agent: an agent whose submission goes through the gate."""

from typing import Any, Unpack

from minisweagent import Environment, Model
from minisweagent.agents.default import DefaultAgent
from minisweagent.exceptions import Submitted

from evidence_rules import Gate

from ..guard import Guard, GuardOptions


class GatedAgent(DefaultAgent):  # type: ignore[misc, unused-ignore]
    """Use in place of `DefaultAgent`. `config` holds that class's own keyword arguments."""

    def __init__(
        self,
        model: Model,
        env: Environment,
        gate: Gate | None = None,
        *,
        config: dict[str, Any],
        **options: Unpack[GuardOptions],
    ) -> None:
        super().__init__(model, env, **config)
        self.gate, self.options = gate or Gate(), options

    def run(self, task: str = "", **variables: Any) -> Any:
        options: GuardOptions = self.options.copy()
        if cwd := getattr(self.env.config, "cwd", None):
            options.setdefault("cwd", cwd)
        self.guard = Guard(self.gate, adapter="mini_swe_agent", harness="mini-swe-agent", **options)
        self._fed = 0
        return super().run(task, **variables)

    def execute_actions(self, message: dict[str, Any]) -> Any:
        """Return the results. Unlike `DefaultAgent`, it keeps those of the step that submits, as the work may go on."""
        outputs, submission = [], None
        for action in message.get("extra", {}).get("actions", []):
            try:
                outputs.append(self.env.execute(action))
            except Submitted as submitted:
                submission = submitted
                outputs.append({"output": submitted.messages[0]["content"], "returncode": 0, "exception_info": ""})
                break
        added = self.add_messages(*self.model.format_observation_messages(message, outputs, self.get_template_vars()))
        if submission is None:
            return added
        self.guard.feed(self.messages[self._fed :], submission.messages)
        self._fed = len(self.messages)
        step = self.guard.review()
        if step.action != "retry":
            raise submission
        return added + self.add_messages(self.model.format_message(role="user", content=step.feedback))
