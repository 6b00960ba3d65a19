"""Recognises the calls that are neither commands nor edits: subagents, looks at pages, and undescribed tools."""

from collections.abc import Iterator, Mapping
from typing import Literal

from evidence_rules import paths
from evidence_rules.events import Checked, Delegate, Invoke, View
from evidence_rules.facts.catalogue import names
from evidence_rules.facts.effects import Context, Effects, PlannedCheck
from evidence_rules.facts.files import Workspace, looks_like_path
from evidence_rules.facts.model import Basis, Check, Checkout, Origin, Result, Write
from evidence_rules.facts.naming import kind_of_task, name_words
from evidence_rules.facts.selection import Selection
from evidence_rules.facts.tools import Checker
from evidence_rules.patterns import compiled

_OPENING = 300  # characters of a brief, in which it says what the job is
_FILE_NAME = r"(?<![\w@~./\\-])[\w@~./\\-]{1,200}\.[A-Za-z][A-Za-z0-9]{0,9}\b(?![(\w])"


def subagent_changes(delegate: Delegate, report: str, workspace: Workspace) -> Literal["none", "possible", "stated"]:
    """Return what a subagent's type, task and report say of its changes to files that matter."""
    title, _, brief = delegate.task.partition("\n")
    opening = brief[:_OPENING]
    reported = "\n".join(line for line in report.split("\n") if _finds(names.REPORTS_CHANGES, line))
    title_asks = _finds(names.CHANGING_TASKS, title)
    if _finds(names.READING_ROLES, delegate.role) or (_finds(names.READING_TASKS, title) and not title_asks):
        also_fixed = _finds(names.CHANGING_TASKS, brief) and _share_of_code(reported, workspace) > 0.5
        return "stated" if also_fixed else "none"
    is_asked = title_asks or _finds(names.CHANGING_TASKS, opening)
    if not is_asked and (_finds(names.FORBIDS_CHANGES, brief) or _finds(names.REPORTS_NO_CHANGES, report)):
        return "none"
    if _finds(names.REPORTS_NO_CHANGES_AT_ALL, report):
        return "none"  # it was asked to, and stopped first
    accounts = (f"{title}\n{reported}", report or brief)
    if _wrote_one_document(opening, report, workspace) or _names_mostly_prose(accounts, workspace):
        return "none"
    if is_asked or reported:
        return "stated"
    return "none" if _finds(names.READING_TASKS, opening) else "possible"


def _wrote_one_document(opening: str, report: str, workspace: Workspace) -> bool:
    """Return True if it was asked for a file that needs no check and reports that file, whatever code it speaks of."""
    asked_for = compiled(names.ASKS_FOR_A_FILE).match(opening)
    if asked_for is None:
        return False
    return _share_of_code(asked_for[1], workspace) == 0 and paths.name(asked_for[1]) in report[:_OPENING]


def _names_mostly_prose(accounts: tuple[str, ...], workspace: Workspace) -> bool:
    return 0 <= max(_share_of_code(text, workspace) for text in accounts) < 0.5


def _finds(pattern: str, text: str) -> bool:
    return bool(text) and compiled(pattern).search(text) is not None


def _share_of_code(text: str, workspace: Workspace) -> float:
    """Return the share of the files named in the text that matter, or -1 if it names none."""
    named = [word for word in compiled(_FILE_NAME).findall(text) if looks_like_path(paths.name(word))]
    files = [workspace.file(paths.resolve(word, workspace.root)) for word in named[:100]]
    matter = [file.matters for file in files if not workspace.is_scratch(file.location)]
    return sum(matter) / len(matter) if matter else -1


def recognise_view(view: View, position: int, line: int, context: Context) -> Effects:
    if view.medium == "file":
        return Effects()
    if view.medium == "screenshot":
        check = Check(position, line, ("render", "run"), "a screenshot", origin=Origin.VIEW)
    elif view.medium == "page":
        is_elsewhere = view.target.startswith("http") and not _finds(names.LOCAL_HOST, view.target)
        check = Check(position, line, ("run",), "a look at the page", origin=Origin.VIEW, incidental=is_elsewhere)
    elif (maker := context.last_producer) and "render" not in maker.kinds:
        # An image shows the project as it was when the image was made, not when it was opened.
        check = Check(
            position=position,
            line=line,
            kinds=("render",),
            command=f"viewing {paths.name(view.target)}",
            origin=Origin.VIEW,
            basis=Basis.GUESSED,
            checkout=Checkout(built_at=maker.position),
            selection=Selection(maker.selection.project),
        )
    else:
        return Effects()
    return Effects(check=PlannedCheck(check, Checker(check.command, "render", reports="none")))


def described_check(checked: Checked, cwd: str, position: int, line: int) -> Check:
    """Return the check that a harness reports itself."""
    if checked.kind == "test":
        selection = Selection(paths=tuple(map(paths.resolve, checked.paths)))
    else:
        selection = Selection(files=tuple(paths.resolve(path, cwd) for path in checked.paths))
    status = "empty" if checked.outcome == "passed" and checked.passed == 0 else checked.outcome
    result = Result(
        status="failed" if checked.failed else status,
        detail="as the tool reports",
        basis=Basis.DECLARED,
        passed=checked.passed,
        failed=checked.failed,
        failures=tuple(checked.failures),
    )
    name = checked.name or f"the {checked.kind} tool"
    return Check(position, line, (checked.kind,), name, tool=name, selection=selection, result=result)


def recognise_tool(invoke: Invoke, cwd: str, position: int, line: int, context: Context) -> Effects:
    """Return the effects of an undescribed tool, from the words in its name and in the names of its arguments."""
    name = invoke.tool.rpartition("__")[2]
    words = set(name_words(name))
    given = [paths.resolve(path, cwd) for path in _paths_in(invoke.arguments)]
    if kinds := _tool_kinds(name, words):
        checker = Checker(name, kinds, quiet=not words.isdisjoint(names.DIAGNOSING_TOOL_WORDS))
        selection = Selection(paths=tuple(given)) if kinds[0] == "test" else Selection()
        check = Check(position + 2, line, kinds, name, tool=name, basis=Basis.GUESSED, selection=selection)
        return Effects(check=PlannedCheck(check, checker), side_effect="open")
    has_writing_name = not words.isdisjoint(names.WRITING_TOOL_WORDS)
    is_harmless = not words.isdisjoint(names.NOT_PROJECT_TOOL_WORDS) or (
        not words.isdisjoint(names.READING_TOOL_WORDS) and not has_writing_name
    )
    if is_harmless:
        return Effects()
    has_content = _has_content(invoke.arguments)
    if not has_writing_name and not has_content:
        return Effects(side_effect="open")
    basis = Basis.DECLARED if has_writing_name and has_content else Basis.GUESSED
    files = [context.workspace.file(location) for location in given]
    return Effects(tuple(Write(position, line, file, by=name, basis=basis) for file in files), side_effect="open")


def _tool_kinds(name: str, words: set[str]) -> tuple[str, ...]:
    if not words.isdisjoint(names.DIAGNOSING_TOOL_WORDS) and "console" not in words:
        return ("types", "lint")
    if not words.isdisjoint(names.READING_TOOL_WORDS | names.WRITING_TOOL_WORDS):
        return ()
    kind = kind_of_task(name) if "type" not in words or "check" in words else None
    return {"test": ("test",), "lint": ("lint",), "types": ("types",), "build": ("build", "types")}.get(kind or "", ())


def _members(value: object, depth: int = 0) -> Iterator[tuple[set[str], object]]:
    """Yield the words of each key in the arguments, at any depth, with its value."""
    if isinstance(value, Mapping) and depth < 4:
        for key, member in value.items():
            yield set(name_words(str(key))), member
            yield from _members(member, depth + 1)
    elif isinstance(value, list | tuple):
        for item in value[:100]:
            yield from _members(item, depth + 1)


def _paths_in(arguments: Mapping[str, object]) -> Iterator[str]:
    for key, value in _members(arguments):
        if key.isdisjoint(names.PATH_KEY_WORDS):
            continue
        values = value if isinstance(value, list | tuple | Mapping) else [value]
        yield from (path for path in values if isinstance(path, str) and paths.suffix(path) and looks_like_path(path))


def _has_content(arguments: Mapping[str, object]) -> bool:
    return any(
        not key.isdisjoint(names.CONTENT_KEY_WORDS) or (isinstance(value, Mapping) and "files" in key)
        for key, value in _members(arguments)
    )
