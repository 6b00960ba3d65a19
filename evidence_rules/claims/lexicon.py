"""Splits text into words, and tags the phrases that the tables know."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

from evidence_rules.claims.languages import ADVERBS, NOUNS, UNSPACED, table
from evidence_rules.claims.words import Word, ends_in_denied_verbs, is_in_project, literal

UserPhrases = tuple[tuple[str, tuple[str, ...]], ...]

# A word, path or address; code; a quotation; a link; or any other sign.
_TOKEN = (
    r"(?:\.*/|[.#])?\w+(?:(?:[-./\\']{1,3}|:[\\/]*|,(?=\d\d\d\b))\w+)*[/%]?"
    r'|`[^`]+`|"[^"]*"|\[[^\[\]]*\]\([^()]*\)|->|\.+|[^\s*]'
)
_PLAIN_SIGNS = (("’", "'"), ("“", '"'), ("”", '"'), ("„", '"'), ("«", '"'), ("»", '"'), ("「", '"'), ("」", '"'))
_BEFORE_VERBS = frozenset({"i", "may", "will"})
_USERS = "user"  # stands for a table, with the kinds of claim as its glosses


class _Phrase:
    """What a run of tokens stands for, and the longer runs that it opens, by their next token."""

    __slots__ = ("as_verb", "longer", "table", "words")

    def __init__(self) -> None:
        self.table = ""  # the table that lists it, if any does
        self.words: list[Word] = []
        self.as_verb: list[Word] = []
        self.longer: dict[str, _Phrase] = {}

    def define(self, text: str, table: str, gloss: str) -> None:
        """Take a table's gloss. A later table overrides an earlier one, but within a table the first gloss holds."""
        if table == _USERS:
            earlier = self.words if self.table == _USERS else []
            self.table, self.words = table, [*earlier, Word(text, "custom", gloss)]
        elif table != self.table:
            self.table, self.words = table, [Word(text, *tag.split(":")) for tag in gloss.split()]
        elif self.words[0].tag in NOUNS:
            self.as_verb = [Word(text, *tag.split(":")) for tag in gloss.split()]


class Lexicon:
    """The phrases of English and one other language, which overrides it. The longest phrase wins.

    A phrase that is listed as a noun and as a verb, as "test" is, is the verb after the likes of "didn't" and "let me".
    """

    def __init__(self, language: str, extra: UserPhrases) -> None:
        self.language = language
        # Where words are not spaced or take endings freely, each character is a token and phrases find the words.
        self._split = re.compile(_TOKEN, re.ASCII if language in UNSPACED else 0).findall
        # The table, gloss and rest of each phrase, by its first token. Expanding them only on use saves 0.5 ms.
        self._entries: defaultdict[str, list[tuple[str, str, str]]] = defaultdict(list)
        for name in dict.fromkeys(("common", "en", language)):
            self._add_table(name)
        for kind, phrases in extra:
            for first, *rest in filter(None, map(self._tokens, phrases)):
                self._entries[first].append((_USERS, kind, " ".join(rest)))
        self._listed = cache(self._expand)

    def words(self, text: str) -> list[Word]:
        """Return the words and phrases of `text`."""
        tokens: list[str] = self._split(_plain(text))
        keys = [*map(str.lower, tokens), ""]
        words: list[Word] = []
        end = 0
        for after, key in enumerate(keys[:-1], 1):
            if after <= end:
                continue
            if key in self._entries:
                phrase = self._listed(key)
                if keys[after] in phrase.longer:
                    phrase, end = _longest(phrase, keys, after)
                if phrase.table:
                    words += phrase.as_verb if phrase.as_verb and _awaits_verb(words) else phrase.words
                    continue
            if key.isalpha():
                words.append(Word(key, "filler" if _is_inert(key) else "thing"))
            else:
                words += self._unlisted(tokens[after - 1])
        return words

    def _add_table(self, name: str) -> None:
        for gloss, listing in table(name).items():
            phrases = " ".join(listing.split()).split(", ")
            if name in UNSPACED:
                phrases = [" ".join(self._tokens(phrase)) for phrase in phrases_in(listing)]
            for phrase in phrases:  # the list grows by the choices of a first word
                first, _, rest = phrase.partition(" ")
                if "{" in first:
                    phrases += _first_choices(phrase)
                else:
                    self._entries[first].append((name, gloss, rest))

    def _tokens(self, phrase: str) -> list[str]:
        return self._split(_plain(phrase.lower()))

    def _expand(self, first: str) -> _Phrase:
        """Return the tree of the listed phrases that start with a token."""
        root = _Phrase()
        for name, gloss, rests in self._entries[first]:
            for rest in [rests] if name == _USERS else _choices(rests):
                phrase = root
                for key in rest.split():
                    phrase = phrase.longer.setdefault(key, _Phrase())
                phrase.define(f"{first} {rest}".rstrip(), name, gloss)
        return root

    def _is_listed(self, key: str) -> bool:
        return key in self._entries and bool(self._listed(key).table)

    def _unlisted(self, token: str) -> list[Word]:
        """Return what a token with more than letters in it stands for. Stray signs stand for nothing."""
        if not token.strip(".") or (len(token) == 1 and not token.isdecimal()):
            return []
        if token[0] == "`":
            is_summary = token[1].isdigit() and " " in token  # a runner's own words: `27 pass, 0 fail`
            return self.words(f": {token[1:-1]}") if is_summary else [literal(token)]
        if token[0] == "[":
            return self.words(token[1 : token.index("]")])  # a link's label
        if token[0] == "_" == token[-1] and token.strip("_").isalpha():  # emphasis
            return self.words(token.strip("_"))
        return self._compound(token)

    def _compound(self, token: str) -> list[Word]:
        """Return the listed words in "lint:fix", "Tests:12" or "build/lint/tests", or else the token as a literal."""
        name, colon, rest = token.partition(":")
        if colon and self._is_listed(name.lower()):
            return self.words(f"{name} : {rest}" if rest.isdecimal() else name)
        is_listing = "/" in token and "." not in token and not is_in_project(token)
        if is_listing and all(map(self._is_listed, token.lower().split("/"))):
            words = self.words(token.replace("/", " & "))
            if not {"pass", "fail"} <= {word.tag for word in words}:  # "green/red" names states and reports none
                return words
        return [literal(token)]


def _longest(opening: _Phrase, keys: list[str], end: int) -> tuple[_Phrase, int]:
    """Return the longest listed phrase that goes on from `opening` at `end`, or else the opening, and where it ends."""
    found = opening, end
    while keys[end] in opening.longer:
        opening, end = opening.longer[keys[end]], end + 1
        if opening.table:
            found = opening, end
    return found


def _is_inert(word: str) -> bool:
    """Return True for an unlisted English adverb, and for a sign of hiragana, which spells Japanese endings."""
    return word.endswith("ly") or "ぁ" <= word <= "ゖ"


def _awaits_verb(words: Sequence[Word]) -> bool:
    if ends_in_denied_verbs(words):
        return True
    for word in reversed(words[-4:]):
        if word.tag not in ADVERBS:
            denies_verb = word.tag == "not" and (word.kind in ("verb", "able") or not word.text.isascii())
            return denies_verb or word.tag in _BEFORE_VERBS or word.text == "to"
    return False


def _plain(text: str) -> str:
    if not text.isascii():
        for sign, plain in _PLAIN_SIGNS:
            text = text.replace(sign, plain)
    return text


def phrases_in(listing: str) -> list[str]:
    """Return the phrases of a table's entry. Commas part them, and braces hold choices: `test{|s} ran`."""
    return [phrase for entry in " ".join(listing.split()).split(", ") for phrase in _choices(entry)]


def _choices(phrase: str) -> list[str]:
    if "{" not in phrase:
        return [phrase]
    return [choice for one in _first_choices(phrase) for choice in _choices(one)]


def _first_choices(phrase: str) -> list[str]:
    head, _, rest = phrase.partition("{")
    options, _, tail = rest.partition("}")
    return [head + option + tail for option in options.split("|")]


@lru_cache(maxsize=32)
def lexicon(language: str, extra: UserPhrases = ()) -> Lexicon:
    """Return the lexicon of a language, with a user's phrases added."""
    return Lexicon(language, extra)
