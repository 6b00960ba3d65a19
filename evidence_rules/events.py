"""The typed event stream: all that the engine knows of a conversation.

Every event has a `line`: its line in the source, or its index in a one-document transcript, counted from 1. A `time`
is in seconds since 1970, where the source has one.
"""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

from attrs import field, frozen

from evidence_rules.records import Record


@frozen(eq=False, repr=False)
class Shell(Record):
    """Run a command line."""

    command: str
    dialect: Literal["posix", "powershell"] = "posix"


@frozen(eq=False, repr=False)
class Edit(Record):
    """Change one file.

    `old` and `new` are the replaced text and its replacement, where both are recorded in full. A file written whole
    has only `new`. `moved_from` is the former path of a renamed file.
    """

    path: str
    kind: Literal["create", "update", "delete"] = "update"
    old: str | None = None
    new: str | None = None
    moved_from: str | None = None


@frozen(eq=False, repr=False)
class View(Record):
    """Look at something: a text `file`, an `image` file, a live `page` as text, or a `screenshot` of one."""

    target: str = ""
    medium: Literal["file", "image", "page", "screenshot"] = "file"


@frozen(eq=False, repr=False)
class Delegate(Record):
    """Hand work to a subagent. Its own calls, where they are recorded, name this call as their `parent`."""

    task: str = ""
    role: str = ""


@frozen(eq=False, repr=False)
class Other(Record):
    """Anything that neither changes nor checks files, such as a search or a to-do list."""

    label: str = ""


@frozen(eq=False, repr=False)
class Invoke(Record):
    """Call a tool by name. Calls that name this one as their `parent` say what it did, and count from its start.

    Without any, the gate goes by its name, its arguments and its output.
    """

    tool: str
    arguments: Mapping[str, Any] = field(factory=dict)

    def __hash__(self) -> int:
        return hash(self.tool)


@frozen(eq=False, repr=False)
class Checked(Record):
    """A check that the harness ran and describes itself. It needs no `ToolResult`.

    `paths` are the files or folders that it was limited to, and `failures` the names of the tests that failed.
    """

    kind: str = "test"
    outcome: Literal["passed", "failed", "empty", "aborted", "unknown"] = "unknown"
    passed: int | None = None
    failed: int | None = None
    paths: tuple[str, ...] = ()
    failures: tuple[str, ...] = ()
    name: str = ""


# A patch is a tuple of edits that succeed or fail together.
Action: TypeAlias = Shell | Edit | tuple[Edit, ...] | View | Delegate | Invoke | Checked | Other


@frozen(eq=False, repr=False)
class UserMessage(Record):
    """Text sent to the agent. Only a `human` one starts a turn: hook feedback, notices and summaries do not."""

    text: str = ""
    human: bool = True
    line: int = field(default=0, kw_only=True)


@frozen(eq=False, repr=False)
class AssistantMessage(Record):
    """What the agent said. `final` marks the last message of a turn, where it hands over."""

    text: str
    final: bool = True
    line: int = field(default=0, kw_only=True)
    time: float | None = field(default=None, kw_only=True)
    model: str | None = field(default=None, kw_only=True)


@frozen(eq=False, repr=False)
class ToolCall(Record):
    """The start of an action, in the directory `cwd` where that is known. A `human` one is the user's own."""

    action: Action
    id: str | None = None
    cwd: str | None = None
    parent: str | None = None
    line: int = field(default=0, kw_only=True)
    time: float | None = field(default=None, kw_only=True)
    human: bool = field(default=False, kw_only=True)


@frozen(eq=False, repr=False)
class ToolResult(Record):
    """What came of a call.

    `exit_status` is set only where the transcript really records one. `state` says the rest:

    - `finished`: it ran to its end, which says nothing of a command's success;
    - `failed`: the harness reports a failure, with or without a number;
    - `refused`: it never ran, or the edit was turned down;
    - `interrupted`: it was killed or timed out;
    - `running`: it goes on in the background, and a later result for the same call adds to `output`.

    `cut` marks output with a part missing, and `output_path` is the file in which the harness keeps all of it.
    """

    call_id: str | None = None
    output: str = ""
    exit_status: int | None = None
    state: Literal["finished", "failed", "refused", "interrupted", "running"] = "finished"
    cut: bool = False
    output_path: str | None = None
    line: int = field(default=0, kw_only=True)
    time: float | None = field(default=None, kw_only=True)


@frozen(eq=False, repr=False)
class Observed(Record):
    """Files that were seen to change.

    With a `call_id`, they are all that changed while that call ran, so an empty list shows that it wrote nothing.
    Without one, the harness noticed the change itself and does not know who made it.
    """

    paths: tuple[str, ...] = ()
    call_id: str | None = None
    line: int = field(default=0, kw_only=True)


@frozen(eq=False, repr=False)
class Omitted(Record):
    """A stretch of the conversation that could not be read, and in which anything may have happened."""

    reason: str = "part of the transcript is missing"
    line: int = field(default=0, kw_only=True)


Event: TypeAlias = UserMessage | AssistantMessage | ToolCall | ToolResult | Observed | Omitted
