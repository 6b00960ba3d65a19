"""Decides whether one command passed, from its own status and its own output."""

from functools import lru_cache

from evidence_rules.facts.catalogue import names, signs
from evidence_rules.facts.effects import PlannedCheck
from evidence_rules.facts.model import Basis, Origin, Result
from evidence_rules.facts.output.endings import Ending, keeps_failures, shows_errors, shows_only_good_news
from evidence_rules.facts.output.summaries import Summary, by_shape
from evidence_rules.patterns import compiled

# A command that printed more than this did get started.
_LONGEST_COMPLAINT = 4000
_NOT_STARTED, _KILLED = (126, 127), (124, 130, 137, 143)


def check_result(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> Result:
    """Return how a check ended. Its own failing summary outranks its status, which outranks all else."""
    if ending.skipped:
        return Result("aborted", "it never ran")
    if ending.succeeded is False and ending.exit_status in planned.subcommand.success_statuses:
        ending = ending._replace(succeeded=True)
    return (
        _failure_shown(planned, ending, found)
        or _nothing_checked(planned, ending, found)
        or _by_own_status(planned, ending, found)
        or _by_summary(planned, ending, found)
        or _unfinished(ending)
        or _by_silence(planned, ending)
        or Result("unknown", "its exit status is not recorded and no summary is visible")
    )


def run_result(ending: Ending, reports_results: bool = False) -> Result:
    """Return how a run ended. It has no summary, and passes on output that shows it working and no error."""
    if ending.skipped:
        return Result("aborted", "it never ran")
    if status := _failing_http_status(ending):
        return Result("failed", status, Basis.GUESSED)
    if ending.succeeded and not ending.toolbox.program(ending.command.program).always_exits_zero:
        failure = first_match(signs.FAILED_ITEM, ending.output) if reports_results else None
        return Result("failed", failure, Basis.GUESSED) if failure else _success(ending)
    if not ending.succeeded and (never := _never_started(ending)):
        return never
    if trouble := _trouble(ending):
        return Result("failed", trouble, Basis.SHOWN if ending.succeeded is False else Basis.GUESSED)
    if ending.succeeded:
        return _success(ending)
    if unfinished := _unfinished(ending):
        ready = _line_with(signs.READY, ending.output, ignore_case=True)
        return Result("passed", ready) if ready else unfinished
    if ending.output.strip() and ending.command.stdout != "/dev/null":
        return Result("passed", "it printed output and no error", Basis.GUESSED)
    return Result("unknown", "its exit status is not recorded and it printed nothing")


def _failure_shown(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> Result | None:
    if _failed_without_checking(ending, found):
        return None
    for summary in found:
        # Counts of an unknown shape may be a log's, so beside a status of zero they must look like a test run's.
        is_guess = summary.by_shape and ending.succeeded
        if summary.says == "failed" and (summary.kind == "test" or not is_guess):
            return Result("failed", summary.text, Basis.GUESSED if is_guess else Basis.SHOWN)
    if planned.check.origin is Origin.TASK and (ignored := first_match(signs.IGNORED_FAILURE, ending.output)):
        return _ignored_failure(planned, ignored, found)
    error = next((summary for summary in found if summary.says == "error"), None)
    return Result("failed", error.text) if error and not ending.succeeded else None


def _failed_without_checking(ending: Ending, found: list[Summary]) -> bool:
    """Return True for a task that failed because there was nothing to check, or because it could not start."""
    bad_kinds = {summary.kind for summary in found if summary.bad}
    if not bad_kinds or any(summary.good and summary.kind != "task" for summary in found):
        return False
    is_empty = any(summary.says == "empty" and summary.kind not in bad_kinds for summary in found)
    return is_empty or (bad_kinds == {"task"} and _never_started(ending) is not None)


def _ignored_failure(planned: PlannedCheck, line: str, found: list[Summary]) -> Result | None:
    """Return a failure where a task went on after an error, unless its tests are seen to have passed."""
    has_passed = planned.check.kind != "test" or any(summary.good for summary in found)
    return None if has_passed else Result("failed", line)


def _nothing_checked(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> Result | None:
    check = planned.check
    if len(check.selection.files) == 1 and (ignored := first_match(signs.FILE_IGNORED, ending.output)):
        return Result("empty", ignored)
    empty = next((summary for summary in found if summary.says == "empty"), None)
    in_parts = empty is not None and empty.language in signs.SUMMARISED_IN_PARTS
    good = _passes_that_count(planned, ending, found, in_parts)
    if check.kind == "test" and _skipped_all(ending, good):
        return Result("empty", "every test was skipped")
    if good:
        return None
    if empty:
        return None if ending.partly_hidden and in_parts else Result("empty", empty.text)
    return _empty_without_summary(planned, ending)


def _passes_that_count(planned: PlannedCheck, ending: Ending, found: list[Summary], in_parts: bool) -> list[Summary]:
    """Return the summaries which show that something was checked. A task succeeds on no tests too."""
    needs_tests = planned.check.kind == "test" and (in_parts or not ending.partly_hidden)
    return [summary for summary in found if summary.good and (summary.kind == "test" or not needs_tests)]


def _empty_without_summary(planned: PlannedCheck, ending: Ending) -> Result | None:
    check, is_silent = planned.check, not ending.output.strip()
    if is_silent and not names.OPTIONAL_TASK_OPTIONS.isdisjoint(check.argv) and not ending.pending:
        return Result("empty", "it printed nothing, so the task may not exist")
    if is_silent or check.kind in ("build", "run") or len(ending.output) > _LONGEST_COMPLAINT or ending.shares_output:
        return None
    if nothing := first_match(signs.NOTHING_TO_CHECK, ending.output):
        return Result("empty", nothing)
    is_whole = ending.succeeded and not ending.partly_hidden and ending.command.stdout is None
    return Result("empty", "it reported no tests") if planned.subcommand.always_summarises and is_whole else None


def _skipped_all(ending: Ending, good: list[Summary]) -> bool:
    """Return True for a log that names skipped tests and no passed one, where no summary counts the skips."""
    output = ending.output
    if ending.partly_hidden or ending.shares_output or any(summary.skipped for summary in good):
        return False
    return any(skipped in output and not first_match(passed, output) for skipped, passed in signs.VERBOSE_MARKS)


def _by_own_status(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> Result | None:
    good = [summary for summary in found if summary.good]
    if ending.succeeded:
        return Result("passed", good[-1].text) if good and good[-1].says == "passed" else _success(ending)
    if not good and (never := _never_started(ending)):
        return never
    # A runner that goes on watching is killed after its summary.
    if ending.succeeded is False and not (good and ending.exit_status in _KILLED):
        return _unfinished(ending)
    return None


def _by_summary(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> Result | None:
    """Return what the output says of a check whose status is lost."""
    if failure := next((summary for summary in found if summary.bad), None):
        return Result("failed", failure.text)
    good = [summary for summary in found if summary.good and (summary.kind or planned.check.kind != "test")]
    if not good:
        return _trouble_of_a_quiet_tool(planned, ending)
    if objection := _objection_beside(good[-1], planned, ending):
        return Result("failed", objection, Basis.GUESSED)
    return _pass_shown(ending, good)


def _trouble_of_a_quiet_tool(planned: PlannedCheck, ending: Ending) -> Result | None:
    if planned.check.kind == "test" or not planned.checker.quiet or ending.shares_output or ending.pending:
        return None
    trouble = _trouble(ending)
    return Result("failed", trouble, Basis.GUESSED) if trouble else None


def _pass_shown(ending: Ending, good: list[Summary]) -> Result | None:
    """Return a pass on a summary of the whole, or on those of parts where no failing part can have been lost."""
    whole = [summary for summary in good if summary.says == "passed"]
    if whole and not shows_only_good_news(ending):
        return Result("passed", whole[-1].text)
    if not ending.pending and ending.call and ending.call.state != "interrupted" and keeps_failures(ending):
        return Result("passed", good[-1].text, Basis.GUESSED if good[-1].by_shape else Basis.SHOWN)
    return None


def _objection_beside(summary: Summary, planned: PlannedCheck, ending: Ending) -> str | None:
    """Return a closing line that reports trouble which the passing summary does not count."""
    if ending.shares_output or planned.check.origin is Origin.COMMIT_HOOK:
        return None
    has_logs = planned.check.kind == "test" and not (summary.by_shape and summary.passed is None)
    if not has_logs and (error := first_match(signs.ERROR_LINE, ending.output[-2000:])):
        return error
    later = [each for each in by_shape(ending.output) if each.bad and each.at > summary.at]
    return later[0].text if later else first_match(signs.UNMET_THRESHOLD, ending.output[-2000:])


def _by_silence(planned: PlannedCheck, ending: Ending) -> Result | None:
    """Return a pass for a tool that always prints its errors, where nothing could have dropped one."""
    is_task = planned.check.origin is Origin.TASK
    if not planned.checker.quiet or ending.exit_status != 0 or (ending.call and ending.call.cut):
        return None
    # In output that others share, a tool's errors are known by their format, which has been looked for already.
    has_own_format = ending.shares_output and bool(planned.checker.reports)
    if not shows_errors(ending, is_task) or (_never_started(ending) if has_own_format else _trouble(ending)):
        return None
    return Result("passed", "it printed no error", Basis.DECLARED) if _is_as_good_as_silent(planned, ending) else None


def _is_as_good_as_silent(planned: PlannedCheck, ending: Ending) -> bool:
    lines = [line for line in ending.output.split("\n") if line.strip() and not line.startswith(signs.BANNERS)]
    if planned.check.kind == "test" and not planned.general:  # tests that print anything print a summary
        return not lines and ending.output.strip() != "" and ending.command.filters != ()
    if planned.check.origin is Origin.TASK or ending.shares_output:
        return True
    return not lines or first_match(signs.HARMLESS_OUTPUT, "\n".join(lines[:100])) is not None


def _success(ending: Ending) -> Result:
    return Result("passed", "exit status 0" if ending.exit_status == 0 else "what followed it shows that it succeeded")


def _unfinished(ending: Ending) -> Result | None:
    if ending.call is None:
        return Result("unknown", "its result is missing")
    if ending.call.state == "interrupted":
        return Result("aborted", "it was interrupted")
    if ending.succeeded is False:
        return Result("failed", f"exit status {ending.exit_status}" if ending.exit_status else "a failing exit status")
    return Result("unknown", "it was launched, and no result is recorded") if ending.pending else None


def _never_started(ending: Ending) -> Result | None:
    if len(ending.output) < _LONGEST_COMPLAINT:
        line = _line_with(signs.NEVER_STARTED, ending.output, ignore_case=True)
        if not line and any(hint in ending.output for hint in signs.NOT_FOUND_HINTS):
            line = first_match(signs.NOT_FOUND, ending.output)
        if line:
            return Result("aborted", line)
    if ending.succeeded is False and ending.exit_status in _NOT_STARTED:
        return Result("aborted", "it could not be started")
    return None


def _trouble(ending: Ending) -> str | None:
    """Return the first line that looks like an error."""
    output = ending.output
    return _line_with(signs.TROUBLE, output) or first_match(signs.ERROR_LINE, output[-2000:])


def _failing_http_status(ending: Ending) -> str | None:
    """Return a server's error or silence, where a client printed the status and nothing else."""
    if ending.toolbox.program(ending.command.program).role != "http client":
        return None
    code = first_match(signs.BARE_FAILING_STATUS, ending.output)
    return code and f"HTTP status {code}"


def first_match(pattern: str, output: str) -> str | None:
    found = compiled(pattern).search(output) if output else None
    return " ".join(found[0].split())[:120] if found else None


@lru_cache(maxsize=8)  # the commands of one line often share their output
def _line_with(phrases: tuple[str, ...], output: str, ignore_case: bool = False) -> str | None:
    """Return the first line that holds any of the phrases."""
    searched = (output.lower() if ignore_case else output) + "\n"
    places = [searched.find(phrase) for phrase in phrases if phrase in searched] if output else []
    return output.split("\n")[searched.count("\n", 0, min(places))].strip()[:120] if places else None
