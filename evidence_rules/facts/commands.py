"""Recognises one simple command as a reader, a known tool, a task, a script or an unfamiliar program."""

from functools import lru_cache
from itertools import pairwise

from evidence_rules import paths
from evidence_rules.facts.arguments import Arguments, kind_of_task, name_words, suggests_writing
from evidence_rules.facts.catalogue import filetypes, programs
from evidence_rules.facts.checks import add_check
from evidence_rules.facts.executables import interpreter, script, unfamiliar
from evidence_rules.facts.files import looks_like_path
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.tools import Checker, Writer
from evidence_rules.facts.writes import add_write, add_writer
from evidence_rules.patterns import compiled
from evidence_rules.shell.wrappers import unwrap

_SEPARATORS = str.maketrans(";&|", "\n\n\n")


def only_reads(program: str, arguments: list[str], context: Context) -> bool:
    """The quick test that most commands stop at."""
    if program in context.toolbox.own_programs:
        return False
    if program == "git":
        return bool(arguments) and arguments[0] in programs.READING_SUBCOMMANDS
    if program in programs.READERS_UNLESS:
        return not any(word.startswith(programs.READERS_UNLESS[program]) for word in arguments)
    return program in programs.READERS


def plainly_reads(line: str, context: Context) -> bool:
    """Spares most lines a parse. It ignores quotes, so it sees every command that is there and perhaps some more."""
    line = line.replace("2>&1", "").replace("2>/dev/null", "")
    if len(line) > 2000 or ">" in line or "(" in line or "`" in line or "{" in line:
        return False
    for piece in line.translate(_SEPARATORS).split("\n"):
        if words := piece.split():
            # What makes a reader write may lie beyond a quoted separator.
            arguments = (
                line.replace("'", "").replace('"', "").split() if words[0] in programs.READERS_UNLESS else words[1:]
            )
            if not only_reads(words[0], arguments, context) or unwrap(words):
                return False
    return True


def recognise(intent: Intent, context: Context) -> None:
    command = intent.command
    argv = _executed_by_find(command.argv) if command.program == "find" else command.argv
    arguments = context.toolbox.launched(Arguments(argv, command.cwd))
    program = arguments.program
    if found := context.toolbox.find(arguments):
        tool, operands = found
        if isinstance(tool, Writer):
            add_writer(intent, context, tool, arguments, operands)
        else:
            add_check(intent, context, tool, arguments, operands)
    elif program in programs.INTERPRETERS and (program not in programs.TASK_RUNNERS or _has_program(arguments)):
        interpreter(intent, context, arguments)
    elif program in programs.TASK_RUNNERS:
        _task(intent, context, arguments)
    elif program in programs.HTTP_CLIENTS:
        _request(intent, context, arguments)
    elif (
        program in programs.SERVICE_CLIENTS or " ".join([program, *arguments.operands[:1]]) in programs.SERVICE_CLIENTS
    ):
        unfamiliar(intent, context, arguments, name="request")
    elif (
        program in programs.HOUSEKEEPERS
        or program in programs.FORMATTERS
        or program.endswith(("fmt", "format"))
        or program in programs.READERS
    ):
        return
    elif wrapped := _wrapped_check(arguments, context):
        intent.command.argv, intent.command.program = wrapped.argv, wrapped.program
        recognise(intent, context)
    elif looks_like_path(argv[0]):
        script(intent, context, arguments, argv[0])
    else:
        unfamiliar(intent, context, arguments)


def _executed_by_find(argv: list[str]) -> list[str]:
    """`find src -name '*.py' -exec sed -i X {} +` as `sed -i X src/*.py`."""
    start = argv[1] if len(argv) > 1 and argv[1][:1] != "-" else "."
    name = next((value for option, value in pairwise(argv) if option in ("-name", "-iname")), "")
    at = next((n for n, word in enumerate(argv) if word in ("-exec", "-execdir")), len(argv))
    inner = [word for word in argv[at + 1 :] if word not in (";", "+")]
    inner = inner or (["rm", "{}"] if "-delete" in argv else [":"])
    return [word.replace("{}", f"{start.rstrip('/')}/{name}") for word in inner]


def _wrapped_check(arguments: Arguments, context: Context) -> Arguments | None:
    """The test runner behind a wrapper that the catalogue lacks, as in `with-env pytest -q`."""
    for at, word in enumerate(arguments.argv[1:5], 1):
        if context.toolbox.knows(word) or word in programs.TASK_RUNNERS:
            inner = Arguments(arguments.argv[at:], arguments.cwd)
            tool, _ = context.toolbox.find(inner) or (None, None)
            is_task = word in programs.PACKAGE_MANAGERS and "test" in inner.operands[:2]
            if is_task or (isinstance(tool, Checker) and tool.kinds[0] == "test"):
                return inner
    return None


def _has_program(arguments: Arguments) -> bool:
    """Whether `bun` or `deno` was given code to run, not a task."""
    operands = [word for word in arguments.operands[:2] if word != "run"]
    return arguments.has(("-e", "--eval")) or any(paths.suffix(word) in filetypes.SOURCE for word in operands[:1])


def _task(intent: Intent, context: Context, arguments: Arguments) -> None:
    program, names = arguments.program, arguments.operands
    languages, default = programs.TASK_RUNNERS[program]
    if program in programs.PACKAGE_MANAGERS and (not names or names[0] in programs.BUILT_IN_TASKS):
        return
    if arguments.has(programs.DRY_RUN.get(program, ())):
        return
    if names[:1] == ["workspace"] and len(names) > 2:
        arguments.options["--workspace"], names = names[1], names[2:]
    names = [name for name in names if name not in programs.RUN_WORDS and "=" not in name] or [default]
    tasks, operands = (names[:1], names[1:]) if program in programs.PACKAGE_MANAGERS else (names, [])
    skips_tests = arguments.has(("-DskipTests", "-Dmaven.test.skip")) or arguments.options.get("-x") == "test"
    checker = _task_checker(program, tuple(tasks), skips_tests)
    if checker is None:
        if any(kind_of_task(task) is None for task in tasks):
            unfamiliar(intent, context, arguments, languages=languages)
        return
    add_check(intent, context, checker, arguments, operands, task=True)
    intent.fixes |= any("fix" in name_words(task) for task in tasks)


@lru_cache(maxsize=256)
def _task_checker(program: str, tasks: tuple[str, ...], skips_tests: bool) -> Checker | None:
    """What the names of the tasks say that they check."""
    languages, default = programs.TASK_RUNNERS[program]
    named = [kind_of_task(task) for task in tasks]
    kinds = [kind for kind in named if kind]
    if languages == "jvm" and not {"build", "package", "install", "verify"}.isdisjoint(tasks):
        kinds = ["build"] if skips_tests else ["build", "test"]
    if not kinds and default == "build" and None in named and not suggests_writing(list(tasks)):
        kinds = ["build"]  # the name of something to make
    if not kinds:
        return None
    if program in programs.COMPILING_RUNNERS and not {"build", "test"}.isdisjoint(kinds):
        kinds.append("types")
    return Checker(
        " ".join(tasks),
        tuple(dict.fromkeys(kinds)),
        languages,
        "tests" if kinds[0] == "test" else "files" if kinds[0] == "lint" else "ignored",
        narrowed_by=programs.NARROWING_OPTIONS,
        fixes_with="--fix --write",
        quiet=True,
    )


def _request(intent: Intent, context: Context, arguments: Arguments) -> None:
    saved = arguments.value(("-o", "--output", "-OutFile"))
    if saved and saved != "-":
        add_write(intent, context, saved, arguments.cwd, "create")
    local = any(compiled(programs.LOCAL_HOST).search(word) for word in arguments.argv[1:])
    add_check(
        intent, context, Checker("request", "run", reports="none"), arguments, [], incidental=not local, scope="/"
    )
