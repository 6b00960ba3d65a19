"""Finds the files that an edit or a command changes."""

from typing import Literal

from evidence_rules import paths
from evidence_rules.events import Edit
from evidence_rules.facts.arguments import Arguments, name_words, quote
from evidence_rules.facts.catalogue.filetypes import THROWAWAY_WORDS
from evidence_rules.facts.files import File, is_project_ending, looks_like_path, only_comments_differ
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.model import Write
from evidence_rules.facts.tools import Writer
from evidence_rules.shell import ShellSyntaxError, trace

_SCRIPT_OPTIONS = ("-e", "-E", "-f", "--expression")


def edit_writes(edit: Edit, cwd: str, position: int, line: int, context: Context) -> list[Write]:
    file = context.workspace.file(paths.resolve(edit.path, cwd))
    if edit.moved_from:
        former = context.workspace.file(paths.resolve(edit.moved_from, cwd))
        return [Write(position, line, former, "delete"), Write(position, line, file, "create")]
    is_new_and_empty = (
        edit.kind == "create" and edit.new is not None and not edit.new.strip() and file.location not in context.written
    )
    if is_new_and_empty or only_comments_differ(edit.path, edit.old, edit.new):
        return []
    tidying = edit.kind == "delete" and _is_throwaway(file, context)
    return [Write(position, line, file, edit.kind, tidying=tidying, old=edit.old, new=edit.new)]


def add_write(
    intent: Intent,
    context: Context,
    path: str | None,
    cwd: str,
    kind: Literal["create", "update", "delete"] = "update",
    *,
    writer: Writer | None = None,
    source: File | None = None,
    new: str | None = None,
    undoes: int | None = None,
) -> None:
    """Record that the command writes to `path`, which may be a folder, hold a variable, or be unknown."""
    workspace = context.workspace
    location = paths.resolve(path or ".", cwd)
    file = workspace.file(location, by_command=True)
    unknown = path is None or "{}" in path or (path[0] in "$`" and not paths.suffix(path))
    if unknown or location == cwd:
        file = workspace.tree(cwd, writer.language if writer else None)
    elif (intent.command.elsewhere and not file.is_within(workspace.root)) or (
        kind == "delete" and _is_litter(file, context)
    ):
        return
    intent.writes.append(
        Write(
            intent.position + 1,
            intent.line,
            file,
            kind,
            by=quote(intent.command.argv[:6])[:80],
            authored=writer.authored if writer else True,
            certain=not unknown or (writer is not None and kind != "delete"),
            tidying=kind == "delete" and _is_throwaway(file, context),
            undoes=undoes,
            source=source,
            new=new,
        )
    )


def add_redirects(intent: Intent, context: Context) -> None:
    command = intent.command
    for path in command.creates:
        add_write(intent, context, path, command.cwd, "create", new=command.prints)
    for path in command.appends:
        add_write(intent, context, path, command.cwd, new=command.prints)


def add_writer(intent: Intent, context: Context, writer: Writer, arguments: Arguments, operands: list[str]) -> None:
    if arguments.has(writer.unless) or any(word in writer.unless for word in operands[:1]):
        return
    if writer.needs_operand and not operands:
        return
    intent.unchanged, cwd = writer.unchanged, arguments.cwd
    if writer.kind == "copy" or writer.kind == "move":
        _add_transfer(intent, context, writer, operands, cwd)
        return
    chosen = {
        "operands": operands,
        "first": operands[:1],
        "last": operands[-1:],
        "rest": operands if arguments.value(_SCRIPT_OPTIONS) else operands[1:],
        "paths": [word for word in operands if paths.suffix(word) and looks_like_path(word)] or ["."],
    }.get(writer.writes, [writer.writes])
    undoes = _track_stash(intent, context, operands) if writer.command == "git stash" else None
    if not chosen and "xargs" in intent.command.wrappers:
        add_write(intent, context, None, cwd, writer.kind, writer=writer)
    for path in chosen:
        add_write(intent, context, path, cwd, writer.kind, writer=writer, new=intent.command.stdin, undoes=undoes)


def _track_stash(intent: Intent, context: Context, operands: list[str]) -> int | None:
    """For a plain `git stash pop`, the position of the stash that it undoes."""
    if operands[:1] in ([], ["push"], ["save"]):
        context.stashes.append(intent.position + 1)
    elif operands == ["pop"] and context.stashes:
        return context.stashes.pop()
    return None


def add_shell_script_writes(intent: Intent, context: Context, text: str) -> None:
    """What the commands in a recorded shell script write."""
    try:
        commands = trace(text, intent.command.cwd).commands
    except ShellSyntaxError:
        return
    for command in commands:
        step, arguments = Intent(command, intent.position, intent.line), Arguments(command.argv, command.cwd)
        step.writes = intent.writes
        add_redirects(step, context)
        tool, operands = context.toolbox.find(arguments) or (None, [])
        if isinstance(tool, Writer):
            add_writer(step, context, tool, arguments, operands)


def _add_transfer(intent: Intent, context: Context, writer: Writer, operands: list[str], cwd: str) -> None:
    *sources, destination = operands or [""]
    for source in sources:
        original = context.workspace.file(paths.resolve(source, cwd), by_command=True)
        name = paths.name(original.location)
        into_folder = destination.endswith(("/", "\\")) or (
            paths.suffix(name) and not paths.suffix(destination.replace("\\", "/"))
        )
        if intent.command.program == "rename-item":
            destination = f"{original.location}/../{destination}"
        if writer.kind == "move":
            add_write(intent, context, source, cwd, "delete", writer=writer)
        path = f"{destination}/{name}" if into_folder else destination
        add_write(intent, context, path, cwd, "create", writer=writer, source=original)


def _is_litter(file: File, context: Context) -> bool:
    """Something that a build or a run left behind, such as a program, a database or a screenshot."""
    ending = paths.suffix(file.location)
    foreign = bool(ending) and not is_project_ending(ending) and file.language is None and "/" not in file.path
    return (foreign and file.matters and file.location not in context.written) or file.location in context.products


def _is_throwaway(file: File, context: Context) -> bool:
    if file.location not in context.created:
        return False
    named_so = not THROWAWAY_WORDS.isdisjoint(name_words(paths.name(file.path)))
    return named_so or file.role != "source" or file.location in context.executed
