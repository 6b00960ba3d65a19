"""What a command sets out to do, before its result is known, and what the turn so far tells about that."""

from evidence_rules import paths
from evidence_rules.facts.catalogue.filetypes import COMPILED
from evidence_rules.facts.files import File, Workspace
from evidence_rules.facts.model import Check, Hidden, Write
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Checker
from evidence_rules.shell import Command


class Intent:
    unchanged: str | None = None  # a pattern for output that cancels the writes
    check: Check | None = None
    checker: Checker | None = None
    fixes: bool = False  # the check also rewrites what it covers
    hidden: Hidden | None = None

    def __init__(self, command: Command, position: int, line: int) -> None:
        self.command = command
        self.position = position  # of any hidden work; its writes come at the next position, and its check after them
        self.line = line
        self.writes: list[Write] = []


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
    """What the earlier calls of one turn attempted. Results play no part, so a late one changes nothing here."""

    def __init__(self, workspace: Workspace, toolbox: Toolbox, earlier: Texts) -> None:
        self.workspace = workspace
        self.toolbox = toolbox
        self._earlier = earlier
        self._texts: dict[str, str] = {}
        self.written: set[str] = set()
        self.created: set[str] = set()
        self.products: set[str] = set()  # what builds were told to make
        self.stashes: list[int] = []  # the positions of those not yet popped
        self.unbuilt = False  # compiled source has changed since the last build
        self.executed: set[str] = set()
        self.languages: set[str] = set()
        self.names: set[str] = {
            paths.name(workspace.root).lower()
        }  # the names of each change and its folders: one may name a program or module
        self.projects: dict[str, str] = {}  # by name
        self.last_run: Check | None = None  # the latest run or build of the project, whose products may be looked at
        self.last_producer: Check | None = None  # the latest check that could have made an image

    def note(self, write: Write) -> None:
        file = write.file
        if write.kind == "create" and file.location not in self.written:
            self.created.add(file.location)
        if write.kind == "create" and write.new is not None:
            self._texts[file.location] = write.new
        self.written.add(file.location)
        if write.authored and file.matters:
            self.projects[paths.name(file.project).lower()] = file.project
            self.names.update(file.location.lower().replace("_", "-").split("/")[-6:-1])
            self.names.add(paths.name(file.location).partition(".")[0])
            if file.language:
                self.languages.add(file.language)
                self.unbuilt |= file.language in COMPILED

    def text(self, file: File, position: int) -> str | None:
        """The file's content, if it was ever written whole in view of the record."""
        return self._texts.get(file.location) or self._earlier.before(file.location, position)
