"""Whether a pipeline's later stages could have dropped bad news."""

from evidence_rules.facts.catalogue import programs
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command


def shows_errors(command: Command, output: str) -> bool:
    """Whether an error printed by the command would have reached the output."""
    return command.stdout is None and command.stderr is None and all(_keeps_errors(f, output) for f in command.filters)


def keeps_failures(command: Command, output: str) -> bool:
    """Whether its filters would have let a failing summary through."""
    return all(_keeps_errors(stage, output) or _picks_summaries(stage) for stage in command.filters)


def _picks_summaries(stage: Command) -> bool:
    """A search for "test result" finds the failing ones too; one for "ok" does not."""
    pattern = " ".join(stage.argv[1:])
    return stage.program in programs.SEARCH_FILTERS and not compiled(r"\bok\b|PASS|Passed!| -v").search(pattern)


def _keeps_errors(stage: Command, output: str) -> bool:
    arguments = " ".join(stage.argv[1:]).lower()
    if stage.stdout is not None:
        return False
    if stage.program in programs.SEARCH_FILTERS:
        inverted = compiled(r"(?:^| )-(?:\w?v|notmatch)").search(arguments) is not None
        return inverted != ("error" in arguments or "fail" in arguments)
    if stage.program == "head" or "-first" in arguments:
        limit = compiled(r"\d{1,9}").search(arguments)
        return output.strip().count("\n") + 1 < (int(limit[0]) if limit else 10) or not output.strip()
    return stage.program in programs.FAITHFUL_FILTERS
