"""Settles the words that only their neighbours can settle, before a sentence is split into clauses."""

from collections.abc import Sequence
from itertools import pairwise

from evidence_rules.claims.languages.tags import DETERMINERS, JOINTS, NOUNS
from evidence_rules.claims.literals import Word

LOOK_AHEAD = 40  # words; it keeps time in line with the length of a sentence
_TALLIED = frozenset({"pass", "fail", "problem", "skipped"})
_TALLIES = frozenset({"example", "examples", "runs", "cases", "scenarios"})  # what some runners count tests as
_HIDDEN = _TALLIES | {"work"}
_AMBIGUOUS = _HIDDEN | {"that", "while"}


def disambiguated(words: Sequence[Word], has: set[str]) -> list[Word]:
    """Return the words less the fillers, with counts in one order and each word under the tag that it has here.

    `has` holds the tags of the words.
    """
    words = [word for word in words if word.tag != "filler"]
    if "number" in has or "not:zero" in has:
        words = _plain_counts(words)
    if "pass:bare" in has:
        words = [word for place, word in enumerate(words) if word.kind != "bare" or not _is_plural_noun(words, place)]
    for place, word in enumerate(words):
        if word.tag == "in":
            words[place] = _preposition(words, place)
        elif word.tag == "says" or word.text in _AMBIGUOUS:
            words[place] = _sense(words, place)
    return words


def may_hide_a_check_or_verb(words: Sequence[Word]) -> bool:
    """Return True if `disambiguated` could make a check or a verb of one of the words."""
    return not _HIDDEN.isdisjoint([word.text for word in words])


def _sense(words: Sequence[Word], place: int) -> Word:
    word = words[place]
    previous = words[place - 1] if place else Word("", "but")
    if word.tag == "says" and _cites_a_check(words, place):
        return Word(word.text, "shows")
    if word.text in _TALLIES and previous.tag == "number":
        return Word(word.text, "check", "tests")
    if word.text == "that" and place == 0 and words[1:] and words[1].tag in NOUNS:  # "that edit is untested"
        return Word(word.text, "the")
    if word.text == "while" and previous.tag == "but":  # it concedes, and asserts nothing
        return Word(word.text, "if", "while")
    if word.text == "work" and previous.text.endswith("s"):  # "the flags work", but not "related work"
        return Word(word.text, "works")
    return word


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
        if word.kind == "close":
            if second.tag == "number" and first.kind == "open" and plain[-4:-3] and plain[-4].tag == "check":
                plain[-3:] = [second]
        elif first.tag in _TALLIED and second.tag == "colon" and _ends_clause(words, place + 1):
            plain[-3:] = [second, word, first]
        elif first.tag == "number" == word.tag and second.kind == "of":
            plain[-3:] = [Word(f"{first.kind}/{word.kind}", "number", first.kind, "ratio")]
    return plain


def _ends_clause(words: Sequence[Word], place: int) -> bool:
    return place == len(words) or words[place].tag in JOINTS


def _preposition(words: Sequence[Word], place: int) -> Word:
    """Return the word as a conjunction where a clause follows it: "to keep it green", "after the tests pass"."""
    word = words[place]
    if word.text == "to":
        precedes_verb = place + 1 < len(words) and words[place + 1].tag in ("run", "order", "done")
        if place == 0 or precedes_verb:
            return Word(word.text, "may")
    if word.kind == "time":
        if _tells_of_a_pass(words[place : place + LOOK_AHEAD]):
            return Word(word.text, "if")
        if _ends_clause(words, place + 1):  # "it was not validated before"
            return Word(word.text, "past" if word.text == "before" else "now")
    return word


def _tells_of_a_pass(words: Sequence[Word]) -> bool:
    """Return True if the noun phrase after the first word is a check that passes."""
    for previous, one in pairwise(words):
        if one.tag == "pass" and previous.tag == "check":
            return True
        opens_another = one.tag in ("the", "all") and previous.tag in NOUNS
        if opens_another or one.kind == "comma" or one.tag not in (*NOUNS, *DETERMINERS, "and"):
            break
    return False


def _cites_a_check(words: Sequence[Word], place: int) -> bool:
    """Return True for "pytest says" and "according to pytest", which give the agent's own evidence."""
    if words[place].text == "according to":
        return any(word.tag == "check" for word in words[place + 1 : place + 3])
    names_another = " " in words[place].text and not words[place].text.startswith("you ")  # "the test author says"
    return place > 0 and words[place - 1].tag == "check" and not names_another
