"""Turns a story into events."""

from collections.abc import Iterable, Iterator

from evidence_rules.events import (
    Action,
    AssistantMessage,
    Delegate,
    Edit,
    Event,
    Invoke,
    Omitted,
    Shell,
    ToolCall,
    ToolResult,
    UserMessage,
    View,
)
from evidence_rules.testing.notation import StoryError, parse_steps, tool_arguments
from evidence_rules.testing.steps import MESSAGES, Step

ROOT = "/repo"


class Story(tuple[Step, ...]):
    """Steps in order, from text, builders or both. It prints as text that can be pasted back."""

    __slots__ = ()

    def __new__(cls, *parts: str | Step | Iterable[Step]) -> "Story":
        if len(parts) == 1 and isinstance(parts[0], str):
            return super().__new__(cls, parse_steps(parts[0]))
        # Going through the text checks built steps too, and gives each its line.
        texts = (str(part) if isinstance(part, str | Step) else "\n".join(map(str, part)) for part in parts)
        return cls("\n".join(filter(None, (text.strip() for text in texts))))

    @property
    def events(self) -> list[Event]:
        return list(_events(self))

    def __str__(self) -> str:
        return "\n".join(map(str, self))

    def __repr__(self) -> str:
        return f"Story({self.quoted()})"

    def quoted(self) -> str:
        """As a Python string literal."""
        text = str(self).replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
        return '"""\n' + "".join(f"    {line}\n" for line in text.split("\n")) + '"""'


def story(*parts: str | Step | Iterable[Step]) -> list[Event]:
    """The events of a story, in a project at /repo. Each has the line of its step."""
    return Story(*parts).events


def _events(steps: Story) -> Iterator[Event]:
    running: list[str] = []
    agent: str | None = None
    report: list[ToolResult] = []  # a subagent's, which comes after its own calls
    for at, step in enumerate(steps):
        line = step.line
        if not step.delegated:
            yield from report
            report = []
        elif agent is None:
            raise StoryError(f"line {line}: `sub` has no `agent` before it")
        if step.verb in (*MESSAGES, "gap"):
            yield _message_or_gap(step, steps[at + 1 : at + 2])
        elif step.verb == "finish":
            if not running:
                raise StoryError(f"line {line}: `finish` has nothing `running` before it")
            yield _result(step, running.pop(0))
        else:
            id = f"call-{line}"
            yield ToolCall(_action(step), id, ROOT, agent if step.delegated else None, line=line)
            results = [] if step.state == "lost" else [_result(step, id)]
            if step.state == "running":
                running.append(id)
            if step.verb == "agent" and not step.delegated:
                agent, report = id, results
            else:
                yield from results
    yield from report


def _message_or_gap(step: Step, following: tuple[Step, ...]) -> Event:
    if step.verb == "say":
        is_final = not following or following[0].verb in ("user", "hook")
        return AssistantMessage(step.text, final=is_final, line=step.line)
    if step.verb == "gap":
        return Omitted(step.text, line=step.line) if step.text else Omitted(line=step.line)
    return UserMessage(step.text, human=step.verb == "user", line=step.line)


def _action(step: Step) -> Action:
    if step.verb in ("$", "PS>"):
        return Shell(step.text, "posix" if step.verb == "$" else "powershell")
    if step.verb == "screenshot":
        return View(step.text, "screenshot")
    first, _, rest = step.text.partition(" ")
    if step.verb == "tool":
        return Invoke(first, tool_arguments(step))
    if step.verb == "agent":
        return Delegate(rest or "Follow up on the change.", first)
    return _on_file(step, step.text if step.text.startswith("/") else f"{ROOT}/{step.text}")


def _on_file(step: Step, path: str) -> Action:
    if step.verb in ("read", "view"):
        return View(path, "file" if step.verb == "read" else "image")
    if step.verb == "write":
        return Edit(path, "create", new="x\n" if step.new is None else step.new)
    if step.verb == "delete":
        return Edit(path, "delete")
    if step.old is None and step.new is None:
        return Edit(path, old="a - b", new="a + b")
    return Edit(path, old=step.old or "", new=step.new or "")


def _result(step: Step, id: str) -> ToolResult:
    if step.verb == "refused" or step.state == "denied":
        return ToolResult(id, step.output, state="refused", line=step.line)
    if step.state == "running" or step.state == "interrupted":
        return ToolResult(id, step.output, state=step.state, cut=step.cut, line=step.line)
    status = step.exit if step.verb in ("$", "PS>", "finish") else None
    return ToolResult(id, step.output, status, "failed" if step.exit else "finished", step.cut, line=step.line)
