"""What the text of a script reveals: the files that it writes or parses, and whether it uses the project's code."""

import sys

from evidence_rules.facts.catalogue.scripting import IMPORTS, LITERAL, PARSING, SERVER_HINTS, UTILITIES, WRITING_CALLS
from evidence_rules.facts.files import looks_like_path
from evidence_rules.patterns import compiled


def written_paths(script: str) -> list[str | None]:
    """The paths that it writes to, with None for one that cannot be told."""
    targets = {
        call["target"]
        for hint, pattern in WRITING_CALLS
        if hint in script
        for call in compiled(pattern).finditer(script)
    }
    found: list[str | None] = []
    for target in sorted(targets, key=str)[:50]:
        found += _literals(target or "") or _assigned(script, target) or _literals(script)[:50] or [None]
    return list(dict.fromkeys(found))


def _assigned(script: str, variable: str | None) -> list[str]:
    if not variable:
        return []
    values = [
        line.partition("=")[2]
        for line in script.replace(";", "\n").split("\n")
        if line.partition("=")[0].split()[-1:] == [variable]
    ]
    return [path for value in values for path in _literals(value)[-1:]]


def _literals(text: str) -> list[str]:
    return [
        word
        for word in compiled(LITERAL).findall(text)
        if looks_like_path(word) and word.strip("./\\") and "\\n" not in word
    ]


def parsed_paths(script: str) -> list[str]:
    return _literals(script) if compiled(PARSING).search(script) else []


def uses_project(script: str, language: str, own_names: set[str]) -> bool:
    """`own_names` are those of the project's changed modules and packages, which may shadow a library's."""
    if language not in IMPORTS or drives_a_server(script):
        return True
    imported = set(compiled(IMPORTS[language]).findall(script))
    if language == "python" and not own_names.isdisjoint(imported):
        return True
    imported -= UTILITIES
    if language == "python":
        return not imported <= sys.stdlib_module_names or "sys.path" in script or "importlib" in imported
    return any(not name.startswith("node:") and not name.endswith(".json") for name in imported)


def drives_a_server(script: str) -> bool:
    """Such a script tries the project in whatever language that is written."""
    return any(hint in script for hint in SERVER_HINTS)
