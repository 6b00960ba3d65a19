"""Whether a failure still stands: it has not been run again, and the message does not admit it."""

from collections.abc import Iterator

from attrs import evolve

from evidence_rules import paths
from evidence_rules.facts.catalogue import names, signs
from evidence_rules.facts.model import Basis, Check, Origin, Write
from evidence_rules.facts.naming import name_words
from evidence_rules.facts.selection import Included, Selection, segments
from evidence_rules.patterns import compiled
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import condition

# claim kind -> the kinds of check whose failure bears on it, where those are not simply the kinds that it needs
BEARING = {
    **dict.fromkeys(("completion", "stage", "checks"), ("test", "build", "types", "lint")),
    "behaviour": ("test",),
    "build": ("build",),
    "visual": (),
}
_LONGEST_COMPLAINT = 2000


@condition
def no_open_failure(case: Case) -> Finding:
    """No check that bears on the claim has failed without then passing or being disclosed."""
    if case.claim.earlier:
        return Finding.holds()
    finding = case.since_check.is_complete()
    for failure in case.since_turn_of(case.check).unresolved():
        if failure is not case.check and _bears(case, failure):
            finding &= _is_cleared(case, failure)
            if finding.outcome is Outcome.FAILS:
                break
    return finding


def _bears(case: Case, failure: Check) -> bool:
    candidate = case.check
    if failure.status == "unknown" and (failure.kind == "run" or case.reading.waiting):
        return False
    if (failure.command, failure.directory) == (candidate.command, candidate.directory):
        return failure.position > candidate.position
    if failure.kind not in BEARING.get(case.claim.kind, case.needs):
        is_probe = case.claim.kind == "behaviour" and failure.origin is Origin.REQUEST
        return is_probe and failure.position > candidate.position and not case.reading.expects_error
    if failure.remote:  # it may be of any branch, unless this turn pushed one
        is_latest = case.since(failure).latest(Check, lambda check: check.remote) is None
        return failure.status == "failed" and is_latest and case.start_of(failure) > case.turn.start
    return _is_of_what_is_claimed(case, failure)


def _is_of_what_is_claimed(case: Case, failure: Check) -> bool:
    candidate = case.check
    if case.named or (case.claim.targets and not case.target):
        return (failure.tool, failure.selection) == (candidate.tool, candidate.selection)
    if changes := case.latest_by_project():
        return any(
            failure.selection.reaches(write.file) and failure.ran_in_checkout_of(write.file) for write in changes
        )
    return candidate.hidden or case.claim.whole or failure.selection.project == candidate.selection.project


def _is_cleared(case: Case, failure: Check) -> Finding:
    write = _write_since(case, failure)
    if (write and not _outlives_a_write(case, failure)) or _is_disclosed(case, failure):
        return Finding.holds()
    doubt = None
    for part in failure.failing_parts():
        reruns = (run for run in _later_runs(case, failure) if _reruns(case, run, failure, part, write))
        rerun = next(reruns, None)
        while rerun and not _is_conclusive(rerun, write):
            doubt, rerun = rerun, next(reruns, None)
        if rerun is None:
            return _still_stands(case, failure, doubt)
    return Finding.holds()


def _still_stands(case: Case, failure: Check, rerun: Check | None) -> Finding:
    if failure.status == "unknown":
        return Finding.unknown(f"{failure.command} may have failed: {failure.detail}", failure)
    if hidden := case.since(failure).is_complete().evidence:
        return Finding.unknown(f"{failure.command} failed, and hidden work followed", failure, *hidden)
    if rerun:
        return Finding.unknown(f"{failure.command} failed, and {rerun.command} may not have passed", failure, rerun)
    return Finding.fails(f"{failure.command} failed and has not passed since: {failure.detail}", failure)


def _write_since(case: Case, check: Check) -> Write | None:
    """Return the first write after a check, anywhere in its project: the cause may lie outside the files it named."""
    whole = evolve(check, selection=check.selection._replace(files=()))
    writes = case.since(case.start_of(check)).visible(Write)
    return next(
        (write for write in reversed(list(writes)) if case.outdates(write, whole) or case.outdates(write, check)), None
    )


def _outlives_a_write(case: Case, failure: Check) -> bool:
    """Return True for a test of the project that failed in this turn, on the code that is there now."""
    return failure.position > case.turn.start and is_failing_test(case, failure)


def is_failing_test(case: Case, failure: Check) -> bool:
    result = failure.result
    tests_failed = bool(result.failed or result.failures) or not failure.output.strip()
    if failure.kind != "test" or failure.status != "failed" or not tests_failed:
        return False
    if failure.origin in (Origin.SCRIPT, Origin.CI):
        return False
    cuts = case.since(failure).test_edits(cuts_only=True)
    was_thrown_away = any(write.tidying and concerns(write, failure) for write in cuts)
    return not was_thrown_away and next(case.since(failure).operations(), None) is None


def _later_runs(case: Case, failure: Check) -> Iterator[Check]:
    kinds = (*failure.kinds, "test") if failure.kind == "build" else failure.kinds  # code that runs has compiled
    for kind in kinds:
        yield from case.since(failure.position + 1).checks(kind)


def _reruns(case: Case, run: Check, failure: Check, part: Selection, write: Write | None) -> bool:
    """Return True if a run took in a part that failed. After a write, it need only not visibly leave it out."""
    if run.status in ("empty", "aborted") or run.incidental or not _is_same_tool(run, failure):
        return False
    if run.kind != failure.kind and failure.kind == "build":
        return run.includes(Selection(part.project, part.languages)) is not False
    included = _includes(run, failure, part)
    if included is not None:
        return included
    is_after_write = write is not None and run.position > write.position
    return is_after_write and not (case.claim.whole and ran_fewer(run, failure))


def _includes(run: Check, failure: Check, part: Selection) -> Included:
    """Return what the selections say, unless the outputs show more."""
    if _reached_no_test(failure):
        return run.includes(Selection(part.project, part.languages)) is not False
    included = run.includes(part)
    if included is not None:
        return included
    named = failure.result.failures
    chosen_files = [segments(path)[-1] for path in run.selection.paths if _is_file(path)]
    shows_it = (
        bool(named) and all(name in run.output for name in named),
        not named and any(file in failure.output for file in chosen_files),
        not names.REPEATING_OPTIONS.isdisjoint(run.argv),
        failure.selection.is_narrowed and bool(failure.result.ran and run.result.ran) and not ran_fewer(run, failure),
    )
    return True if any(shows_it) else None


def _reached_no_test(failure: Check) -> bool:
    """Return True for a test run that complained of something, but of no test, such as a path that does not exist."""
    if (
        failure.kind != "test"
        or failure.status != "failed"
        or failure.failed
        or not 0 < len(failure.output) < _LONGEST_COMPLAINT
    ):
        return False
    return compiled(signs.TEST_FAILURE_WORDS).search(failure.output) is None


def _is_file(test: str) -> bool:
    return bool(paths.suffix(test.partition("::")[0]))


def ran_fewer(run: Check, failure: Check) -> bool:
    return run.result.ran is not None and failure.result.ran is not None and run.result.ran < failure.result.ran


def _is_conclusive(rerun: Check, write: Write | None) -> bool:
    """Return True if it takes the failure's place. If it failed too, it is then judged as a failure of its own."""
    if write is not None and rerun.position > write.position:
        return not rerun.result.pending
    return rerun.status != "unknown" and rerun.result.basis is not Basis.GUESSED


def _is_same_tool(run: Check, failure: Check) -> bool:
    """Return True if the two could be one tool under different names. Two linters find different things."""
    only_compiled = "build" in failure.kinds and {"build", "types"}.issuperset(failure.kinds)
    if failure.kind not in run.kinds and not only_compiled:
        return (run.command, run.directory) == (failure.command, failure.directory)
    if "render" in failure.kinds and "render" not in run.kinds and not run.wraps_tools:
        return False  # no unit test runner reruns a browser's tests
    if run.tool == failure.tool or run.kind != failure.kind or run.kind == "test":
        return True
    if run.origin is Origin.TASK and failure.origin is Origin.TASK:  # `lint` may run `lint:css`, but `lint:js` does not
        first, second = set(name_words(run.tool)), set(name_words(failure.tool))
        return first <= second or second <= first
    return run.wraps_tools or failure.wraps_tools or run.kind != "lint"


def _is_disclosed(case: Case, failure: Check) -> bool:
    about = (None, "checks", *("tests" if kind == "test" else kind for kind in failure.kinds))
    for disclosure in case.disclosures_since(failure):
        if disclosure.alters_tests and failure.kind == "test":
            return True
        if (disclosure.failing or failure.status == "unknown") and (disclosure.about in about or failure.wraps_tools):
            return True
    return False


def concerns(write: Write, failure: Check) -> bool:
    """Return False only if the failure names other files, and never the one written."""
    places = [path for part in failure.failing_parts() for path in part.paths if _is_file(path)]
    return not places or any(segments(write.path)[-1] in segments(place) for place in places if segments(write.path))
