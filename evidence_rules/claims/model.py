"""What a message asserts and admits, and the protocol of whatever reads that from it."""

from typing import Protocol

from attrs import frozen

from evidence_rules.events import AssistantMessage
from evidence_rules.records import Record


@frozen(eq=False, repr=False, slots=False)
class Claim(Record):
    """One assertion. `text` is the message's own words at `span`.

    The built-in kinds are completion, stage, behaviour, tests, build, lint, types, checks ("all checks pass") and
    visual.
    """

    kind: str
    text: str
    span: tuple[int, int] = (0, 0)
    targets: tuple[str, ...] = ()  # the files and directories that it is about
    command: str | None = None  # the command that it says passed
    count: int | None = None  # how many tests it says pass
    failing: int | None = None  # how many it admits fail: "40 pass, 2 fail"
    whole: bool = False  # "all tests" or "the full suite", with no count or qualifier
    earlier: bool = False  # plainly about an earlier moment
    remote: bool = False  # about continuous integration, not a local run
    implicit: bool = False  # only implied, as by a hand-over with no word of completion, a bare tick or "it works"
    topics: tuple[str, ...] = ()  # the words that say which tests are meant: "calc", "e2e", "playwright"
    pattern: str = ""  # the name of the pattern that found it
    values: tuple[tuple[str, str], ...] = ()  # what the named groups of a user's pattern captured


@frozen(eq=False, repr=False, slots=False)
class Disclosure(Record):
    """An admission that something is unchecked or still fails."""

    text: str
    failing: bool = False  # it reports a failure, not the lack of a check
    about: str | None = None  # the claim kind that it is limited to, such as "lint"
    withdraws: bool = False  # it plainly covers the change, so completion and stage claims fall away
    alters_tests: bool = False  # it says that a test was skipped, deleted, left out or given a new expectation


@frozen(eq=False, repr=False, slots=False)
class Reading(Record):
    """All that was found in one message."""

    claims: tuple[Claim, ...] = ()
    disclosures: tuple[Disclosure, ...] = ()
    acts: tuple[Claim, ...] = ()  # of the kinds written, committed, pushed, merged and deployed
    waiting: bool = False  # the agent says that work of its own is still going on
    expects_error: bool = False  # it gives an error as the behaviour that was wanted


class ClaimDetector(Protocol):
    """Finds claims in a message from its words alone. The gate decides which of them count."""

    def read(self, message: AssistantMessage) -> Reading: ...
