"""What a path is to the project: source, a supporting file, or something that needs no check."""

import posixpath
from typing import Literal, TypeAlias

from attrs import frozen

from evidence_rules import paths
from evidence_rules.facts.catalogue import filetypes as types
from evidence_rules.patterns import compiled
from evidence_rules.records import Record

Role: TypeAlias = Literal["source", "support", "inert"]


@frozen(eq=False, repr=False, slots=False)
class File(Record):
    """A file or folder. `path` is relative to the project where it lies inside, and `location` is the full path."""

    path: str
    location: str
    role: Role
    language: str | None = None
    project: str = "."
    folder: bool = False
    checkout: str = ""  # the work tree that holds it, where that can be told

    @property
    def matters(self) -> bool:
        return self.role != "inert"

    @property
    def is_test(self) -> bool:
        """Whether its name or its folder says that it holds tests."""
        *folders, name = self.path.split("/")
        return any(map(is_test_folder, folders)) or compiled(types.TEST_FILE).search(name) is not None

    def is_within(self, place: str) -> bool:
        if "*" in place:
            return paths.matches(self.location, place)
        return paths.is_within(self.location, place)

    def __str__(self) -> str:
        return "the work tree" if self.path == "." else self.path


class Workspace:
    """The project as far as paths reveal it. `root` is where the conversation began, or "." if that is not known."""

    def __init__(self, root: str = ".", inert: tuple[str, ...] = ()) -> None:
        self.root = root
        self._inert = inert
        self._projects: dict[str, str] = {}
        self._files: dict[tuple[str, bool], File] = {}

    def relative(self, location: str) -> str:
        return "." if location == self.root else location.removeprefix(self.root.rstrip("/") + "/")

    def file(self, location: str, *, by_command: bool = False) -> File:
        key = location, by_command
        if key not in self._files:
            self._files[key] = self._classify(location, by_command)
        return self._files[key]

    def named(self, path: str) -> File:
        """Return the file or folder at a path that is given from the top of the project."""
        return self.file(paths.resolve(path, self.root), by_command=True)

    def tree(self, location: str, language: str | None = None) -> File:
        """Return a folder, standing for all that is in it."""
        role: Role = "inert" if self.is_scratch(location) else "support"
        path, project = self.relative(location), self.project(location)
        return File(path, location, role, language, project, folder=True, checkout=self.checkout(location))

    def checkout(self, location: str) -> str:
        """Return the work tree that holds a path: the project's own or one nested in it. Elsewhere, return ""."""
        if not paths.is_within(location, self.root):
            return ""
        start = 0 if self.root == "." else len(self.root)
        return location[: _worktree_end(location, start)] or self.root

    def project(self, folder: str) -> str:
        """Return the folder itself, or the project of which it is a conventional part, such as `src` or `tests`."""
        if folder not in self._projects:
            self._projects[folder] = self._project(folder)
        return self._projects[folder]

    def _project(self, folder: str) -> str:
        base, parts = self._split(folder)
        depth = next((n for n, part in enumerate(parts) if is_project_part(part)), len(parts))
        return posixpath.normpath("/".join([base, *parts[:depth]]) or "/")

    def is_scratch(self, location: str) -> bool:
        temporary = f"{location}/".startswith(types.TEMPORARY) or (
            location[1:2] == ":" and "/temp/" in location.lower()
        )
        if self.root == "." and location.count("/") > 2 and location.startswith("/tmp/"):
            return location.split("/")[2].startswith(("tmp", "mktemp"))  # for all we know, the project itself is there
        return temporary and (len(self.root) == 1 or not location.startswith(self.root))

    def _split(self, location: str) -> tuple[str, list[str]]:
        """Return the checkout that holds a path, and the parts below that."""
        inside = self.root != "." and location.startswith(self.root)
        if end := _worktree_end(location, len(self.root) if inside else 0):
            base = location[:end]
        elif not paths.is_absolute(location):
            return ".", location.split("/")
        elif f"{location}/".lower().startswith(self.root.lower() + "/"):
            base = location[: len(self.root)]
        else:
            shared = posixpath.commonprefix([self.root + "/", location]).rfind("/") + 1
            base = location[: max(shared - 1, 0)]
        return base, location[len(base) :].split("/")[1:]

    def _classify(self, location: str, by_command: bool) -> File:
        parts = [part.lower() for part in self._split(location)[1]] or [""]
        ending = paths.suffix(parts[-1])
        language = _supporting_language(parts[-1])
        role: Role = "support"
        if self._is_inert(location, parts, by_command, language):
            role = "inert"
        elif language is None and ending in types.SOURCE:
            language = types.SOURCE[ending]
            role = "support" if _is_helper(parts) else "source"
        folder = by_command and not ending and language is None
        project = location if folder else self.project(posixpath.dirname(location) or ".")
        return File(self.relative(location), location, role, language, project, folder, self.checkout(location))

    def _is_inert(self, location: str, parts: list[str], by_command: bool, language: str | None) -> bool:
        ending, is_known = paths.suffix(parts[-1]), language not in (None, "picture")
        is_source = ending in types.SOURCE
        return (
            self.is_scratch(location)
            or (ending in types.INERT_ENDINGS and not is_known)
            or parts[-1] in types.INERT_NAMES
            or (language == "picture" and parts[:-1][:1] == ["docs"])
            or self._is_state_of_a_tool(location, parts, by_command)
            or _is_in_an_inert_folder(parts, is_code=is_known or is_source, may_be_output=by_command and not is_source)
            or any(paths.matches(self.relative(location), glob) for glob in self._inert)
        )

    def _is_state_of_a_tool(self, location: str, parts: list[str], by_command: bool) -> bool:
        """Return True for a hidden file, or one in a hidden folder, unless it is code or a manifest of the project."""
        hidden, name = [part for part in parts if _is_hidden(part)], parts[-1]
        if not hidden or hidden[-1] == name or not paths.is_within(location, self.root):
            return bool(hidden)
        is_code = paths.suffix(name) in types.SOURCE and not by_command and types.HIDDEN_SCRATCH.isdisjoint(hidden)
        return not is_code and name not in types.MANIFESTS


def _supporting_language(name: str) -> str | None:
    """Return the one toolchain that reads a supporting file. No test or linter reads a picture."""
    ending = paths.suffix(name)
    if ending in types.PICTURES:
        return "picture"
    if name.startswith("requirements") and ending == "txt":
        return "python"
    return types.SUPPORT.get(name) or types.SUPPORT.get(ending)


def _is_helper(parts: list[str]) -> bool:
    """Return True for code that configures or serves the project, and is no part of it."""
    is_hidden = any(part.startswith(".") for part in parts)
    return ".config." in parts[-1] or is_hidden or not types.HELPER_FOLDERS.isdisjoint(parts[:-1][:1])


def _is_in_a_plan(parts: list[str]) -> bool:
    """Return True under a folder of plans, or in one of a series of specifications such as `specs/003-login`."""
    is_numbered_spec = len(parts) > 2 and parts[0].endswith("specs") and parts[1].partition("-")[0].isdecimal()
    return is_numbered_spec or not types.PLANNING_FOLDERS.isdisjoint(parts[:2])


def _is_in_an_inert_folder(parts: list[str], is_code: bool, may_be_output: bool) -> bool:
    return (
        not types.FOREIGN_FOLDERS.isdisjoint(parts)
        or (not is_code and _is_in_a_plan(parts))
        or (may_be_output and not types.OUTPUT_FOLDERS.isdisjoint(parts))
    )


def _worktree_end(location: str, start: int) -> int:
    """Return where the name of a linked work tree ends in the path, or 0 if it has none from `start` on."""
    found = compiled(types.WORKTREE).search(location, start) if "tree" in location else None
    if found is None or not types.SOURCE_FOLDERS.isdisjoint(location[start : found.start()].split("/")[-1:]):
        return 0
    return found.end()


def _is_hidden(part: str) -> bool:
    return part[:1] == "." and part not in (".", "..") and not part.startswith(types.HIDDEN_THAT_MATTER)


def is_project_part(folder: str) -> bool:
    folder = folder.lower()
    return folder in types.PROJECT_PARTS or folder.startswith(types.BUILD_FOLDER_STARTS) or is_test_folder(folder)


def is_test_folder(folder: str) -> bool:
    return folder.lower().strip("_").endswith(types.TEST_FOLDER_ENDINGS) and folder != "latest"


def is_project_ending(ending: str) -> bool:
    return ending in types.SOURCE or ending in types.SUPPORT or ending in types.DATA


def looks_like_path(word: str) -> bool:
    ending = paths.suffix(word.partition("::")[0])
    known = is_project_ending(ending) or ending in types.PICTURES or ending in types.INERT_ENDINGS
    shaped = known or word in (".", "..") or "/" in word or "\\" in word or word in types.PROJECT_PARTS
    shaped = shaped or word in types.TEST_FOLDER_ENDINGS
    return shaped and "://" not in word and "\n" not in word and len(word) < 1024
