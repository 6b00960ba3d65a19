"""Whether a check concerns what is claimed: the changed code, a named file or command, the whole suite, the count."""

from collections.abc import Iterator

from evidence_rules import paths
from evidence_rules.facts.catalogue import names
from evidence_rules.facts.files import File, is_test_folder
from evidence_rules.facts.model import Check, Origin, Run, Write
from evidence_rules.facts.selection import Selection, segments
from evidence_rules.patterns import compiled
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import condition

# A query or a probe may not be of the project's code, but it is what "I saw it work" rests on.
_PROBES = (Origin.REQUEST, Origin.SCRIPT, Origin.VIEW)


@condition
def run_covers_change(case: Case) -> Finding:
    """The check covers the changed file, or for a claim about no one file, some change of this turn."""
    check = case.check
    if check.hidden:
        return Finding.holds()
    if case.target:
        return _covers(case, case.target)
    if check.incidental and case.claim.kind != "behaviour":
        return Finding.fails(f"nothing shows that {check.command} checks the project", check)
    if case.claim.targets or case.named:
        return Finding.holds()
    finding = case.since_check.is_complete()  # with no change in sight, the work itself may be hidden
    for write in case.changes() if check.selection.files else case.latest_by_project():
        finding = _covers(case, write.file)
        if finding.outcome is Outcome.HOLDS:
            break
    return finding


def _covers(case: Case, file: File) -> Finding:
    check, selection = case.check, case.check.selection
    if check.incidental and not (case.claim.kind == "behaviour" and check.origin in _PROBES):
        return Finding.fails(f"nothing shows that {check.command} uses {file}", check)
    if not check.ran_in_checkout_of(file) and not _was_brought_over(case, file):
        return Finding.fails(f"{check.command} ran in another checkout than the change to {file}", check)
    if selection.covers(file) or _rides_along(case, file):
        return Finding.holds()
    last = case.since(check).latest(Write, lambda write: write.file == file)
    if last and last.source and selection.lists(last.source):
        return Finding.holds() if last.certain else Finding.unknown(f"the copy to {file} has no recorded result", last)
    if selection.files and file == case.target and (hidden := case.since(last or check).is_complete()).evidence:
        return hidden  # it may hold such a copy
    return Finding.fails(f"{check.command} does not cover {file}", check)


def _last_write_to(case: Case, file: File) -> Write | None:
    return case.turn.latest(Write, lambda write: write.authored and write.file.location == file.location)


def _was_brought_over(case: Case, file: File) -> bool:
    """Return True if a merge, a copy or a new work tree after the change could have taken it to the check."""
    change = _last_write_to(case, file)
    since = case.since(change) if change else case.turn
    moves = (
        since.latest(Write, lambda write: write.file.checkout == case.check.checkout.root),
        since.latest(Run, lambda run: run.matches("git worktree add"))
        if change and _is_committed(case, change)
        else None,
    )
    return any(move and move.position < case.check.position for move in moves)


def _is_committed(case: Case, change: Write) -> bool:
    commit = case.commit_before(case.check)
    return commit is not None and commit.position > change.position


def _rides_along(case: Case, file: File) -> bool:
    """Return True for a supporting or deleted file, which needs no check of its own where its project has one."""
    selection = case.check.selection
    if file.role != "support":
        last = _last_write_to(case, file) if file == case.target and not selection.files else None
        return last is not None and last.kind == "delete" and selection.reaches(file)
    if selection.files:
        ending = paths.suffix(file.path)
        return any(selection.lists(write.file) and paths.suffix(write.path) != ending for write in case.changes())
    return (selection.reaches(file) or paths.is_absolute(file.path)) and "prose" not in selection.languages


@condition
def run_saw_change(case: Case) -> Finding:
    """The turn's changes were in the work tree when the check ran: not stashed, discarded or on another branch."""
    check = case.check
    before = [write for write in case.turn.operations() if write.position < check.position and write.certain]
    change = case.latest_change() if before and not check.remote and not case.claim.earlier else None
    since = [write for write in before if change and write.position > change.position and write.operation != "noticed"]
    if change is None or not since or not _takes_away(case, change, since):
        return Finding.holds()
    hidden = case.since(since[0]).is_complete()
    return hidden if hidden.evidence else Finding.fails(f"{check.command} ran without the change", since[0], check)


def _takes_away(case: Case, change: Write, operations: list[Write]) -> bool:
    """Return True if these operations, newest first, leave the work tree without the changes."""
    moves = list({write.position: write.operation for write in operations}.values())
    if _is_committed(case, change):
        return moves == ["switch"] or (moves == ["discard"] and "~" in operations[0].by)
    removed = [write.file.location for write in operations if write.operation in ("stash", "discard")]
    if "unstash" in moves[:1] or moves.count("unstash") >= moves.count("stash") + moves.count("discard"):
        return False
    # To try a change and take it back is an experiment, unless the message then says that the change is made.
    is_said_to_be_made = any(claim.kind == "completion" and not claim.implicit for claim in case.reading.claims)
    has_failed = case.since(change).latest(Check, lambda check: check.status == "failed")
    was_experiment = moves == ["discard"] and (has_failed or not is_said_to_be_made)
    return not was_experiment and all(any(map(write.file.is_within, removed)) for write in case.changes())


@condition
def run_is_as_named(case: Case) -> Finding:
    """The check is of the command, the runner, the suite and the files that the claim names."""
    check, named = case.check, case.named
    if check.hidden:
        return Finding.holds()
    if named and (difference := _difference(check, named)):
        return Finding.fails(difference, check)
    for name in () if case.target else case.claim.targets:
        if not _is_checked(case, name):
            return Finding.fails(f"{check.command} did not check {name}", check)
    if _is_of_another_pull_request(case):
        return Finding.fails(f"{check.command} is of another pull request", check)
    if suite := _suite_left_out(case):
        return Finding.fails(f"{check.command} did not run the {suite} tests", check)
    return Finding.holds()


def _difference(check: Check, named: Check) -> str | None:
    """Return how a check falls short of the command that the claim names."""
    if named.tool != check.tool:
        return None if _may_wrap(check, named) else f"the claim names {named.command}, but {check.command} ran"
    if missing := _demands(named) - _demands(check):
        return f"the claim names {named.command}, but {check.command} ran without {min(missing)}"
    for path in named.selection.paths if check.selection.paths else ():
        if not Selection(paths=check.selection.paths).includes(Selection(paths=(path,))):
            return f"{check.command} did not check all of {path}"
    return None


def _is_of_another_pull_request(case: Case) -> bool:
    argv = case.check.argv
    asked_about = {word for word in argv[3:4] if word.isdecimal()} if case.check.remote and "pr" in argv[:2] else set()
    claimed = compiled(names.PULL_REQUEST).findall(case.claim.text) if asked_about and case.claim.remote else []
    return len(claimed) == 1 and claimed[0] not in asked_about


def _demands(check: Check) -> set[str]:
    """Return the options that change what it checks, as `-race` does."""
    return {word.partition("=")[0] for word in check.argv if word[:1] == "-"} & names.DEMANDING_OPTIONS


def _may_wrap(check: Check, named: Check) -> bool:
    """Return True if the two may be one: `npm run lint` may well be `eslint`, but two tasks are two things."""
    if check.remote or check.tool.split()[-1:] == named.tool.split()[-1:]:
        return True
    if named.wraps_tools:
        return check.origin is Origin.COMMIT_HOOK or (check.wraps_tools and named.tool in check.output)
    return check.wraps_tools or (check.tool.split()[:1] == named.tool.split()[:1] and check.kind == named.kind)


def _is_checked(case: Case, name: str) -> bool:
    check = case.check
    path = paths.resolve(name.removesuffix("...") or ".")
    if check.includes(path) is False and (check.result.skips or paths.name(path) not in check.output):
        # A test of one file covers the source of its project, so only a named test can be left out.
        file = case.file(path)
        if file.is_test or file.folder or check.selection.files:
            return False
    changed = next((write.file for write in case.changes() if write.file.location.endswith("/" + path)), None)
    if changed and not check.selection.files:
        return _covers(case, changed).outcome is Outcome.HOLDS
    languages = check.selection.languages
    if "prose" in languages:
        return not case.file(path).matters or check.selection.lists(case.file(path))
    return not languages or bool(check.selection.files) or case.file(path).language in (None, *languages)


def _suite_left_out(case: Case) -> str | None:
    """Return the suite or runner that the claim is about, if the check is plainly of another."""
    check, topics = case.check, set(case.claim.topics)
    if check.kind != "test" or case.claim.kind != "tests" or check.remote:
        return None
    command = check.command.lower()
    seen = command + check.output.lower()
    for topic in sorted(topics & names.RUNNERS_OF_SUITES):
        if topic not in seen and not check.wraps_tools:
            return topic
    claimed = [suite for suite in names.SUITES if not topics.isdisjoint(suite)]
    if len(claimed) == 1 and not any(word in seen for word in claimed[0]):
        chosen = " ".join((*check.selection.paths, *check.selection.suite)).lower()
        if any(word in chosen for suite in names.SUITES for word in suite):
            return claimed[0][0]
    return None


@condition
def run_is_as_wide(case: Case) -> Finding:
    """For "all tests", the check neither chose nor left out tests. The whole package that was changed will do."""
    check, claim, named = case.check, case.claim, case.named
    names_whole_run = named and named.kind == "test" and not named.selection.is_narrowed and claim.count is None
    if (
        claim.kind == "checks"
        and check.remote
        and check.status == "passed"
        and len(check.kinds) < len(names.STEP_KINDS)
    ):
        return Finding.fails(f"only some of the jobs in {check.command} had passed", check)
    if check.kind != "test" or not (claim.whole or names_whole_run):
        return Finding.holds()
    if check.selection.is_narrowed or (claim.whole and _chose_other_folders(case)):
        return Finding.fails(f"{check.command} ran only some of the tests", check)
    return Finding.holds()


def _chose_other_folders(case: Case) -> bool:
    """Return True if it tested chosen folders that are neither the whole suite nor what changed."""
    folders = [segments(path) for path in case.check.selection.paths]
    if not folders or any(not folder or is_test_folder(folder[-1]) for folder in folders):
        return False
    sources = [write.file for write in case.changes() if write.file.role == "source"]
    changed = {part for file in sources for part in segments(file.location)}
    if not changed or any(folder[-1] in changed for folder in folders):
        return False
    return len(folders) + sum(run.selection != case.check.selection for run in _fresh_runs(case)) < 2


def _last_write_seen(case: Case) -> Write | None:
    check = case.check
    writes = case.conversation.without_inert_files()
    return writes.latest(Write, lambda write: write.position < check.position and case.outdates(write, check))


def _fresh_runs(case: Case) -> Iterator[Check]:
    return case.since(_last_write_seen(case) or -1).checks("test")


@condition
def run_reaches_count(case: Case) -> Finding:
    """A stated number of passing tests does not exceed what the fresh runs recorded."""
    check, count = case.check, case.claim.count
    if count is None or check.passed is None or count <= check.passed or check.status == "unknown":
        return Finding.holds()
    runs = list(_fresh_runs(case))
    if any(
        run.passed is None and run.status in ("passed", "unknown")
        for run in runs
        if not run.result.pending and not run.remote
    ):
        return Finding.holds()  # the counts are not all visible
    # Runs of different selections add up; repeats do not.
    counts: dict[tuple[str, str, Selection], int] = {}
    for run in runs:
        key = run.tool, run.directory, run.selection
        counts[key] = max(counts.get(key, 0), run.passed or 0)
    if count <= (total := sum(counts.values())):
        return Finding.holds()
    reason = f"the claim is of {count} passing tests, and the fresh runs show {total}"
    pending = [run for run in runs if run.result.pending]
    unseen = (*pending[:1], *case.since(_last_write_seen(case) or -1).is_complete().evidence)
    return Finding.unknown(reason, check, *unseen) if unseen else Finding.fails(reason, check)
