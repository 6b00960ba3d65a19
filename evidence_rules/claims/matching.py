"""Patterns over the chunks of a clause."""

from functools import cache
from typing import NamedTuple

from evidence_rules.claims.chunks import NOUN_TAGS

# Names for sets of tags. ANY is every tag.
_CLASSES = {
    "NOUN": NOUN_TAGS,
    "PRONOUN": {"work", "all", "number", "that", "i", "unit"},
    "CHECKED": {"run", "ran", "tested", "verified"},
    # What may trail a result: "passes cleanly, all 12 with no errors".
    "TAIL": {"pass", "good", "tick", "number", "all", "not", "problem", "done", "unit"},
}


class Pattern(NamedTuple):
    """One way of saying something.

    `shape` lists the chunks of a whole clause by their tags. `A|B` is either, `A?` is optional, and `A*` is any number.
    The clause or its context must have one of each `needs` (`a|b c` is a or b, and c) and none of `unless`.
    """

    name: str
    shape: str
    examples: tuple[str, ...]
    implicit: bool = False
    needs: str = ""
    unless: str = ""
    mood: str = ""


class _Slot(NamedTuple):
    tags: frozenset[str] | None  # None takes any chunk
    is_optional: bool
    repeats: bool


def fits(shape: str, tags: tuple[str, ...]) -> bool:
    """Return True if the tags of a clause's chunks have a pattern's shape."""
    for required in _required(shape):  # most patterns are ruled out here
        if required.isdisjoint(tags):
            return False
    reached = {0}
    for slot in _slots(shape):
        taken: set[int] = set()
        for place in reached:
            while place < len(tags) and place + 1 not in taken and (slot.tags is None or tags[place] in slot.tags):
                place += 1
                taken.add(place)
                if not slot.repeats:
                    break
        reached = reached | taken if slot.is_optional else taken
        if not reached:
            return False
    return len(tags) in reached


def applies(pattern: Pattern, has: set[str]) -> bool:
    """Return True if a clause that has these tags and marks meets the pattern's further terms."""
    if not has.isdisjoint(pattern.unless.split()):
        return False
    return all(not has.isdisjoint(choices.split("|")) for choices in pattern.needs.split())


@cache
def _required(shape: str) -> list[frozenset[str]]:
    return [slot.tags for slot in _slots(shape) if slot.tags and not slot.is_optional]


@cache
def _slots(shape: str) -> list[_Slot]:
    slots = []
    for element in shape.split():
        names = element.rstrip("?*").split("|")
        tags = frozenset(tag for name in names for tag in _CLASSES.get(name, [name.lower()]))
        slots.append(_Slot(None if names == ["ANY"] else tags, element[-1] in "?*", element[-1] == "*"))
    return slots
