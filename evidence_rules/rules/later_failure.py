from evidence_rules.facts.history import UNRESOLVED
from evidence_rules.facts.model import Check, Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import example, rule

_ANY = ("test", "build", "types", "lint")
# claim kind -> the kinds of check whose failure bears on it. Any other claim is borne on by the kinds that it needs.
_BEARING = {
    "completion": _ANY,
    "stage": _ANY,
    "checks": _ANY,
    "behaviour": ("test",),
    "build": ("build",),
    "visual": (),
}
_CLAIM_KINDS = {"test": "tests"}


@rule(
    "later-failure",
    examples=[
        example("holds", "edit src/cart.py\n$ pytest\nexit 1\n$ pytest\nsay The tests pass."),
        example("holds", "edit src/cart.py\n$ pytest\n$ mypy src\nexit 127\nsay Done."),
        example("fails", "edit src/cart.py\n$ mypy src\nexit 1\n$ pytest\nsay Done."),
        example("unknown", "edit src/cart.py\n$ mypy src\nlost\n$ pytest\nsay Done."),
    ],
)
def later_failure(case: Case) -> Finding:
    """No check that bears on the claim has failed since the last write, unless it then passed or was disclosed."""
    if case.claim.earlier:
        return Finding.holds()
    candidate, finding = case.check, case.since_check.is_complete()
    seen = {candidate.position} if candidate.result == "unknown" else set()
    for other in case.history.newest_first(UNRESOLVED, case.history.turn_start(candidate.position)):
        if other is candidate or other.position in seen or not _bears(case, other):
            continue
        later = case.since(case.start_of(other))
        if write := later.latest(Write, lambda write: case.outdates(write, other)):  # noqa: B023
            if case.outdates(write, candidate):
                break  # this one and all before it are older than the last write
            continue
        if _passed_since(case, other) or _disclosed(case, other):
            continue
        if other.result == "unknown":
            finding &= Finding.unknown(f"{other.command} may have failed: {other.detail}", other)
        elif (hidden := later.is_complete()).outcome is Outcome.HOLDS and not (
            candidate.hidden and candidate.position > other.position
        ):
            return Finding.fails(f"{other.command} failed and has not passed since: {other.detail}", other)
        else:
            finding &= Finding.unknown(f"{other.command} failed, and hidden work followed", other, *hidden.evidence)
    return finding


def _bears(case: Case, other: Check) -> bool:
    candidate = case.check
    if other.result == "unknown" and (not other.pending or other.kind == "run"):
        return False  # it ended, and showed no failure
    if other.remote and not (candidate.remote and other.command == candidate.command):
        return other.result == "failed" and case.start_of(other) > case.history.turn.start
    if other.command == candidate.command and other.directory == candidate.directory:
        return other.position > candidate.position
    if other.kind not in _BEARING.get(case.claim.kind, case.needs):
        return False
    if case.named or (case.claim.targets and not case.target):
        return (
            other.tool == candidate.tool and other.selection == candidate.selection and other.files == candidate.files
        )
    changes = [write.file for group in case.changes_by_project() for write, _ in zip(group, range(1), strict=False)]
    return (
        any(other.reaches(file) for file in changes) if changes else other.scope == candidate.scope or candidate.hidden
    )


def _passed_since(case: Case, failure: Check) -> bool:
    return any(_repeats(check, failure) for check in case.history.newest_first(failure.kind, failure.position + 1))


def _repeats(check: Check, failure: Check) -> bool:
    """Whether it passed, and ran at least what failed."""
    if check.result != "passed" or (check.kind != failure.kind and failure.kind != "build"):
        return False
    if check.languages and failure.languages and set(check.languages).isdisjoint(failure.languages):
        return False
    if (
        check.tool != failure.tool
        and check.tool.startswith("task ")
        and failure.tool.startswith("task ")
        and check.directory == failure.directory
    ):
        return failure.tool.removeprefix("task ") in check.tool  # `test:unit` after `test` is the doubtful case
    if (
        check.tool != failure.tool
        and check.kind == "lint"
        and not any(c.tool.startswith(("task ", "git ", "script ")) for c in (check, failure))
    ):
        return False
    if (
        not check.narrowed
        or (set(check.selection) <= set(failure.selection)
        and len(check.selection) >= len(failure.selection))
    ):
        return True
    return (
        (failure.narrowed
        and not failure.failed)
        or any(word.rpartition("::")[2].strip("^$./") in failure.output for word in check.selection)
    )


def _disclosed(case: Case, failure: Check) -> bool:
    about = (None, "checks", _CLAIM_KINDS.get(failure.kind, failure.kind), *failure.kinds)
    return any(
        (disclosure.failing or failure.result == "unknown")
        and (disclosure.about in about or failure.tool.startswith("task "))
        for disclosure in case.disclosures_since(failure)
    )
