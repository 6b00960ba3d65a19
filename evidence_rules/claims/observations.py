"""Claims to have seen the change work or look right, and the kinds that users define."""

from collections.abc import Iterator

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.outcomes import KINDS

_SIGNS = frozenset({"verify", "works", "observed", "looks", "seen", "service", "ran", "custom"})
_CHECKS = frozenset(KINDS) - {"visual"}


def observed_kinds(sentence: Sentence) -> Iterator[str]:
    """The kinds of claim that a sentence makes other than by naming a check. `verified` is a bare "verified"."""
    if sentence.has.isdisjoint(_SIGNS):
        return
    witnessed = False  # the agent has said that it tried or checked something
    on_screen = False
    for clause in sentence.clauses:
        for place in _affirmed(clause, "custom"):
            yield from sorted(tag.removeprefix("custom:") for tag in clause.tags[place] if tag.startswith("custom:"))
        acts = [place for place in _affirmed(clause, "verify", "ran", "viewed") if _is_own(clause, place)]
        witnessed = witnessed or any("viewed" not in clause.tags[place] for place in acts)
        on_screen = on_screen or (bool(acts) and "screen" in clause.has) or "visual" in clause.has
        if kind := _kind(clause, acts, witnessed, on_screen):
            yield kind


def _affirmed(clause: Clause, *names: str) -> list[int]:
    return [place for place in clause.find(*names) if not clause.denies(place) and "none" not in clause.at(0)]


def _is_own(clause: Clause, place: int) -> bool:
    """Whether it is the agent's act: "I verified", but not "the token is verified" or "a verified user"."""
    if "article" in clause.at(place - 1):
        return False
    return "speaker" in clause.has or "own" in clause.tags[place] or not clause.unknown(0, place)


def _kind(clause: Clause, acts: list[int], witnessed: bool, on_screen: bool) -> str | None:
    if clause.has & {"past", "chore"}:
        return None
    if _affirmed(clause, "seen"):
        return "visual"
    for place in _affirmed(clause, "looks"):
        is_plain = "renders" in clause.tags[place] and "now" not in clause.has and "edge" in clause.at(place + 1)
        if on_screen or (witnessed and "renders" in clause.tags[place]) or (is_plain and clause.unknown() <= 1):
            return "visual"
    if not clause.has.isdisjoint(_CHECKS):
        return None  # "verified that the build works" is about the build
    if any(clause.stands_alone(place) for place in _affirmed(clause, "observed")):
        return "behaviour"
    if witnessed and any(clause.stands_alone(place) for place in _affirmed(clause, "works")):
        return "behaviour"
    services = clause.find("service")
    if services and any(0 < up - services[0] and not clause.unknown(services[0], up) for up in _affirmed(clause, "up")):
        return "behaviour"
    for place in acts:
        tags = clause.tags[place]
        if "tested" in tags or ("verify" in tags and clause.has & {"live", "screen"}):
            return "behaviour"
        if "verify" in tags and "finding" not in tags and not clause.unknown() and not clause.has & {"path", "number"}:
            return "verified"
    return None
