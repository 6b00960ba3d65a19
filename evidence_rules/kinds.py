"""Kinds of claim, and the checks that back each."""

from collections.abc import Iterable

from attrs import field, frozen

from evidence_rules.patterns import words

ANY_CHECK = ("test", "build", "types", "lint", "run", "render", "parse")


def _phrases(value: str | Iterable[str]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


@frozen
class ClaimKind:
    """`ClaimKind("migrated", needs="migration", phrases=["migration applied"])`.

    With no `needs`, no check is asked for, and only rules about the claim as a whole apply. A kind that is
    `about_changes` counts only when the turn changed a file that matters, and needs a check for each such file.
    """

    name: str
    needs: tuple[str, ...] = field(default=(), converter=words)
    phrases: tuple[str, ...] = field(default=(), converter=_phrases)
    about_changes: bool = False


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
