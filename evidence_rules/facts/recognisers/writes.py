"""Recognises what commands and their redirects write."""

import shlex
from collections.abc import Iterator
from typing import Literal

from attrs import evolve

from evidence_rules import paths
from evidence_rules.facts.catalogue import filetypes
from evidence_rules.facts.effects import Context, Effects
from evidence_rules.facts.files import File, is_project_ending, is_project_part, looks_like_path
from evidence_rules.facts.model import Basis, Operation, Write
from evidence_rules.facts.naming import name_words
from evidence_rules.facts.recognisers.edits import is_throwaway
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.tools import Subcommand, Writer

_SCRIPT_OPTIONS = ("-e", "-E", "-f", "--expression")


def write_to(
    invocation: Invocation,
    context: Context,
    path: str | None,
    kind: Literal["create", "update", "delete"] = "update",
    writer: Writer | None = None,
) -> list[Write]:
    """Return the command's write to `path`, which may be a folder, hold a variable, or be unknown. It may be none."""
    workspace, cwd = context.workspace, invocation.cwd
    location = paths.resolve(path or ".", cwd)
    file = workspace.file(location, by_command=True)
    unknown = path is None or "{}" in path or (path[0] in "$`" and not paths.suffix(path))
    if unknown or location == cwd:
        file = workspace.tree(cwd, writer.language if writer else None)
    elif (invocation.command.elsewhere and not file.is_within(workspace.root)) or (
        kind == "delete" and _is_litter(file, context)
    ):
        return []
    write = Write(
        position=invocation.position + 1,
        line=invocation.line,
        file=file,
        kind=kind,
        by=shlex.join(invocation.command.argv[:6])[:200],
        basis=Basis.GUESSED if unknown and (writer is None or kind == "delete") else Basis.DECLARED,
        authored=writer.authored if writer else True,
        tidying=kind == "delete" and is_throwaway(file, context),
    )
    return [write]


def redirects(invocation: Invocation, context: Context) -> list[Write]:
    """Return the writes made by `>` and `>>`, less those that only keep a program's output."""
    command, writes = invocation.command, []
    for path in command.creates:
        writes += write_to(invocation, context, path, "create")
    for path in command.appends:
        writes += write_to(invocation, context, path)
    if command.prints is None:
        return [write for write in writes if not is_product(write.file, context)]
    return [evolve(write, new=command.prints) for write in writes]


def recognise_writer(invocation: Invocation, context: Context, subcommand: Subcommand, operands: list[str]) -> Effects:
    writer = subcommand.tool
    assert isinstance(writer, Writer)
    is_exempt = invocation.has_letter((*writer.unless, "--help")) or not set(operands[:1]).isdisjoint(writer.unless)
    if is_exempt or (writer.needs_operand and not operands):
        return Effects()
    if writer.kind == "copy" or writer.kind == "move":
        return Effects(writes=tuple(_transfers(invocation, context, writer, operands)))
    targets = _targets(invocation, writer, operands)
    writes = [write for path in targets for write in write_to(invocation, context, path, writer.kind, writer)]
    if writer.kind == "create" and invocation.command.stdin is None:
        writes = [write for write in writes if not is_product(write.file, context)]
    # The script of `sed` or `perl` is all that shows what it changed.
    text = invocation.command.stdin or (" ".join(invocation.argv[1:]) if writer.writes == "rest" else None)
    operation = _operation(subcommand, invocation, targets)
    writes = [evolve(write, new=text, operation=operation) for write in writes]
    return Effects(writes=tuple(writes), unchanged=writer.unchanged)


def _targets(invocation: Invocation, writer: Writer, operands: list[str]) -> list[str | None]:
    """Return the paths that a writer changes, with None for one that cannot be told."""
    chosen = {
        "operands": operands,
        "first": operands[:1],
        "last": operands[-1:],
        "rest": operands if invocation.value(_SCRIPT_OPTIONS) else operands[1:],
        "paths": [word for word in operands if paths.suffix(word) and looks_like_path(word)] or ["."],
    }.get(writer.writes, [writer.writes])
    if not chosen and "xargs" in invocation.command.wrappers:
        return [None]
    return list(chosen)


def _operation(subcommand: Subcommand, invocation: Invocation, targets: list[str | None]) -> Operation | None:
    """Return what version control does. Given paths, `git checkout` discards changes and switches nothing."""
    names_paths = targets != ["."] or "--" in invocation.options or "." in invocation.operands
    return "discard" if subcommand.operation == "switch" and names_paths else subcommand.operation


def _transfers(invocation: Invocation, context: Context, writer: Writer, operands: list[str]) -> Iterator[Write]:
    *sources, destination = operands or [""]
    if ":" in destination.partition("/")[0][2:]:
        return  # it goes to another host
    for source in sources:
        original = context.workspace.file(paths.resolve(source, invocation.cwd), by_command=True)
        name, path = paths.name(original.location), destination.replace("\\", "/")
        if writer.writes == "beside":
            path = f"{original.location}/../{path}"
        elif path.endswith("/") or (paths.suffix(name) and not paths.suffix(path)):
            path = f"{path}/{name}"
        if writer.kind == "move":
            yield from write_to(invocation, context, source, "delete", writer)
        for write in write_to(invocation, context, path, "create", writer):
            yield evolve(write, source=original)


def is_product(file: File, context: Context) -> bool:
    """Return True for data outside the project's parts whose name says that a run put it out."""
    if file.role != "support" or file.language not in (None, "picture") or file.location in context.written:
        return False
    *folders, name = file.path.split("/")
    if any(map(is_project_part, folders)):
        return False
    return not filetypes.PRODUCT_WORDS.isdisjoint(name_words(name))


def _is_litter(file: File, context: Context) -> bool:
    """Return True for something that a build or a run left behind, such as a program, a database or a screenshot."""
    if file.location in context.products or is_product(file, context):
        return True
    ending = paths.suffix(file.location)
    is_foreign = bool(ending) and not is_project_ending(ending) and file.language in (None, "picture")
    return is_foreign and file.matters and "/" not in file.path and file.location not in context.written
