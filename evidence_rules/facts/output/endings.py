"""Decides how one command ended, from its own status and its own output."""

from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from evidence_rules.events import ToolResult
from evidence_rules.facts.catalogue import names, signs
from evidence_rules.facts.effects import PlannedCheck
from evidence_rules.facts.model import Basis, Origin, Result
from evidence_rules.facts.output.summaries import Summary, by_shape
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command

# A command that printed more than this did get started.
_LONGEST_COMPLAINT = 4000
_NOT_STARTED, _KILLED = (126, 127), (124, 130, 137, 143)


class Ending(NamedTuple):
    """All that the record shows of how one command ended."""

    command: Command
    toolbox: Toolbox
    call: ToolResult | None
    output: str = ""
    succeeded: bool | None = None  # by its own exit status
    skipped: bool = False
    shares_output: bool = False  # other commands printed some of it

    @property
    def pending(self) -> bool:
        return self.call is None or self.call.state == "running" or self.command.background

    @property
    def partly_hidden(self) -> bool:
        """Whether a filter or the harness may have dropped some of its output."""
        drops = any(not _keeps_all(stage, self) for stage in self.command.filters)
        return drops or (self.call is not None and self.call.cut)

    @property
    def exit_status(self) -> int | None:
        return self.call.exit_status if self.call else None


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
    # A task also fails when there was nothing to check, or when it could not start.
    bad_kinds = {summary.kind for summary in found if summary.bad}
    if bad_kinds and not any(summary.good and summary.kind != "task" for summary in found):
        is_empty = any(summary.says == "empty" and summary.kind not in bad_kinds for summary in found)
        if is_empty or (bad_kinds == {"task"} and _never_started(ending)):
            return None
    for summary in found:
        # Counts of an unknown shape may be a log's, so beside a status of zero they must look like a test run's.
        is_doubtful = summary.by_shape and ending.succeeded and summary.kind != "test"
        if summary.says == "failed" and not is_doubtful:
            return Result(
                "failed", summary.text, Basis.GUESSED if summary.by_shape and ending.succeeded else Basis.SHOWN
            )
    if planned.check.origin is Origin.TASK and (ignored := first_match(signs.IGNORED_FAILURE, ending.output)):
        return Result("failed", ignored) if planned.check.kind == "test" and not any(s.good for s in found) else None
    error = next((summary for summary in found if summary.says == "error"), None)
    return Result("failed", error.text) if error and not ending.succeeded else None


def _first_bad(found: list[Summary]) -> Result | None:
    return next((Result("failed", summary.text) for summary in found if summary.bad), None)


def _nothing_checked(planned: PlannedCheck, ending: Ending, found: list[Summary]) -> Result | None:
    check = planned.check
    good = [summary for summary in found if summary.good]
    empty = next((summary for summary in found if summary.says == "empty"), None)
    in_parts = empty is not None and empty.language in signs.SUMMARISED_IN_PARTS
    if check.kind == "test" and (in_parts or not ending.partly_hidden):
        good = [summary for summary in good if summary.kind == "test"]  # a task succeeds on no tests too
    if len(check.selection.files) == 1 and (ignored := first_match(signs.FILE_IGNORED, ending.output)):
        return Result("empty", ignored)
    is_all_its_own = not ending.partly_hidden and not ending.shares_output
    if check.kind == "test" and is_all_its_own and _skipped_all(ending.output, good):
        return Result("empty", "every test was skipped")
    if good:
        return None
    if empty:
        return None if ending.partly_hidden and in_parts else Result("empty", empty.text)
    if not ending.output.strip() and not names.OPTIONAL_TASK_OPTIONS.isdisjoint(check.argv) and not ending.pending:
        return Result("empty", "it printed nothing, so the task may not exist")
    if check.kind in ("build", "run") or len(ending.output) > _LONGEST_COMPLAINT or ending.shares_output:
        return None
    if nothing := first_match(signs.NOTHING_TO_CHECK, ending.output):
        return Result("empty", nothing)
    is_whole = ending.succeeded and not ending.partly_hidden and ending.command.stdout is None
    if planned.subcommand.always_summarises and is_whole and ending.output.strip():
        return Result("empty", "it reported no tests")
    return None


def _skipped_all(output: str, good: list[Summary]) -> bool:
    """Return True for a log that names skipped tests and no passed one, where no summary counts the skips."""
    if any(summary.skipped for summary in good):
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
    good = [summary for summary in found if summary.good and (summary.kind or planned.check.kind != "test")]
    if failure := _first_bad(found):
        return failure
    if not good:
        trouble = None if ending.shares_output or ending.pending else _trouble(ending)
        is_plain = trouble and planned.check.kind != "test" and planned.checker.quiet
        return Result("failed", str(trouble), Basis.GUESSED) if is_plain else None
    if objection := _objection_beside(good[-1], planned, ending):
        return Result("failed", objection, Basis.GUESSED)
    whole = [summary for summary in good if summary.says == "passed"]
    if whole and not _shows_only_good_news(ending):
        return Result("passed", whole[-1].text)
    if not ending.pending and ending.call and ending.call.state != "interrupted" and _keeps_failures(ending):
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
    if not _shows_errors(ending, is_task) or (_never_started(ending) if has_own_format else _trouble(ending)):
        return None
    lines = [line for line in ending.output.split("\n") if line.strip() and not line.startswith(signs.BANNERS)]
    if planned.check.kind == "test" and not planned.general:  # tests that print anything print a summary
        is_silent = not lines and ending.output.strip() != "" and ending.command.filters != ()
    elif is_task or ending.shares_output:
        is_silent = True
    else:
        is_silent = not lines or first_match(signs.HARMLESS_OUTPUT, "\n".join(lines[:100])) is not None
    return Result("passed", "it printed no error", Basis.DECLARED) if is_silent else None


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


def _shows_errors(ending: Ending, is_task: bool) -> bool:
    """Return True if an error printed by the command would have reached the output.

    A task prints its progress first and its error last. A compiler prints nothing else, unless it is warnings.
    """
    command = ending.command
    lossy = ("head",) if is_task else ("head", "tail") if "warning" in ending.output else ()
    is_redirected = command.stdout is not None or command.stderr is not None
    return not is_redirected and all(_keeps_errors(stage, ending, lossy) for stage in command.filters)


def _keeps_failures(ending: Ending) -> bool:
    """Return True if the filters would have let a failing summary through."""
    return all(
        _keeps_errors(stage, ending, ("head",)) or _picks_summaries(stage, ending) or _only_restyles(stage, ending)
        for stage in ending.command.filters
    )


def _keeps_all(stage: Command, ending: Ending) -> bool:
    """Return True for `tee`, and for a `head` or `tail` that was given fewer lines than it takes."""
    return (
        stage.program in ("tee", "cat", "head", "tail")
        and "-c" not in stage.argv
        and _keeps_errors(stage, ending, ("head", "tail"))
    )


def _picks_summaries(stage: Command, ending: Ending) -> bool:
    """Return True for a search such as "test result", which finds the failing ones too. One for "ok" does not."""
    is_search = ending.toolbox.program(stage.program).filter == "search"
    return is_search and not compiled(signs.SEARCH_FOR_PASSES).search(" ".join(stage.argv))


def _only_restyles(stage: Command, ending: Ending) -> bool:
    """Return True for an unfamiliar filter with no arguments, such as one that makes a build's log prettier."""
    return ending.toolbox.program(stage.program).role == "other" and all(word[:1] == "-" for word in stage.argv[1:])


def _shows_only_good_news(ending: Ending) -> bool:
    """Return True if a search kept only part of a summary, and so may have cut the failures out of it."""
    for stage in ending.command.filters:
        arguments = " ".join(stage.argv)
        is_search = ending.toolbox.program(stage.program).filter == "search"
        if (
            is_search
            and compiled(signs.SEARCH_FOR_PART_OF_SUMMARY).search(arguments)
            and "fail" not in arguments.lower()
        ):
            return True
    return False


def _follows_search_for_errors(stage: Command, ending: Ending) -> bool:
    """Return True if all that reaches a filter is errors, so that whatever it drops is one."""
    earlier = takewhile(lambda each: each is not stage, ending.command.filters)
    return any("-v" not in each.argv and "error" in " ".join(each.argv).lower() for each in earlier)


def _keeps_errors(stage: Command, ending: Ending, lossy: tuple[str, ...]) -> bool:
    """Return True if a filter lets errors through. `lossy` says which of `head` and `tail` may cut one off."""
    arguments, output = " ".join(stage.argv[1:]).lower(), ending.output.strip()
    kind = ending.toolbox.program(stage.program).filter
    if stage.stdout is not None:
        return False
    if kind == "search":
        is_inverted = compiled(r"(?:^| )-(?:\w?v|notmatch)").search(arguments) is not None
        if is_inverted:
            return not compiled(signs.NAMES_ERRORS).search(arguments) and not _follows_search_for_errors(stage, ending)
        return "error" in arguments or "fail" in arguments
    if ("head" if "-first" in arguments else "tail" if "-last" in arguments else stage.program) in lossy:
        limit = compiled(r"\d{1,9}").search(arguments)
        # Blank lines at either end are often trimmed from the record.
        return not output or output.count("\n") + 2 < (int(limit[0]) if limit else 10)
    return kind == "faithful"
