"""Lays the user's files and then the project's over the defaults, holding back what waits for trust."""

from collections.abc import Iterator

from attrs import evolve

from evidence_rules import ClaimKind
from evidence_rules.errors import ConfigError
from evidence_rules.feedback import one_line
from evidence_rules.kinds import BUILT_IN

from .draft import Draft, unknown_names
from .files import Approval, holds_configuration, user_file
from .model import Config
from .tables import ClaimTable, ConfigFile, HookTable, RulesTable, Settings, read_file

_SHOWN = 4


class Merger:
    """Starts from the user's `own` files. `loosenings` says, for each project file, what in it needs trust."""

    def __init__(self, own: list[str]) -> None:
        self.draft = Draft()
        self.files: list[str] = []
        self.notices: list[str] = []
        self.loosenings: dict[str, list[str]] = {}
        self.ran_python = False
        for path in own:
            self._add_own(path)

    def _add_own(self, path: str) -> None:
        file = read_file(path)
        if file is None:
            raise ConfigError(f"{path}: has no [tool.evidence-rules] table")
        for at, name in enumerate(file.settings.rules.modules):
            self.ran_python = True
            try:
                self.draft.add_module(name, path)
            except ConfigError as error:
                file.add_errors([(("rules", "modules", at), str(error))])
                file.raise_errors()  # any name could be one that the module was to declare
        self.draft = self._with(file, file.settings)
        self.files.append(path)

    def add_in_full(self, file: ConfigFile) -> None:
        """Add a project's file, apart from what no project may set."""
        draft = self._with(file, evolve(file.settings, advisor=None))
        self.loosenings[file.path] = list(_loosenings(file.settings, _tightenings(file.settings, self.draft)))
        self.draft = draft
        self._note_read(file)

    def add_guarded(self, path: str, approval: Approval | None) -> None:
        """Add a project's file that an agent may have written, broken or removed."""
        file = None
        try:
            file = read_file(path) if holds_configuration(path) else None
            if file and approval and approval.covers(file.table):
                self.add_in_full(file)
                return
            if file:
                self._with(file, file.settings)
        except ConfigError as error:
            effect = "only its tightenings apply" if file else "the file is left out"
            first, *others = str(error).split("\n")
            self.notices.append(f"{first} (and {len(others)} more) [{effect}]" if others else f"{first} [{effect}]")
        self._add_untrusted(path, file, approval)

    def _add_untrusted(self, path: str, file: ConfigFile | None, approval: Approval | None) -> None:
        if approval:  # to take a tightening away is a loosening too
            self._tighten(ConfigFile(path, approval.table))
        held = self._tighten(file) if file else []
        if held and file and not file.errors:
            shown = ", ".join(held[:_SHOWN])
            if len(held) > _SHOWN:
                shown += f" and {len(held) - _SHOWN} more"
            self.notices.append(f"{path} {shown}. Hooks ignore that until you read it and run `evidence-rules trust`.")
        elif approval:
            self.notices.append(
                f"{path} is not as you trusted it. Its former rules stay in force until you run `evidence-rules trust`."
            )
        if file:
            self._note_read(file)

    def config(self) -> Config:
        return self.draft.config(self.files, [one_line(notice, 1000) for notice in self.notices])

    def _with(self, file: ConfigFile, settings: Settings) -> Draft:
        """Return the draft with these settings added, or raise the file's errors."""
        draft = self.draft.copy()
        draft.add(settings, file.path)
        file.add_errors(unknown_names(settings, draft, file.unread_names() if file.errors else []))
        file.raise_errors()
        return draft

    def _tighten(self, file: ConfigFile) -> list[str]:
        """Apply a file's tightenings, and return a few words on each of its other settings."""
        settings = file.sound_settings()
        tightenings = _tightenings(settings, self.draft)
        self.draft.add(tightenings, file.path)
        return list(_loosenings(settings, tightenings))

    def _note_read(self, file: ConfigFile) -> None:
        self.files.append(file.path)
        forbidden = {"[advisor]": file.settings.advisor, "rules.modules": file.settings.rules.modules}
        if names := " and ".join(name for name, value in forbidden.items() if value):
            self.notices.append(f"{file.path}: a project may not set {names}; put that in {user_file()}.")


def _tightenings(settings: Settings, draft: Draft) -> Settings:
    """Return what can only make the gate stricter. It is built up from nothing, so a new setting waits for trust."""
    draft = draft.copy()
    draft.add(Settings(rules=RulesTable(packs=settings.rules.packs)), "")
    kinds = draft.kinds()
    hook = settings.hook
    if hook.max_blocks is not None and hook.max_blocks < draft.hook.max_blocks:
        hook = HookTable(observe=hook.observe)
    if hook.observe and not draft.hook.observe:
        hook = HookTable(max_blocks=hook.max_blocks)
    return Settings(
        rules=RulesTable(packs=settings.rules.packs, enable=settings.rules.enable),
        claims={name: _tighter_claim(claim, kinds.get(name), draft) for name, claim in settings.claims.items()},
        rule=tuple(rule for rule in settings.rule if draft.rules.get(rule.id) in (None, rule.as_rule(""))),
        hook=hook,
    )


def _tighter_claim(claim: ClaimTable, kind: ClaimKind | None, draft: Draft) -> ClaimTable:
    """Return the safe part of a claim's table.

    Phrases only ever add claims. A new kind is safe, unless the user's own detector may already find it.
    Patterns wait for trust, since a regular expression can stall the hook.
    """
    if kind is None:
        return ClaimTable(phrases=claim.phrases) if draft.detector else evolve(claim, patterns=())
    needs = set(claim.needs or ())
    # For a kind of the user's, `needs` also says whose failures bear on it, so that fewer is not simply stricter.
    narrows = bool(needs) and needs < set(kind.needs) and any(kind.name == other.name for other in BUILT_IN)
    return ClaimTable(
        claim.needs if narrows or not kind.needs or needs == set(kind.needs) else None,
        claim.phrases,
        claim.about_changes if claim.about_changes == kind.about_changes else None,
    )


def _loosenings(settings: Settings, tightenings: Settings) -> Iterator[str]:
    """Yield a few words on each setting that is not among the tightenings."""
    yield from map("makes {} inert".format, settings.inert)
    yield from map("disables {}".format, settings.rules.disable)
    yield from map("lets {} only warn".format, settings.rules.warn)
    yield from (f"replaces the rule {rule.id}" for rule in settings.rule if rule not in tightenings.rule)
    for name, claim in settings.claims.items():
        if claim.patterns:
            yield f"finds {name} claims by regular expression"
        if evolve(claim, patterns=()) != tightenings.claims[name]:
            yield f"changes what backs {name} claims"
    # A description of a command replaces the built-in one, so even a writer can hide a write or a failure.
    yield from map("declares `{.command}` a check".format, settings.check)
    yield from map("declares what `{.command}` writes".format, settings.writer)
    yield from map("describes the tool {.name}".format, settings.tool)
    if settings.hook.max_blocks != tightenings.hook.max_blocks:
        yield f"lowers max-blocks to {settings.hook.max_blocks}"
    if settings.hook.observe != tightenings.hook.observe:
        yield "lets hooks only observe"
