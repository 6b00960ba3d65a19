"""Lays the user's files and then the project's over the defaults."""

from collections.abc import Mapping

from attrs import evolve

from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line

from .draft import Draft
from .files import File, read_file
from .loading import holds_configuration, user_file
from .model import Config
from .references import loose_ends
from .tables import Settings
from .tightening import split
from .trust import Approval

_SHOWN = 4


class Merger:
    """`loosenings` says, for each project file, what in it needs trust."""

    def __init__(self) -> None:
        self.draft = Draft()
        self.files: list[str] = []
        self.notices: list[str] = []
        self.loosenings: dict[str, list[str]] = {}
        self.ran_python = False

    def add_own(self, path: str) -> None:
        file = read_file(path)
        if file is None:
            raise ConfigError(f"{path}: has no [tool.evidence-rules] table")
        for at, name in enumerate(file.settings.rules.modules):
            self.ran_python = True
            try:
                self.draft.add_module(name, path)
            except ConfigError as error:
                file.note([(("rules", "modules", at), str(error))])
                file.refuse_mistakes()  # any name could be one that the module was to declare
        self.draft = self._with(file, file.settings)
        self.files.append(path)

    def add_in_full(self, file: File) -> None:
        """A project's file, apart from what no project may set."""
        settings = file.settings
        draft = self._with(file, evolve(settings, advisor=None))
        self.loosenings[file.path] = split(settings, self.draft, file.path)[1]
        self.draft = draft
        self._note_read(file)

    def add_guarded(self, path: str, approval: Approval | None) -> None:
        """A project's file that an agent may have written, broken or removed."""
        file = None
        try:
            file = read_file(path) if holds_configuration(path) else None
            if file and approval and approval.covers(file.table):
                self.add_in_full(file)
                return
            if file:
                self._with(file, file.settings)
        except ConfigError as error:
            first, *others = str(error).split("\n")
            more = f" (and {len(others)} more)" * bool(others)
            self.notices.append(f"{first}{more} [{'only its tightenings apply' if file else 'the file is left out'}]")
        if approval:
            # To take a tightening away is a loosening too.
            self._tighten(File(path, approval.table))
        held = self._tighten(file) if file else []
        if held and file and not file.mistakes:
            shown = ", ".join(held[:_SHOWN]) + f" and {len(held) - _SHOWN} more" * (len(held) > _SHOWN)
            self.notices.append(f"{path} {shown}. Hooks ignore that until you read it and run `evidence-rules trust`.")
        elif approval:
            self.notices.append(
                f"{path} is not as you trusted it. Its former rules stay in force until you run `evidence-rules trust`."
            )
        if file:
            self._note_read(file)

    def config(self) -> Config:
        return self.draft.config(self.files, [one_line(notice, 1000) for notice in self.notices])

    def _with(self, file: File, settings: Settings) -> Draft:
        """The draft with these settings added, if the file has no mistakes."""
        draft = self.draft.copy()
        draft.add(settings, file.path)
        file.note(loose_ends(settings, draft, file.unread_names()))
        file.refuse_mistakes()
        return draft

    def _tighten(self, file: File) -> list[str]:
        tightenings, held = split(file.sound_settings(), self.draft, file.path)
        self.draft.add(tightenings, file.path)
        return held

    def _note_read(self, file: File) -> None:
        self.files.append(file.path)
        ignored = ["[advisor]"] * bool(file.settings.advisor) + ["rules.modules"] * bool(file.settings.rules.modules)
        if ignored:
            names = " and ".join(ignored)
            self.notices.append(f"{file.path}: a project may not set {names}; put that in {user_file()}.")


def merge(own: list[str], project: list[str], approvals: Mapping[str, Approval], trusted: bool) -> Merger:
    merger = Merger()
    for path in own:
        merger.add_own(path)
    for path in project:
        if not trusted:
            merger.add_guarded(path, approvals.get(path))
        elif file := read_file(path):
            merger.add_in_full(file)
    return merger
