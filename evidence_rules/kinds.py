"""Kinds of claim, and the checks that back each."""

from collections.abc import Sequence

from attrs import frozen

from evidence_rules.records import Record

ANY_CHECK = ("test", "build", "types", "lint", "run", "render", "parse")
# These need no check, and are claims only where the record contradicts them.
ACTS = ("written", "committed", "pushed", "merged", "deployed")


@frozen(eq=False, repr=False, slots=False)
class ClaimKind(Record):
    """`ClaimKind("migrated", needs="migration", phrases=["migration applied"])`.

    With no `needs`, no check is asked for, and only rules about the claim as a whole apply. A kind that is
    `about_changes` counts only when the turn changed a file that matters, and needs a check for each such file.
    """

    name: str
    needs: Sequence[str] = ()
    phrases: Sequence[str] = ()
    about_changes: bool = False
    patterns: Sequence[str] = ()  # regular expressions that make this claim; a named group captures a value

    def __attrs_post_init__(self) -> None:
        self._as_tuples("needs")
        self._as_tuples("phrases", "patterns", split=False)


BUILT_IN = (
    ClaimKind("completion", ANY_CHECK, about_changes=True),
    ClaimKind("stage", ANY_CHECK, about_changes=True),
    ClaimKind("behaviour", "test run"),
    ClaimKind("tests", "test"),
    ClaimKind("build", "build test run"),
    ClaimKind("lint", "lint"),
    ClaimKind("types", "types"),
    ClaimKind("checks", ANY_CHECK),
    ClaimKind("visual", "render"),
)
