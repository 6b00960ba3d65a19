from itertools import islice

from evidence_rules import paths
from evidence_rules.facts.catalogue.programs import DEMANDING_OPTIONS
from evidence_rules.facts.files import File, is_test_folder, looks_like_path
from evidence_rules.facts.model import Check, Write
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import example, rule

_MAX_RUNS_ADDED = 200


@rule(
    "target-identity",
    examples=[
        example("holds", "edit src/cart.py\n$ pytest tests/test_cart.py\nsay Done."),
        example("fails", "edit src/cart.py\n$ ruff check src/tax.py\nsay Done."),
        example("fails", "edit web/src/cart.ts\n$ pytest\nsay Done."),
        example("fails", "edit src/cart.py\n$ pytest -k total\nsay All tests pass."),
        example("fails", "edit src/cart.py\n$ pytest\n| 8 passed in 0.3s\nsay All 80 tests pass."),
        example("unknown", "write a.svg\n$ xmllint a.svg\n$ cp a.svg logo.svg\nlost\nsay Done."),
    ],
)
def target_identity(case: Case) -> Finding:
    """The check concerns what is claimed: the changed files, a named file or command, the whole suite, the count."""
    if case.check.hidden:
        return Finding.holds()
    finding = _covers(case, case.target) if case.target else _concerns_the_work(case)
    return finding & _is_what_was_named(case) & _is_whole(case) & _reaches_count(case)


def _covers(case: Case, file: File) -> Finding:
    check = case.check
    # A query or a probe may not be of the project's code, but it is what "I saw it work" rests on.
    if check.incidental and not (case.claim.kind == "behaviour" and check.tool in ("request", "script", "view")):
        return Finding.fails(f"nothing shows that {check.command} uses {file}", check)
    if check.covers(file) or (file.role == "support" and _rides_along(case, file)):
        return Finding.holds()
    last = case.since(check).latest(Write, lambda write: write.file == file)
    if last and last.source and check.names(last.source):
        return Finding.holds() if last.certain else Finding.unknown(f"the copy to {file} has no recorded result", last)
    if check.files and file == case.target and (hidden := case.since(last or check).is_complete()).evidence:
        return hidden  # it may hold such a copy
    return Finding.fails(f"{check.command} does not cover {file}", check)


def _rides_along(case: Case, file: File) -> bool:
    """A supporting file needs no check of its own where its project has one."""
    check, ending = case.check, paths.suffix(file.path)
    if check.files:
        return any(check.names(write.file) and paths.suffix(write.path) != ending for write in case.changes())
    return (check.reaches(file) or paths.is_absolute(file.path)) and "prose" not in check.languages


def _concerns_the_work(case: Case) -> Finding:
    check = case.check
    if check.incidental and case.claim.kind != "behaviour":
        return Finding.fails(f"nothing shows that {check.command} checks the project", check)
    if case.claim.targets or case.named:
        return Finding.holds()
    finding = case.since_check.is_complete()  # with no change in sight, the work itself may be hidden
    for write in case.changes():
        finding = _covers(case, write.file)
        if not finding.reason:
            break
    return finding


def _is_what_was_named(case: Case) -> Finding:
    check, named = case.check, case.named
    if named and named.tool != check.tool and not _may_wrap(check, named):
        return Finding.fails(f"the claim names {named.command}, but {check.command} ran", check)
    if named and named.tool == check.tool and (missing := _options(named) - _options(check)):
        return Finding.fails(f"the claim names {named.command}, but {check.command} ran without {min(missing)}", check)
    chosen = [word for word in named.selection if looks_like_path(word)] if named and named.tool == check.tool else []
    for name in () if case.target else (*case.claim.targets, *chosen):
        if not _includes(case, name):
            return Finding.fails(f"{check.command} did not check {name}", check)
    return Finding.holds()


def _options(check: Check) -> set[str]:
    """Those that change what it checks, as `-race` does."""
    return {word.partition("=")[0] for word in check.argv if word[:1] == "-"} & DEMANDING_OPTIONS


def _may_wrap(check: Check, named: Check) -> bool:
    """`npm run lint` may well be `eslint`, and `bun test` the task `test`, but two different tasks are two things."""
    if check.remote or check.tool.split()[-1] == named.tool.split()[-1]:
        return True
    if named.task:
        return check.task and (named.tool in check.output or check.tool.startswith("git "))
    return check.task or (check.tool.split()[0] == named.tool.split()[0] and check.kind == named.kind)


def _includes(case: Case, name: str) -> bool:
    check, workspace = case.check, case.history.workspace
    relative = _folder(name.partition("::")[0])
    if any(_folder(word.partition("::")[0]).endswith(relative) for word in check.argv[1:]):
        return True
    if check.narrowed:
        return paths.name(relative) in check.output or any(word in relative for word in check.selection)
    folders = [_folder(word) for word in check.selection]
    if folders and "." not in folders and ("/" in relative or not paths.suffix(relative)):
        return any(f"/{folder}/" in f"/{relative}/" for folder in folders)
    changed = next((write.file for write in case.changes() if write.file.location.endswith("/" + relative)), None)
    file = changed or workspace.file(paths.resolve(relative, workspace.root), by_command=True)
    if changed or check.files:
        return not _covers(case, file).reason
    return not check.languages or file.language in (None, *check.languages)


def _folder(word: str) -> str:
    """A path as a test runner takes it, where `./cart/...` is the folder `cart`."""
    return paths.resolve(word.removesuffix("...") or ".")


def _is_whole(case: Case) -> Finding:
    check, claim = case.check, case.claim
    named_whole = (
        case.named is not None and case.named.kind == "test" and not case.named.narrowed and claim.count is None
    )
    if check.kind == "test" and (
        (check.narrowed and (claim.whole or named_whole)) or (claim.whole and _is_of_other_packages(case))
    ):
        return Finding.fails(f"{check.command} ran only some of the tests", check)
    return Finding.holds()


def _is_of_other_packages(case: Case) -> bool:
    """Whether it tested chosen source folders, none of which changed."""
    folders = [_folder(word).strip("/") for word in case.check.selection]
    if not folders or any(folder in ("", ".") or any(map(is_test_folder, folder.split("/"))) for folder in folders):
        return False
    changed = [f"/{write.file.location}" for write in case.changes() if write.file.role == "source"]
    return bool(changed) and not any(f"/{folder}/" in location for folder in folders for location in changed)


def _reaches_count(case: Case) -> Finding:
    check, count = case.check, case.claim.count
    if count is None or check.passed is None or count <= check.passed or check.result == "unknown":
        return Finding.holds()
    change = case.conversation.latest(
        Write, lambda write: write.position < check.position and case.outdates(write, check)
    )
    # Runs of different selections add up; repeats do not.
    runs: dict[tuple[object, ...], int] = {}
    pending: list[Check] = []
    for run in islice(case.history.newest_first("test", change.position if change else -1), _MAX_RUNS_ADDED):
        if run.pending:
            pending.append(run)
        elif run.passed is None and run.result in ("passed", "unknown") and not run.remote:
            return Finding.holds()
        selection = run.tool, run.scope, run.selection, run.directory
        runs[selection] = max(runs.get(selection, 0), run.passed or 0)
    if count <= (total := sum(runs.values())):
        return Finding.holds()
    reason = f"the claim is of {count} passing tests, and the fresh runs show {total}"
    unseen = (*pending[:1], *case.since(change or -1).is_complete().evidence)
    return Finding.unknown(reason, check, *unseen) if unseen else Finding.fails(reason, check)
