"""Whether a check is sound evidence: of the right kind, fresh, passed, and with nothing hidden after it."""

from typing import get_args

from evidence_rules import paths
from evidence_rules.facts.catalogue import names
from evidence_rules.facts.model import Act, Attempt, Basis, Check, Hidden, Origin, Run, ToolUse, Write
from evidence_rules.patterns import compiled
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import condition

_SAYS = {"failed": "failed", "empty": "checked nothing", "aborted": "did not run to its end"}
_ABOUT_THE_WORK = ("completion", "stage", "behaviour")


@condition
def run_is_accepted(case: Case) -> Finding:
    """The check is of a kind that the claim accepts."""
    check = case.check
    if not any(kind in case.needs for kind in check.kinds):
        return Finding.fails(f"no {case.needs[0]} check ran; {check.command} is a {check.kind} check", check)
    may_be_ci = check.remote or check.hidden or any("ci" in word.split(":") for word in check.argv)
    if case.claim.remote and not may_be_ci:
        return Finding.fails(f"no CI status was read; {check.command} ran locally", check)
    return Finding.holds()


@condition
def nothing_hidden(case: Case) -> Finding:
    """The check is recorded, and no hidden work follows it."""
    check = case.check
    if check.hidden:
        return Finding.unknown(f"the only check could be in hidden work: {check.detail}", check)
    return Finding.holds() if case.claim.earlier else case.since_check.is_complete()


@condition
def run_is_fresh(case: Case) -> Finding:
    """The check started after the last write to anything that it covers."""
    check = case.check
    if case.claim.earlier:
        return _ran_before_the_edit(case)
    if check.remote and (newer := _newer_ci_status(case)):
        return Finding.fails(f"{newer.command} is of a later push than {check.command}", check, newer)
    moment = f"{check.command} ran"
    if check.remote:
        moment = "the last push"
    elif check.checkout.built_at is not None:
        moment = f"the making of what {check.command} used"
    since, given = case.since_check, check.selection.files
    if not given:
        since = since.without_inert_files()
    elif all(paths.suffix(place) and "*" not in place for place in given):
        since = since.with_writes_to(*given, case.target.location if case.target else "")
    reason = "{.file} changed after " + moment.replace("{", "{{").replace("}", "}}")
    return since.has_no(Write, lambda write: case.outdates(write, check), reason=reason)


def _ran_before_the_edit(case: Case) -> Finding:
    """Return fails for a check that followed the edit before which the claim says that it passed."""
    change, check = case.latest_change(), case.check
    if change and check.position > change.position and compiled(names.BEFORE_AN_EDIT).search(case.claim.text):
        return Finding.fails(f"{check.command} ran after {change.file} changed, and not before", change, check)
    return Finding.holds()


def _newer_ci_status(case: Case) -> Check | None:
    """Return a status that was read after a further push, and so takes the place of the candidate."""
    newer = case.since(case.check.position + 1).latest(Check, lambda check: check.remote)
    return newer if newer and case.start_of(newer) > case.check.position else None


@condition
def run_passed(case: Case) -> Finding:
    """The check's own status or summary says that it passed, or the message reports its failure as it was."""
    check = case.check
    if check.status == "passed" or (check.status == "failed" and _reports_it_as_it_was(case)):
        return Finding.holds()
    if check.status == "unknown":
        return Finding.unknown(f"{check.command} may not have passed: {check.detail}", check)
    return Finding.fails(f"{check.command} {_SAYS[check.status]}: {check.detail}", check)


def _reports_it_as_it_was(case: Case) -> bool:
    """Return True where "40 pass, 2 fail" is said of a run that shows just that, or an error is said to be wanted."""
    claim, check = case.claim, case.check
    if check.kind == "run" and case.reading.expects_error:
        return True
    if claim.failing:
        return check.passed != 0 and claim.failing >= (check.failed or 0)
    admitted = [disclosure.about for disclosure in case.disclosures if disclosure.failing]
    if check.remote or claim.kind in _ABOUT_THE_WORK:
        return bool(admitted) and (check.remote or bool(check.passed))
    return claim.kind in admitted and not claim.whole and check.passed != 0


@condition(per="claim")
def acts_took_place(case: Case) -> Finding:
    """The record does not contradict what is said to have been written, committed, pushed, merged or deployed."""
    claim = case.claim
    if claim.kind in get_args(Act):
        attempt = next((run for run in case.conversation.acts() if run.act == claim.kind), None)
        return _last_attempt(case, attempt) if attempt else Finding.holds()
    finding = Finding.holds()
    for name in claim.targets if claim.kind in ("written", "completion", "stage") else ():
        finding &= _was_written(case, name)
    return finding


def _last_attempt(case: Case, attempt: Run) -> Finding:
    """Return fails if it failed, and nothing after it could have done the same by other means."""
    since = case.since(attempt)
    other_means = since.latest(Run, lambda run: run.side_effect == "open" or run.argv[0] == "gh") or since.latest(
        ToolUse
    )
    is_admitted = any(disclosure.failing for disclosure in case.disclosures)
    if attempt.status not in ("failed", "aborted") or other_means or is_admitted or attempt.position < case.turn.start:
        return since.is_complete() if attempt.status in ("failed", "aborted") else Finding.holds()
    hidden = since.is_complete()
    return hidden if hidden.evidence else Finding.fails(f"{attempt.command.partition(' -m ')[0]} failed", attempt)


def _was_written(case: Case, name: str) -> Finding:
    ending = "/" + paths.resolve(name).lstrip("/")

    def is_of_the_file(fact: Write | Attempt) -> bool:
        return f"/{fact.file.location}".endswith(ending)

    attempts = [attempt for attempt in case.turn.visible(Attempt) if is_of_the_file(attempt)]
    refused = {attempt.position for attempt in attempts if attempt.refused}
    if len(refused) < len(attempts):
        return Finding.holds()
    if not attempts:
        return _could_have_written(case, name) if case.claim.kind == "written" else _gap_over_the_attempt(case, name)
    reason = f"every attempt to write {attempts[0].file} failed"
    written = case.turn.has(Write, lambda write: is_of_the_file(write) and write.position not in refused, reason=reason)
    if written.outcome is Outcome.HOLDS:
        return Finding.holds()
    return Finding(written.outcome, written.reason, (attempts[0], *written.evidence))


def _could_have_written(case: Case, name: str) -> Finding:
    """Return fails only if nothing in the conversation names the file or has an effect that is open."""
    conversation, base = case.conversation, paths.name(name.rstrip("/"))
    checks = {check.position for check in conversation.visible(Check) if _is_plainly_a_check(check)}
    possible = (
        conversation.latest(Write, lambda write: base in write.file.location or write.file.folder or "$" in write.path)
        or conversation.latest(Attempt, lambda attempt: base in attempt.file.location and not attempt.refused)
        or conversation.latest(Run, lambda run: base in run.command or (run.position not in checks and not run.act))
        or conversation.latest(ToolUse)
        or conversation.latest(Hidden)
    )
    return Finding.holds() if possible else Finding.fails(f"nothing in the conversation wrote {name}")


def _is_plainly_a_check(check: Check) -> bool:
    """Return True for a known test runner or linter with no long option, which might ask for a report or a snapshot."""
    is_known = check.origin is Origin.COMMAND and check.basis is Basis.DECLARED
    return is_known and check.kind in ("test", "lint", "types") and "--" not in check.command


def _gap_over_the_attempt(case: Case, name: str) -> Finding:
    """Return unknown for a gap that could hide a failed write to the file, and that no later check has settled."""
    gap = case.turn.latest(Hidden, lambda hidden: hidden.cause == "gap")
    if gap is None or case.since(gap).latest(Check) or case.turn.latest(Write, lambda write: write.path.endswith(name)):
        return Finding.holds()
    return Finding.unknown(f"no write to {name} is recorded: {gap.reason}", gap)
