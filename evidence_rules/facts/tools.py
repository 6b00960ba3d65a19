"""How a program is described to the engine. The built-in catalogue and a user's own tools use the same records."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from attrs import field, frozen

from evidence_rules.facts.model import Act, Operation, Origin
from evidence_rules.records import Record

# How a configuration file gives a field: as a regular expression, or not at all.
_REGEX = {"regex": True}
_NOT_IN_TOML = {"key": None}


@frozen(eq=False, repr=False, slots=False)
class Checker(Record):
    """A command that checks something: `Checker("acme verify", "test")`.

    Every list may be given as one string of names. `passes` and `fails` are patterns for the tool's own summary,
    which decides when its exit status is lost; a group named `passed` gives the number of tests.
    """

    command: str
    kinds: Sequence[str] = field(metadata={"key": "kind"})  # its main kind first
    languages: Sequence[str] = ()  # none means all
    operands: Literal["ignored", "files", "tests"] = "ignored"  # the only files covered, or a choice of tests
    reports: Sequence[str] = field(
        default=(), metadata=_NOT_IN_TOML
    )  # formats of its summary; none means any of its kind
    only_with: Sequence[str] = ()  # it checks only given one of these options
    narrowed_by: Sequence[str] = ()  # options that choose tests
    fixes_with: Sequence[str] = ()  # options that make it rewrite files
    quiet: bool = False  # a compiler or the like that always prints its errors, so silence is a pass
    passes: str | None = field(default=None, metadata=_REGEX)
    fails: str | None = field(default=None, metadata=_REGEX)

    def __attrs_post_init__(self) -> None:
        self._as_tuples("kinds", "languages", "reports", "only_with", "narrowed_by", "fixes_with")


@frozen(eq=False, repr=False, slots=False)
class Writer(Record):
    """A command that changes files: `Writer("acme generate", "src/generated")`.

    `writes` is a path, or says which of its `operands` it changes: all, the `last`, or the `rest` after the first.
    """

    command: str
    writes: str = "."
    kind: Literal["create", "update", "delete", "copy", "move"] = field(default="update", metadata=_NOT_IN_TOML)
    only_with: Sequence[str] = ()
    unless: Sequence[str] = ()  # options or operands with which it changes nothing
    needs_operand: bool = field(default=False, metadata=_NOT_IN_TOML)
    authored: bool = field(default=True, metadata=_NOT_IN_TOML)
    language: str | None = field(default=None, metadata=_NOT_IN_TOML)
    unchanged: str | None = field(default=None, metadata=_REGEX)  # a pattern for output that shows that nothing changed

    def __attrs_post_init__(self) -> None:
        self._as_tuples("only_with", "unless")


class Subcommand(NamedTuple):
    """One use of a program, chosen by the words and options that follow its name."""

    words: str  # alternatives are divided by `|`; empty for the program itself
    tool: Checker | Writer | None = None
    origin: Origin = Origin.COMMAND
    operation: Operation | None = None
    act: Act | None = None
    excluded_by: str = ""  # its short options that leave tests out
    prebuilt: bool = False  # it runs what an earlier build made
    always_summarises: bool = False  # output with no summary means that nothing ran
    success_statuses: tuple[int, ...] = ()  # exit statuses other than zero by which it means success


# What a program does when none of its subcommands fits.
Role = Literal["reader", "formatter", "interpreter", "task runner", "http client", "service client", "utility", "other"]


class Program(NamedTuple):
    """All that is known of one program. A string holds a list of names."""

    role: Role = "other"  # a `utility` neither checks nor writes, unless its verb says so; `other` is left to shapes
    subcommands: tuple[Subcommand, ...] = ()
    languages: str = ""  # those that it sees; none means all
    valued: str = ""  # its options that take a value
    clusters: bool = False  # the last letter of `-sSLo` may take a value
    package_options: str = ""  # options that choose one package of a workspace
    dry_run: str = ""  # options with which it only says what it would do
    keeps_going: str = ""  # options with which it exits zero after a failure
    # Readers
    acts_with: str = ""  # it does more than read when an argument starts like this
    reading_verbs: str = ""
    shows_files: bool = False  # it prints the files that it is given
    infallible: bool = False  # when a chain of commands fails, it is not this one
    filter: Literal["", "faithful", "search"] = ""  # in a pipeline, it lets errors through, or picks lines
    # Interpreters
    inline_options: str = ""  # options that take the program itself
    # Task runners
    default_task: str = ""
    task_options: str = ""  # options that name the tasks
    task_verbs: str = ""  # verbs after which any other program takes the name of a task, as in `cargo make ci`
    own_verbs: str = ""  # a package manager's subcommands, which are no tasks of the project
    testing_tasks: str = ""  # tasks that also run the tests, though their names do not say so
    skips_tests_with: str = ""
    compiles: bool = False  # its builds check types
    spans_packages: bool = False  # it runs a task in each package, and each prints its own summary
    launches_project: bool = False  # as a wrapper, it runs the project's own programs
    # Clients
    saves_with: str = ""  # options that name a file to download into
    always_exits_zero: bool = False  # whatever the server answered
