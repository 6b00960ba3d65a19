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
# Text can claim or admit something only with one of these tags, or with a pair of those below.
_CUES = frozenset({
    "pass", "tick", "fail", "verify", "unchecked", "preexisting", "observed", "renders", "seen", "done", "changed",
    "hedged", "unfinished",
})  # fmt: skip
_CHECKS = frozenset({"tests", "build", "lint", "types", "checks", "report"})
_PAIRED_CUES = {
    "problem": _CHECKS | {"none", "none_before", "still"},
    "not": {"run", "ran", "check", "tests", "build", "lint", "types", "works"},
    "none": {"run", "ran"},
    "not_before": {"run", "ran", "check"},
    "ran": _CHECKS | {"does", "works"},
    "running": _CHECKS,
    "works": {"now"},
    "looks": {"visual", "screen"},
    "up": {"service"},
}
_ANY_CUE = _CUES.union(_PAIRED_CUES, ("visual",))


class Lexicon:
    """The phrases of English and one other language, which overrides it. The longest phrase wins."""

    def __init__(self, language: str, extra: UserPhrases) -> None:
        # Where words are not spaced or take endings freely, each character is a token and phrases find the words.
        self._unspaced = language in languages.UNSPACED
        self._split = re.compile(_TOKEN, re.ASCII if self._unspaced else 0).findall
        self._openings: set[str] = set()
        self._cues: dict[str, list[tuple[str, Tags]]] = {}  # those of several words, by the last
        self._tags = self._index(languages.table("common")) | self._index(languages.table("en"))
        if language != "en":
            self._tags |= self._index(languages.table(language), respace=self._unspaced)
        for kind, phrases in extra:
            self._add(self._tags, filter(None, map(self._key, phrases)), frozenset({"custom", f"custom:{kind}"}))
        self._always_cued = self._unspaced or bool(extra)

    def has_cue(self, text: str, plain_words: list[str]) -> bool:
        """A quick test that spares most sentences a reading."""
        if self._always_cued:
            return True
        if not text.isascii():  # a tick may touch a word
            plain_words = plain_words + [sign for sign in set(text) if sign > "\u2000"]
        found = NO_TAGS.union(*filter(None, map(self._tags.get, plain_words)))
        if endings := self._cues.keys() & plain_words:
            spaced = " ".join(plain_words)
            found = found.union(*[tags for ending in endings for cue, tags in self._cues[ending] if cue in spaced])
        return not _CUES.isdisjoint(found) or any(found & _PAIRED_CUES[tag] for tag in _PAIRED_CUES.keys() & found)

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
            elif not self._unspaced or token.isascii() or not words or words[-1][1]:
                words.append((token, NO_TAGS))  # a run of unknown characters counts as one word
        return words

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
        is_cue = not self._unspaced and not _ANY_CUE.isdisjoint(tags)
        for key in keys:
            index[key] = index[key] | tags if key in index else tags
            if is_cue and (" " in key or "-" in key):
                cue = key.replace("-", " ")
                self._cues.setdefault(cue.rpartition(" ")[2], []).append((cue, tags))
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
