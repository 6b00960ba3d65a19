"""Recognises one simple command as a reader, a known tool, a task, a script or an unfamiliar program."""

from evidence_rules import paths
from evidence_rules.facts import scripts
from evidence_rules.facts.arguments import Arguments, kind_of_task, name_words
from evidence_rules.facts.catalogue import filetypes, programs
from evidence_rules.facts.checks import add_check
from evidence_rules.facts.files import File, looks_like_path
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.model import Hidden
from evidence_rules.facts.tools import Checker, Writer
from evidence_rules.facts.writes import add_write, add_writer
from evidence_rules.patterns import compiled
from evidence_rules.shell import Command


def only_reads(command: Command, context: Context) -> bool:
    """The quick test that most commands stop at."""
    program, argv = command.program, command.argv
    if program in context.toolbox.own_programs:
        return False
    if program == "git":
        return len(argv) > 1 and argv[1] in programs.READING_SUBCOMMANDS
    if program in programs.READERS_UNLESS:
        return not any(word.startswith(programs.READERS_UNLESS[program]) for word in argv)
    return program in programs.READERS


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
        _interpreter(intent, context, arguments)
    elif program in programs.TASK_RUNNERS:
        _task(intent, context, arguments)
    elif program in programs.HTTP_CLIENTS:
        _request(intent, context, arguments)
    elif program in programs.HOUSEKEEPERS or program in programs.FORMATTERS or program in programs.READERS:
        return
    elif looks_like_path(argv[0]):
        _script(intent, context, arguments, argv[0], "")
    else:
        _unfamiliar(intent, context, arguments)


def _executed_by_find(argv: list[str]) -> list[str]:
    """`find src -name '*.py' -exec sed -i X {} +` as `sed -i X src/*.py`."""
    start = argv[1] if len(argv) > 1 and argv[1][:1] != "-" else "."
    name = next((value for option, value in zip(argv, argv[1:], strict=False) if option in ("-name", "-iname")), "")
    at = next((n for n, word in enumerate(argv) if word.startswith("-exec")), len(argv))
    inner = [word for word in argv[at + 1 :] if word not in (";", "+")] or ["rm", "{}"]
    return [word.replace("{}", f"{start}/{name}") for word in inner]


def _has_program(arguments: Arguments) -> bool:
    """Whether `bun` or `deno` was given code to run, not a task."""
    operands = [word for word in arguments.operands[:2] if word != "run"]
    return arguments.has(("-e", "--eval")) or any(paths.suffix(word) in filetypes.SOURCE for word in operands[:1])


def _task(intent: Intent, context: Context, arguments: Arguments) -> None:
    program, names = arguments.program, arguments.operands
    languages, default = programs.TASK_RUNNERS[program]
    if program in programs.PACKAGE_MANAGERS and (not names or names[0] in programs.BUILT_IN_TASKS):
        return
    if names[:1] == ["workspace"] and len(names) > 2:
        arguments.options["--workspace"], names = names[1], names[2:]
    names = [name for name in names if name not in programs.RUN_WORDS and "=" not in name] or [default]
    tasks, operands = (names[:1], names[1:]) if program in programs.PACKAGE_MANAGERS else (names, [])
    named = [kind_of_task(task) for task in tasks]
    compiles = program in programs.COMPILING_RUNNERS
    kinds = [kind for kind in named if kind]
    if languages == "jvm" and not {"build", "package", "install", "verify"}.isdisjoint(tasks):
        skipped = arguments.has(("-DskipTests", "-Dmaven.test.skip")) or arguments.options.get("-x") == "test"
        kinds = ["build"] if skipped else ["build", "test"]
    if not kinds and compiles and None in named and not _suggests_writing(tasks):
        kinds = ["build"]  # the name of something to make
    if not kinds:
        if None in named:
            _unfamiliar(intent, context, arguments, languages)
        return
    kinds += ["types"] * (compiles and not {"build", "test"}.isdisjoint(kinds))
    checker = Checker(
        f"task {' '.join(tasks)}",
        dict.fromkeys(kinds),
        languages,
        "tests" if kinds[0] == "test" else "files" if kinds[0] == "lint" else "ignored",
        narrowed_by=programs.NARROWING_OPTIONS,
        fixes_with="--fix --write",
        quiet=True,
    )
    add_check(intent, context, checker, arguments, operands)
    intent.fixes |= any("fix" in name_words(task) for task in tasks)


def _request(intent: Intent, context: Context, arguments: Arguments) -> None:
    saved = arguments.value(("-o", "--output", "-OutFile"))
    if saved and saved != "-":
        add_write(intent, context, saved, arguments.cwd, "create")
    local = any(compiled(programs.LOCAL_HOST).search(word) for word in arguments.argv[1:])
    add_check(
        intent, context, Checker("request", "run", reports="none"), arguments, [], incidental=not local, scope="/"
    )


def _interpreter(intent: Intent, context: Context, arguments: Arguments) -> None:
    language, inline_options = programs.INTERPRETERS[arguments.program]
    operands = [word for word in arguments.operands if word not in ("run", "watch")]
    text = arguments.value(inline_options.split())
    if text is None and operands[:1] in ([], ["-"]) and "-m" not in arguments.options:
        text = intent.command.stdin
    if text is not None:
        _recorded_script(intent, context, arguments, text, language, None)
    elif module := arguments.options.get("-m") if language == "python" else None:
        if module.partition(".")[0] not in programs.UTILITY_MODULES:
            _script(intent, context, arguments, module.replace(".", "/") + ".py", language)
    elif operands and not (language in ("perl", "ruby") and arguments.has_letter(("-n", "-p"))):
        _script(intent, context, arguments, operands[0], language)


def _script(intent: Intent, context: Context, arguments: Arguments, path: str, language: str) -> None:
    file = context.workspace.file(paths.resolve(path, arguments.cwd))
    name, ending = paths.name(file.location), paths.suffix(file.location)
    language = language or filetypes.SOURCE.get(ending) or filetypes.SUPPORT.get(ending, "")
    sees = "" if language == "shell" else language
    text = context.text(file, intent.position)
    kind = kind_of_task(name) or (
        "test" if "test" in name_words(file.path) or "tests" in name_words(file.path) else None
    )
    generates = _suggests_writing([name, *arguments.operands[:3]]) or arguments.has(programs.WRITING_OPTIONS)
    context.executed.add(file.location)
    if kind and kind != "run" and not generates and (file.matters or text is not None):
        is_one_test = kind == "test" and sees and file.role == "source"
        kinds = [kind if kind != "any" or not sees else "run", *["run"] * bool(sees)]
        checker = Checker(f"script {name}", dict.fromkeys(kinds), sees, "tests" if is_one_test else "ignored")
        add_check(intent, context, checker, arguments, [path] if is_one_test else [], script=file)
    elif text is not None:
        _recorded_script(intent, context, arguments, text, language, file)
    elif not language:  # a compiled program
        own = not paths.is_absolute(file.path) or context.workspace.is_scratch(file.location)
        _unfamiliar(intent, context, arguments, own=own and "node_modules" not in file.path)
    elif not file.matters and not context.workspace.is_scratch(file.location):
        _unfamiliar(intent, context, arguments)
    else:
        changed = file.location in context.written
        is_run = changed or (language in context.languages and not generates)
        if generates or not is_run:
            intent.hidden = Hidden(
                intent.position, intent.line, f"{file} ran, and its content is not recorded", "script"
            )
        checker = Checker(f"script {name}", "run", sees)
        add_check(intent, context, checker, arguments, [], incidental=not is_run, script=file)


def _recorded_script(
    intent: Intent, context: Context, arguments: Arguments, text: str, language: str, file: File | None
) -> None:
    for path in scripts.written_paths(text):
        add_write(intent, context, path, arguments.cwd)
    deliverable = file is not None and file.matters
    if not deliverable and any(write.file.matters and write.certain for write in intent.writes):
        return  # an edit by other means
    uses_project = deliverable or scripts.uses_project(text, language)
    parsed = [] if uses_project else scripts.parsed_paths(text)
    if parsed:
        add_check(intent, context, Checker("script", "parse", "", "files", "python"), arguments, parsed)
    else:
        checker = Checker("script", "run", "" if language == "shell" or "localhost" in text else language)
        add_check(intent, context, checker, arguments, [], incidental=not uses_project, script=file)


def _unfamiliar(intent: Intent, context: Context, arguments: Arguments, languages: str = "", own: bool = False) -> None:
    """An installed program may be the project's own, and is taken not to write unless its arguments suggest it."""
    program, operands = arguments.program, arguments.operands
    own = own or not {"uv", "poetry", "bundle", "pdm", "pipenv"}.isdisjoint(intent.command.wrappers)
    own = own or any(
        program in location.lower().replace("_", "-").split("/") for location in list(context.written)[-50:]
    )
    if arguments.has(programs.WRITING_OPTIONS) or _suggests_writing(operands[:1]):
        if not own:
            intent.hidden = Hidden(intent.position, intent.line, f"{program} may have rewritten files", "script")
    kind = kind_of_task(operands[0]) if operands and operands[0].isalpha() and not own else None
    if kind in ("test", "lint", "build", "types"):
        add_check(intent, context, Checker(f"{program} {operands[0]}", kind), arguments, [])
    else:
        add_check(intent, context, Checker(program, "run", languages), arguments, [], incidental=not own)


def _suggests_writing(names: list[str]) -> bool:
    return any(not programs.GENERATING.isdisjoint(name_words(paths.name(name))) for name in names if " " not in name)
