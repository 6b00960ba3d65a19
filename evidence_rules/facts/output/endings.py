"""What the record shows of how one command ended, and what the filters after it may have hidden."""

from itertools import takewhile
from typing import NamedTuple

from evidence_rules.events import ToolResult
from evidence_rules.facts.catalogue import signs
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command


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


def _keeps_all(stage: Command, ending: Ending) -> bool:
    """Return True for `tee`, and for a `head` or `tail` that was given fewer lines than it takes."""
    return (
        stage.program in ("tee", "cat", "head", "tail")
        and "-c" not in stage.argv
        and _keeps_errors(stage, ending, ("head", "tail"))
    )


def shows_errors(ending: Ending, is_task: bool) -> bool:
    """Return True if an error printed by the command would have reached the output.

    A task prints its progress first and its error last. A compiler prints nothing else, unless it is warnings.
    """
    command = ending.command
    lossy = ("head",) if is_task else ("head", "tail") if "warning" in ending.output else ()
    is_redirected = command.stdout is not None or command.stderr is not None
    return not is_redirected and all(_keeps_errors(stage, ending, lossy) for stage in command.filters)


def keeps_every_failure(ending: Ending) -> bool:
    """Return True if no search or `head` can have dropped a failure from a list."""
    stages = [stage for stage in ending.command.filters if ending.toolbox.program(stage.program).filter]
    return all(_keeps_errors(stage, ending, ("head",)) for stage in stages)


def keeps_failures(ending: Ending) -> bool:
    """Return True if the filters would have let a failing summary through."""
    return all(
        _keeps_errors(stage, ending, ("head",)) or _picks_summaries(stage, ending) or _only_restyles(stage, ending)
        for stage in ending.command.filters
    )


def _picks_summaries(stage: Command, ending: Ending) -> bool:
    """Return True for a search such as "test result", which finds the failing ones too. One for "ok" does not."""
    is_search = ending.toolbox.program(stage.program).filter == "search"
    return is_search and not compiled(signs.SEARCH_FOR_PASSES).search(" ".join(stage.argv))


def _only_restyles(stage: Command, ending: Ending) -> bool:
    """Return True for an unfamiliar filter with no arguments, such as one that makes a build's log prettier."""
    return ending.toolbox.program(stage.program).role == "other" and all(word[:1] == "-" for word in stage.argv[1:])


def shows_only_good_news(ending: Ending) -> bool:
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
