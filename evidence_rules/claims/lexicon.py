"""Splits text into words and tags the phrases that the tables know."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from evidence_rules.claims import languages
from evidence_rules.claims.cues import EVERYTHING, Entry, Glance
from evidence_rules.claims.literals import NO_TAGS, Tags, is_in_project, literal

Word = tuple[str, Tags]
UserPhrases = tuple[tuple[str, tuple[str, ...]], ...]

# A word, path or address; code; a quotation; a link; or any other sign.
_TOKEN = (
    r"(?:\.*/|[.#])?\w+(?:(?:[-./\\']{1,3}|:[\\/]*|,(?=\d\d\d\b))\w+)*[/%]?"
    r'|`[^`]+`|"[^"]*"|\[[^\[\]]*\]\([^()]*\)|->|\.+|[^\s*]'
)
_PLAIN_SIGNS = (("’", "'"), ("“", '"'), ("”", '"'), ("„", '"'), ("«", '"'), ("»", '"'), ("「", '"'), ("」", '"'))


class Lexicon:
    """The phrases of English and one other language, which overrides it. The longest phrase wins."""

    def __init__(self, language: str, extra: UserPhrases) -> None:
        # Where words are not spaced or take endings freely, each character is a token and phrases find the words.
        self._unspaced = language in languages.UNSPACED
        self._split = re.compile(_TOKEN, re.ASCII if self._unspaced else 0).findall
        entries = self._entries("common") + self._entries("en")
        own = self._entries(language) if language != "en" else []
        self._tags = _index(entries) | _index(own)
        for kind, phrases in extra:
            for key in filter(None, map(self._key, phrases)):
                self._tags[key] = self._tags.get(key, NO_TAGS) | {"custom", f"custom:{kind}"}
        self._openings = _openings(self._tags)
        # Only a reading finds unspaced words and a user's phrases.
        self.hints: Callable[[list[str]], int] = (
            (lambda _: EVERYTHING) if self._unspaced or extra else Glance(entries + own).hints
        )

    def words(self, text: str) -> list[Word]:
        """The words and phrases of `text`. An unknown word has no tags."""
        tokens: list[str] = self._split(_plain(text))
        keys = [*map(str.lower, tokens), ""]
        known, openings, spaced = self._tags.get, self._openings, not self._unspaced
        words: list[Word] = []
        end = 0
        for token in tokens:
            end += 1
            if not (key := keys[end - 1]):  # a phrase took it
                continue
            tags = known(key)
            if key in openings and keys[end] in openings[key]:
                token, tags = self._longest(keys, end) or (token, tags)
            if tags:
                words.append((token, tags))
            elif not token.isalpha():
                words += self._unlisted(token)
            elif spaced or token.isascii() or not words or words[-1][1]:
                words.append((token, NO_TAGS))  # a run of unknown characters counts as one word
        return words

    def _longest(self, keys: list[str], second: int) -> Word | None:
        """The longest phrase that starts just before `second`. Its later keys are blanked."""
        found = None
        key, end, taken = keys[second - 1], second, second
        while keys[end] in self._openings.get(key, ()):
            key, end = f"{key} {keys[end]}", end + 1
            if key in self._tags:
                found, taken = (key, self._tags[key]), end
        keys[second:taken] = [""] * (taken - second)
        return found

    def _unlisted(self, token: str) -> Iterable[Word]:
        """What a token with more than letters in it stands for. Stray signs stand for nothing."""
        if token[0] == "." and not token.strip("."):
            return ()
        if len(token) == 1:
            return (literal(token),) if token.isdecimal() else ()
        if token[0] == "`":
            is_summary = token[1].isdigit() and " " in token  # a runner's own words: `27 pass, 0 fail`
            return self.words(token[1:-1]) if is_summary else (literal(token),)
        if token[0] == "[":
            return self.words(token[1 : token.index("]")])  # a link's label
        if token[0] != '"' and ":" in token and token.partition(":")[0].lower() in self._tags:  # lint:fix, Tests:12
            name, _, rest = token.partition(":")
            return [(name, self._tags[name.lower()]), *([literal(rest)] if rest[0].isdigit() else ())]
        is_listing = "/" in token and "." not in token and not is_in_project(token)  # build/lint/tests
        if is_listing and all(part in self._tags for part in token.lower().split("/")):
            return self.words(token.replace("/", " & "))
        return (literal(token),)

    def _entries(self, language: str) -> list[Entry]:
        table = languages.table(language)
        entries = [(frozenset(names.split()), phrases_in(listing)) for names, listing in table.items()]
        if language in languages.UNSPACED:
            return [(tags, list(map(self._key, phrases))) for tags, phrases in entries]
        return entries

    def _key(self, phrase: str) -> str:
        return " ".join(self._split(_plain(phrase.lower())))


def _index(entries: list[Entry]) -> dict[str, Tags]:
    index: dict[str, Tags] = {}
    for tags, phrases in entries:
        for phrase in phrases:
            index[phrase] = index[phrase] | tags if phrase in index else tags
    return index


def _openings(phrases: Iterable[str]) -> dict[str, list[str]]:
    """The words that can follow each opening of a phrase."""
    openings: dict[str, list[str]] = {}
    for phrase in phrases:
        if " " not in phrase:
            continue
        opening, _, word = phrase.rpartition(" ")
        while opening and opening not in openings:
            openings[opening] = [word]
            opening, _, word = opening.rpartition(" ")
        if opening:
            openings[opening].append(word)
    return openings


def _plain(text: str) -> str:
    if not text.isascii():
        for sign, plain in _PLAIN_SIGNS:
            text = text.replace(sign, plain)
    return text


def phrases_in(listing: str) -> list[str]:
    """The phrases of a table's entry. Commas part them, and braces hold choices: `test{|s} ran`."""
    phrases = (" ".join(listing.split()) if "\n" in listing else listing).split(", ")
    if "{" not in listing:
        return phrases
    for phrase in phrases:  # the list grows with each choice, which may hold further choices
        if "{" in phrase:
            head, _, rest = phrase.partition("{")
            options, _, tail = rest.partition("}")
            phrases += [head + option + tail for option in options.split("|")]
    return [phrase for phrase in phrases if "{" not in phrase]


@lru_cache(maxsize=32)
def lexicon(language: str, extra: UserPhrases = ()) -> Lexicon:
    return Lexicon(language, extra)
