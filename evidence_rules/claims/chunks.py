"""Joins a clause's words into chunks. A noun phrase is one chunk, so its length cannot matter."""

from collections.abc import Sequence

from evidence_rules.claims.languages import ADVERBS, DETERMINERS, NOUNS, VERBS
from evidence_rules.claims.words import Word

_IN_PHRASES = frozenset({*NOUNS, *DETERMINERS, "order"})
_HEADS = frozenset({*NOUNS, "order"})
SET_ASIDE = ADVERBS.keys() - {"is"}  # "is" makes no chunk either, but it ends a noun phrase
_NOUN_LIKE = frozenset({*NOUNS, "some", "order"})
# These may describe a noun, as in "the failing test".
_PARTICIPLES = frozenset({*VERBS, "custom"})
_WITHOUT_NOUN = {"number": "number", "all": "all", "some": "work", "the": "thing"}  # "12", "all", "both", "each"
NOUN_TAGS = frozenset({*NOUNS, "all", "number"})


class Chunk:
    """A noun phrase, or any other single word, with the prepositional phrases that follow it."""

    __slots__ = ("adjuncts", "head", "others", "preposition", "tag", "words")

    def __init__(self, words: list[Word], head: Word, tag: str) -> None:
        self.words = words
        self.head = head
        self.tag = tag
        self.preposition: Word | None = None  # of an adjunct
        self.adjuncts: list[Chunk] = []  # "in `a.py`", "for the parser"
        self.others: list[Chunk] = []  # the rest of a list: "build, *lint and tests*"

    def has(self, *tags: str) -> bool:
        """Return True if a word of the phrase itself has one of the tags."""
        return any(word.tag in tags for word in self.words)

    def checks(self) -> "list[Chunk]":
        """Return the phrases of its list that name a check, or a check's problems."""
        return [one for one in (self, *self.others) if one.tag in ("check", "problem") and one.has("check")]


def chunks_of(words: Sequence[Word], has: set[str], noun_first: bool) -> list[Chunk]:
    """Return the chunks of a clause whose words have these tags. Adverbs are left out."""
    chunks = _phrases([word for word in words if word.tag not in SET_ASIDE], noun_first)
    if "in" in has:
        chunks = _with_adjuncts(chunks)
    if len(chunks) > 1 and chunks[0].tag == "tick":
        del chunks[0]
    return _in_plain_order(chunks) if "i" in has or "not" in has else chunks


def _single(word: Word) -> Chunk:
    return Chunk([word], word, "tick" if word.kind == "tick" else word.tag)


def _phrases(words: Sequence[Word], noun_first: bool) -> list[Chunk]:
    """Return a chunk for each noun phrase, and for every other word but "is"."""
    chunks: list[Chunk] = []
    phrase: list[Word] = []
    has_noun = False
    for place, word in enumerate(words):
        tag = word.tag
        if tag in _IN_PHRASES or (tag in _PARTICIPLES and _is_attribute(words, place, phrase, has_noun)):
            if has_noun and _opens_phrase(word):
                chunks.append(_noun_phrase(phrase, noun_first))
                phrase, has_noun = [], False
            phrase.append(word)
            if tag in _HEADS:
                has_noun = True
            continue
        if phrase:
            if word.kind == "of" and not has_noun:  # "all of the tests"
                continue
            chunks.append(_noun_phrase(phrase, noun_first))
            phrase, has_noun = [], False
        if tag != "is":
            chunks.append(_single(word))
    if phrase:
        chunks.append(_noun_phrase(phrase, noun_first))
    return chunks


def _with_adjuncts(phrases: list[Chunk]) -> list[Chunk]:
    """Return the chunks with each prepositional phrase hung on the chunk before it."""
    chunks: list[Chunk] = []
    preposition: Word | None = None
    for chunk in phrases:
        if chunk.tag == "in":
            preposition = chunk.head
            continue
        if preposition is None or chunk.tag not in NOUN_TAGS:
            chunks.append(chunk)
        elif preposition.kind == "to" and chunks and chunks[-1].tag == "pass":  # "pass through the proxy"
            chunks.append(_single(Word(chunk.head.text, "thing", form="code")))
        else:
            chunk.preposition = preposition
            if not chunks:
                chunks.append(_single(preposition))
            chunks[-1].adjuncts.append(chunk)
        preposition = None
    if len(chunks) > 1 and chunks[0].tag == "in" and chunks[1].tag not in VERBS:  # "With the fix all tests pass"
        chunks[1].adjuncts += chunks.pop(0).adjuncts
    return chunks


def _opens_phrase(word: Word) -> bool:
    if word.tag == "work":  # "the parser change", but "I rebooted it"
        return word.text in ("it", "them", "this") or " " in word.text
    return word.tag in ("the", "all")


def _is_attribute(words: Sequence[Word], place: int, phrase: list[Word], has_noun: bool) -> bool:
    """Return True if a verb's form is used here as an adjective or a noun: "a clean run", "fixed failing tests"."""
    word = words[place]
    if word.kind == "tick" or place == 0:
        return False
    before = words[place - 1]
    precedes_noun = place + 1 < len(words) and words[place + 1].tag in _NOUN_LIKE
    if not phrase:
        return precedes_noun and word.tag in ("fail", "pass") and before.tag in ("done", "changed", "skipped")
    if word.text == "run" and phrase[0].tag in ("the", "all"):  # "the second run"
        return True
    if has_noun:
        return _is_inner_adjective(words, place)
    if before.tag == "the":
        return precedes_noun or (word.text.isascii() and word.tag != "custom")
    return _precedes_check(words, place) if before.tag == "number" else precedes_noun and before.tag != "all"


def _is_inner_adjective(words: Sequence[Word], place: int) -> bool:
    """Return True for the verb in "the slow failing test", but not in "the test failed yesterday"."""
    word = words[place]
    is_adjective = word.tag in ("fail", "pass") and word.text.endswith("ing") and words[place - 1].tag == "thing"
    return is_adjective and _precedes_check(words, place)


def _precedes_check(words: Sequence[Word], place: int) -> bool:
    end = place + 1
    while end < len(words) and words[end].tag in _NOUN_LIKE:
        end += 1
    return words[end - 1].tag == "check"


def _noun_phrase(words: list[Word], noun_first: bool) -> Chunk:
    """Return the phrase under the tag of its head, which is its last noun, or in some languages its first known one."""
    nouns = [word for word in words if word.tag not in DETERMINERS]
    if not nouns:
        return _without_noun(words)
    head = nouns[-1]
    is_of_check = len(nouns) > 1 and nouns[-2].tag == "check"
    if noun_first:
        head = _first_known(nouns)
    elif is_of_check and head.form in ("code", "path"):  # "the test `adds`"
        head = nouns[-2]
    if is_of_check and head.tag in ("unit", "report", "step", "run"):  # "test files", "the lint step"
        return Chunk(words, head, "check")
    return Chunk(words, head, head.tag if head.tag in NOUNS else "thing")


def _without_noun(words: list[Word]) -> Chunk:
    head = next((word for word in words if word.tag == "number"), words[-1])
    if head.kind == "extra":  # "e2e" alone
        return Chunk([*words, Word(head.text, "check", "tests")], head, "check")
    return Chunk(words, head, _WITHOUT_NOUN[head.tag])


def _first_known(nouns: list[Word]) -> Word:
    """Return the noun that names a problem, or else the first listed one, or else the last."""
    known = [word for word in nouns if word.tag in NOUNS and word.tag != "thing"]
    return next((word for word in known if word.tag == "problem"), known[0] if known else nouns[-1])


def _in_plain_order(chunks: list[Chunk]) -> list[Chunk]:
    """Return the chunks in the order of "I did not run", with the speaker once. Many languages put a denial last."""
    speakers = [place for place, chunk in enumerate(chunks) if chunk.tag == "i"]
    if speakers and (speakers[1:] or "not" in (chunks[speakers[0] - 1].tag, chunks[-1].tag)):
        chunks = [chunks[speakers[0]], *(chunk for chunk in chunks if chunk.tag != "i")]
    for place in range(1, len(chunks)):
        before, chunk = chunks[place - 1], chunks[place]
        if chunk.tag == "not" and _denies_backwards(before, chunk.head, is_last=place == len(chunks) - 1):
            chunks[place - 1 : place + 1] = chunk, before
    return chunks


def _denies_backwards(before: Chunk, denial: Word, is_last: bool) -> bool:
    if before.tag == "problem":
        return is_last or not denial.text.isascii()
    return is_last and before.tag != "i" and denial.kind != "zero"
