"""Splits text into words and tags the phrases that the tables know."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from evidence_rules.claims import languages
from evidence_rules.claims.cues import EVERYTHING, Glance
from evidence_rules.claims.literals import NO_TAGS, Tags, literal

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
        self._tags = self._index(languages.table("common")) | self._index(languages.table("en"))
        if language != "en":
            self._tags |= self._index(languages.table(language), respace=self._unspaced)
        for kind, phrases in extra:
            _add(self._tags, filter(None, map(self._key, phrases)), frozenset({"custom", f"custom:{kind}"}))
        compounds = [key for key in self._tags if " " in key or "-" in key]
        self._openings = _openings(compounds)
        # Only a reading finds unspaced words and a user's phrases.
        self.hints: Callable[[list[str]], int] = (
            (lambda _: EVERYTHING) if self._unspaced or extra else Glance(self._tags, compounds).hints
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
        if (
            "/" in token and "." not in token and all(part in self._tags for part in token.lower().split("/"))
        ):  # build/lint/tests
            return self.words(token.replace("/", " & "))
        return (literal(token),)

    def _index(self, table: Mapping[str, str], respace: bool = False) -> dict[str, Tags]:
        index: dict[str, Tags] = {}
        for names, listing in table.items():
            phrases = phrases_in(listing)
            _add(index, map(self._key, phrases) if respace else phrases, frozenset(names.split()))
        return index

    def _key(self, phrase: str) -> str:
        return " ".join(self._split(_plain(phrase.lower())))


def _add(index: dict[str, Tags], keys: Iterable[str], tags: Tags) -> None:
    for key in keys:
        index[key] = index[key] | tags if key in index else tags


def _openings(phrases: list[str]) -> dict[str, list[str]]:
    """The words that can follow each opening of a phrase."""
    openings: dict[str, list[str]] = {}
    for phrase in phrases:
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
