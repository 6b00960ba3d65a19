"""Finds the names in a file that refer to nothing, and would otherwise do nothing in silence."""

from collections.abc import Iterable, Iterator

from evidence_rules import Checker, conditions
from evidence_rules.kinds import ACTS, ANY_CHECK, BUILT_IN
from evidence_rules.rules.rule import Condition

from .draft import Draft
from .mistakes import Mistake, Place, unknown
from .tables import Settings


def loose_ends(settings: Settings, draft: Draft, excused: list[str]) -> Iterator[Mistake]:
    """`draft` already has the settings in it. `excused` are rules and kinds of check declared with mistakes."""
    declared = [kind for command in draft.commands if isinstance(command, Checker) for kind in command.kinds]
    checks, claims = list(dict.fromkeys([*ANY_CHECK, *declared, *excused])), draft.kinds()
    for key in ("disable", "warn", "enable"):
        yield from _among(("rules", key), "rule", getattr(settings.rules, key), [*draft.rules, *excused])
    for id in set(settings.rules.enable) & {*settings.rules.disable, *settings.rules.warn}:
        yield ("rules", "enable"), f'"{id}" is also listed under disable or warn'
    for name, claim in settings.claims.items():
        yield from _among(("claims", name, "needs"), "kind of check", claim.needs or (), checks)
        if not (
            claims[name].phrases
            or claims[name].patterns
            or name in ACTS
            or draft.detector
            or any(kind.name == name for kind in BUILT_IN)
        ):
            complaint = unknown("kind of claim", name, (other for other in claims if other != name))
            yield ("claims", name), f"{complaint} (a new kind needs phrases)"
    yield from _checks(settings)
    seen = set()
    for at, rule in enumerate(settings.rule):
        if rule.id in seen:
            yield ("rule", at, "id"), f'an earlier rule in this file is also named "{rule.id}"'
        seen.add(rule.id)
        for key, whole in (("when", rule.when), ("require", rule.require)):
            for part in _parts(whole):
                if part == conditions.claim_kind(*part.arguments) and not draft.detector:
                    yield from _among(("rule", at, key), "kind of claim", part.arguments, claims)
                elif part in (conditions.run_kind(*part.arguments), conditions.checked(*part.arguments)):
                    yield from _among(("rule", at, key), "kind of check", part.arguments, checks)


def _checks(settings: Settings) -> Iterator[Mistake]:
    for at, check in enumerate(settings.check):
        if not check.kind:
            yield ("check", at, "kind"), "must not be empty"
        for kind in check.kind:
            # Any new name makes a new kind, but not one that is plainly a slip for a built-in.
            stem = kind.lower().removesuffix("ing").removesuffix("check").rstrip("s-_")
            if kind not in ANY_CHECK and (stem in ANY_CHECK or stem == "type"):
                yield ("check", at, "kind"), unknown("kind of check", kind, ANY_CHECK)
        if check.languages:
            from evidence_rules.facts.catalogue.filetypes import SOURCE

            yield from _among(("check", at, "languages"), "language", check.languages, sorted(set(SOURCE.values())))


def _among(place: Place, what: str, names: Iterable[str], known: Iterable[str]) -> Iterator[Mistake]:
    return ((place, unknown(what, name, known)) for name in names if name not in known)


def _parts(whole: Condition | None) -> Iterator[Condition]:
    """The named conditions in one that may be composed."""
    inner = [part for part in whole.arguments if isinstance(part, Condition)] if whole is not None else []
    for part in inner:
        yield from _parts(part)
    if whole is not None and not inner and all(isinstance(part, str) for part in whole.arguments) and whole.arguments:
        yield whole
