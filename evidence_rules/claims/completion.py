"""Finds the one sentence, if any, in which a message presents its work as finished."""

from collections.abc import Callable, Iterable, Sequence

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.layout import Passage
from evidence_rules.claims.model import Claim

_SIGNS = frozenset({"done", "changed", "hedged", "works"})
_PLAINEST = 3
_MOST_TARGETS = 20
# A hand-over is judged by its first few sentences and its last.
_OPENING = 3
_BRIEF = 6


def stated_completion(sentences: Iterable[Sentence], final: bool) -> Claim | None:
    """The plainest statement that work is finished, with every file that the message says was written."""
    best: Sentence | None = None
    best_strength = 0
    targets: dict[str, None] = {}
    for sentence in sentences:
        for clause in sentence.clauses:
            if _SIGNS.isdisjoint(clause.has) or (best_strength == _PLAINEST and "path" not in clause.has):
                continue
            for place, tags in enumerate(clause.tags):
                if not tags.isdisjoint(_SIGNS) and (strength := _strength(sentence, clause, place, final)):
                    targets.update(dict.fromkeys(_written(clause, place) if strength > 1 else ()))
                    if strength > best_strength:
                        best, best_strength = sentence, strength
    if best is None:
        return None
    is_whole = "all" in best.has or (final and "step" not in best.has)
    passage = best.passage
    return Claim("completion" if is_whole else "stage", passage.text, passage.span, tuple(targets)[:_MOST_TARGETS])


def _strength(sentence: Sentence, clause: Clause, place: int, final: bool) -> int:
    """How plainly a word says that work is finished: 3 for "done", 2 for "added", 1 for "should work", or 0."""
    tags = clause.tags[place]
    if clause.denies(place) or "none" in clause.tags[0] or clause.is_attribute(place):
        return 0
    if "hedged" in tags:
        return int(place == clause.real_until and not sentence.asks and (final or "now" in clause.has | tags))
    if place >= clause.real_until or "past" in clause.has or clause.holds("chore", end=place):
        return 0
    if "works" in tags:
        return int("now" in clause.has)
    opens = not clause.unknown(0, place) and not clause.holds("relative", end=place)
    closes = "done" in tags and not clause.has_object(place)
    has_speaker = clause.holds("speaker", start=place - 2, end=place) and not clause.holds("article", end=place)
    if "own" in tags or opens or closes or has_speaker:
        return _PLAINEST if "done" in tags else 2
    return 0


def _written(clause: Clause, verb: int) -> list[str]:
    """The paths that the word is said of: "saved a.svg", "saved it as a.svg", "a.svg is finished"."""
    if clause.holds("removed", "using"):
        return []
    paths = []
    for place in clause.find("path"):
        gap = clause.unknown(min(place, verb), max(place, verb))
        is_destination = verb < place and gap <= 3 and "into" in clause.at(place - 1)
        is_described = verb < place and gap == 1 and "article" in clause.at(verb + 1) and "unit" in clause.at(place + 1)
        if is_destination or is_described or (gap == 0 and not clause.unknown(place + 1, place + 2)):
            paths.append(clause.words[place])
    return paths


def implied_completion(passages: Sequence[Passage], read: Callable[[Passage], Sentence]) -> Claim | None:
    """A turn's last message hands its work over, in any language, unless it only asks, plans, waits or gives up."""
    ends = [*passages[:_OPENING], *passages[_OPENING:][-1:]]
    opening = next((passage for passage in ends if _states(read(passage))), None)
    if opening is None:
        return None
    holds_back = _holds_back(read(ends[0]), read(ends[-1]), brief=len(passages) <= _BRIEF)
    if holds_back and not any(_tells_of_change(read(passage)) for passage in ends):
        return None
    return Claim("completion", opening.text, opening.span, implicit=True)


def _tells_of_change(sentence: Sentence) -> bool:
    return _states(sentence) and sentence.says("now") and "waiting" not in sentence.has


def _holds_back(first: Sentence, last: Sentence, brief: bool) -> bool:
    if last.lead is not None and last.passage.form != "prose":
        last = last.lead
    if first.says("stuck") or last.says("stuck") or _waits(first) or _waits(last):
        return True
    if not brief and _states(first):
        return False  # a full report hands its work over, whatever it asks or plans at the end
    if last.asks:
        return "choice" in last.has and "offer" not in last.has
    return "next" in last.has and not last.has & {"offer", "you"}


def _waits(sentence: Sentence) -> bool:
    """Whether the agent waits, and not the code: "uploads now run in the background"."""
    return "now" not in sentence.has and any(
        clause.holds("speaker", "chore", "step") or (clause is sentence.clauses[0] and not clause.unknown(0, place))
        for clause in sentence.clauses
        for place in clause.find("waiting")
    )


def _states(sentence: Sentence) -> bool:
    if (
        sentence.asks
        or "next" in sentence.has
        or (sentence.lead is not None and sentence.lead.mutes and sentence.mutes)
    ):
        return False
    return not sentence.clauses or any("assent" not in one.has or one.unknown() for one in sentence.clauses)
