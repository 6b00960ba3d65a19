"""What a command line comes down to: simple commands, each with the places that its output goes."""

from evidence_rules import paths
from evidence_rules.paths import program_name
from evidence_rules.shell.syntax import MAX_DEPTH, ShellLimitError
from evidence_rules.shell.wrappers import ELSEWHERE, detaches, runs_image, unwrap

STATUS = "\0"  # stands for the number in a line that prints an exit status
OTHER_STATUS = "\2"  # stands for any further one on that line
PRINTERS = frozenset(["echo", "printf", "write-output", "write-host"])

_DISCARDED = "/dev/null"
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
    """The commands of a line. The owners of an exit status are the commands that succeeded if it is zero."""

    def __init__(self) -> None:
        self.commands: list[Command] = []
        self.owners: list[Command] = []  # of the line's own exit status
        self.printed: list[tuple[str, list[Command]]] = []  # text that shows a STATUS, and the owners of that


def unwrapped(argv: list[str], cwd: str, guards: list[Command], typed: list[str]) -> Command:
    """Return the command that runs inside any wrappers, such as `pytest` in `timeout 60 uv run pytest`."""
    wrappers: tuple[str, ...] = ()
    background = in_image = False
    while wrapped := unwrap(argv):
        if len(wrappers) == MAX_DEPTH:
            raise ShellLimitError(f"the command is wrapped over {MAX_DEPTH} deep")
        inner, directory = wrapped
        wrappers += (program_name(argv[0]),)
        background |= detaches(argv, inner)
        in_image |= runs_image(argv, inner)
        argv, cwd = inner, paths.resolve(directory or ".", cwd)
    command = Command(argv, cwd, guards, typed)
    command.wrappers, command.background, command.in_image = wrappers, background, in_image
    return command


def redirect(commands: list[Command], redirects: list[tuple[str, str]], cwd: str) -> None:
    """Apply the redirects of one stage to its commands. A command's own come before those of a group around it."""
    streams: dict[str, str | None] = {}
    creates, appends = [], []
    for operator, target in redirects:
        if operator == "<":
            commands[-1].reads = (target,)
        if "<" in operator:
            continue
        numbers = _stream_numbers(operator)
        if target in _STREAMS or (operator.endswith("&") and target.isdigit()):
            streams |= dict.fromkeys(numbers, streams.get(_STREAMS.get(target, target)))
            continue
        path = _output_path(target, cwd)
        streams |= dict.fromkeys("12" if operator == ">&" else numbers, path)
        if path == _DISCARDED:
            continue
        if ">>" in operator:
            appends.append(path)
        else:
            creates.append(path)
    commands[-1].creates += tuple(creates)
    commands[-1].appends += tuple(appends)
    for command in commands:
        command.stdout = command.stdout or streams.get("1")
        command.stderr = command.stderr or streams.get("2")


def _stream_numbers(operator: str) -> str:
    """Return the streams that an operator redirects: "1" for `>`, "2" for `2>` and "12" for `&>`."""
    if operator[0] == "&":
        return "12"
    return operator[0] if operator[0].isdigit() else "1"


def _output_path(target: str, cwd: str) -> str:
    path = target if target.startswith("$") else paths.resolve(target, cwd)
    return _DISCARDED if path.startswith("/dev/") or target.lower() in ("nul", "-") else path


def nested_script(command: Command) -> tuple[str, str, list[str]] | None:
    """Return the text and dialect of the script in `bash -lc '...'` and its like, and the options of that shell."""
    argv, dialect = command.argv, _SHELLS.get(command.program)
    if dialect is None:
        return (argv[0], "posix", []) if command.elsewhere and len(argv) == 1 and " " in argv[0] else None
    if command.program == "eval":
        return " ".join(argv[1:]), dialect, []
    text, options = _posix_script(command) if dialect == "posix" else _powershell_script(command)
    return (text, dialect, options) if text else None


def _posix_script(shell: Command) -> tuple[str, list[str]]:
    """Return the script that a shell gets with `-c` or on its standard input, or else "", and its options."""
    argv, at = shell.argv, 1
    while at < len(argv) and argv[at].startswith(("-", "+")):
        takes_value = argv[at][1:].isalpha() and argv[at][-1] in "oO"
        at += 2 if takes_value else 1
    options, operands = argv[1:at], argv[at:]
    letters = "".join(option for option in options if option.startswith("-") and option[1:].isalpha())
    if "n" in letters:  # it only checks the syntax
        return "", options
    if "c" in letters:
        return (operands[0] if operands else ""), options
    return ("" if operands else shell.stdin or ""), options


def _powershell_script(shell: Command) -> tuple[str, list[str]]:
    """Return the same for PowerShell and cmd, whose script is all the words after `-Command` or `/c`."""
    arguments = shell.argv[1:]
    for at, argument in enumerate(arguments[:-1]):
        if argument.lower() in ("-c", "-command", "/c", "//c"):
            return " ".join(arguments[at + 1 :]), []
    if shell.stdin and all(argument.startswith(("-", "+")) for argument in arguments):
        return shell.stdin, arguments
    return "", []
