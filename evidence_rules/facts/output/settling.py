"""Turns a planned check and its output into facts: the check with its result, its steps, and what it fixed."""

from attrs import evolve

from evidence_rules.events import ToolResult
from evidence_rules.facts.catalogue import names, signs
from evidence_rules.facts.effects import PlannedCheck
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.model import Basis, Check, Origin, Result, Status, Write
from evidence_rules.facts.naming import kind_of_task, name_words
from evidence_rules.facts.output.endings import Ending, keeps_every_failure
from evidence_rules.facts.output.results import check_result, first_match, run_result
from evidence_rules.facts.output.summaries import Summary, summaries
from evidence_rules.facts.output.tasks import WITHOUT_SUMMARY, finished, settle_task, steps_shown
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command


def settle(planned: PlannedCheck, ending: Ending, found: list[Summary], is_only_check: bool) -> list[Check]:
    """Return the check with its result, and the steps that its output shows."""
    check, checker = planned.check, planned.checker
    if planned.forgives:
        ending = ending._replace(succeeded=ending.succeeded and None)
        found = [summary for summary in found if summary.kind != "task" and not summary.by_shape]
    if check.origin is Origin.CI:
        return _ci_status(check, ending, found)
    if check.origin is Origin.COMMIT_HOOK and not checker.reports:
        return _hooks_of_an_act(planned, ending, found) if is_only_check else []
    if checker.reports or checker.passes or checker.fails:
        found = [each for each in found if not each.by_shape or (is_only_check and each.kind in ("", *check.kinds))]
        return _tool_with_a_format(planned, ending, found)
    return settle_task(planned, ending, found, is_only_check)


def _hooks_of_an_act(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> list[Check]:
    """Return the checks that the output of a commit or a push shows its hooks to have run."""
    if ending.skipped:
        return []
    succeeded = ending.succeeded or first_match(signs.ACT_SUCCEEDED[str(planned.subcommand.act)], ending.output)
    return steps_shown(planned, ending, [summary for summary in found if not summary.by_shape], bool(succeeded))


def _tool_with_a_format(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> list[Check]:
    check = planned.check
    if check.kind in WITHOUT_SUMMARY and not planned.checker.quiet and all(summary.by_shape for summary in found):
        return [finished(planned, check, run_result(ending), [], ending)]
    result = check_result(planned, ending, found)
    checks = [finished(planned, check, result, found, ending)]
    if check.origin is Origin.COMMIT_HOOK and result.status == "passed":
        checks += steps_shown(planned, ending, found, all_passed=True)
    return checks


def settle_tool(planned: PlannedCheck, answer: ToolResult | None, output: str, toolbox: Toolbox) -> list[Check]:
    """Return the check of a tool other than the shell. One that lists diagnostics passes if it lists no error."""
    # A tool that answers at all has not failed as a tool, so only its words can show a pass.
    succeeded = False if answer and answer.state == "failed" else None
    ending = Ending(Command([planned.check.tool], ".", [], []), toolbox, answer, output, succeeded)
    if not planned.checker.quiet or ending.pending or succeeded is False:
        return settle_task(planned, ending, summaries(output, planned.checker), is_only_check=True)
    error = first_match(signs.ERROR_DIAGNOSTIC, output)
    result = Result("failed", error, Basis.GUESSED) if error else Result("passed", "it lists no error", Basis.GUESSED)
    return [finished(planned, planned.check, result, [], ending)]


def _ci_status(check: Check, ending: Ending, found: list[Summary]) -> list[Check]:
    """Return the status of the jobs. Where some have not passed, the kinds whose jobs all did stand apart."""
    jobs = _jobs(check, ending, found)
    is_a_log = not signs.SHOWS_A_JOBS_LOG.isdisjoint(check.argv)  # its ticks are those of steps or tests
    if is_a_log or not (jobs or _status_speaks_for_jobs(check, ending)):
        return []
    overall = _ci_result({says for says, _ in jobs})
    if overall.status == "passed" and _may_have_lost_jobs(check, ending):
        return [evolve(check, result=Result("unknown", "a filter may have dropped jobs"), output=ending.output)]
    passed = tuple(kind for kind in names.STEP_KINDS if overall.status != "passed" and _all_passed(kind, jobs))
    rest = tuple(kind for kind in names.STEP_KINDS if kind not in passed) or ("build",)
    checks = [evolve(check, kinds=passed, result=Result("passed", "its jobs passed"))] if passed else []
    return [*checks, evolve(check, kinds=rest, result=overall, output=ending.output)]


def _all_passed(kind: str, jobs: list[tuple[str, str]]) -> bool:
    """Return True if the jobs of a kind passed. Those named for the kind outrank those that only suggest it."""
    of_kind = [(says, line) for says, line in jobs if len(line) < 200 and kind_of_task(line) == kind]
    named = [(says, line) for says, line in of_kind if kind in name_words(line)]
    return {says for says, _ in named or of_kind} == {"passed"} and all(says != "failed" for says, _ in of_kind)


def _may_have_lost_jobs(check: Check, ending: Ending) -> bool:
    """Return True for a list of one change's jobs that was cut short, or searched for those that passed."""
    return "checks" in check.argv and not ending.succeeded and not keeps_every_failure(ending)


def _status_speaks_for_jobs(check: Check, ending: Ending) -> bool:
    is_meant_to = "--json" not in check.argv and not signs.STATUS_SPEAKS_FOR_CI.isdisjoint(check.argv)
    return is_meant_to and bool(ending.succeeded)


def _jobs(check: Check, ending: Ending, found: list[Summary]) -> list[tuple[str, str]]:
    """Return what is said of each job, with its line."""
    jobs = [(summary.says, _line_at(ending.output, summary.at)) for summary in found] or _jobs_by_shape(ending)
    was_watched = "watch" in check.argv or "--watch" in check.argv
    ended_well = ending.succeeded or (jobs and jobs[-1][0] == "passed")
    if _status_speaks_for_jobs(check, ending) or (was_watched and ended_well):
        return [job for job in jobs if job[0] != "pending"]  # earlier frames show the jobs pending
    return jobs


def _jobs_by_shape(ending: Ending) -> list[tuple[str, str]]:
    """Return the jobs in a list that a filter has put in columns of its own."""
    if not ending.command.filters and not {"--jq", "-q", "--template"}.intersection(ending.command.argv):
        return []
    rows = [(match.lastgroup, match[0]) for match in compiled(signs.CI_JOB).finditer(ending.output)]
    return [(str(says), line) for says, line in rows]


def _line_at(output: str, at: int) -> str:
    end = output.find("\n", at + 1)
    return output[output.rfind("\n", 0, at + 1) + 1 : end if end >= 0 else None].partition("http")[0]


def _ci_result(says: set[str]) -> Result:
    if "failed" in says:
        return Result("failed", "a job failed")
    return Result("unknown", "jobs were still running") if "pending" in says else Result("passed", "every job passed")


def act_status(act: str, ending: Ending) -> Status:
    """Return whether a commit, a push or the like took place. What it printed outranks a lost status."""
    if act in signs.ACT_SUCCEEDED and first_match(signs.ACT_SUCCEEDED[act], ending.output):
        return "passed"
    # A `git status` later on the line also prints "nothing to commit".
    is_quiet = not names.QUIET_OPTIONS.isdisjoint(ending.command.argv)
    if act in signs.ACT_FAILED and not is_quiet and first_match(signs.ACT_FAILED[act], ending.output):
        return "failed"
    result = run_result(ending)
    return (
        "unknown"
        if result.status == "failed" and result.basis is Basis.GUESSED and ending.shares_output
        else result.status
    )


def fixes(planned: PlannedCheck, ending: Ending, workspace: Workspace) -> list[Write]:
    """Return what a fixer rewrote: all that it covers, unless its output shows that it changed nothing."""
    check, selection = planned.check, planned.check.selection
    basis = _how_fixes_are_known(planned, ending)
    if basis is None:
        return []
    language = selection.languages[0] if len(selection.languages) == 1 else None
    named = [workspace.file(place, by_command=True) for place in selection.files]
    files = [workspace.tree(file.location, language) if file.folder else file for file in named]
    return [
        Write(check.position - 1, check.line, file, by=check.command, basis=basis, confirmed=ending.call is not None)
        for file in files or [workspace.tree(selection.project, language)]
    ]


def _how_fixes_are_known(planned: PlannedCheck, ending: Ending) -> Basis | None:
    """Return None if it fixed nothing."""
    output = ending.output
    if ending.skipped or not (planned.check.kind == "lint" or planned.general):
        return None
    if planned.check.origin is Origin.COMMIT_HOOK:
        output = compiled(signs.FORMATTING_HOOK).sub("", output)
    if any(hint in output for hint in signs.FIXING_HINTS) and first_match(signs.SOMETHING_FIXED, output):
        return Basis.SHOWN
    return Basis.DECLARED if planned.fixes and not first_match(signs.NOTHING_FIXED, output) else None
