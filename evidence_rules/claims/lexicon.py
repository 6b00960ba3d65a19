"""Splits text into words, and tags the phrases that the tables know."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from evidence_rules.claims import languages
from evidence_rules.claims.languages.tags import ADVERBS, NOUNS
from evidence_rules.claims.literals import Word, is_in_project, literal

UserPhrases = tuple[tuple[str, tuple[str, ...]], ...]

# A word, path or address; code; a quotation; a link; or any other sign.
_TOKEN = (
    r"(?:\.*/|[.#])?\w+(?:(?:[-./\\']{1,3}|:[\\/]*|,(?=\d\d\d\b))\w+)*[/%]?"
    r'|`[^`]+`|"[^"]*"|\[[^\[\]]*\]\([^()]*\)|->|\.+|[^\s*]'
)
_PLAIN_SIGNS = (("’", "'"), ("“", '"'), ("”", '"'), ("„", '"'), ("«", '"'), ("»", '"'), ("「", '"'), ("」", '"'))
_BEFORE_VERBS = frozenset({"i", "may", "will"})


class Lexicon:
    """The phrases of English and one other language, which overrides it. The longest phrase wins.

    A phrase that is listed as a noun and as a verb, as "test" is, is the verb after the likes of "didn't" and "let me".
    """

    def __init__(self, language: str, extra: UserPhrases) -> None:
        self.language = language
        # Where words are not spaced or take endings freely, each character is a token and phrases find the words.
        self._unspaced = language in languages.UNSPACED
        self._split = re.compile(_TOKEN, re.ASCII if self._unspaced else 0).findall
        self._glosses: dict[str, str] = {}
        self._as_verbs: dict[str, str] = {}
        for name in dict.fromkeys(("common", "en", language)):
            self._add_table(name)
        self._user_kinds: dict[str, list[str]] = {}
        for kind, phrases in extra:
            for key in filter(None, map(self._key, phrases)):
                self._user_kinds.setdefault(key, []).append(kind)
                self._glosses[key] = "custom"
        self._openings = _openings(self._glosses)
        self._known: dict[tuple[str, str], list[Word]] = {}

    def words(self, text: str) -> list[Word]:
        """Return the words and phrases of `text`."""
        tokens: list[str] = self._split(_plain(text))
        keys = [*map(str.lower, tokens), ""]
        words: list[Word] = []
        start = 0
        while start < len(tokens):
            key, end = keys[start], start + 1
            if key in self._openings:
                key, end = self._longest(keys, start)
            if key in self._glosses:
                is_verb = key in self._as_verbs and _awaits_verb(words)
                words += self._glossed(key, self._as_verbs[key] if is_verb else self._glosses[key])
            elif key.isalpha():
                words.append(Word(key, "filler" if _is_inert(key) else "thing"))
            else:
                words += self._unlisted(tokens[start])
            start = end
        return words

    def _longest(self, keys: list[str], start: int) -> tuple[str, int]:
        """Return the longest phrase at `start`, or else its one word, and where that ends."""
        key, end = found = keys[start], start + 1
        while keys[end] in self._openings.get(key, ()):
            key, end = f"{key} {keys[end]}", end + 1
            if key in self._glosses:
                found = key, end
        return found

    def _glossed(self, key: str, gloss: str) -> list[Word]:
        if gloss == "custom":
            return [Word(key, "custom", kind) for kind in self._user_kinds[key]]
        if (key, gloss) not in self._known:
            self._known[key, gloss] = [Word(key, *tag.split(":")) for tag in gloss.split()]
        return self._known[key, gloss]

    def _unlisted(self, token: str) -> Iterable[Word]:
        """Return what a token with more than letters in it stands for. Stray signs stand for nothing."""
        if not token.strip(".") or (len(token) == 1 and not token.isdecimal()):
            return ()
        if token[0] == "`":
            is_summary = token[1].isdigit() and " " in token  # a runner's own words: `27 pass, 0 fail`
            return self.words(f": {token[1:-1]}") if is_summary else (literal(token),)
        if token[0] == "[":
            return self.words(token[1 : token.index("]")])  # a link's label
        if token[0] == "_" == token[-1] and token.strip("_").isalpha():  # emphasis
            return self.words(token.strip("_"))
        name, colon, rest = token.partition(":")
        if colon and name.lower() in self._glosses:  # lint:fix, Tests:12
            return self.words(f"{name} : {rest}" if rest.isdecimal() else name)
        is_listing = "/" in token and "." not in token and not is_in_project(token)  # build/lint/tests
        if is_listing and all(part in self._glosses for part in token.lower().split("/")):
            return self.words(token.replace("/", " & "))
        return (literal(token),)

    def _add_table(self, name: str) -> None:
        glosses: dict[str, str] = {}
        for gloss, listing in languages.table(name).items():
            phrases = phrases_in(listing)
            for key in map(self._key, phrases) if name in languages.UNSPACED else phrases:
                if key not in glosses:
                    glosses[key] = gloss
                elif glosses[key].partition(":")[0] in NOUNS:
                    self._as_verbs[key] = gloss
        self._glosses |= glosses

    def _key(self, phrase: str) -> str:
        return " ".join(self._split(_plain(phrase.lower())))


def _is_inert(word: str) -> bool:
    """Return True for an unlisted English adverb, and for a sign of hiragana, which spells Japanese endings."""
    return word.endswith("ly") or "ぁ" <= word <= "ゖ"


def _awaits_verb(words: Sequence[Word]) -> bool:
    for word in reversed(words[-4:]):
        if word.tag not in ADVERBS:
            denies_verb = word.tag == "not" and (word.kind in ("verb", "able") or not word.text.isascii())
            return denies_verb or word.tag in _BEFORE_VERBS or word.text == "to"
    return False


def _openings(phrases: Iterable[str]) -> dict[str, set[str]]:
    """Return the words that can follow each opening of a phrase."""
    openings: dict[str, set[str]] = {}
    for phrase in phrases:
        opening = phrase
        while " " in opening:
            opening, _, word = opening.rpartition(" ")
            if opening in openings:
                openings[opening].add(word)
                break
            openings[opening] = {word}
    return openings


def _plain(text: str) -> str:
    if not text.isascii():
        for sign, plain in _PLAIN_SIGNS:
            text = text.replace(sign, plain)
    return text


def phrases_in(listing: str) -> list[str]:
    """Return the phrases of a table's entry. Commas part them, and braces hold choices: `test{|s} ran`."""
    phrases = " ".join(listing.split()).split(", ")
    for phrase in phrases:  # the list grows with each choice, which may hold further choices
        if "{" in phrase:
            head, _, rest = phrase.partition("{")
            options, _, tail = rest.partition("}")
            phrases += [head + option + tail for option in options.split("|")]
    return [phrase for phrase in phrases if "{" not in phrase]


@lru_cache(maxsize=32)
def lexicon(language: str, extra: UserPhrases = ()) -> Lexicon:
    """Return the lexicon of a language, with a user's phrases added."""
    return Lexicon(language, extra)
