"""Paths as a transcript spells them, on any platform. Nothing here looks at a file system."""

import posixpath
import re
from functools import lru_cache

from evidence_rules.patterns import compiled

_WINDOWS_ENDINGS = (".exe", ".cmd", ".bat")


@lru_cache(maxsize=4096)
def resolve(path: str, cwd: str = ".") -> str:
    """One spelling for a path: forward slashes, a small drive letter, and absolute where `cwd` is."""
    path = path.replace("\\", "/")
    if path[2:4] in (":", ":/") and path[0] == "/":  # Cursor puts a slash before a drive
        path = path[1:]
    if path[1:2] == ":":
        path = path[0].lower() + path[1:]
    elif cwd[1:2] == ":" and (drive := compiled(r"(?:/mnt)?/([a-zA-Z])(?=/)").match(path)):
        path = f"{drive[1].lower()}:{path[drive.end() :]}"
    elif path[:2] in ("~", "~/") and (home := compiled(r"(?:[a-z]:)?/(?:home|Users)/[^/]+|/root\b").match(cwd)):
        path = home[0] + path[1:]
    path = posixpath.normpath(path if is_absolute(path) else f"{cwd.rstrip('/')}/{path}")
    if cwd[1:2] == ":" and path.lower().startswith(cwd.lower()):
        return cwd + path[len(cwd) :]  # Windows ignores case
    # macOS reports its temporary folders under both names.
    return path.removeprefix("/private") if path.startswith(("/private/tmp", "/private/var")) else path


def is_absolute(path: str) -> bool:
    return path[:1] in ("/", "~") or path[1:2] == ":"


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. A relative one stands for any place that ends that way."""
    if path == folder or path.startswith(folder + "/") or folder in (".", "/"):
        return True
    if is_absolute(folder):
        return not is_absolute(path) and _overlaps(folder, path)
    return is_absolute(path) and f"/{folder}/" in f"{path}/"


def _overlaps(folder: str, relative: str) -> bool:
    parts = relative.split("/", 8)
    return any(folder.endswith("/" + "/".join(parts[:n])) for n in range(1, len(parts) + 1))


def matches(path: str, glob: str) -> bool:
    """Match as `.gitignore` does: `*` stays in a folder, `**` crosses them, and a folder takes its contents."""
    pattern = _glob_pattern(glob)
    return compiled(pattern).search(path) is not None


@lru_cache(maxsize=512)
def _glob_pattern(glob: str) -> str:
    start = r"\A" if "/" in glob.rstrip("/") else r"(?:\A|/)"
    pieces = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    parts = compiled(r"(\*\*/|\*\*|\*|\?)").split(glob.removeprefix("./").rstrip("/"))
    if glob[:1] == "/":  # the top of the project, as in .gitignore, or that of the file system
        start, parts[0] = r"\A/?", parts[0][1:]
    return start + "".join(pieces.get(part) or re.escape(part) for part in parts) + r"(?:/|\Z)"


def name(path: str) -> str:
    return path.rpartition("/")[2]


def suffix(path: str) -> str:
    stem, _, ending = name(path).rpartition(".")
    return ending.lower() if stem else ""


@lru_cache(maxsize=1024)
def program_name(word: str) -> str:
    """Return `pytest` for `.venv\\Scripts\\pytest.exe`, `python` for `python3.12`, `tsc` for `tsc@5`."""
    bare = word.replace("\\", "/").rpartition("/")[2].lower().partition("@")[0]
    if bare.endswith(_WINDOWS_ENDINGS):
        bare = bare[:-4]
    return "python" if bare.rstrip("0123456789.") in ("python", "py", "pypy") else bare
