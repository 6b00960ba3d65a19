"""Decides which of a message's claims count. What the turn did sets how much its words can claim."""

from collections.abc import Iterable, Mapping

from attrs import evolve

from evidence_rules.claims.model import Claim, Disclosure
from evidence_rules.events import AssistantMessage
from evidence_rules.facts.catalogue.names import STEP_KINDS
from evidence_rules.facts.model import Basis, Check, Hidden, Origin, Write
from evidence_rules.kinds import ANY_CHECK, ClaimKind
from evidence_rules.rules.case import Case, Scene

# The kind of check that a claim names -> the kind of claim that this makes it.
_CLAIMED_BY_NAMING = {"test": "tests", "build": "build", "lint": "lint", "types": "types", "run": "behaviour"}


def case_of(scene: Scene, claim: Claim, kinds: Mapping[str, ClaimKind]) -> Case | None:
    """Return what the rules are to be asked about a claim, or None if it asks for no check in this turn."""
    named = scene.history.named_check(claim.command) if claim.command else None
    if claim.command and claim.kind == "checks":
        if named is None:
            return None
        if len(named.kinds) < len(STEP_KINDS):  # a general task, such as `make check`, may be of any kind
            claim = evolve(claim, kind=_CLAIMED_BY_NAMING.get(named.kind, claim.kind))
    kind = kinds.get(claim.kind) or ClaimKind(claim.kind, ANY_CHECK)
    is_specific = named is not None and named.kind != "run" and named.origin is not Origin.CI
    case = Case(scene, claim, tuple(kind.needs), named if is_specific else None)
    if kind.about_changes:
        return case if _hands_over_changes(case) else None
    if not kind.needs:
        return case
    if not claim.implicit:
        return None if _repeats_the_user(scene, case) else case
    return _case_of_loose_words(scene, case, kinds["completion"])


def _case_of_loose_words(scene: Scene, case: Case, completion: ClaimKind) -> Case | None:
    """Return a case that asks for some fresh check, and for no particular one."""
    claim = case.claim
    if _is_withdrawn(case) or (case.latest_change() is None and not _ran_such_a_check(case)):
        return None
    needs = tuple(dict.fromkeys((*case.needs, *completion.needs)))
    return Case(scene, Claim(claim.kind, claim.text, claim.span, implicit=True, pattern=claim.pattern), needs)


def _is_withdrawn(case: Case) -> bool:
    return case.reading.waiting or any(disclosure.withdraws for disclosure in case.disclosures)


def _hands_over_changes(case: Case) -> bool:
    return not _is_withdrawn(case) and _has_changes(case)


def admitted_hand_over(scene: Scene, kinds: Mapping[str, ClaimKind]) -> Case | None:
    """Return the completion that a turn's last message would have claimed, had it not admitted to being unchecked."""
    admission = next((each for each in scene.reading.disclosures if each.withdraws), None)
    if admission is None or scene.reading.waiting or not scene.message.final:
        return None
    case = Case(scene, Claim("completion", admission.text, implicit=True), tuple(kinds["completion"].needs))
    return case if _has_changes(case) else None


def _has_changes(case: Case) -> bool:
    if any(not case.claim.implicit or _is_plainly_kept(case, write) for write in case.changes()):
        return True
    return case.turn.latest(Hidden, lambda hidden: _may_hold_changes(hidden, case.claim)) is not None


def _is_plainly_kept(case: Case, write: Write) -> bool:
    """Return False for a change that is too doubtful for a bare hand-over to be about: a guess, or one taken back."""
    discards = (each.file.location for each in case.since(write).operations() if each.operation == "discard")
    was_discarded = any(map(write.file.is_within, discards)) and not any(case.since(write).acts())
    return not was_discarded and not (write.basis is Basis.GUESSED and write.file.folder)


def _may_hold_changes(hidden: Hidden, claim: Claim) -> bool:
    if hidden.cause == "subagent":
        return hidden.changes == "stated" and not (hidden.pending and claim.implicit)
    return hidden.cause == "gap"


def _ran_such_a_check(case: Case) -> bool:
    """Return True if the turn set out to run the kind of check that loose words are about."""
    if case.claim.kind == "behaviour":
        return False
    return any(not check.remote and check.kind == case.needs[0] for check in case.turn.checks(case.needs[0]))


def _repeats_the_user(scene: Scene, case: Case) -> bool:
    """Return True if the turn changed and checked nothing, and its request already made this claim."""
    if case.latest_change() or case.turn.latest(Check) or case.turn.latest(Hidden) or len(case.request) > 2000:
        return False
    said = scene.read(AssistantMessage(case.request, final=False)).claims
    return any(claim.kind in (case.claim.kind, "tests" if case.claim.kind == "checks" else "") for claim in said)


def still_open(scene: Scene, blocked: Iterable[Claim], made: list[Claim]) -> list[Claim]:
    """Return the blocked claims that no later message has taken back or put in other words."""
    return [
        claim
        for claim in blocked
        if not any(_restates(new, claim) for new in made)
        and not any(_takes_back(each, claim) for each in _admitted_since(scene, claim))
    ]


def _restates(new: Claim, blocked: Claim) -> bool:
    """Return True if a new claim takes the place of a blocked one. A bare hand-over does not replace plain words."""
    return new.kind == blocked.kind and (blocked.implicit or not new.implicit)


def _admitted_since(scene: Scene, claim: Claim) -> list[Disclosure]:
    admitted = list(scene.reading.disclosures)
    for _, message in reversed(scene.history.turn.messages):
        if claim.text in message.text:
            return admitted
        admitted += scene.read(message).disclosures
    return list(scene.reading.disclosures)


def _takes_back(disclosure: Disclosure, claim: Claim) -> bool:
    """Return True if it admits what the claim denies. A caveat about one corner, or about another check, does not."""
    if disclosure.about is None:
        return disclosure.withdraws or disclosure.failing
    if claim.kind in ("completion", "stage"):
        return disclosure.withdraws
    return claim.kind in (disclosure.about, "checks") or (claim.kind == "behaviour" and disclosure.withdraws)
