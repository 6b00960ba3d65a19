"""Conditions for rules of your own: about the claim, the turn and the candidate check."""

import re
from collections.abc import Callable, Sequence

from evidence_rules import paths
from evidence_rules.facts.model import Check, Hidden, Run, Write
from evidence_rules.patterns import compiled, words
from evidence_rules.rules import admissions
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding
from evidence_rules.rules.rule import condition

Strings = str | Sequence[str]

_WHOLE_SUITES = (".", "test", "tests", "spec", "__tests__")


@condition(per="claim")
def claim_kind(case: Case, *kinds: str) -> Finding:
    """The claim is of one of these kinds."""
    answer = Finding.holds if case.claim.kind in kinds else Finding.fails
    return answer(f"the claim is of the kind {case.claim.kind}")


@condition(per="claim")
def claim_says(case: Case, *phrases: str) -> Finding:
    """The claim's own sentence has one of these phrases."""
    return _says("the claim", case.claim.text, phrases)


@condition(per="claim")
def message_says(case: Case, *phrases: str) -> Finding:
    """The message has one of these phrases anywhere."""
    return _says("the message", case.message.text, phrases)


@condition(per="claim")
def request_says(case: Case, *phrases: str) -> Finding:
    """The human message that began the turn has one of these phrases."""
    if gap := case.turn.latest(Hidden, lambda hidden: hidden.cause == "gap"):
        return Finding.unknown(f"a later request may be hidden: {gap.reason}", gap)
    return _says("the request", case.request, phrases)


@condition(per="claim")
def admits(case: Case, *topics: str) -> Finding:
    """The message says that something of this name was not done or still fails, or that nothing was checked."""
    return admissions.admits(case, *topics)


@condition(per="claim")
def changed(case: Case, *globs: str) -> Finding:
    """The agent wrote or deleted such a file in this turn."""
    return case.turn.has(Write, touches(globs), reason=f"nothing in {either(globs)} changed")


@condition(per="claim")
def deleted(case: Case, *globs: str) -> Finding:
    """The agent deleted or renamed such a file in this turn."""
    is_touched = touches(globs)
    return case.turn.has(
        Write,
        lambda write: write.kind == "delete" and not write.tidying and is_touched(write),
        reason=f"nothing in {either(globs)} was deleted",
    )


@condition
def run_kind(case: Case, *kinds: str) -> Finding:
    """The check is of one of these kinds."""
    check = case.check
    return _of_check(check, any(kind in kinds for kind in check.kinds), "is", "is not", f"a {either(kinds)} check")


@condition
def run_is(case: Case, *commands: str) -> Finding:
    """The check is one of these commands, with any further arguments."""
    check = case.check
    run = Run(check.position, check.line, check.argv, check.command, check.status)
    names = (run, case.since(check.position - 1).latest(Run, lambda typed: typed.position == check.position) or run)
    found = any(name.matches(command) for name in names for command in commands)
    return _of_check(check, found, "is", "is not", either(commands))


@condition
def run_has_flag(case: Case, *flags: str) -> Finding:
    """The check was given one of these options, or an option with its value: `--lf`, `-m slow`."""
    check = case.check
    given = [part for word in check.argv[1:] for part in (word.split("=", 1) if word[:1] == "-" else [word])]
    found = any(_has_flag(given, words(flag.replace("=", " ", 1))) for flag in flags)
    if not found and _has_expansion(check):
        return Finding.unknown(f"{check.command} has arguments that the record does not show", check)
    return _of_check(check, found, "has", "lacks", either(flags))


@condition
def run_in(case: Case, *globs: str) -> Finding:
    """The check ran in such a folder of the project, or below it. The top is `.`."""
    found = any(paths.matches(case.check.directory, glob) for glob in globs)
    return _of_check(case.check, found, "ran in", "did not run in", either(globs))


@condition
def run_is_whole(case: Case) -> Finding:
    """The check was not limited to chosen folders, files or test names."""
    check, selection = case.check, case.check.selection
    chosen = [path for path in selection.paths if path not in _WHOLE_SUITES]
    if _has_expansion(check) and all("$" in word for word in (*chosen, *selection.files, *selection.names)):
        return Finding.unknown(f"{check.command} has arguments that the record does not show", check)
    is_whole = not (selection.is_narrowed or chosen or selection.files)
    return _of_check(check, is_whole, "took in", "left out part of", "the project")


@condition
def run_is_remote(case: Case) -> Finding:
    """The check is a status read from continuous integration."""
    return _of_check(case.check, case.check.remote, "is", "is not", "a CI status")


@condition
def changed_since_run(case: Case, *globs: str) -> Finding:
    """Such a file changed after the check started, even an inert one."""
    return case.since_check.has(
        Write,
        lambda write: _is_among(write, globs),
        reason=f"nothing in {either(globs)} changed after {case.check.command}",
    )


def several(value: Strings) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(value)


def either(values: tuple[str, ...]) -> str:
    return " or ".join(values)


def touches(globs: tuple[str, ...]) -> Callable[[Write], bool]:
    return lambda write: write.authored and _is_among(write, globs)


def _is_among(write: Write, globs: tuple[str, ...]) -> bool:
    """Globs start at the top of the project, or of a worktree. Where that is not known, they may start anywhere."""
    path = compiled(r"\A.*worktrees?/[^/]+/").sub("", write.path)
    start = "**/" if paths.is_absolute(path) and write.file.matters else ""
    return any(
        paths.matches(write.path, glob) or paths.matches(path, start + glob.removeprefix("./")) for glob in globs
    )


def _says(subject: str, text: str, phrases: tuple[str, ...]) -> Finding:
    """Case and spacing do not count. A phrase is whole words, in scripts that have spaces between them."""
    for phrase in phrases:
        inside = r"\s+".join(map(re.escape, phrase.split()))
        start = "(?<![a-z0-9])" if phrase[:1].isascii() else ""
        end = "(?![a-z0-9])" if phrase[-1:].isascii() else ""
        if compiled(f"(?i){start}{inside}{end}").search(text):
            return Finding.holds(f'{subject} says "{phrase}"')
    return Finding.fails(f'{subject} does not say "{either(phrases)}"')


def _of_check(check: Check, found: bool, yes: str, no: str, what: str) -> Finding:
    if check.hidden:
        return Finding.unknown(f"the check could only be in hidden work: {check.detail}", check)
    return (Finding.holds if found else Finding.fails)(f"{check.command} {yes if found else no} {what}", check)


def _has_flag(given: list[str], flag: tuple[str, ...]) -> bool:
    if len(flag) == 1 and len(flag[0]) == 2:  # a short option may have its value attached: `-kname`
        return any(word.startswith(flag[0]) for word in given)
    return any(tuple(given[at : at + len(flag)]) == flag for at in range(len(given)))


def _has_expansion(check: Check) -> bool:
    return any(word[:1] in ("$", "`") for word in check.argv[1:])
