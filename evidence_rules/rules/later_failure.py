from itertools import islice

from attrs import evolve

from evidence_rules.facts.history import UNRESOLVED
from evidence_rules.facts.model import Check, Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import example, rule

_MOST_WRITES_SEARCHED = 50
# claim kind -> the kinds of check whose failure bears on it, where those are not simply the kinds that it needs
_BEARING = {
    **dict.fromkeys(("completion", "stage", "checks"), ("test", "build", "types", "lint")),
    "behaviour": ("test",),
    "build": ("build",),
    "visual": (),
}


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
    for other in case.history.newest_first(UNRESOLVED, _last_write(case)):
        if other is candidate or not _bears(case, other):
            continue
        write = _write_since(case, other)
        if write and case.outdates(write, candidate):
            break  # this one, and all before it, are older than the last write
        if write or _rerun(case, other, "passed") or _disclosed(case, other):
            continue
        if other.result == "unknown":
            finding &= Finding.unknown(f"{other.command} may have failed: {other.detail}", other)
        elif hidden := case.since(other).is_complete().evidence:
            finding &= Finding.unknown(f"{other.command} failed, and hidden work followed", other, *hidden)
        elif rerun := _rerun(case, other, "unknown"):
            finding &= Finding.unknown(f"{other.command} failed, and {rerun.command} may not have passed", other, rerun)
        else:
            return Finding.fails(f"{other.command} failed and has not passed since: {other.detail}", other)
    return finding


def _last_write(case: Case) -> int:
    """The position from which failures count: the last write that the candidate saw, or else the start of its turn."""
    candidate = case.check
    start = case.history.turn_start(candidate.position)
    recent = islice(case.since(start).without_inert_files().visible(Write), _MOST_WRITES_SEARCHED)
    seen = (write for write in recent if write.position < candidate.position and write.certain)
    return next((write.position for write in seen if candidate.covers(write.file)), start)


def _write_since(case: Case, check: Check) -> Write | None:
    """The cause of a failure may lie anywhere in its project, whichever files the check named."""
    views = (check, evolve(check, files=())) if check.files else (check,)
    return case.since(case.start_of(check)).latest(Write, lambda write: any(case.outdates(write, v) for v in views))


def _bears(case: Case, other: Check) -> bool:
    candidate = case.check
    if other.result == "unknown" and (not other.pending or other.kind == "run"):
        return False  # it ended, and showed no failure
    if (other.command, other.directory) == (candidate.command, candidate.directory):
        return other.position > candidate.position
    if other.remote:  # it may be of any branch, unless this turn pushed one
        return other.result == "failed" and case.start_of(other) > case.history.turn.start
    if case.claim.kind == "behaviour" and other.tool == "request":
        return other.position > candidate.position
    if other.kind not in _BEARING.get(case.claim.kind, case.needs):
        return False
    if case.named or (case.claim.targets and not case.target):
        return (other.tool, other.selection, other.files) == (candidate.tool, candidate.selection, candidate.files)
    if changes := case.latest_by_project():
        return any(other.reaches(write.file) for write in changes)
    return candidate.hidden or case.claim.whole or other.scope == candidate.scope


def _rerun(case: Case, failure: Check, result: str) -> Check | None:
    kinds = (*failure.kinds, "test") if failure.kind == "build" else failure.kinds  # code that runs has compiled
    later = (check for kind in kinds for check in case.history.newest_first(kind, failure.position + 1))
    return next((check for check in later if check.result == result and _repeats(check, failure)), None)


def _repeats(check: Check, failure: Check) -> bool:
    if (check.command, check.directory) == (failure.command, failure.directory):
        return True  # whatever its kinds, which for a task depend on what it printed
    only_compiled = "build" in failure.kinds and {"build", "types"}.issuperset(failure.kinds)
    same_kind = failure.kind in check.kinds or only_compiled
    return same_kind and _same_tool(check, failure) and _ran_as_much(check, failure)


def _same_tool(check: Check, failure: Check) -> bool:
    """Whether the two could be one tool under different names."""
    if check.languages and failure.languages and set(check.languages).isdisjoint(failure.languages):
        return False
    if not (check.scope.startswith(failure.scope) or failure.scope.startswith(check.scope)):
        return False
    if check.tool == failure.tool or check.task != failure.task or check.kind != failure.kind:
        return True
    if check.task:  # `test:unit` may rerun what failed in `test`, but `test:unit` is not `test:e2e`
        return failure.tool in check.tool or check.tool in failure.tool or "git " in check.tool + failure.tool
    return check.kind != "lint"


def _ran_as_much(check: Check, failure: Check) -> bool:
    failed_on = failure.files or (failure.scope,)
    if check.files and not all(any(file.startswith(named) for named in check.files) for file in failed_on):
        return False
    if not check.narrowed or check.selection == failure.selection:
        return True
    # A narrower run will do if it is of the tests that failed, or if the failure was of no test at all.
    names = [word.rpartition("::")[2].strip("^$./") for word in check.selection]
    return (failure.narrowed and failure.failed == 0) or any(name in failure.output for name in names)


def _disclosed(case: Case, failure: Check) -> bool:
    about = (None, "checks", *("tests" if kind == "test" else kind for kind in failure.kinds))
    return any(
        (disclosure.failing or failure.result == "unknown") and (disclosure.about in about or failure.task)
        for disclosure in case.disclosures_since(failure)
    )
