"""A simple command's arguments, sorted into options and operands."""

from collections.abc import Iterable
from functools import cache, lru_cache

from evidence_rules import paths
from evidence_rules.facts.catalogue import programs
from evidence_rules.facts.files import looks_like_path
from evidence_rules.patterns import compiled
from evidence_rules.shell.wrappers import program_name

_CMDLET_VERBS = ("set-", "add-", "out-", "new-", "copy-", "move-", "remove-", "rename-", "tee-", "export-")
_CMDLET_PATHS = ("-path", "-literalpath", "-filepath")
_CMDLET_SWITCHES = ("-force", "-recurse", "-append", "-nonewline", "-raw", "-usebasicparsing")


class Arguments:
    """`options` maps each option to its value, or to "". `doubtful` operands follow an option that may own them."""

    def __init__(self, argv: list[str], cwd: str) -> None:
        self.argv = argv
        self.program = program_name(argv[0])
        self.options: dict[str, str] = {}
        self.operands: list[str] = []
        self.doubtful: set[str] = set()
        cmdlet = self.program.startswith(_CMDLET_VERBS)
        (self._sort_cmdlet if cmdlet else self._sort)(argv[1:])
        directory = self.value(programs.DIRECTORY_OPTIONS)
        self.cwd = paths.resolve(directory, cwd) if directory and "$" not in directory else cwd

    def _sort(self, arguments: list[str]) -> None:
        valued, previous = _valued(self.program), ""
        for word in arguments:
            if previous in valued and (word[:1] != "-" or " " in word):
                self.options[previous], word = word, ""
            elif word[:1] == "-" and len(word) > 1:
                name, _, value = word.partition("=")
                self.options[name] = value
            elif word and word[0] != "+":
                self.operands.append(word)
                if len(previous) > 2 and previous[0] == "-" and "=" not in previous:
                    self.doubtful.add(word)
            previous = word

    def _sort_cmdlet(self, arguments: list[str]) -> None:
        option = ""
        for word in arguments:
            if word[:1] == "-":
                self.options[option := word.lower()] = ""
                continue
            if option in _CMDLET_PATHS or option in _CMDLET_SWITCHES or not option:
                self.operands += filter(None, word.split(","))
            else:
                self.options[option] = word
            option = option if word.endswith(",") else ""
        if destination := self.value(("-destination", "-newname")):
            self.operands.append(destination)

    def has(self, options: Iterable[str]) -> bool:
        return not self.options.keys().isdisjoint(options)

    def has_letter(self, options: Iterable[str]) -> bool:
        """Like `has`, but also finds a short option in a cluster: `-i` in `-pi.bak`."""
        letters = "".join(
            name.partition(".")[0] for name in self.options if name[1:2] != "-" and len(name.partition(".")[0]) < 6
        )
        return any(option in self.options or (len(option) == 2 and option[1] in letters) for option in options)

    def value(self, options: Iterable[str]) -> str | None:
        return next(filter(None, map(self.options.get, options)), None)

    def locations(self, operands: list[str]) -> list[str]:
        """The full paths of those operands that look like paths."""
        named = [word.removeprefix("file://") for word in operands]
        return [paths.resolve(word.partition("::")[0], self.cwd) for word in named if looks_like_path(word)]


@cache
def _valued(program: str) -> frozenset[str]:
    return programs.VALUED.union(programs.OWN_VALUED.get(program, "").split())


def quote(argv: Iterable[str]) -> str:
    """The command as one line in which no argument can act as shell syntax."""
    argv = list(argv)
    if all(argv) and _is_safe("".join(argv)):
        return " ".join(argv)
    return " ".join([word if _is_safe(word) else "'" + word.replace("'", "'\\''") + "'" for word in argv])


def _is_safe(word: str) -> bool:
    return 0 < len(word) < 400 and not compiled(r"[^\w@%+=:,./-]").search(word)


@lru_cache(maxsize=1024)
def name_words(name: str) -> tuple[str, ...]:
    """The words in the name of a task, script or job: `testDebugUnit`, `test:e2e`, `run_tests.sh`."""
    if name.isalpha() and name.islower():
        return (name,)
    return tuple(word.lower() for word in compiled(r"e2e|[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(name[:200]))


@lru_cache(maxsize=1024)
def kind_of_task(name: str) -> str | None:
    """The kind of check that a name suggests: "any" for a general one, "" for plainly none, None if it says nothing."""
    found = set(name_words(name))
    kind = next((kind for words, kind in programs.TASK_WORDS if not found.isdisjoint(words.split())), None)
    return "lint" if kind == "" and ("check" in found or "lint" in found) else kind


def suggests_writing(names: list[str]) -> bool:
    """Whether the name of a script or task suggests that it generates or rewrites files."""
    found = {word for name in names if " " not in name for word in name_words(paths.name(name))}
    return not found.isdisjoint(programs.GENERATING | programs.ALTERING) and found.isdisjoint(programs.NOT_FILES)
