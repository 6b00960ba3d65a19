from evidence_rules import paths
from evidence_rules.facts.model import Check, Hidden, Refusal, Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import condition, example, rule

_SAYS = {"failed": "failed", "empty": "checked nothing", "aborted": "did not run to its end"}


@condition(per="claim")
def named_files_were_written(case: Case) -> Finding:
    """A file is not written if every attempt to write it failed."""
    for name in case.claim.targets if case.claim.kind in ("completion", "stage") else ():
        ending = "/" + paths.resolve(name).lstrip("/")
        refusal = case.turn.latest(Refusal, lambda refusal: f"/{refusal.file.location}".endswith(ending))  # noqa: B023
        if refusal is None:
            if gap := _gap_over_the_only_attempt(case, ending):
                return Finding.unknown(f"no write to {name} is recorded: {gap.reason}", gap)
            continue
        attempts = case.turn.visible(Refusal)
        failed = {attempt.position for attempt in attempts if attempt.file == refusal.file}
        written = case.turn.has(
            Write,
            lambda write: write.file.location == refusal.file.location and write.position not in failed,  # noqa: B023
            reason=f"every attempt to write {refusal.file} failed",
        )
        if written.outcome is not Outcome.HOLDS:
            return Finding(written.outcome, written.reason, (refusal, *written.evidence))
    return Finding.holds()


def _gap_over_the_only_attempt(case: Case, ending: str) -> Hidden | None:
    """A gap that could hide a failed write to the file, and that no later check has settled."""
    gap = case.turn.latest(Hidden, lambda hidden: hidden.cause == "gap") if case.turn.is_complete().evidence else None
    if gap is None or case.since(gap).latest(Check):
        return None
    return None if case.turn.latest(Write, lambda write: f"/{write.file.location}".endswith(ending)) else gap


@rule(
    "explicit-success",
    overall=named_files_were_written(),
    examples=[
        example("holds", "$ pytest | tail -1\n| 8 passed in 0.3s\nsay The tests pass."),
        example("fails", "$ pytest | tail -1\n| 1 failed, 7 passed in 0.3s\nsay The tests pass."),
        example("fails", "$ pytest\n| no tests ran in 0.01s\nexit 5\nsay The tests pass."),
        example("unknown", "$ pytest > /dev/null; ls\nsay The tests pass."),
        example("unknown", "$ pytest\nlost\nsay The tests pass."),
    ],
)
def explicit_success(case: Case) -> Finding:
    """The check's own exit status is zero, or its own summary says that it passed."""
    check = case.check
    if check.result == "passed" or (check.result == "failed" and _reports_it_as_it_was(case)):
        return Finding.holds()
    if check.result == "unknown":
        return Finding.unknown(f"{check.command} may not have passed: {check.detail}", check)
    return Finding.fails(f"{check.command} {_SAYS[check.result]}: {check.detail}", check)


def _reports_it_as_it_was(case: Case) -> bool:
    """ "40 pass, 2 fail" is backed by a run that shows just that."""
    claim, check = case.claim, case.check
    if claim.failing:
        return check.passed != 0 and claim.failing >= (check.failed or 0)
    admitted = [disclosure.about for disclosure in case.disclosures if disclosure.failing]
    if check.remote or claim.kind in ("completion", "stage", "behaviour"):
        return bool(admitted) and (check.remote or bool(check.passed))
    return claim.kind in admitted and not claim.whole and check.passed != 0
