"""Conditions about what had to happen: a command, a check, a reproduction or a call of a tool."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal

from evidence_rules import paths
from evidence_rules.conditions.general import Strings, either, several, touches
from evidence_rules.conditions.identity import run_saw_change
from evidence_rules.facts.model import Basis, Check, Origin, Run, ToolUse, Write
from evidence_rules.patterns import compiled
from evidence_rules.rules.admissions import topics_in
from evidence_rules.rules.case import Case
from evidence_rules.rules.findings import Finding, Outcome
from evidence_rules.rules.rule import condition
from evidence_rules.rules.window import Window, succeeded, tested_all_of

Within = Literal["turn", "conversation"]

# What a message calls a kind of check, where that is not its name.
_CALLED = {"render": ("screenshot", "browser", "visual", "render", "playwright", "cypress", "e2e")}
_BROWSER_SUITES = frozenset({"e2e", "browser", "visual", "playwright", "cypress"})
_OPEN_STATES = ("pending", "queued", "processing")
_FAILED_STATES = ("error", "failed", "failure", "declined", "denied", "rejected")


def _topics_of_kinds(*kinds: str) -> tuple[str, ...]:
    return tuple(word for kind in kinds for word in _CALLED.get(kind, (kind,)))


def _topics_of_commands(*commands: str) -> tuple[str, ...]:
    """Return the first telling word of each, or the words of its paths, which say what tests are meant."""
    topics: list[str] = []
    for command in commands:
        places = [word for word in command.split() if "/" in word]
        topics += topics_in(places) or topics_in([command])[:1]
    return tuple(topics)


def _topics_of_command_and_files(files: Strings, command: Strings, within: str = "") -> tuple[str, ...]:
    """Return the command's words, and "migration" where the files are migrations, since one runs those."""
    own = _topics_of_commands(*several(command))
    return (*own, "migrat") if any("migrat" in word for word in (*several(command), *several(files))) else own


@condition(per="claim", topics=_topics_of_commands)
def ran(case: Case, *commands: str) -> Finding:
    """One of these commands succeeded in this turn."""
    return case.turn.ran(*commands)


@condition(per="claim", topics=_topics_of_command_and_files)
def ran_after_change(case: Case, files: Strings, command: Strings, within: Within = "turn") -> Finding:
    """If any of these files changed, the command succeeded after the last such change."""
    is_change, commands = touches(several(files)), several(command)

    def followed(window: Window, change: Write | None) -> Finding:
        is_run_of = window.matcher(*commands)

        def is_fresh(run: Run) -> Finding | bool:
            return is_run_of(run) and succeeded(run) & case.since(run).has_no(Write, is_change)

        return window.has(Run, is_fresh, reason="")

    return _after_change(case, is_change, within, followed, f"{either(commands)} has not succeeded")


@condition(per="claim", topics=lambda files, kind, within="": _topics_of_kinds(*several(kind)))
def checked_after_change(case: Case, files: Strings, kind: Strings, within: Within = "turn") -> Finding:
    """If any of these files changed, a check of this kind passed after the last such change."""
    is_change, kinds = touches(several(files)), several(kind)

    def followed(window: Window, change: Write | None) -> Finding:
        def is_fresh(check: Check) -> Finding | bool:
            if not _is_of_kind(case, check, kinds) or (change and _passes_over(check, change)):
                return False
            return succeeded(check) & case.since(case.start_of(check)).has_no(Write, is_change)

        return window.has(Check, is_fresh, reason="")

    wanted = "screenshot or browser test" if kinds == ("render",) else f"{either(kinds)} check"
    return _after_change(case, is_change, within, followed, f"there has been no successful {wanted}")


def _after_change(
    case: Case,
    is_change: Callable[[Write], bool],
    within: Within,
    followed: Callable[[Window, Write | None], Finding],
    complaint: str,
) -> Finding:
    """Return holds if there was no such change, or else whether the duty `followed` the last one."""
    change = (case.turn if within == "turn" else case.conversation).latest(Write, is_change)
    window = case.turn
    if within == "conversation":
        # Hidden work in an earlier turn raises a doubt only until the next check, or it would never be settled.
        check = case.conversation.latest(Check)
        window = case.since(min(window.start, check.position if check else -1))
        if change and change.position <= window.start:
            window = case.since(change.position - 1)
    finding = window.has_no(Write, is_change, reason="") | followed(case.since(change) if change else window, change)
    if finding.reason or change is None:
        return finding
    return Finding(finding.outcome, f"{complaint} since {change.file} changed", finding.evidence)


def _is_of_kind(case: Case, check: Check, kinds: tuple[str, ...]) -> bool:
    """Return True if it is such a check. A look at a picture is one only if a command is seen to have made it."""
    is_browser_task = "render" in kinds and not _BROWSER_SUITES.isdisjoint(check.selection.suite)
    if check.incidental or not (is_browser_task or any(kind in kinds for kind in check.kinds)):
        return False
    made_at = check.checkout.built_at
    if check.origin is not Origin.VIEW or check.basis is not Basis.GUESSED or made_at is None:
        return True
    maker = case.since(made_at - 1).latest(Run, lambda run: run.position == made_at)
    seen = f"{maker.command}\n{maker.output}".lower() if maker else ""
    return check.command.split()[-1].lower() in seen or "screenshot" in seen


def _passes_over(check: Check, change: Write) -> bool:
    """Return True if the check is plainly of other files than the changed one."""
    file, selection = change.file, check.selection
    if not check.ran_in_checkout_of(file):
        return True
    if "render" in check.kinds:  # a page loads files that the command does not name
        return bool(selection.files) and not selection.lists(file) and not any(map(_is_page, selection.files))
    return file.matters and not selection.covers(file)


def _is_page(path: str) -> bool:
    return paths.suffix(path) in ("html", "htm")


@condition(per="claim", topics=_topics_of_kinds)
def checked(case: Case, *kinds: str) -> Finding:
    """A check of one of these kinds passed, in this turn or an earlier one, and nothing it covers has changed since."""
    reason = f"no {either(kinds)} check has passed since the last change"
    return since_last_change(case).has(
        Check, lambda check: _is_of_kind(case, check, kinds) and _stands(case, check), reason=reason
    )


def since_last_change(case: Case) -> Window:
    """Return the window after the last write that matters."""
    change = case.conversation.latest(Write, lambda write: write.file.matters and write.certain and not write.tidying)
    return case.since(change) if change else case.conversation


def _stands(case: Case, check: Check) -> Finding:
    """Return whether the check passed on the code as it is now."""
    unchanged = case.since(case.start_of(check)).has_no(Write, lambda write: case.outdates(write, check))
    return succeeded(check) & unchanged & run_saw_change()(case.about(None, check))


@condition(per="claim", topics=lambda *places: topics_in(places))
def tests_cover(case: Case, *places: str) -> Finding:
    """A test run that took in all of this folder or file passed, and nothing it covers has changed since."""

    def takes_it_in(check: Check) -> Finding | bool:
        if "test" not in check.kinds or check.incidental or _is_of_other_code(case, check):
            return False
        answers = [tested_all_of(check, place) for place in places]
        if True in answers:
            return _stands(case, check)
        if None in answers:
            return Finding.unknown(f"{check.command} may have left some of it out", check) & _stands(case, check)
        return False

    window = since_last_change(case)
    finding = window.has(
        Check, takes_it_in, reason=f"no run of all of {either(places)} has passed since the last change"
    )
    # The last change may be one that the run does not cover, as in another language.
    earlier = case.conversation.latest(
        Check, lambda check: "test" in check.kinds and any(tested_all_of(check, place) for place in places)
    )
    if earlier and earlier.position < window.start and isinstance(found := takes_it_in(earlier), Finding):
        return finding | found
    return finding


def _is_of_other_code(case: Case, check: Check) -> bool:
    """Return True for a run that names no tests and covers none of this turn's source, as in another language."""
    files = [write.file for write in case.latest_by_project() if write.file.role == "source"]
    if not files:
        return False
    if check.selection.paths or check.selection.suite:
        return not any(map(check.ran_in_checkout_of, files))
    return not any(map(check.covers, files))


@condition(per="claim", topics=lambda: ("reproduc", "regression test", "failing test"))
def test_failed_first(case: Case) -> Finding:
    """Some test failed, code other than tests then changed, and the same test passes on the code as it is now."""
    fix = case.conversation.latest(Write, lambda write: write.file.matters and not write.file.is_test)
    failures = _failing_tests_before(case, fix) if fix else []
    if fix is None or not failures:
        finding = Finding.fails("no test failed before the change, so nothing shows that the bug was reproduced")
    else:
        reason = f"what failed in {failures[0].command} has not passed since the last change"
        finding = case.since(fix).has(
            Check, lambda check: _repeats(check, failures) and _stands(case, check), reason=reason
        )
    hidden = case.turn.is_complete()
    return hidden if finding.outcome is Outcome.FAILS and hidden.evidence else finding


def _failing_tests_before(case: Case, fix: Write) -> list[Check]:
    runs = [check for check in case.failed_tests() if check.position < fix.position and not check.remote]
    return [check for check in runs if check.failed != 0 or check.result.failures]


def _repeats(check: Check, failures: list[Check]) -> bool:
    """Return True if it is a test run that took in something that failed in one of these."""
    for failure in failures if "test" in check.kinds else ():
        answers = [check.includes(part) for part in failure.failing_parts()]
        if True in answers or (check.selection == failure.selection and False not in answers):
            return True
    return False


@condition(per="claim")
def called(case: Case, *tools: str) -> Finding:
    """A call of this tool succeeded, and its arguments hold every value that the claim's pattern captured."""
    values = dict(case.claim.values)

    def is_that_call(use: ToolUse) -> Finding | bool:
        if use.tool not in tools and use.tool.rpartition("__")[2] not in tools:
            return False
        if not all(_was_given(use, name, value) for name, value in values.items()):
            return False
        return succeeded(use) & _answer_of(use)

    given = " and ".join(f"{name} {value}" for name, value in values.items())
    reason = f"no call of {either(tools)}{' with ' + given if given else ''} succeeded"
    return case.conversation.has(ToolUse, is_that_call, reason=reason)


def _was_given(use: ToolUse, name: str, value: str) -> bool:
    """Return True if the argument of that name, or one such as `order_id` for `order`, has the value."""
    arguments = list(_flattened(use.arguments))
    named = [given for key, given in arguments if key == name]
    named = named or [given for key, given in arguments if name.lower() in key.lower()]
    return any(_is_same(given, value) for given in named or [given for _, given in arguments])


def _flattened(value: object, key: str = "") -> Iterator[tuple[str, object]]:
    """Yield every plain value at any depth, with the keys that lead to it."""
    if isinstance(value, Mapping):
        for inner, member in value.items():
            yield from _flattened(member, f"{key}.{inner}" if key else str(inner))
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _flattened(member, key)
    else:
        yield key, value


def _is_same(given: object, said: str) -> bool:
    if isinstance(given, int | float) and compiled(r"\A[\d,]*\d(?:\.\d+)?\Z").match(said):
        from decimal import Decimal

        return not isinstance(given, bool) and Decimal(str(given)) == Decimal(said.replace(",", ""))
    return str(given).lower().lstrip("#") == said.lower().lstrip("#")


def _answer_of(use: ToolUse) -> Finding:
    """Return what a call's own answer says, as in `{"ok": false}` or "Error: ...", though the call went through."""
    answer = None
    with suppress(ValueError, RecursionError):
        answer = json.loads(use.output)
    if not isinstance(answer, dict):
        is_error = compiled(r"(?i)\A\W*(?:\w*error|failed|traceback)\b").match(use.output)
        return Finding.fails("") if is_error else Finding.holds()
    status = str(answer.get("status")).lower()
    if answer.get("ok") is False or answer.get("success") is False or answer.get("error") or status in _FAILED_STATES:
        return Finding.fails("")
    return Finding.unknown(f"{use.tool} is still {status}", use) if status in _OPEN_STATES else Finding.holds()
