"""Turns a planned check and its output into facts: the check with its result, its steps, and what it fixed."""

from functools import lru_cache

from attrs import evolve

from evidence_rules.facts.catalogue import names, signs
from evidence_rules.facts.effects import PlannedCheck
from evidence_rules.facts.files import Workspace
from evidence_rules.facts.model import Basis, Check, Origin, Result, Status, Write
from evidence_rules.facts.output.endings import Ending, check_result, first_match, run_result
from evidence_rules.facts.output.summaries import Summary, named_tests
from evidence_rules.facts.recognisers.commands import launched
from evidence_rules.facts.recognisers.invocation import Invocation, kind_of_task
from evidence_rules.facts.recognisers.unfamiliar import ALL_STEPS
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker
from evidence_rules.patterns import compiled
from evidence_rules.shell import Flow, ShellSyntaxError, trace

_WITHOUT_SUMMARY = ("run", "render", "parse")
_MOST_ECHOES = 30


def settle(planned: PlannedCheck, ending: Ending, found: list[Summary], is_only_check: bool) -> list[Check]:
    """Return the check with its result, and the steps that its output shows."""
    check, checker = planned.check, planned.checker
    if planned.forgives:
        ending = ending._replace(succeeded=ending.succeeded and None)
        found = [summary for summary in found if summary.kind != "task" and not summary.by_shape]
    if check.origin is Origin.CI:
        return _ci_status(check, ending, found)
    if check.origin is Origin.COMMIT_HOOK and not checker.reports:
        succeeded = ending.succeeded or first_match(signs.ACT_SUCCEEDED[str(planned.subcommand.act)], ending.output)
        known = [summary for summary in found if not summary.by_shape]
        return _steps(planned, ending, known, bool(succeeded)) if is_only_check and not ending.skipped else []
    if not (checker.reports or checker.passes or checker.fails):
        return _task(planned, ending, found, is_only_check)
    found = [each for each in found if not each.by_shape or (is_only_check and _may_be_own(each, check))]
    if check.kind in _WITHOUT_SUMMARY and not checker.quiet and all(summary.by_shape for summary in found):
        return [_finished(planned, check, run_result(ending), [], ending)]
    result = check_result(planned, ending, found)
    steps = (
        _steps(planned, ending, found, True) if check.origin is Origin.COMMIT_HOOK and result.status == "passed" else []
    )
    return [_finished(planned, check, result, found, ending), *steps]


def settle_tool(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> list[Check]:
    """Return the check of a tool other than the shell. One that lists diagnostics passes if it lists no error."""
    if not planned.checker.quiet or ending.pending or ending.succeeded is False:
        return _task(planned, ending, found, is_only_check=True)
    error = first_match(signs.ERROR_DIAGNOSTIC, ending.output)
    result = Result("failed", error, Basis.GUESSED) if error else Result("passed", "it lists no error", Basis.GUESSED)
    return [_finished(planned, planned.check, result, [], ending)]


def _may_be_own(summary: Summary, check: Check) -> bool:
    return summary.kind == "" or summary.kind in check.kinds


def _task(planned: PlannedCheck, ending: Ending, found: list[Summary], is_only_check: bool) -> list[Check]:
    """Return the checks of a command whose output may be in any format, and may show steps of other kinds."""
    check = planned.check
    echoed = _echoed_lines(ending.output) if check.origin is Origin.TASK and is_only_check else []
    if echoed and _hides_status(echoed[-1]):
        ending = ending._replace(succeeded=ending.succeeded and None)
        planned = planned._replace(checker=evolve(planned.checker, quiet=False))
    found = [each for each in found if not each.by_shape or _trusts_shape(each, planned, is_only_check)]
    if (
        check.kind == "run"
        and is_only_check
        and (shown := next((s for s in found if s.kind == "test" and s.says != "error"), None))
    ):
        planned = _as_a_test(planned, shown)
        check = planned.check
    own = [each for each in found if _speaks_for(each, planned, is_only_check)]
    if (
        echoed
        and not found
        and all(_does_nothing(line, ending.toolbox) for line in echoed)
        and not ending.partly_hidden
    ):
        result = Result("empty", f"it only runs {echoed[-1][:80]}")
    elif check.kind in _WITHOUT_SUMMARY or ("run" in check.kinds and not own):
        result = _run_with_summaries(planned, ending, own)
    else:
        result = check_result(planned, ending, own)
    all_passed = result.status == "passed" and (ending.succeeded or not any(s.good and s.kind != "task" for s in own))
    steps = _steps(planned, ending, found, bool(all_passed)) if is_only_check and not ending.skipped else []
    if result.status == "failed" and ending.partly_hidden and all(step.status == "passed" for step in steps):
        steps = []  # the step that failed is out of sight, and may be of any kind
    if planned.general:
        statuses = {step.status for step in steps}
        if steps and result.status != "passed" and (result.status != "failed" or "failed" in statuses):
            return steps  # they say all that is known
        check = evolve(check, kinds=ALL_STEPS if _may_hide_tests(steps, ending) else ALL_STEPS[1:])
    same = next((step for step in steps if step.kind == check.kind), None)
    if same and check.selection.languages:
        seen = same.selection.languages and tuple(sorted({*check.selection.languages, *same.selection.languages}))
        check = evolve(check, selection=check.selection._replace(languages=seen))
    return [_finished(planned, check, result, own, ending), *(step for step in steps if step is not same)]


def _as_a_test(planned: PlannedCheck, summary: Summary) -> PlannedCheck:
    """Return a run as the test that its output shows it to be."""
    check = planned.check
    languages = (summary.language,) if summary.language else check.selection.languages
    selection = check.selection._replace(languages=languages, files=())
    kinds = tuple(dict.fromkeys(("test", *check.kinds)))
    return planned._replace(check=evolve(check, kinds=kinds, basis=Basis.SHOWN, incidental=False, selection=selection))


def _trusts_shape(summary: Summary, planned: PlannedCheck, is_only_check: bool) -> bool:
    """Return True if a line that merely looks like a summary is likely to be this command's own."""
    check = planned.check
    if check.kind != "run":
        return is_only_check or summary.kind == check.kind
    is_plain = summary.passed is not None or summary.bad or " " in summary.text  # a bare "OK" may be anyone's
    return summary.kind == "test" and is_plain


def _speaks_for(summary: Summary, planned: PlannedCheck, is_only_check: bool) -> bool:
    kinds = planned.check.kinds
    if summary.kind in (*kinds, "task", "") or (summary.kind == "types" and kinds[0] == "build"):
        return True
    return summary.bad and (is_only_check or planned.general)


def _run_with_summaries(planned: PlannedCheck, ending: Ending, own: list[Summary]) -> Result:
    failure = next((summary for summary in own if summary.says == "failed" and summary.kind == "test"), None)
    if failure and not ending.skipped:
        return Result("failed", failure.text, Basis.GUESSED if failure.by_shape else Basis.SHOWN)
    return run_result(ending, reports_results=planned.check.origin in (Origin.SCRIPT, Origin.TASK))


def _may_hide_tests(steps: list[Check], ending: Ending) -> bool:
    """Return True if tests could be among a task's steps. Linters pass in silence, but tests show themselves."""
    return not steps or (ending.partly_hidden and not any(step.kind == "test" for step in steps))


def _steps(planned: PlannedCheck, ending: Ending, found: list[Summary], all_passed: bool) -> list[Check]:
    """Return a check for each kind of step that the output shows to have passed or failed."""
    check, steps = planned.check, []
    has_ticks = planned.general or check.origin is Origin.COMMIT_HOOK
    for kind, languages in _kinds_shown(ending, found, has_ticks).items():
        own = [summary for summary in found if summary.kind == kind]
        selection = check.selection._replace(languages=() if "" in languages else tuple(sorted(languages)), files=())
        basis = Basis.GUESSED if own and all(summary.by_shape for summary in own) else Basis.SHOWN
        step = evolve(check, kinds=(kind,), selection=selection, basis=basis, incidental=False)
        plain = PlannedCheck(step, Checker(step.tool, kind), spans_packages=planned.spans_packages)
        result = check_result(plain, ending._replace(succeeded=all_passed or None, shares_output=True), own)
        if result.status in ("passed", "failed"):
            steps.append(_finished(plain, step, result, own, ending))
    return steps


def _kinds_shown(ending: Ending, found: list[Summary], has_ticks: bool) -> dict[str, set[str]]:
    """Return each kind of check that the output shows, with the languages that it saw. "" stands for all."""
    output = ending.output
    seen = [(each.kind, each.language) for each in found if each.says != "error"]
    seen += [("types", each.language) for each in found if any(s in each.text for s in signs.TYPE_CHECKING_BUILDS)]
    seen += [step for line in _echoed_lines(output) for step in _steps_in(line, ending.toolbox)]
    if has_ticks and ("Passed" in output or "] " in output or not output.isascii()):
        seen += [(kind_of_task(a or b) or "", "") for a, b in compiled(signs.STEP_PASSED).findall(output)]
    shown: dict[str, set[str]] = {}
    for kind, language in seen:
        if kind in ALL_STEPS:
            shown.setdefault(kind, set()).add(language)
    return shown


def _echoed_lines(output: str) -> list[str]:
    """Return the command lines that a task runner says that it ran."""
    if "$ " not in output and "> " not in output and "+ " not in output:
        return []
    lines = dict.fromkeys(compiled(signs.ECHOED_COMMAND).findall(output))
    return [line for line in lines if not compiled(signs.PACKAGE_BANNER).match(line)][:_MOST_ECHOES]


@lru_cache(maxsize=256)
def _flow(line: str) -> Flow:
    try:
        return trace(line)
    except ShellSyntaxError:
        return Flow()


@lru_cache(maxsize=256)
def _steps_in(line: str, toolbox: Toolbox) -> list[tuple[str, str]]:
    """Return the kind and language of each check in an echoed line."""
    steps = []
    for command in _flow(line).commands:
        invocation = launched(Invocation(command, command.argv, ".", 0, 0, toolbox))
        tool = found[0].tool if (found := invocation.subcommand()) else None
        languages = invocation.program.languages.split() or [""]
        if isinstance(tool, Checker) and found and found[0].origin is Origin.COMMAND:
            steps += [(kind, language) for kind in tool.kinds for language in tool.languages or languages]
        elif invocation.program.role == "task runner":
            kinds = [kind_of_task(name) or "" for name in invocation.operands[:2]]
            steps += [(kind, language) for kind in kinds for language in languages]
    return steps


def _does_nothing(line: str, toolbox: Toolbox) -> bool:
    commands = _flow(line).commands
    return bool(commands) and all(
        toolbox.program(each.program).infallible or each.program == "exit" for each in commands
    )


def _hides_status(line: str) -> bool:
    return compiled(signs.STATUS_FORCED).search(line) is not None


def _finished(planned: PlannedCheck, check: Check, result: Result, found: list[Summary], ending: Ending) -> Check:
    """Return the check with its result, its counts and the tests that its output names."""
    tallies = [summary for summary in found if summary.kind == "test" and summary.says != "error"]
    counts = [summary.passed for summary in tallies if summary.passed is not None]
    in_parts = planned.spans_packages or any(summary.says == "part" or summary.by_shape for summary in tallies)
    if counts and not (in_parts and ending.partly_hidden):
        result = result._replace(passed=sum(counts), skipped=sum(summary.skipped or 0 for summary in tallies))
    if counts:
        result = result._replace(failed=sum(summary.failed or 0 for summary in tallies))
    if result.status == "failed" and not ending.shares_output:
        patterns = signs.FAILED_TESTS if "test" in check.kinds else signs.FAULTY_FILES
        result = result._replace(failures=named_tests(ending.output, patterns))
    if check.kind == "test" and result.status == "passed" and not ending.shares_output:
        result = result._replace(skips=named_tests(ending.output, signs.SKIPPED_TESTS))
    if any(project in ending.output for project in planned.other_projects):
        check = evolve(check, selection=check.selection._replace(project=check.checkout.root or "/"))
    return evolve(check, result=result._replace(pending=ending.pending), output=ending.output)


def _ci_status(check: Check, ending: Ending, found: list[Summary]) -> list[Check]:
    """Return the status of the jobs. Where some have not passed, the kinds whose jobs all did stand apart."""
    jobs = [(summary.says, _line_at(ending.output, summary.at)) for summary in found] or _jobs_by_shape(ending)
    by_status = (
        ending.succeeded and "--json" not in check.argv and not signs.STATUS_SPEAKS_FOR_CI.isdisjoint(check.argv)
    )
    was_watched = "watch" in check.argv or "--watch" in check.argv
    if by_status or (was_watched and (ending.succeeded or (jobs and jobs[-1][0] == "passed"))):
        jobs = [job for job in jobs if job[0] != "pending"]  # earlier frames show the jobs pending
    if not jobs and not by_status:
        return []
    by_kind: dict[str | None, set[str]] = {}
    for says, line in jobs:
        by_kind.setdefault(kind_of_task(line) if len(line) < 200 else None, set()).add(says)
    overall = _ci_result({says for says, _ in jobs})
    passed = tuple(kind for kind in ALL_STEPS if overall.status != "passed" and by_kind.get(kind) == {"passed"})
    rest = tuple(kind for kind in ALL_STEPS if kind not in passed) or ("build",)
    checks = [evolve(check, kinds=passed, result=Result("passed", "its jobs passed"))] if passed else []
    return [*checks, evolve(check, kinds=rest, result=overall, output=ending.output)]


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
    check, output = planned.check, ending.output
    if ending.skipped or not (check.kind == "lint" or planned.general):
        return []
    if check.origin is Origin.COMMIT_HOOK:
        output = compiled(signs.FORMATTING_HOOK).sub("", output)
    has_fixed = any(hint in output for hint in signs.FIXING_HINTS) and first_match(signs.SOMETHING_FIXED, output)
    if not has_fixed and (not planned.fixes or first_match(signs.NOTHING_FIXED, output)):
        return []
    selection = check.selection
    language = selection.languages[0] if len(selection.languages) == 1 else None
    named = [workspace.file(place, by_command=True) for place in selection.files]
    files = [workspace.tree(file.location, language) if file.folder else file for file in named]
    basis = Basis.SHOWN if has_fixed else Basis.DECLARED
    return [
        Write(check.position - 1, check.line, file, by=check.command, basis=basis, confirmed=ending.call is not None)
        for file in files or [workspace.tree(selection.project, language)]
    ]
