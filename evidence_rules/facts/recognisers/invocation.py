"""A simple command, with its program's record and its arguments sorted into options and operands."""

from collections.abc import Iterable
from functools import lru_cache

from evidence_rules import paths
from evidence_rules.facts.catalogue import names
from evidence_rules.facts.files import looks_like_path
from evidence_rules.facts.toolbox import Toolbox
from evidence_rules.facts.tools import Subcommand, Writer
from evidence_rules.paths import program_name
from evidence_rules.shell import Command

_CMDLET_VERBS = ("set-", "add-", "out-", "new-", "copy-", "move-", "remove-", "rename-", "tee-", "export-")
_CMDLET_PATHS = ("-path", "-literalpath", "-filepath")
_CMDLET_SWITCHES = ("-force", "-recurse", "-append", "-nonewline", "-raw", "-usebasicparsing")


class Invocation:
    """`argv` is the command's own, or that of the program which it launches.

    Hidden work is placed at `position`, writes just after it, and a check after those.
    """

    def __init__(self, command: Command, argv: list[str], cwd: str, position: int, line: int, toolbox: Toolbox) -> None:
        self.command = command
        self.argv = argv
        self.position = position
        self.line = line
        self.toolbox = toolbox
        self.name = program_name(argv[0])
        self.program = toolbox.program(argv[0])
        self.given: list[tuple[str, str]] = []  # each option with its value, or with ""
        self.operands: list[str] = []
        self.doubtful: set[str] = set()  # operands that follow an option which may own them
        self.launcher: Invocation | None = None
        if self.name.startswith(_CMDLET_VERBS):
            self._sort_cmdlet(argv[1:])
        else:
            self._sort(argv[1:])
        self.options = dict(self.given)
        directory = self.value(names.DIRECTORY_OPTIONS)
        self.cwd = paths.resolve(directory, cwd) if directory and "$" not in directory else cwd

    def launching(self, argv: list[str]) -> "Invocation":
        """Return the invocation of a program that this one runs."""
        inner = Invocation(self.command, argv, self.cwd, self.position, self.line, self.toolbox)
        inner.launcher = self
        return inner

    def _sort(self, arguments: list[str]) -> None:
        valued, previous = _valued(self.program.valued), ""
        for word in arguments:
            if previous in valued and (word[:1] != "-" or " " in word):
                self.given[-1], previous = (previous, word), ""
                continue
            if word[:1] == "-" and len(word) > 1:
                is_cluster = self.program.clusters and word[1:].isalpha()
                word = f"-{word[-1]}" if is_cluster else word
                self.given.append(_split_option(word))
            elif word and word[0] != "+":
                self.operands.append(word)
                if len(previous) > 2 and previous[0] == "-" and "=" not in previous:
                    self.doubtful.add(word)
            previous = word

    def _sort_cmdlet(self, arguments: list[str]) -> None:
        option = ""
        for word in arguments:
            if word[:1] == "-":
                option = word.lower()
                self.given.append((option, ""))
                continue
            if option in _CMDLET_PATHS or option in _CMDLET_SWITCHES or not option:
                self.operands += filter(None, word.split(","))
            else:
                self.given.append((option, word))
            if not word.endswith(","):
                option = ""
        self.operands += [value for name, value in self.given if value and name in ("-destination", "-newname")]

    def has(self, options: Iterable[str]) -> bool:
        return not self.options.keys().isdisjoint(options)

    def idle_options(self) -> tuple[str, ...]:
        """Return those of its options with which it only describes itself, or says what it would do."""
        idle = names.IDLE_OPTIONS.union(self.program.dry_run.split())
        # Followed by a value, these mean something else, as in `psql -h db` and `helm upgrade --version 2`.
        last = [word for word in self.argv[-1:] if word in ("-h", "--version")]
        return (*(option for option in self.options if option in idle), *last)

    def has_letter(self, options: Iterable[str]) -> bool:
        """Return True like `has`, but also for a short option in a cluster: `-i` in `-pi.bak`."""
        valued = _valued(self.program.valued)  # the letters after such an option are its value, as in `-Ilib`
        clusters = [name.partition(".")[0] for name in self.options if name[1:2] != "-"]
        letters = "".join(cluster for cluster in clusters if len(cluster) < 6 and cluster[:2] not in valued)
        return any(option in self.options or (len(option) == 2 and option[1] in letters) for option in options)

    def value(self, options: Iterable[str]) -> str | None:
        return next(filter(None, map(self.options.get, options)), None)

    def locations(self, operands: Iterable[str]) -> list[str]:
        """Return the full paths of those operands that look like paths."""
        named = [word.removeprefix("file://") for word in operands]
        return [paths.resolve(word.partition("::")[0], self.cwd) for word in named if looks_like_path(word)]

    def subcommand(self) -> tuple[Subcommand, list[str], list[str]] | None:
        """Return the first subcommand that fits, the words that chose it, and the operands left after those."""
        for subcommand in (*self.toolbox.own(self.name), *self.program.subcommands):
            tool = subcommand.tool
            has = self.has_letter if isinstance(tool, Writer) else self.has
            if tool and tool.only_with and not has(tool.only_with):
                continue
            for verbs, options in _spellings(subcommand.words):
                if self.operands[: len(verbs)] == verbs and options <= self.options.keys():
                    return subcommand, verbs, self.operands[len(verbs) :]
        return None


def _split_option(word: str) -> tuple[str, str]:
    """Return the name and value in `--name=value` or `-only-testing:value`."""
    name, _, value = word.partition("=")
    if ":" in name and name[1:2] != "-" and len(name.partition(":")[0]) > 3:
        name, _, value = word.partition(":")
    return name, value


@lru_cache(maxsize=256)
def _valued(own: str) -> frozenset[str]:
    return names.VALUED_OPTIONS.union(names.CHOOSING_OPTIONS, names.EXCLUDING_OPTIONS, own.split())


@lru_cache(maxsize=1024)
def _spellings(words: str) -> list[tuple[list[str], set[str]]]:
    """Return the verbs and the options of each way to write a subcommand."""
    spellings = [spelling.split() for spelling in words.split("|")]
    return [([w for w in each if w[0] != "-"], {w for w in each if w[0] == "-"}) for each in spellings]
