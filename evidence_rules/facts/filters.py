"""Whether a pipeline's later stages could have dropped bad news."""

from evidence_rules.facts.catalogue import programs
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command


def shows_errors(command: Command, output: str, task: bool) -> bool:
    """Whether an error printed by the command would have reached the output.

    A task prints its progress first and its error last. A compiler prints nothing else, unless it is warnings.
    """
    warns = "warning" in output
    lossy = ("head",) if task else ("head", "tail") if warns else ()
    unredirected = command.stdout is None and command.stderr is None
    return unredirected and all(_keeps_errors(stage, output, lossy) for stage in command.filters)


def keeps_failures(command: Command, output: str) -> bool:
    """Whether its filters would have let a failing summary through."""
    return all(_keeps_errors(stage, output, ("head",)) or _picks_summaries(stage) for stage in command.filters)


def _picks_summaries(stage: Command) -> bool:
    """A search for "test result" finds the failing ones too; one for "ok" does not."""
    pattern = " ".join(stage.argv[1:])
    return stage.program in programs.SEARCH_FILTERS and not compiled(r"\bok\b|PASS|Passed!| -v").search(pattern)


def _keeps_errors(stage: Command, output: str, lossy: tuple[str, ...]) -> bool:
    """`lossy` says which of `head` and `tail` may have cut an error off, if they cut anything."""
    arguments = " ".join(stage.argv[1:]).lower()
    if stage.stdout is not None:
        return False
    if stage.program in programs.SEARCH_FILTERS:
        inverted = compiled(r"(?:^| )-(?:\w?v|notmatch)").search(arguments) is not None
        return inverted != ("error" in arguments or "fail" in arguments)
    if ("head" if "-first" in arguments else "tail" if "-last" in arguments else stage.program) in lossy:
        limit = compiled(r"\d{1,9}").search(arguments)
        return output.strip().count("\n") + 1 < (int(limit[0]) if limit else 10) or not output.strip()
    return stage.program in programs.FAITHFUL_FILTERS
