"""Words, and the tags that no table can give: of numbers, paths and commands, and of what neighbours settle."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

from evidence_rules.claims.languages import DETERMINERS, JOINTS, NOUNS


class Word:
    """A word or phrase with its tag. `form` tells a path, command, test name, code or ratio from plain words.

    Sentences share their words, so one is never changed.
    """

    __slots__ = ("form", "kind", "tag", "tags", "text")

    def __init__(self, text: str, tag: str, kind: str = "", form: str = "") -> None:
        self.text = text
        self.tag = tag
        self.kind = kind
        self.form = form
        self.tags = (tag, f"{tag}:{kind}") if kind else (tag,)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_EXTENSIONS = _set("""
    astro bash bat bats c cc cfg cjs clj cmake conf cpp cs csproj css csv cts cxx dart erl ex exs fs gif go gradle
    graphql h hpp hs htm html ini ipynb java jl jpeg jpg js json jsonl jsx kt kts less lua m md mdx mjs ml mm mts
    nix pdf php pl png proto ps1 py pyi r rb rs rst sass scala scss sh sol sql svelte svg swift tex tf toml ts tsv
    tsx txt vue webp xml yaml yml zig zsh""")
_NOT_IN_PATHS = frozenset("(*<{=@$")
_TOP_FOLDERS = _set("tests test spec src internal pkg packages apps")
_PAIRED_WITH_TESTS = _set("lint linting build types typecheck checks test tests docs coverage")
_NOT_FILES = _set("node.js next.js vue.js nuxt.js three.js react.js express.js chart.js d3.js res.json response.json")

# The words of a command that tell what it checks.
_COMMAND_WORDS = {
    "tests": _set("""test tests pytest unittest jest vitest mocha rspec phpunit pest ctest nextest bats tox e2e spec
        gotestsum invoke-pester"""),
    "lint": _set("""lint ruff vet actionlint eslint clippy flake8 pylint rubocop shellcheck stylelint golangci oxlint
        swiftlint ktlint staticcheck"""),
    "types": _set("typecheck tsc mypy pyright basedpyright tsgo"),
    "build": _set("build"),
}
# Programs that are commands even with no argument.
_PROGRAMS = _set("""make biome gofmt prettier black rake ninja xcodebuild msbuild phpstan psalm hadolint
    xmllint nox pre-commit svelte-check vue-tsc golangci-lint""").union(*_COMMAND_WORDS.values())
# Commands with one of these words look after the repository or the machine, so their failure is no check's.
_CHORES = _set("""git gh ls cat grep rg find sed echo mkdir rm cp mv ssh install add push pull init publish migrate
    deploy apply generate format fmt seed release""")
_PROSE = _set("a an the is are be should when not")
_SEPARATORS = str.maketrans(":-_", "   ")

LOOK_AHEAD = 40  # words; it keeps time in line with the length of a sentence
_TALLIED = frozenset({"pass", "fail", "problem", "skipped"})
_ALSO_NOUNS = frozenset({"claim", "claims", "states"})
_TALLIES = frozenset({"example", "examples", "runs", "cases", "scenarios"})  # what some runners count tests as
_HIDDEN = _TALLIES | {"work"}
_AMBIGUOUS = _HIDDEN | {"that", "while"}


def literal(token: str) -> Word:
    """Return the word for a token that no table lists, without its backticks."""
    text = token.strip("`")
    if text[:1].isdigit() and (number := _number(text)):
        return number
    if token[0] == '"' or text.startswith("http"):
        return Word(text, "thing", form="code")
    if token[0] == "`" and is_command(text):
        return command(text)
    if ("." in text or "/" in text) and " " not in text and (path := _path(text, quoted=token[0] == "`")):
        return Word(path, "thing", form="path")
    if text.startswith(("test_", "Test")) and len(text) > 5 and text.replace("_", "").isalnum():
        return Word(text, "check", "tests", "name")
    return Word(text, "thing", form="code" if token[0] == "`" else "")


def _number(text: str) -> Word | None:
    part, slash, total = text.replace(",", "").partition("/")
    is_count = part.isdecimal() and len(part) < 10 and (part == "0" or part[0] != "0")
    if is_count and total.isdecimal() and len(total) < 10:
        return Word(f"{part}/{total}", "number", part, "ratio")
    if is_count and not slash:
        return Word(part, "number", part) if int(part) else Word(part, "not", "zero")
    if text.rstrip("ms%").replace(".", "").isdecimal():  # a duration, share or version
        return Word(text, "filler")
    return None


def is_command(text: str) -> bool:
    """Return True if a piece of code is a command line."""
    words = text.split()
    while len(words) > 1 and "=" in words[0] and words[0][0].isupper():  # an environment prefix
        del words[0]
    if len(words) < 2:
        is_script = text.startswith(("./", ".\\")) and text.endswith((".sh", ".ps1"))
        return is_script or text in _PROGRAMS or text.endswith("lint")
    if not _PROSE.isdisjoint(words) and '"' not in text and "'" not in text:
        return False
    return words[1][0] not in "=({<" and words[1] != ":=" and _could_name_a_program(words[0])


def _could_name_a_program(word: str) -> bool:
    letters = word.lower().strip("./\\").translate(_SEPARATORS).replace(" ", "").replace("/", "").replace(".", "")
    return letters.isalnum() and word[-1] != ":" and (word.islower() or "-" in word)


def command(text: str) -> Word:
    """Return a command as the kind of check that its words name, or as housekeeping."""
    words = text.split()
    if "&&" not in text and not _CHORES.isdisjoint(words[:3]):
        return Word(text, "text", form="code")
    is_abridged = any(word in ("...", "…") or (word[0], word[-1]) == ("<", ">") for word in words)
    kind = "any" if "&&" in text else _kind_of_command(text)
    return Word(text, "check", kind, "abridged" if is_abridged else "command")


def _kind_of_command(text: str) -> str:
    """Return the one kind of check that a command's words name, or else "any"."""
    plain = [word for word in text.lower().split() if word[0] != "-" and {"=", "/", "."}.isdisjoint(word)]
    words = " ".join(plain).translate(_SEPARATORS).split()
    kinds = [kind for kind, names in _COMMAND_WORDS.items() if not names.isdisjoint(words)]
    if len(kinds) > 1:  # ctest --test-dir build
        kinds = [kind for kind in kinds if text.partition(" ")[0] in _COMMAND_WORDS[kind]]
    return kinds[0] if len(kinds) == 1 else "any"


def _path(text: str, quoted: bool) -> str | None:
    path = text[:2] + text[2:].partition(":")[0].partition("#")[0]  # less its line number or test name
    stem, _, extension = path.rpartition(".")
    if not _NOT_IN_PATHS.isdisjoint(path) or path.lower() in _NOT_FILES:
        return None
    is_file = bool(stem) and extension in _EXTENSIONS
    is_directory = len(path) > 1 and path[-1] == "/" and (quoted or path.islower())
    return path if is_file or is_directory or is_in_project(path) else None


def is_in_project(path: str) -> bool:
    """Whether it is a folder such as `tests/integration`, and not a pair of words such as "tests/lint"."""
    top, _, rest = path.partition("/")
    return top in _TOP_FOLDERS and bool(rest) and rest.partition("/")[0] not in _PAIRED_WITH_TESTS


def disambiguated(words: Sequence[Word], has: set[str]) -> list[Word]:
    """Return the words less the fillers, with counts in one order and each word under the tag that it has here.

    `has` holds the tags of the words.
    """
    words = [word for word in words if word.tag != "filler"]
    if "number" in has or "not:zero" in has:
        words = _plain_counts(words)
    if "run" in has and "not" in has:
        words = _one_denied_verb(words)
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


def ends_in_denied_verbs(words: Sequence[Word]) -> bool:
    """Return True after "did not build, lint or", where one more verb is to come."""
    if not words or words[-1].tag != "and":
        return False
    series = list(takewhile(lambda word: word.tag in ("and", "run"), reversed(words[-12:])))
    return series[-1].tag == "run" and len(words) > len(series) and words[-len(series) - 1].tag == "not"


def _one_denied_verb(words: list[Word]) -> list[Word]:
    """Return the words with "did not build, lint or test it" as "did not test it"."""
    plain: list[Word] = []
    for word in words:
        if word.tag == "run" and ends_in_denied_verbs(plain):
            while plain[-1].tag != "not":
                plain.pop()
        plain.append(word)
    return plain


def _sense(words: Sequence[Word], place: int) -> Word:
    word = words[place]
    previous = words[place - 1] if place else Word("", "but")
    if word.tag == "says" and _cites_a_check(words, place):
        return Word(word.text, "shows")
    if word.text in _ALSO_NOUNS and _is_in_a_noun_phrase(words, place):
        return Word(word.text, "thing")
    if word.text in _TALLIES and previous.tag == "number":
        return Word(word.text, "check", "tests")
    if word.text == "that" and place == 0 and words[1:] and words[1].tag in NOUNS:  # "that edit is untested"
        return Word(word.text, "the")
    if word.text == "while" and previous.tag == "but":  # it concedes, and asserts nothing
        return Word(word.text, "if", "while")
    if word.text == "work" and previous.text.endswith("s"):  # "the flags work", but not "related work"
        return Word(word.text, "works")
    return word


def _is_in_a_noun_phrase(words: Sequence[Word], place: int) -> bool:
    """Return True for "the claims" and "the key claims against", but not for "the author claims that"."""
    before = [word.tag for word in words[max(place - 2, 0) : place]]
    ends_phrase = place + 1 == len(words) or words[place + 1].tag in ("in", "and")
    return before[-1:] == ["the"] or (before == ["the", "thing"] and ends_phrase)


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
