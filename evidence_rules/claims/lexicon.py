"""Splits text into words and tags the phrases that the tables know."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from evidence_rules.claims import languages
from evidence_rules.claims.literals import NO_TAGS, Tags, literal

Word = tuple[str, Tags]
UserPhrases = tuple[tuple[str, tuple[str, ...]], ...]

# A word, path or address; code; a quotation; a link; or any other sign.
_TOKEN = (
    r"(?:\.*/|[.#])?\w+(?:(?:[-./\\']{1,3}|:[\\/]*|,(?=\d\d\d\b))\w+)*[/%]?"
    r'|`[^`]+`|"[^"]*"|\[[^\[\]]*\]\([^()]*\)|->|\.+|[^\s*]'
)
_PLAIN_SIGNS = (("’", "'"), ("“", '"'), ("”", '"'), ("„", '"'), ("«", '"'), ("»", '"'), ("「", '"'), ("」", '"'))
# Text without one of these can neither claim nor admit anything in words.
_CUES = frozenset({
    "pass", "tick", "fail", "problem", "ran", "run", "verify", "unchecked", "running", "works", "observed", "looks",
    "seen", "up", "done", "changed", "hedged", "unfinished", "check",
})  # fmt: skip


class Lexicon:
    """The phrases of English and one other language, which overrides it. The longest phrase wins."""

    def __init__(self, language: str, extra: UserPhrases) -> None:
        # Where words are not spaced or take endings freely, each character is a token and phrases find the words.
        self._unspaced = language in languages.UNSPACED
        self._split = re.compile(_TOKEN, re.ASCII if self._unspaced else 0).findall
        self._openings: set[str] = set()
        self._cues: set[str] = set()
        self._tags = self._index(languages.table("common")) | self._index(languages.table("en"))
        if language != "en":
            self._tags |= self._index(languages.table(language), respace=self._unspaced)
        for kind, phrases in extra:
            self._add(self._tags, filter(None, map(self._key, phrases)), frozenset({"custom", f"custom:{kind}"}))
        self._always_cued = self._unspaced or bool(extra)

    def has_cue(self, text: str, plain_words: list[str]) -> bool:
        """A quick test that spares most sentences a reading."""
        if self._always_cued or not self._cues.isdisjoint(plain_words):
            return True
        return not text.isascii() and not self._cues.isdisjoint(sign for sign in set(text) if sign > "\u2000")

    def words(self, text: str) -> list[Word]:
        """The words and phrases of `text`. An unknown word has no tags."""
        tokens: list[str] = self._split(_plain(text))
        known, openings = self._tags.get, self._openings
        words: list[Word] = []
        resume = 0
        for index, token in enumerate(tokens):
            if index < resume:
                continue
            key = token.lower()
            tags = known(key)
            end = index + 1
            while key in openings and end < len(tokens):
                key = f"{key} {tokens[end].lower()}"
                end += 1
                if longer := known(key):
                    token, tags, resume = key, longer, end
            if tags:
                words.append((token, tags))
            elif not token.isalpha():
                words += self._unlisted(token)
            elif token.isascii() or not (self._unspaced and words and not words[-1][1]):
                words.append((token, NO_TAGS))  # a run of unknown characters counts as one word
        return words

    def _unlisted(self, token: str) -> Iterable[Word]:
        if token[0] == "." and not token.strip("."):
            return ()
        if len(token) == 1:
            return (literal(token),) if token.isdecimal() else ()
        if token[0] == "`":
            is_summary = token[1].isdigit() and " " in token  # a runner's own words: `27 pass, 0 fail`
            return self.words(token[1:-1]) if is_summary else (literal(token),)
        if token[0] == "[":
            label = token[1 : token.index("]")]
            return self.words(label)
        if token[0] != '"' and ":" in token and token.partition(":")[0].lower() in self._tags:  # lint:fix, Tests:12
            name, _, rest = token.partition(":")
            return [(name, self._tags[name.lower()]), *([literal(rest)] if rest[0].isdigit() else ())]
        if "/" in token and all(part in self._tags for part in token.lower().split("/")):  # build/lint/tests
            return self.words(token.replace("/", " & "))
        return (literal(token),)

    def _index(self, table: Mapping[str, str], respace: bool = False) -> dict[str, Tags]:
        index: dict[str, Tags] = {}
        for names, listing in table.items():
            phrases = phrases_in(listing)
            self._add(index, map(self._key, phrases) if respace else phrases, frozenset(names.split()))
        return index

    def _add(self, index: dict[str, Tags], keys: Iterable[str], tags: Tags) -> None:
        is_cue = not _CUES.isdisjoint(tags)
        for key in keys:
            index[key] = index[key] | tags if key in index else tags
            if is_cue:
                self._cues.add(key if key.isalpha() else max(languages.plain_words(key) or [key], key=len))
            while " " in key:
                key = key.rpartition(" ")[0]
                self._openings.add(key)

    def _key(self, phrase: str) -> str:
        return " ".join(self._split(_plain(phrase.lower())))


def _plain(text: str) -> str:
    if not text.isascii():
        for sign, plain in _PLAIN_SIGNS:
            text = text.replace(sign, plain)
    return text


def phrases_in(listing: str) -> list[str]:
    """The phrases of a table's entry. Commas part them, and braces hold choices: `test{|s} ran`."""
    phrases = " ".join(listing.split()).split(", ")
    return [choice for phrase in phrases for choice in _choices(phrase)] if "{" in listing else phrases


def _choices(phrase: str) -> list[str]:
    head, brace, rest = phrase.partition("{")
    if not brace:
        return [phrase]
    options, _, tail = rest.partition("}")
    return [head + option + ending for ending in _choices(tail) for option in options.split("|")]


@lru_cache(maxsize=32)
def lexicon(language: str, extra: UserPhrases = ()) -> Lexicon:
    return Lexicon(language, extra)
