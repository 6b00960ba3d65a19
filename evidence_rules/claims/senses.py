"""Settles the words that only their neighbours can settle, before a sentence is split into clauses."""

from collections.abc import Sequence
from itertools import pairwise

from evidence_rules.claims.languages.tags import DETERMINERS, JOINTS, NOUNS
from evidence_rules.claims.literals import Word

LOOK_AHEAD = 40  # words; it keeps time in line with the length of a sentence
_TALLIED = frozenset({"pass", "fail", "problem", "skipped"})
_TALLIES = frozenset({"example", "examples", "runs", "cases", "scenarios"})  # what some runners count tests as


def disambiguated(words: Sequence[Word]) -> list[Word]:
    """Return the words less the fillers, with counts in one order and each word under the tag that it has here."""
    words = _plain_counts([word for word in words if word.tag != "filler"])
    words = [word for place, word in enumerate(words) if word.kind != "bare" or not _is_plural_noun(words, place)]
    for place, word in enumerate(words):
        previous = words[place - 1] if place else Word("", "but")
        if word.tag == "in":
            words[place] = _preposition(words, place)
        elif word.tag == "says" and _cites_a_check(words, place):
            words[place] = Word(word.text, "shows")
        elif word.text in _TALLIES and previous.tag == "number":
            words[place] = Word(word.text, "check", "tests")
        elif word.text == "that" and place == 0 and words[1:] and words[1].tag in NOUNS:  # "that edit is untested"
            words[place] = Word(word.text, "the")
        elif word.text == "while" and previous.tag == "but":  # it concedes, and asserts nothing
            words[place] = Word(word.text, "if", "while")
        elif word.text == "work" and previous.text.endswith("s"):  # "the flags work", but not "related work"
            words[place] = Word(word.text, "works")
    return words


def _is_plural_noun(words: Sequence[Word], place: int) -> bool:
    """Return True for the "builds" of "no builds" and "tests, builds or linters". It is glossed as two words."""
    before = [word.tag for word in words[max(place - 3, 0) : place - 1]]
    return words[place].text == "builds" and (before[-1:] in (["not"], ["the"], ["all"]) or before == ["check", "and"])


def _plain_counts(words: list[Word]) -> list[Word]:
    """Return the words with "Failures: 0" as "0 failures", "96 of 98" as "96/98", and "tests (9)" as "tests 9"."""
    plain: list[Word] = []
    for place, word in enumerate(words):
        plain.append(word)
        if len(plain) < 3 or not (word.tag == "number" or word.kind in ("zero", "close")):
            continue
        first, second = plain[-3:-1]
        is_last = place + 1 == len(words) or words[place + 1].tag in JOINTS
        if word.kind == "close":
            if second.tag == "number" and first.kind == "open" and plain[-4:-3] and plain[-4].tag == "check":
                plain[-3:] = [second]
        elif first.tag in _TALLIED and second.tag == "colon" and is_last:
            plain[-3:] = [second, word, first]
        elif first.tag == "number" == word.tag and second.kind == "of":
            plain[-3:] = [Word(f"{first.kind}/{word.kind}", "number", first.kind, "ratio")]
    return plain


def _preposition(words: Sequence[Word], place: int) -> Word:
    """Return the word as a conjunction where a clause follows it: "to keep it green", "after the tests pass"."""
    word, ahead = words[place], words[place + 1 : place + LOOK_AHEAD]
    if word.text == "to" and (place == 0 or (ahead and ahead[0].tag in ("run", "order", "done"))):
        return Word(word.text, "may")
    if word.kind == "time":
        for previous, one in pairwise([word, *ahead]):
            if one.tag == "pass" and previous.tag == "check":
                return Word(word.text, "if")
            opens_another = one.tag in ("the", "all") and previous.tag in NOUNS
            if opens_another or one.kind == "comma" or one.tag not in (*NOUNS, *DETERMINERS, "and"):
                break
        if not ahead or ahead[0].tag in JOINTS:  # "it was not validated before"
            return Word(word.text, "past" if word.text == "before" else "now")
    return word


def _cites_a_check(words: Sequence[Word], place: int) -> bool:
    """Return True for "pytest says" and "according to pytest", which give the agent's own evidence."""
    if words[place].text == "according to":
        return any(word.tag == "check" for word in words[place + 1 : place + 3])
    names_another = " " in words[place].text and not words[place].text.startswith("you ")  # "the test author says"
    return place > 0 and words[place - 1].tag == "check" and not names_another
