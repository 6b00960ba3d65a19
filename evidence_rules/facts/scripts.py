"""What the text of a script reveals: the files that it writes or parses, and whether it uses the project's code."""

import sys

from evidence_rules.facts.files import looks_like_path
from evidence_rules.patterns import compiled

_ARGUMENT = r"""\s*(?P<target>[rf]?['"`][^'"`\n]{1,300}['"`]|[\w$.]{1,80})"""
_WRITING_CALLS = (
    ("open", rf"""open\({_ARGUMENT}[^\n,]{{0,200}},\s*(?:mode=)?['"](?:[wax>]|r\+)"""),
    ("Path(", rf"Path\({_ARGUMENT}\)\.(?:write_text|write_bytes|unlink|rename|open\(['\"][wa])"),
    (".write_", r"(?<![\w)])(?P<target>\w{1,80})\.write_(?:text|bytes)\(|(?<!['\"])\)\.write_(?:text|bytes)\("),
    ("File", rf"(?:writeFile|appendFile|writeTextFile|File\.write|WriteAllText)(?:Sync)?\({_ARGUMENT}"),
    ("write(", rf"(?:Bun|tree)\.write\({_ARGUMENT}"),
    ("file_put", rf"file_put_contents\({_ARGUMENT}"),
    ("shutil", rf"shutil\.(?:copy\w*|move)\([^,\n]{{1,200}},{_ARGUMENT}"),
    ("os.re", rf"os\.(?:remove|rename|replace)\({_ARGUMENT}"),
    ("inplace", rf"fileinput\.\w+\({_ARGUMENT}"),
)
_PARSING = r"json\.load|safe_load|yaml\.(?:load|parse)|YAML\.|tomllib|JSON\.parse|\b(?:ET|ast|etree|minidom|ElementTree)\.parse|HTMLParser"
_LITERAL = r"""['"`]([^'"`\s]{1,300})['"`]"""
_IMPORTS = {
    "python": r"(?:^|;)[ \t]*(?:from|import) +(\w+)",
    "js": r"""(?:require\(|import\(|from |import )['"]([^'"\n]{1,200})['"]""",
}
# Imports that show nothing about the project, beyond each language's standard library.
_UTILITIES = frozenset(["yaml", "toml", "numpy", "pandas", "PIL", "lxml", "bs4", "fs", "path", "os", "util", "crypto", "child_process", "js-yaml"])


def written_paths(script: str) -> list[str | None]:
    """The paths that it writes to, with None for one that cannot be told."""
    targets = {
        call["target"]
        for hint, pattern in _WRITING_CALLS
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
        for word in compiled(_LITERAL).findall(text)
        if looks_like_path(word) and word.strip("./\\") and "\\n" not in word
    ]


def parsed_paths(script: str) -> list[str]:
    return _literals(script) if compiled(_PARSING).search(script) else []


def uses_project(script: str, language: str) -> bool:
    if language not in _IMPORTS or "localhost" in script or "127.0.0.1" in script:
        return True
    imported = set(compiled(_IMPORTS[language]).findall(script)) - _UTILITIES
    if language == "python":
        return not imported <= sys.stdlib_module_names or "sys.path" in script or "importlib" in imported
    return any(not name.startswith("node:") and not name.endswith(".json") for name in imported)
