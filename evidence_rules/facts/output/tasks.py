"""Settles a task or a script, which may run any tool inside: its own result, and the steps that its output shows."""

from collections.abc import Iterable
from functools import lru_cache

from attrs import evolve

from evidence_rules.facts.catalogue import names, signs
from evidence_rules.facts.effects import PlannedCheck
from evidence_rules.facts.model import Basis, Check, Origin, Result
from evidence_rules.facts.naming import kind_of_task
from evidence_rules.facts.output.endings import Ending
from evidence_rules.facts.output.results import check_result, run_result
from evidence_rules.facts.output.summaries import Summary, named_tests
from evidence_rules.facts.recognisers.commands import launched
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker
from evidence_rules.patterns import compiled
from evidence_rules.shell import Flow, ShellSyntaxError, trace

WITHOUT_SUMMARY = ("run", "render", "parse")
_MOST_ECHOES = 30


def settle_task(planned: PlannedCheck, ending: Ending, found: list[Summary], is_only_check: bool) -> list[Check]:
    """Return the checks of a command whose output may be in any format, and may show steps of other kinds."""
    echoed = _echoed_lines(ending.output) if planned.check.origin is Origin.TASK and is_only_check else []
    if echoed and compiled(signs.STATUS_FORCED).search(echoed[-1]):
        ending = ending._replace(succeeded=ending.succeeded and None)
        planned = planned._replace(checker=evolve(planned.checker, quiet=False))
    found = [each for each in found if not each.by_shape or _trusts_shape(each, planned, is_only_check)]
    if is_only_check:
        planned = _as_a_test_if_shown(planned, found)
    own = [each for each in found if _speaks_for(each, planned, is_only_check)]
    result = _only_echoes(echoed, ending, found) or _task_result(planned, ending, own)
    if not is_only_check or ending.skipped:
        return _with_steps(planned, ending, result, own, [])
    return _with_steps(planned, ending, result, own, _steps_of_task(planned, ending, found, result, own))


def _only_echoes(echoed: list[str], ending: Ending, found: list[Summary]) -> Result | None:
    if found or not echoed or not all(_does_nothing(line, ending.toolbox) for line in echoed) or ending.partly_hidden:
        return None
    return Result("empty", f"it only runs {echoed[-1][:80]}")


def _task_result(planned: PlannedCheck, ending: Ending, own: list[Summary]) -> Result:
    check = planned.check
    if check.kind not in WITHOUT_SUMMARY and (own or "run" not in check.kinds):
        return check_result(planned, ending, own)
    failure = next((summary for summary in own if summary.says == "failed" and summary.kind == "test"), None)
    if failure and not ending.skipped:
        return Result("failed", failure.text, Basis.GUESSED if failure.by_shape else Basis.SHOWN)
    return run_result(ending, reports_results=check.origin in (Origin.SCRIPT, Origin.TASK))


def _steps_of_task(
    planned: PlannedCheck, ending: Ending, found: list[Summary], result: Result, own: list[Summary]
) -> list[Check]:
    passed_as_a_whole = ending.succeeded or not any(summary.good and summary.kind != "task" for summary in own)
    steps = steps_shown(planned, ending, found, all_passed=result.status == "passed" and passed_as_a_whole)
    if result.status == "failed" and ending.partly_hidden and all(step.status == "passed" for step in steps):
        return []  # the step that failed is out of sight, and may be of any kind
    return steps


def _with_steps(
    planned: PlannedCheck, ending: Ending, result: Result, own: list[Summary], steps: list[Check]
) -> list[Check]:
    """Return the task's own check, of the kinds and languages that its steps show, and its steps of other kinds."""
    check = planned.check
    if planned.general:
        if _steps_say_all(steps, result):
            return steps
        check = evolve(check, kinds=_kinds_of_general_task(steps, ending))
    same = next((step for step in steps if step.kind == check.kind), None)
    if same and check.selection.languages:
        seen = same.selection.languages and tuple(sorted({*check.selection.languages, *same.selection.languages}))
        check = evolve(check, selection=check.selection._replace(languages=seen))
    return [finished(planned, check, result, own, ending), *(step for step in steps if step is not same)]


def _steps_say_all(steps: list[Check], result: Result) -> bool:
    """Return True if a task that did not pass is known by its steps alone."""
    if result.status == "failed":
        return any(step.status == "failed" for step in steps)
    return bool(steps) and result.status != "passed"


def _as_a_test_if_shown(planned: PlannedCheck, found: list[Summary]) -> PlannedCheck:
    """Return a run as a test, if its output has a test's summary."""
    check = planned.check
    summary = next((each for each in found if each.kind == "test" and each.says != "error"), None)
    if check.kind != "run" or summary is None:
        return planned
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


def _kinds_of_general_task(steps: list[Check], ending: Ending) -> tuple[str, ...]:
    """Return the kinds of check that a task such as `check` may hold. Linters pass in silence, but tests do not."""
    if steps and _shows_its_whole_script(ending):
        return tuple(step.kind for step in steps)
    may_hide_tests = not steps or (ending.partly_hidden and not any(step.kind == "test" for step in steps))
    return names.STEP_KINDS if may_hide_tests else names.STEP_KINDS[1:]


def _shows_its_whole_script(ending: Ending) -> bool:
    """Return True if the output opens with the task's one line of script, and all in that line are known checks."""
    script = compiled(signs.BANNER_AND_SCRIPT).match(ending.output)
    if script is None or len(_echoed_lines(ending.output)) != 1:
        return False
    invocations = _invocations(script[1], ending.toolbox)
    return bool(invocations) and all(each.subcommand() and each.program.role != "task runner" for each in invocations)


def steps_shown(planned: PlannedCheck, ending: Ending, found: list[Summary], all_passed: bool) -> list[Check]:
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
            steps.append(finished(plain, step, result, own, ending))
    return steps


def _kinds_shown(ending: Ending, found: list[Summary], has_ticks: bool) -> dict[str, set[str]]:
    """Return each kind of check that the output shows, with the languages that it saw. "" stands for all."""
    seen = [(each.kind, each.language) for each in found if each.says != "error"]
    seen += [("types", each.language) for each in found if any(s in each.text for s in signs.TYPE_CHECKING_BUILDS)]
    seen += [step for line in _echoed_lines(ending.output) for step in _steps_in(line, ending.toolbox)]
    if ": OK" in ending.output or "succe" in ending.output:
        seen += [(kind_of_task(name) or "", "") for name in compiled(signs.ENVIRONMENT_PASSED).findall(ending.output)]
    if has_ticks:
        seen += [(kind_of_task(name) or "", "") for name in _ticked_steps(ending.output)]
    shown: dict[str, set[str]] = {}
    for kind, language in seen:
        if kind in names.STEP_KINDS:
            shown.setdefault(kind, set()).add(language)
    return shown


def _ticked_steps(output: str) -> list[str]:
    """Return the names of the steps that the output marks as passed."""
    if "Passed" not in output and "] " not in output and output.isascii():
        return []
    return ["".join(groups) for groups in compiled(signs.STEP_PASSED).findall(output)]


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


def _invocations(line: str, toolbox: Toolbox) -> list[Invocation]:
    """Return the programs that an echoed line runs."""
    return [launched(Invocation(command, command.argv, ".", 0, 0, toolbox)) for command in _flow(line).commands]


@lru_cache(maxsize=256)
def _steps_in(line: str, toolbox: Toolbox) -> list[tuple[str, str]]:
    """Return the kind and language of each check in an echoed line."""
    steps = []
    for invocation in _invocations(line, toolbox):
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


def finished(planned: PlannedCheck, check: Check, result: Result, found: list[Summary], ending: Ending) -> Check:
    """Return the check with its result, its counts and the tests that its output names."""
    result = _with_counts(result, planned, found, ending)
    if result.status == "failed" and not ending.shares_output:
        patterns = signs.FAILED_TESTS if "test" in check.kinds else signs.FAULTY_FILES
        result = result._replace(failures=named_tests(ending.output, patterns))
    if check.kind == "test" and result.status == "passed" and not ending.shares_output:
        result = result._replace(skips=named_tests(ending.output, signs.SKIPPED_TESTS))
    if any(project in ending.output for project in planned.other_projects):
        check = evolve(check, selection=check.selection._replace(project=check.checkout.root or "/"))
    return evolve(check, result=result._replace(pending=ending.pending), output=ending.output)


def _with_counts(result: Result, planned: PlannedCheck, found: list[Summary], ending: Ending) -> Result:
    tallies = [summary for summary in found if summary.kind == "test" and summary.says != "error"]
    if all(summary.passed is None for summary in tallies):
        return result
    result = result._replace(failed=_total(summary.failed for summary in tallies))
    in_parts = planned.spans_packages or any(summary.says == "part" or summary.by_shape for summary in tallies)
    if in_parts and ending.partly_hidden:
        return result
    return result._replace(
        passed=_total(each.passed for each in tallies), skipped=_total(each.skipped for each in tallies)
    )


def _total(counts: Iterable[int | None]) -> int:
    return sum(filter(None, counts))
