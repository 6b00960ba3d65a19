"""The edits in a patch: the `*** Begin Patch` form, or a unified diff."""

import re
import shlex

from evidence_rules.events import Action, Edit, Shell
from evidence_rules.patterns import compiled

from ..values import string

_KINDS = {"*** Add File": "create", "*** Update File": "update", "*** Delete File": "delete"}
_TEXT_LIMIT = 100_000


def kept(text: object) -> str | None:
    """Return an edit's text, unless it is absent or too large to hold."""
    return string(text) if isinstance(text, str) and len(text) <= _TEXT_LIMIT else None


def edits_of(patch: str) -> tuple[Edit, ...]:
    heading = compiled(r"\n(\*\*\* (?:Add|Update|Delete) File):(.*+)")
    _, *parts = heading.split("\n" + string(patch).replace("\r\n", "\n"))
    edits = tuple(
        hunk_edit(_KINDS[mark], path.strip(), body.split("\n")[1:])
        for mark, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ) or _unified(string(patch))
    if not edits:
        raise ValueError("the patch names no file")
    return edits


def hunk_edit(kind: str, path: str, lines: list[str], moved_to: str | None = None) -> Edit:
    """Return one file's change, from the lines of its hunks. Context lines are in both the old and the new text."""
    if kind == "delete":
        return Edit(path, "delete")
    if lines and lines[0].startswith("*** Move to:"):
        moved_to = lines[0].partition(":")[2].strip()
    new = _side(lines, " +")
    if kind == "create":
        return Edit(path, "create", new=kept(new))
    old = _side(lines, " -")
    before, after = (old, new) if 0 < max(len(old), len(new)) <= _TEXT_LIMIT else (None, None)
    return Edit(moved_to or path, "update", before, after, moved_from=path if moved_to else None)


def _side(lines: list[str], marks: str) -> str:
    return "\n".join([*[line[1:] for line in lines if line and line[0] in marks], ""])


def _unified(patch: str) -> tuple[Edit, ...]:
    _, *parts = re.split(r"(?m)^--- (?:a/)?([^\t\r\n]++).*+\n\+\+\+ (?:b/)?([^\t\r\n]++).*+\n", patch)
    edits = []
    for old, new, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        kind = "create" if old == "/dev/null" else "delete" if new == "/dev/null" else "update"
        edits.append(hunk_edit(kind, old if kind == "delete" else new, body.split("\n")))
    return tuple(edits)


def split_command(shell: Shell) -> list[Action]:
    """Return the parts of a line: what comes before a patch given to `apply_patch`, its edits, and what follows."""
    actions: list[Action] = []
    command, start, directory = shell.command, 0, ""
    opener = r"""(?<![\w/-])apply_?patch[ \t]++(?:<<-?[ \t]*+(['"]?)(\w++)\1[ \t]*+\r?\n|['"])(?=\*\*\* Begin Patch)"""
    while found := re.compile(opener).search(command, start):
        end = command.find("\n*** End Patch", found.end())
        end = len(command) if end < 0 else end
        before = command[start : found.start()].strip().removesuffix("&&").strip()
        if moved := re.fullmatch(r"""cd[ \t]++(['"]?)([^'"\n;&|]++)\1;?""", before):
            directory = moved[2]
        elif before:
            actions.append(Shell(before, shell.dialect))
        actions.append(tuple(_within(directory, edit) for edit in edits_of(command[found.end() : end])))
        closer = re.compile(rf"\n\*\*\* End Patch\s*+(?:{found[2] or ''}|)['\"]?[ \t]*+(?:&&|;)?").match(command, end)
        start = closer.end() if closer else end
    if not actions:
        return [shell]
    if rest := command[start:].strip():
        actions.append(Shell(f"cd {shlex.quote(directory)} && {rest}" if directory else rest, shell.dialect))
    return actions


def _within(directory: str, edit: Edit) -> Edit:
    def place(path: str) -> str:
        return path if not directory or path.startswith("/") else f"{directory.rstrip('/')}/{path}"

    return Edit(place(edit.path), edit.kind, edit.old, edit.new, edit.moved_from and place(edit.moved_from))
