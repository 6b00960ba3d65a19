"""What a call sets out to do, before its result is known, and what the calls before it tell about that."""

from typing import NamedTuple

from evidence_rules import paths
from evidence_rules.facts.catalogue.filetypes import COMPILED
from evidence_rules.facts.files import File, Workspace, is_project_part
from evidence_rules.facts.model import Act, Attempt, Check, Hidden, SideEffect, Write
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker, Subcommand


class PlannedCheck(NamedTuple):
    """A check with no result yet, and how to read its output."""

    check: Check
    checker: Checker
    subcommand: Subcommand = Subcommand("")
    general: bool = False  # its name does not say which kinds of check it holds
    fixes: bool = False  # it also rewrites what it covers
    forgives: bool = False  # it was told to exit zero after a failure
    spans_packages: bool = False
    product: str | None = None  # the file that it was told to make
    other_projects: tuple[
        str, ...
    ] = ()  # changed ones that it seems not to cover, though its output may show otherwise


class Effects(NamedTuple):
    """What a recogniser makes of one command or call."""

    writes: tuple[Write, ...] = ()
    writes_if_shown: tuple[Write, ...] = ()  # these count only if its output says that it changed files
    attempts: tuple[Attempt, ...] = ()
    check: PlannedCheck | None = None
    hidden: Hidden | None = None
    act: Act | None = None
    side_effect: SideEffect = "none"
    unchanged: str | None = None  # a pattern for output that cancels the writes
    script: str | None = None  # the location of the script that it runs
    folders: tuple[str, ...] = ()  # those that it makes
    idle_options: tuple[str, ...] = ()  # those of its options with which it does none of its work
    copy: tuple[str, int] | None = None  # where it copies the whole checkout, and its position


class Texts:
    """The files that edit tools wrote whole, in any turn, for when one is later run as a script."""

    def __init__(self) -> None:
        self._versions: dict[str, list[tuple[int, str]]] = {}
        self.missed = False  # whether a text was ever asked for in vain

    def add(self, location: str, position: int, text: str) -> None:
        self._versions.setdefault(location, []).append((position, text))

    def before(self, location: str, position: int) -> str | None:
        text = next((text for at, text in reversed(self._versions.get(location, ())) if at < position), None)
        self.missed |= text is None
        return text


class Context:
    """What the earlier calls of one turn attempted. Results play no part, so a late one changes nothing here.

    Recognisers only read it. Whoever calls them passes their answer to `note`.
    """

    def __init__(self, workspace: Workspace, toolbox: Toolbox, earlier: Texts) -> None:
        self.workspace = workspace
        self.toolbox = toolbox
        self._earlier = earlier
        self._texts: dict[str, str] = {}
        self.written: set[str] = set()
        self.created: set[str] = set()  # files and folders
        self.products: set[str] = set()  # what builds were told to make
        self.executed: set[str] = set()
        self.languages: set[str] = set()  # of the agent's changes
        self.copies: dict[str, int] = {}  # of the whole checkout, and when each was made
        self.names = {paths.name(workspace.root).lower()}  # of each change and its folders: one may name a program
        self.projects: dict[str, str] = {}  # those that changed, by name
        self.unbuilt_since: int | None = None  # the first change to compiled source since the last build
        self.unpacked_since: int | None = None  # the first change of any kind since the last build
        self.last_run: Check | None = None  # the latest run or build of the project, whose products may be looked at
        self.last_producer: Check | None = None  # the latest check that could have made an image

    def text(self, file: File, position: int) -> str | None:
        """Return the file's content, if it was ever written whole in view of the record."""
        return self._texts.get(file.location) or self._earlier.before(file.location, position)

    def note(self, effects: Effects) -> None:
        for write in effects.writes:
            self._note_write(write)
        self.created.update(effects.folders)
        if effects.copy:
            self.copies.update([effects.copy])
        if effects.script:
            self.executed.add(effects.script)
        if effects.check:
            self._note_check(effects.check)
        if effects.hidden:  # it may have built anything
            self.unbuilt_since = self.unpacked_since = None

    def _note_write(self, write: Write) -> None:
        file = write.file
        if write.kind == "create" and file.location not in self.written:
            self.created.add(file.location)
            folder = file.location.rpartition("/")[0]
            if folder != file.checkout and not is_project_part(paths.name(folder)):
                self.created.add(folder)
        if write.kind == "create" and write.new is not None:
            self._texts[file.location] = write.new
        self.written.add(file.location)
        if not write.authored or not file.matters:
            return
        self.projects[paths.name(file.project).lower()] = file.project
        self.names.update(file.location.lower().replace("_", "-").split("/")[-6:-1])
        self.names.add(paths.name(file.location).partition(".")[0])
        self.unpacked_since = self.unpacked_since or write.position
        if file.language:
            self.languages.add(file.language)
        if file.language in COMPILED:
            self.unbuilt_since = self.unbuilt_since or write.position

    def _note_check(self, planned: PlannedCheck) -> None:
        check = planned.check
        if planned.product:
            self.products.add(planned.product)
        if check.checkout.built_at is None and ("build" in check.kinds or "types" in check.kinds):
            self.unbuilt_since = self.unpacked_since = None
        if check.kind in ("run", "build") and not check.incidental:
            self.last_run = check
        if not {"run", "test", "render"}.isdisjoint(planned.checker.kinds) and not check.remote:
            self.last_producer = check
