"""The steps that a story is made of, and their builders. `str(step)` is the step in the notation."""

from typing import Literal, TypeAlias

from attrs import field, frozen

State: TypeAlias = Literal["finished", "lost", "running", "interrupted", "denied"]
MESSAGES = ("say", "user", "hook")


@frozen
class Step:
    """One line of a story with the lines that qualify it. `verb` is its first word, such as "edit" or "$"."""

    verb: str
    text: str = ""
    output: str = ""
    exit: int | None = 0  # None where no status is recorded
    state: State = "finished"
    cut: bool = False
    old: str | None = None
    new: str | None = None
    delegated: bool = False  # a recorded call of the latest subagent
    line: int = field(default=0, eq=False)

    def __str__(self) -> str:
        first, *more = self.text.split("\n")
        first = first.replace("\\n", "\\\\n") if self.verb in MESSAGES else first
        output = self.output.replace("\\e", "\\\\e").replace("\x1b", "\\e")
        lines = [f"{'sub ' * self.delegated}{self.verb} {first}".rstrip(), *(f"> {line}" for line in more)]
        for mark, text in (("-", self.old), ("+", self.new), ("|", output or None)):
            lines += [] if text is None else [f"{mark} {line}" if line else mark for line in text.split("\n")]
        if self.exit != 0:
            lines.append(f"exit {'?' if self.exit is None else self.exit}")
        if self.state != "finished":
            lines.append(self.state)
        if self.cut:
            lines.append("cut")
        return "\n".join(lines)


def run(command: str, output: str = "", *, exit: int | None = 0, state: State = "finished") -> Step:
    """A shell command. `exit=None` is a result with no recorded status, and `state="lost"` no result at all."""
    return Step("$", command, output, exit, state)


def edit(path: str, *, old: str | None = None, new: str | None = None) -> Step:
    """A change to a file that exists."""
    return Step("edit", path, old=old, new=new)


def write(path: str, content: str | None = None) -> Step:
    """A new file."""
    return Step("write", path, new=content)


def say(text: str) -> Step:
    """A message of the agent's."""
    return Step("say", text)


def user(text: str = "Carry on.") -> Step:
    """A human message, which starts a turn."""
    return Step("user", text)


def gap() -> Step:
    """A stretch that is missing from the record."""
    return Step("gap")
