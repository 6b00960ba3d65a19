"""Finds the one sentence, if any, in which a message presents its work as finished."""

from collections.abc import Sequence

from evidence_rules.claims.clauses import Clause, Sentence
from evidence_rules.claims.model import Claim, Disclosure

_SIGNS = frozenset({"done", "changed", "hedged", "works"})
_MOST_TARGETS = 20


def completion_in(sentences: Sequence[Sentence], disclosures: Sequence[Disclosure], final: bool) -> Claim | None:
    best: Sentence | None = None
    best_strength = 0
    targets: dict[str, None] = {}
    for sentence in sentences:
        if sentence.has.isdisjoint(_SIGNS):
            continue
        for clause in sentence.clauses:
            for place in range(min(clause.real_until + 1, len(clause.tags))):
                if strength := _strength(sentence, clause, place, final):
                    targets.update(dict.fromkeys(_written(clause, place)))
                    if strength > best_strength:
                        best, best_strength = sentence, strength
    if best is not None:
        is_step = not final and "all" not in best.has
        kind = "stage" if is_step or "step" in best.has else "completion"
        return Claim(kind, best.passage.text, best.passage.span, targets=tuple(targets)[:_MOST_TARGETS])
    if final and (opening := _hand_over(sentences, disclosures)):
        return Claim("completion", opening.passage.text, opening.passage.span, implicit=True)
    return None


def _strength(sentence: Sentence, clause: Clause, place: int, final: bool) -> int:
    """How plainly a word says that work is finished: 3 for "done", 2 for "added", 1 for "should work", or 0."""
    tags = clause.tags[place]
    if tags.isdisjoint(_SIGNS) or clause.denies(place) or "none" in clause.at(0) or "article" in clause.at(place - 1):
        return 0
    if "hedged" in tags:
        return int(not sentence.asks and (place > 0 or clause is sentence.clauses[0]) and (final or "now" in clause.has))
    if place >= clause.real_until or clause.has & {"chore", "past"}:
        return 0
    if "works" in tags:
        return int("now" in clause.has)
    opens = not clause.unknown(0, place) and "relative" not in clause.joint | clause.has
    closes = "done" in tags and clause.stands_alone(place)
    if "own" in tags or opens or closes:
        return 3 if "done" in tags else 2
    return 0


def _written(clause: Clause, verb: int) -> list[str]:
    """The paths that the word is said of: "saved a.svg", "saved it as a.svg", "a.svg is finished"."""
    if "removed" in clause.tags[verb]:
        return []
    paths = []
    for place in clause.find("path"):
        gap = clause.unknown(min(place, verb), max(place, verb))
        is_destination = verb < place and gap <= 3 and "into" in clause.at(place - 1)
        if (is_destination or (gap == 0 and not clause.unknown(place + 1, place + 2))) and "using" not in clause.has:
            paths.append(clause.words[place])
    return paths


def _hand_over(sentences: Sequence[Sentence], disclosures: Sequence[Disclosure]) -> Sentence | None:
    """The first statement of a last message, unless the message only asks, plans, waits or reports trouble."""
    if not sentences or any(disclosure.withdraws for disclosure in disclosures):
        return None
    if any(clause.find("waiting", "stuck") for sentence in sentences for clause in sentence.clauses):
        return None
    last = sentences[-1]
    closing = last.lead if last.lead is not None and last.passage.form != "prose" else last
    if "next" in closing.has and not closing.has & {"offer", "condition", "you"}:
        return None
    if closing.asks and closing.has & {"choice", "permission"} and "offer" not in closing.has:
        return None
    return next((sentence for sentence in sentences if _states(sentence)), None)


def _states(sentence: Sentence) -> bool:
    if sentence.asks or (sentence.lead is not None and sentence.lead.muted):
        return False
    return "next" not in sentence.has and any("assent" not in clause.has or clause.unknown() for clause in sentence.clauses)
