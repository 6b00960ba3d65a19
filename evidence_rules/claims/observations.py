"""Claims to have seen the change work or look right, and the kinds that users define."""

from collections.abc import Iterator

from evidence_rules.claims.clauses import Clause, Sentence

_SIGNS = frozenset({"verify", "works", "does", "observed", "looks", "seen", "up", "probed", "custom"})
_CHECKS = ("tests", "build", "lint", "types", "checks")


class _Witness:
    """What the agent has said of itself so far in a sentence."""

    def __init__(self) -> None:
        self.checked = False  # it verified or ran something
        self.ran_it = False  # it ran the program itself
        self.saw = False  # it had a screen or an image to look at

    def hear(self, clause: Clause, acts: list[int]) -> None:
        self.saw = self.saw or "visual" in clause.has or bool(acts and clause.holds("screen", "picture"))
        for place in acts:
            tags = clause.tags[place]
            self.checked = self.checked or tags.isdisjoint(("viewed", "probed"))
            is_run = ("ran" in tags and not clause.unknown()) or ("probed" in tags and "speaker" in clause.has)
            self.ran_it = self.ran_it or (is_run and not clause.holds("chore", *_CHECKS))


def observed_kinds(sentence: Sentence) -> list[str]:
    """The kinds of claim that a sentence makes other than by naming a check."""
    if _SIGNS.isdisjoint(sentence.has):
        return []
    kinds = set(_kinds(sentence))
    return sorted(kinds - {"behaviour"} if "visual" in kinds else kinds)


def says_verified(sentence: Sentence) -> bool:
    """Whether it ends on a bare "verified" that is said of the change: "fixed and verified", "I verified the fix"."""
    if "verify" not in sentence.has or sentence.has & {"path", "number", "chore", "code"} or sentence.introduces:
        return False
    clause = sentence.clauses[-1]
    is_of_the_change = "fixed" in sentence.has or ("speaker" in clause.has and len(clause.tags) > 2)
    is_bare = not clause.unknown() and not clause.holds("problem", "fail", "past", *_CHECKS)
    return is_of_the_change and is_bare and any(_is_own(sentence, clause, one) for one in _affirmed(clause, "verify"))


def says_it_found(sentence: Sentence) -> bool:
    """Whether it says "I verified that..." of something that reading could hardly show."""
    if "verify" not in sentence.has or sentence.has & {"path", "code", "chore", "textual", "none", "past", *_CHECKS}:
        return False
    clause = sentence.clauses[0]
    return any(
        "speaker" in clause.at(place - 1) and "relative" in clause.at(place + 1)
        for place in _affirmed(clause, "verify")
    )


def _kinds(sentence: Sentence) -> Iterator[str]:
    witness = _Witness()
    for clause in sentence.clauses:
        for place in _affirmed(clause, "custom"):
            if not clause.is_attribute(place) or " " in clause.words[place]:
                yield from (tag.removeprefix("custom:") for tag in clause.tags[place] if tag.startswith("custom:"))
        acts = [
            place
            for place in _affirmed(clause, "verify", "ran", "viewed", "probed")
            if _is_own(sentence, clause, place)
        ]
        witness.hear(clause, acts)
        if clause.holds("past", "chore"):
            continue
        if _looks_right(clause, witness):
            yield "visual"
        elif clause.holds(*_CHECKS):  # "verified that the build works" is about the build
            continue
        elif _works(clause, witness) or _is_up(clause) or any(_was_tried(clause, place) for place in acts):
            yield "behaviour"


def _affirmed(clause: Clause, *names: str) -> list[int]:
    return [place for place in clause.find(*names) if not clause.denies(place) and "none" not in clause.tags[0]]


def _is_own(sentence: Sentence, clause: Clause, place: int) -> bool:
    """Whether it is the agent's act: "I verified", but not "the token is verified" or "`test_a`: tested the cache"."""
    if clause.is_attribute(place) or clause.holds("you", end=place):
        return False
    if "speaker" in clause.has or "own" in clause.tags[place]:
        return True
    is_caption = clause is not sentence.clauses[0] and clause.joint & {"colon", "dash"} and clause.has_object(place)
    is_passive = "and" in clause.joint and "is" in sentence.has and not sentence.has & {"done", "speaker"}
    return not (clause.unknown(0, place) or is_caption or is_passive)


def _looks_right(clause: Clause, witness: _Witness) -> bool:
    for place in _affirmed(clause, "looks", "seen"):
        tags = clause.tags[place]
        is_report = "now" not in clause.has and "edge" in clause.at(place + 1) and clause.unknown() <= 1
        if (
            "seen" in tags
            or witness.saw
            or ("renders" in tags and (witness.checked or is_report or "picture" in clause.has))
        ):
            return True
    return False


def _works(clause: Clause, witness: _Witness) -> bool:
    if "number" in clause.tags[0] and "tally" in clause.at(1):  # "412 runs"
        return False
    if witness.ran_it and _affirmed(clause, "does", "works") and not _is_refusal(clause):
        return True
    if witness.checked and any(not clause.has_object(place) for place in _affirmed(clause, "works", "observed")):
        return True
    # "It works" stands alone. "It works by hashing the key" explains.
    return any(
        not clause.unknown(place, place + 3) and not clause.unknown(0, place) for place in _affirmed(clause, "observed")
    )


def _is_refusal(clause: Clause) -> bool:
    """As in "got an error" or "got a 500"."""
    statuses = [int(clause.words[place]) for place in clause.find("number")]
    return clause.holds("problem", "fail", "still") or any(400 <= status < 600 for status in statuses)


def _is_up(clause: Clause) -> bool:
    return any(
        service < up and not clause.unknown(service, up) and not clause.has_object(up)
        for up in _affirmed(clause, "up")
        for service in clause.find("service")
    )


def _was_tried(clause: Clause, place: int) -> bool:
    tags = clause.tags[place]
    is_read = clause.holds("relative", "path") and "screen" not in clause.has  # "manually verified that a.md links"
    is_passive = "is" in clause.has and "speaker" not in clause.has and clause.has_object(place)
    if "probed" in tags:
        return "screen" in clause.has and "speaker" in clause.has
    return ("tested" in tags and not is_passive) or (
        "verify" in tags and clause.holds("live", "screen") and not is_read
    )
