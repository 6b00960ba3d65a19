"""How a tool is described to the engine. The built-in catalogue and a user's own tools use the same records."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Concatenate, Literal, ParamSpec

from attrs import frozen

from evidence_rules.records import Record

P = ParamSpec("P")


@frozen(eq=False, repr=False, slots=False)
class Checker(Record):
    """A command that checks something: `Checker("acme verify", "test")`.

    Every list may be given as one string of names. `passes` and `fails` are patterns for the tool's own summary,
    which decides when its exit status is lost; a group named `passed` gives the number of tests.
    """

    command: str
    kinds: Sequence[str]  # its main kind first
    languages: Sequence[str] = ()  # none means all
    operands: Literal["ignored", "files", "tests"] = "ignored"  # the only files covered, or a choice of tests
    reports: Sequence[str] = ()  # formats of its summary; none means any of its kind
    only_with: Sequence[str] = ()  # it checks only given one of these options
    narrowed_by: Sequence[str] = ()  # options that choose tests
    fixes_with: Sequence[str] = ()  # options that make it rewrite files
    quiet: bool = False  # a compiler or the like that always prints its errors, so silence is a pass
    passes: str | None = None
    fails: str | None = None

    def __attrs_post_init__(self) -> None:
        self._as_tuples("kinds", "languages", "reports", "only_with", "narrowed_by", "fixes_with")


@frozen(eq=False, repr=False, slots=False)
class Writer(Record):
    """A command that changes files: `Writer("acme generate", "src/generated")`.

    `writes` is a path, or says which of its `operands` it changes: all, the `last`, or the `rest` after the first.
    """

    command: str
    writes: str = "."
    kind: Literal["create", "update", "delete", "copy", "move"] = "update"
    only_with: Sequence[str] = ()
    unless: Sequence[str] = ()  # options or operands with which it changes nothing
    needs_operand: bool = False
    authored: bool = True
    language: str | None = None
    unchanged: str | None = None  # a pattern for output that shows that nothing changed

    def __attrs_post_init__(self) -> None:
        self._as_tuples("only_with", "unless")


Row = tuple[str, Callable[[], Checker | Writer]]


def rows_of(kind: Callable[Concatenate[str, P], Checker | Writer]) -> Callable[Concatenate[str, P], Row]:
    """Writes the catalogue like calls of `kind`, but leaves each record to be made when its command is first met."""
    return lambda command, /, *arguments, **named: (command, partial(kind, command, *arguments, **named))
