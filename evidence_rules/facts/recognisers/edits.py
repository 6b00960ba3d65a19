"""Recognises what an edit tool writes. A change to comments alone is no write."""

from collections.abc import Iterator
from itertools import zip_longest

from evidence_rules import paths
from evidence_rules.events import Edit
from evidence_rules.facts.catalogue import filetypes
from evidence_rules.facts.effects import Context, Effects
from evidence_rules.facts.files import File
from evidence_rules.facts.model import Attempt, Write
from evidence_rules.facts.naming import name_words


def recognise_edits(edits: tuple[Edit, ...], cwd: str, position: int, line: int, context: Context) -> Effects:
    writes, attempts = [], []
    for edit in edits:
        file = context.workspace.file(paths.resolve(edit.path, cwd))
        is_empty = edit.kind == "create" and edit.new is not None and not edit.new.strip()
        if edit.moved_from:
            former = context.workspace.file(paths.resolve(edit.moved_from, cwd))
            writes += [Write(position, line, former, "delete"), Write(position, line, file, "create")]
        elif (is_empty and file.location not in context.written) or _only_comments_differ(edit):
            attempts.append(Attempt(position, line, file, refused=False))
        else:
            tidying = edit.kind == "delete" and is_throwaway(file, context)
            writes.append(Write(position, line, file, edit.kind, tidying=tidying, old=edit.old, new=edit.new))
    return Effects(writes=tuple(writes), attempts=tuple(attempts))


def is_throwaway(file: File, context: Context) -> bool:
    """Return True for a file that this turn made only in order to try something."""
    if file.location not in context.created:
        return False
    named_so = not filetypes.THROWAWAY_WORDS.isdisjoint(name_words(paths.name(file.path)))
    return named_so or file.role != "source" or file.location in context.executed


def _only_comments_differ(edit: Edit) -> bool:
    """Return True if an edit visibly changes nothing but ordinary comments."""
    old, new = edit.old, edit.new
    if old is None or new is None or old == new:
        return False
    mark = filetypes.COMMENT_MARKS.get(paths.suffix(edit.path))
    if not mark or not any(sign in old + new for sign in (mark, "/*", "* ")):
        return old.rstrip() == new.rstrip() and "\n" in old.strip()
    if " " not in old + new and old.startswith(mark):
        return False  # a lone word such as `#ff0000` may be the inside of a string
    return all(before == after for before, after in zip_longest(_code(old, mark), _code(new, mark)))


def _code(text: str, mark: str) -> Iterator[str]:
    """Yield the lines of a text without their ordinary comments."""
    starts_in_block = text.startswith(" ") and text.lstrip().startswith("* ") and ";" not in text.partition("*/")[0]
    in_block = mark == "//" and starts_in_block
    for line in text.splitlines():
        code, _, comment = line.partition(mark)
        if mark == "//" and (in_block or line.lstrip().startswith("/*")):
            comment, closed, code = line.partition("*/")
            in_block = not closed
        elif comment and (any(quote in code for quote in "'\"`") or code[-1:].strip()):
            code, comment = line, ""  # the mark may be inside a string, or part of an operator
        if comment and any(directive in line for directive in filetypes.DIRECTIVES):
            code = line
        if code.strip():
            yield code.rstrip()
