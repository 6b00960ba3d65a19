"""Parts what can only make the gate stricter from what could let a claim through.

The strict part is built up from nothing, so a setting that is not thought of here waits for trust.
"""

from attrs import evolve

from evidence_rules import ClaimKind
from evidence_rules.kinds import BUILT_IN

from .draft import Draft, rule_from
from .tables import ClaimTable, HookTable, RulesTable, Settings


def split(settings: Settings, draft: Draft, path: str) -> tuple[Settings, list[str]]:
    """The tightenings of `draft` in a project's settings, and a few words on each of the others."""
    packs = RulesTable(settings.rules.packs, enable=settings.rules.enable)
    draft = draft.copy()
    draft.add(Settings(rules=evolve(packs, enable=())), path)
    kinds = draft.kinds()
    claims = {name: _tighter_claim(claim, kinds.get(name), draft) for name, claim in settings.claims.items()}
    rules = [rule for rule in settings.rule if draft.rules.get(rule.id) in (None, rule_from(rule, path))]
    blocks, observe = settings.hook.max_blocks, settings.hook.observe
    hook = HookTable(
        blocks if blocks is not None and blocks >= draft.hook.max_blocks else None,
        None if observe and not draft.hook.observe else observe,
    )
    held = [
        *(f"makes {glob} inert" for glob in settings.inert),
        *(f"disables {id}" for id in settings.rules.disable),
        *(f"lets {id} only warn" for id in settings.rules.warn),
        *(f"replaces the rule {rule.id}" for rule in settings.rule if rule not in rules),
        *(f"changes what backs {name} claims" for name, claim in settings.claims.items() if claim != claims[name]),
        # A description of a command replaces the built-in one, so even a writer can hide a write or a failure.
        *(f"declares `{check.command}` a check" for check in settings.check),
        *(f"declares what `{writer.command}` writes" for writer in settings.writer),
        *(f"describes the tool {tool.name}" for tool in settings.tool),
        *[f"lowers max-blocks to {blocks}"] * (blocks != hook.max_blocks),
        *["lets hooks only observe"] * (observe != hook.observe),
    ]
    return Settings(rules=packs, claims=claims, rule=tuple(rules), hook=hook), held


def _tighter_claim(claim: ClaimTable, kind: ClaimKind | None, draft: Draft) -> ClaimTable:
    """Phrases only ever add claims. A kind that is new is safe, unless the user's own detector may already find it.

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
