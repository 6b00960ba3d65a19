"""What the calls of a conversation amount to. Rules see these facts, never a tool or its output format.

Each fact has the `line` of its call and a `position` that orders it among all facts, even within one command line.
"""

from typing import Literal, TypeAlias

from attrs import frozen

from evidence_rules import paths
from evidence_rules.facts.catalogue.programs import INTERPRETERS
from evidence_rules.facts.files import File
from evidence_rules.records import Record
from evidence_rules.shell.wrappers import program_name

# `empty`: it found nothing to check. `aborted`: it never got to check anything. `unknown`: the record does not say.
Result: TypeAlias = Literal["passed", "failed", "empty", "aborted", "unknown"]


@frozen(eq=False, repr=False, slots=False)
class Write(Record):
    """An attempt to change a file, or everything in a folder."""

    position: int
    line: int
    file: File
    kind: Literal["create", "update", "delete"] = "update"
    by: str = ""  # the command, unless an edit tool did it
    authored: bool = True  # false for a merge, a checkout and the like, which are not the agent's change
    certain: bool = True  # false where the result is missing or the file cannot be told
    tidying: bool = False  # it removes a throwaway file made in the same turn, so that neither counts
    undoes: int | None = None  # the position of the `git stash` whose changes this brings back
    source: File | None = None  # the original of a plain copy
    old: str | None = None
    new: str | None = None

    @property
    def path(self) -> str:
        return self.file.path

    def __str__(self) -> str:
        verb = {"create": "wrote", "update": "changed", "delete": "deleted"}[self.kind]
        return f"{verb if self.certain else 'may have changed'} {self.file}" + (f": {self.by}" if self.by else "")


@frozen(eq=False, repr=False, slots=False)
class Refusal(Record):
    """A write that was turned down, and so changed nothing."""

    position: int
    line: int
    file: File

    def __str__(self) -> str:
        return f"failed to write {self.file}"


@frozen(eq=False, repr=False, slots=False)
class Run(Record):
    """Any simple command that does more than read, with its wrappers taken off."""

    position: int
    line: int
    argv: tuple[str, ...]
    command: str  # safe to paste into a shell
    result: Result
    output: str = ""

    def matches(self, command: str) -> bool:
        """Whether it is that program with those words among its arguments, in order: `run.matches("git push")`."""
        program, *words = command.split() or [""]
        starts = (at for at, word in enumerate(self.argv[:3]) if program_name(word) == program_name(program))
        at = next(starts, None)
        if at is None or (at and program_name(self.argv[0]) not in INTERPRETERS):
            return False
        arguments = iter(self.argv[at + 1 :])
        return all(word in arguments for word in words)

    def __str__(self) -> str:
        return f"{self.command}: {self.result}"


@frozen(eq=False, repr=False, slots=False)
class Check(Record):
    """Something that could show whether a change works. The first of its `kinds` is what it mainly is."""

    position: int
    line: int
    kinds: tuple[str, ...]
    command: str
    argv: tuple[str, ...] = ()
    tool: str = ""  # such as "pytest" or "go test", or the name of a task or script
    directory: str = "."  # where it ran, relative to the project
    scope: str = "/"  # the folder whose files it covers
    languages: tuple[str, ...] = ()  # none means all
    files: tuple[str, ...] = ()  # if it names any, it covers only those
    selection: tuple[str, ...] = ()  # the test folders, files or names that it was given
    narrowed: bool = False  # to chosen test files or names
    task: bool = False  # a task, script or hook, which may run any tool inside
    remote: bool = False  # a status read from continuous integration
    incidental: bool = False  # nothing ties it to the project's code
    hidden: bool = False  # stands for any check that hidden work could hold
    result: Result = "unknown"
    pending: bool = False  # its result is missing, or it is still running
    detail: str = ""  # what shows the result
    passed: int | None = None  # tests, where every count is visible
    failed: int | None = None
    output: str = ""

    @property
    def kind(self) -> str:
        return self.kinds[0]

    def names(self, file: File) -> bool:
        return any(
            file.is_within(named) or (file.folder and paths.is_within(named, file.location)) for named in self.files
        )

    def reaches(self, file: File) -> bool:
        """Whether the file belongs to the project that it checks, or is shared by that project from above."""
        return file.is_within(self.scope) or (file.role != "source" and paths.is_within(self.scope, file.project))

    def covers(self, file: File) -> bool:
        """Whether a change to the file could change what it finds."""
        if not file.matters:
            return file.location in self.files
        if self.languages and file.language and file.language not in self.languages:
            return file.location in self.files
        return self.names(file) if self.files else self.reaches(file)

    def __str__(self) -> str:
        return self.command if self.hidden else f"{self.command}: {self.result} ({self.detail})"


@frozen(eq=False, repr=False, slots=False)
class Hidden(Record):
    """Work that the record does not show. It may have checked, and changed, anything."""

    position: int
    line: int
    reason: str
    cause: Literal["gap", "subagent", "script"] = "gap"

    def __str__(self) -> str:
        return self.reason


Fact: TypeAlias = Write | Refusal | Run | Check | Hidden
