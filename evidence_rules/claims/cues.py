"""A glance at a text's plain words, which spares most messages and sentences a reading.

Every word of every message comes through here, so the few tags that matter are bits of one number.
"""

from collections.abc import Iterable

from evidence_rules.claims.literals import Tags

Entry = tuple[Tags, list[str]]  # a line of a table: some tags, and the phrases that have them

_CHECKS = ("tests", "build", "lint", "types", "checks", "visual")
# Text can claim or admit something only with one of these tags, or with a pair of those below.
_CUES = (
    "pass", "tick", "fail", "verify", "unchecked", "preexisting", "observed", "renders", "seen", "done", "changed",
    "hedged", "unfinished",
)  # fmt: skip
_PAIRS = {
    "problem": (*_CHECKS, "report", "none", "none_before", "still"),
    "not": ("run", "ran", "check", "tests", "build", "lint", "types", "works"),
    "none": ("run", "ran"),
    "not_before": ("run", "ran", "check"),
    "ran": (*_CHECKS, "report", "does", "works"),
    "probed": ("does", "works", "screen"),
    "running": (*_CHECKS, "report"),
    "works": ("now",),
    "looks": ("visual", "screen", "picture"),
    "up": ("service",),
}
_CUE = 1
_BITS = {tag: 2 << place for place, tag in enumerate({"next", *_PAIRS}.union(*_PAIRS.values()))}
_BITS |= dict.fromkeys(_CUES, _CUE)


def bits(tags: Iterable[str]) -> int:
    found = 0
    for tag in tags:
        found |= _BITS.get(tag, 0)
    return found


EVERYTHING = -1
CHECK = bits(_CHECKS)
_PAIRED = [(_BITS[tag], bits(others)) for tag, others in _PAIRS.items()]
_OPENS_PAIR = bits(_PAIRS)
# A phrase of several words is looked for only if it has one of these.
_TELLING = bits((*_CUES, *_PAIRS, *_CHECKS, "next", "check"))


class Glance:
    """Finds the tags that a text may have. It may find too many, as it ignores punctuation and which phrase wins."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._words: dict[str, int] = {}
        self._phrases: dict[str, list[tuple[str, int]]] = {}  # by the longer end, which tends to be the rarer
        for tags, phrases in entries:
            found = bits(tags)
            for phrase in phrases if found else ():
                if " " not in phrase and "-" not in phrase:
                    self._words[phrase] = self._words.get(phrase, 0) | found
                elif found & _TELLING:
                    phrase = phrase.replace("-", " ")
                    first, last = phrase.partition(" ")[0], phrase.rpartition(" ")[2]
                    self._phrases.setdefault(first if len(first) > len(last) else last, []).append((phrase, found))
        self._among = frozenset([*self._words, *self._phrases]).intersection

    def hints(self, words: list[str]) -> int:
        hints = 0
        spaced = ""
        for word in self._among(words):
            hints |= self._words.get(word, 0)
            if word in self._phrases:
                spaced = spaced or " ".join(words)
                for phrase, found in self._phrases[word]:
                    if phrase in spaced:
                        hints |= found
        return hints


def is_cue(hints: int) -> bool:
    if hints & _CUE:
        return True
    return hints & _OPENS_PAIR != 0 and any(hints & others for first, others in _PAIRED if hints & first)
