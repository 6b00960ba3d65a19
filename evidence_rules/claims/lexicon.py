"""Splits text into words and tags the phrases that a language's table knows."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from evidence_rules.claims import languages
from evidence_rules.claims.literals import NO_TAGS, Tags, literal

Word = tuple[str, Tags]
UserPhrases = tuple[tuple[str, tuple[str, ...]], ...]

# Code, a quotation, a link, an address, a word or path, or any other sign.
_TOKEN = (
    r'`[^`]+`|"[^"]*"|“[^“”]*”|「[^「」]*」|«[^«»]*»|\[[^\[\]]*\]\([^()]*\)|https?://[^\s)]+'
    r"|(?:\.{0,2}/|[.#])?\w+(?:[-./\\']{1,3}\w+|,\d{3}\b|:\\?\w+(?=[\\`\s])(?<=\d))*[/%]?|--?>|[^\s*\ufe0f]"
)


class Lexicon:
    """The phrases of some languages. The longest phrase wins, and a later table overrides an earlier one."""

    def __init__(self, names: tuple[str, ...], extra: UserPhrases) -> None:
        # Where words are not spaced or take endings freely, each character is a token and phrases find the words.
        self._unspaced = not languages.UNSPACED.isdisjoint(names)
        self._split = re.compile(_TOKEN, re.ASCII if self._unspaced else 0).findall
        self._tags: dict[str, Tags] = {}
        self._openings: set[str] = set()
        for name in names:
            self._tags.update(self._index(languages.table(name), respace=name in languages.UNSPACED))
        for kind, phrases in extra:
            for phrase in phrases:
                key = self._key(phrase)
                self._tags[key] = self._tags.get(key, NO_TAGS) | {"custom", f"custom:{kind}"}
                self._open(key)

    def words(self, text: str) -> list[Word]:
        """The words and phrases of `text`. An unknown word has no tags."""
        tokens: list[str] = self._split(text.replace("’", "'"))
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
                words.extend(self._unlisted(token))
            elif token.isascii() or not (self._unspaced and words and not words[-1][1]):
                words.append((token, NO_TAGS))  # a run of unknown characters counts as one word
        return words

    def _unlisted(self, token: str) -> Iterable[Word]:
        inner = token.strip("`")
        if token[0] == "`" and inner[:1].isdigit() and " " in inner:  # a runner's summary: `27 pass, 0 fail`
            return self.words(inner)
        if token[0] == "[" and token[-1] == ")":
            label = token[1 : token.index("]")]
            return self.words(label)
        if "/" in token and all(part in self._tags for part in token.lower().split("/")):  # build/lint/tests
            return self.words(token.replace("/", " & "))
        return (literal(token),) if len(token) > 1 or token.isdigit() else ()

    def _index(self, table: Mapping[str, str], respace: bool) -> dict[str, Tags]:
        index: dict[str, Tags] = {}
        for names, listing in table.items():
            tags = frozenset(names.split())
            for phrase in phrases_in(listing):
                key = self._key(phrase) if respace else phrase
                index[key] = index[key] | tags if key in index else tags
                if " " in key:
                    self._open(key)
        return index

    def _key(self, phrase: str) -> str:
        return " ".join(self._split(phrase.lower().replace("’", "'")))

    def _open(self, key: str) -> None:
        while key := key.rpartition(" ")[0]:
            self._openings.add(key)


def phrases_in(listing: str) -> Iterator[str]:
    """The phrases of a table's entry. Commas part them, and braces hold choices: `test{|s} ran`."""
    for phrase in " ".join(listing.split()).split(", "):
        if "{" in phrase:
            yield from _choices(phrase)
        else:
            yield phrase


def _choices(phrase: str) -> list[str]:
    head, _, rest = phrase.partition("{")
    options, _, tail = rest.partition("}")
    tails = _choices(tail) if "{" in tail else (tail,)
    return [head + option + ending for option in options.split("|") for ending in tails]


@lru_cache(maxsize=32)
def lexicon(names: tuple[str, ...], extra: UserPhrases = ()) -> Lexicon:
    return Lexicon(names, extra)
