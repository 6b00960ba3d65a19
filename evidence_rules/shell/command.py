"""What a command line comes down to: simple commands, each with the places that its output goes."""

from evidence_rules import paths
from evidence_rules.shell.wrappers import ELSEWHERE, program_name

STATUS = "\0"  # stands for the number in a line that prints an exit status
OTHER_STATUS = "\2"  # stands for any further one on that line
PRINTERS = frozenset(["echo", "printf", "write-output", "write-host"])

_STREAMS = {"/dev/stdout": "1", "/dev/stderr": "2"}
_SHELLS = {"bash": "posix", "sh": "posix", "zsh": "posix", "dash": "posix", "eval": "posix"} | dict.fromkeys(
    ("pwsh", "powershell", "cmd"), "powershell"
)


class Command:
    """A simple command, with its wrappers taken off."""

    stdin: str | None = None
    wrappers: tuple[str, ...] = ()
    creates: tuple[str, ...] = ()  # files that its redirects replace
    appends: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()  # the file on its standard input
    stdout: str | None = None  # the file that takes its output, where that is not shown
    stderr: str | None = None
    filters: tuple["Command", ...] = ()  # the next few stages of its pipeline
    background: bool = False
    is_filter: bool = False  # it reads another command's output
    fallback_of: tuple["Command", ...] = ()  # it runs only if one of these failed
    in_image: bool = False  # it runs in a container that does not see the checkout

    def __init__(self, argv: list[str], cwd: str, guards: list["Command"], typed: list[str]) -> None:
        self.argv = argv
        self.program = program_name(argv[0])
        self.cwd = cwd
        self.guards = guards  # it runs only if these succeeded
        self.typed = typed  # as written, with its wrappers and variables

    @property
    def prints(self) -> str | None:
        """The text that it prints, where the command line itself spells that out."""
        if self.program in PRINTERS:
            text = " ".join(word for word in self.argv[1:] if word not in ("-n", "-e"))
            return text.replace("\\n", "\n")
        return self.stdin if self.argv == ["cat"] else None

    @property
    def elsewhere(self) -> bool:
        """Whether it runs in a container or on another host."""
        return not ELSEWHERE.isdisjoint(self.wrappers)


class Flow:
    """The commands of a line. A status of zero means that all of its owners succeeded."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.owners: list[Command] = []  # of the line's own exit status
        self.printed: list[tuple[str, list[Command]]] = []  # text that shows a STATUS, and the owners of that


def redirect(commands: list[Command], redirects: list[tuple[str, str]], cwd: str) -> None:
    """Apply the redirects of one stage to its commands. A command's own come before those of a group around it."""
    streams: dict[str, str | None] = {}
    files: dict[bool, list[str]] = {False: [], True: []}
    for operator, target in redirects:
        if operator == "<":
            commands[-1].reads = (target,)
        if "<" in operator:
            continue
        numbers = "12" if operator[0] == "&" else operator[0] if operator[0].isdigit() else "1"
        if target in _STREAMS or (operator.endswith("&") and target.isdigit()):
            streams |= dict.fromkeys(numbers, streams.get(_STREAMS.get(target, target)))
            continue
        path = target if target.startswith("$") else paths.resolve(target, cwd)
        if path.startswith("/dev/") or target.lower() in ("nul", "-"):
            path = "/dev/null"
        else:
            files[">>" in operator].append(path)
        streams |= dict.fromkeys("12" if operator == ">&" else numbers, path)
    commands[-1].creates += tuple(files[False])
    commands[-1].appends += tuple(files[True])
    for command in commands:
        command.stdout = command.stdout or streams.get("1")
        command.stderr = command.stderr or streams.get("2")


def nested_script(command: Command) -> tuple[str, str, list[str]] | None:
    """The text and dialect of the script in `bash -lc '...'` and its like, and the options of that shell."""
    argv, dialect = command.argv, _SHELLS.get(command.program)
    if dialect is None:
        return (argv[0], "posix", []) if command.elsewhere and len(argv) == 1 and " " in argv[0] else None
    if command.program == "eval":
        return " ".join(argv[1:]), dialect, []
    if dialect == "powershell":
        at = next((at for at, flag in enumerate(argv[:-1]) if flag.lower() in ("-c", "-command", "/c", "//c")), 0)
        if at:
            return " ".join(argv[at + 1 :]), dialect, []
    at = 1
    while at < len(argv) and argv[at].startswith(("-", "+")):
        at += 2 if dialect == "posix" and argv[at][1:].isalpha() and argv[at][-1] in "oO" else 1
    letters = "".join(flag for flag in argv[1:at] if flag[:1] == "-" and flag[1:].isalpha() and dialect == "posix")
    text = next(iter(argv[at:]), None) if "c" in letters else command.stdin if at >= len(argv) else None
    return (text, dialect, argv[1:at]) if text and "n" not in letters else None
