"""What the calls of a conversation amount to. Rules see these facts, never a tool or its output format.

Each fact has the `line` of its call and a `position` that orders it among all facts, even within one command line.
"""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from itertools import pairwise
from typing import Any, Literal, NamedTuple, TypeAlias

from attrs import field, frozen

from evidence_rules import paths
from evidence_rules.facts.catalogue.names import EXCLUDING_OPTIONS
from evidence_rules.facts.files import File, looks_like_path
from evidence_rules.facts.selection import Included, Selection, contains
from evidence_rules.records import Record

# `empty`: it found nothing to check. `aborted`: it never got to check anything. `unknown`: the record does not say.
Status: TypeAlias = Literal["passed", "failed", "empty", "aborted", "unknown"]
# What version control did to the work tree. `noticed` is a change that the harness saw and cannot attribute.
Operation: TypeAlias = Literal["stash", "unstash", "switch", "merge", "discard", "noticed"]
Act: TypeAlias = Literal["committed", "pushed", "merged", "deployed"]
# What a command may have done to files beyond its recorded writes: nothing, reformatted them, or anything.
SideEffect: TypeAlias = Literal["none", "formats", "open"]


class Basis(StrEnum):
    """How a fact is known. A guess may do less than the others:

    | a guessed | may | may not |
    |---|---|---|
    | write | make a claim `unknown` | make it `unbacked` |
    | claim | ask for some fresh check | ask for a particular one |
    | pass | back a claim | clear a failure that was shown |
    | failure | keep its own check from backing a claim | count against any other check |
    """

    DECLARED = "declared"  # by the catalogue, the configuration or a tool's description
    SHOWN = "shown"  # by an exit status, by output or by the work tree
    GUESSED = "guessed"  # from a name or a shape


class Origin(StrEnum):
    """What kind of thing a check is."""

    COMMAND = "command"  # a tool that was run directly
    TASK = "task"  # a task or a script of the project, which may run any tool inside
    COMMIT_HOOK = "commit hook"
    CI = "ci"  # a status read from continuous integration
    SCRIPT = "script"  # code that the agent wrote in order to try something
    REQUEST = "request"  # a query to a server
    VIEW = "view"  # a look at a page or a picture
    HIDDEN = "hidden"  # stands for any check that hidden work could hold


@frozen(eq=False, repr=False, slots=False)
class Write(Record):
    """An attempt to change a file, or everything in a folder."""

    position: int
    line: int
    file: File
    kind: Literal["create", "update", "delete"] = "update"
    by: str = ""  # the command or tool, unless an edit tool did it
    basis: Basis = Basis.DECLARED
    authored: bool = True  # false for a merge, the user's own command and the like, which are not the agent's change
    confirmed: bool = True  # false where its result is missing
    tidying: bool = False  # it removes a throwaway file made in the same turn, so that neither counts
    operation: Operation | None = None
    source: File | None = None  # the original of a plain copy
    old: str | None = None
    new: str | None = None

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def certain(self) -> bool:
        return self.confirmed and self.basis is not Basis.GUESSED

    def __str__(self) -> str:
        verb = {"create": "wrote", "update": "changed", "delete": "deleted"}[self.kind]
        return f"{verb if self.certain else 'may have changed'} {self.file}" + (f": {self.by}" if self.by else "")


@frozen(eq=False, repr=False, slots=False)
class Attempt(Record):
    """An edit that is no write: it was `refused`, or it touched only comments, or it made an empty file."""

    position: int
    line: int
    file: File
    refused: bool = True

    def __str__(self) -> str:
        return f"failed to write {self.file}" if self.refused else f"touched {self.file}"


@frozen(eq=False, repr=False, slots=False)
class Run(Record):
    """Any simple command that does more than read, with its wrappers taken off."""

    position: int
    line: int
    argv: tuple[str, ...]
    command: str  # safe to paste into a shell
    status: Status
    output: str = ""
    act: Act | None = None
    side_effect: SideEffect = "none"
    interpreted: bool = False  # its program only interprets another, as in `python manage.py migrate`
    idle_options: tuple[str, ...] = ()  # those of its options with which it does none of its work, such as `--help`

    def matches(self, command: str) -> bool:
        """Return True if it is that program with those words among its arguments, in order, as in "git push".

        A path may be spelled in any way. A run that does no work, or that leaves one of the words out, is no match.
        """
        from evidence_rules.shell.wrappers import unwrap  # a turn without commands never loads the shell's reader

        wanted = command.split() or [""]
        while wrapped := unwrap(wanted):
            wanted = wrapped[0] or [""]
        program, words = paths.program_name(wanted[0]), _plain_words(wanted[1:])
        programs = [paths.program_name(word) for word in self.argv[: 3 if self.interpreted else 1]]
        if program not in programs or not set(words).issuperset(self.idle_options):
            return False
        return _has_in_order(_plain_words(self.argv[programs.index(program) + 1 :]), words)

    def __str__(self) -> str:
        return f"{self.command}: {self.status}"


def _plain_words(arguments: Iterable[str]) -> list[str]:
    """Return the arguments with `--name=value` as two words, and each path in one spelling."""
    words = [part for word in arguments for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    return [paths.resolve(word) if looks_like_path(word) else word for word in words]


def _has_in_order(given: list[str], words: list[str]) -> bool:
    """Return True if the words are among the arguments in order, and no option leaves one of them out."""
    voiding = {*EXCLUDING_OPTIONS, "-h"}.difference(words)  # `-h` before one of the words asks for help on it
    left_out = {value for option, value in pairwise(given) if option in voiding}
    if any(_is_spelling_of(word, value) for word in words for value in left_out):
        return False
    arguments = iter(given)
    return all(any(_is_spelling_of(word, argument) for argument in arguments) for word in words)


def _is_spelling_of(word: str, argument: str) -> bool:
    return argument == word or (looks_like_path(word) and paths.is_absolute(argument) and argument.endswith(f"/{word}"))


@frozen(eq=False, repr=False, slots=False)
class ToolUse(Record):
    """A call of a tool other than the shell and the editor, with what it answered."""

    position: int
    line: int
    tool: str
    arguments: Mapping[str, Any] = field(eq=False)
    status: Status
    output: str = ""

    def __str__(self) -> str:
        return f"{self.tool}: {self.status}"


class Checkout(NamedTuple):
    """Which copy of the code a check ran on."""

    root: str = ""  # the work tree; empty where that cannot be told, as for a request to a server
    built_at: int | None = None  # for a program, an image or a picture that was made earlier, the position of that


class Result(NamedTuple):
    """What came of a check. The counts are of tests, and are set only where all of them are visible."""

    status: Status = "unknown"
    detail: str = ""  # what shows the status
    basis: Basis = Basis.SHOWN
    pending: bool = False  # it is missing, or the check is still running
    passed: int | None = None
    failed: int | None = None
    skipped: int | None = None
    failures: tuple[str, ...] = ()  # the tests or files that the output names as failing
    skips: tuple[str, ...] = ()  # those that it names as skipped

    @property
    def ran(self) -> int | None:
        """How many tests passed or failed."""
        return None if self.passed is None else self.passed + (self.failed or 0)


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
    origin: Origin = Origin.COMMAND
    basis: Basis = Basis.DECLARED  # how it is known to be a check of these kinds
    incidental: bool = False  # nothing ties it to the project's code
    checkout: Checkout = Checkout()
    selection: Selection = Selection()
    result: Result = Result()
    output: str = ""

    @property
    def kind(self) -> str:
        return self.kinds[0]

    @property
    def status(self) -> Status:
        return self.result.status

    @property
    def detail(self) -> str:
        return self.result.detail

    @property
    def passed(self) -> int | None:
        return self.result.passed

    @property
    def failed(self) -> int | None:
        return self.result.failed

    @property
    def remote(self) -> bool:
        return self.origin is Origin.CI

    @property
    def hidden(self) -> bool:
        return self.origin is Origin.HIDDEN

    @property
    def wraps_tools(self) -> bool:
        """Whether it may have run any tool inside."""
        return self.origin in (Origin.TASK, Origin.COMMIT_HOOK, Origin.CI, Origin.SCRIPT)

    def ran_in_checkout_of(self, file: File) -> bool:
        return not self.checkout.root or not file.checkout or self.checkout.root == file.checkout

    def covers(self, file: File) -> bool:
        """Return True if a change to the file could change what it finds."""
        return self.ran_in_checkout_of(file) and self.selection.covers(file)

    def includes(self, part: Selection | str) -> Included:
        """Return True if it ran this part, False if it visibly left it out, and None if the record does not say.

        A string is a path or a test's id. What the output names as skipped was left out, whatever the command chose.
        """
        if isinstance(part, str):
            part = Selection(paths=(part,))
        for skipped in self.result.skips:
            if skipped in part.names or any(contains(skipped, path) for path in part.paths):
                return False
        return self.selection.includes(part)

    def failing_parts(self) -> list[Selection]:
        """Return what failed: each file or test that the output names, or else all that it ran."""
        places = [name for name in self.result.failures if " " not in name and looks_like_path(name)]
        names = [name for name in self.result.failures if name not in places]
        names += [place.rpartition("::")[2] for place in places if "::" in place]
        part = self.selection._replace(names=tuple(names)) if names else self.selection
        return [part._replace(files=(), paths=(paths.resolve(place),)) for place in places] or [part]

    def __str__(self) -> str:
        return self.command if self.hidden else f"{self.command}: {self.status} ({self.detail})"


@frozen(eq=False, repr=False, slots=False)
class Hidden(Record):
    """Work that the record does not show. It may have checked anything."""

    position: int
    line: int
    reason: str
    cause: Literal["gap", "subagent", "script"] = "gap"
    # What is known of its changes to code: the work tree shows `none`, or a subagent's task or report `stated` some.
    changes: Literal["none", "possible", "stated"] = "possible"
    basis: Basis = Basis.SHOWN
    pending: bool = False  # it is still going on

    def __str__(self) -> str:
        return self.reason


Fact: TypeAlias = Write | Attempt | Run | ToolUse | Check | Hidden


def refusal_of(write: Write) -> Attempt:
    return Attempt(write.position, write.line, write.file)
