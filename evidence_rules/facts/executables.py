"""Recognises code that is run directly: a script, an inline program, or an unfamiliar executable."""

from evidence_rules import paths
from evidence_rules.facts import scripts
from evidence_rules.facts.arguments import Arguments, kind_of_task, name_words, suggests_writing
from evidence_rules.facts.catalogue import filetypes, programs
from evidence_rules.facts.checks import add_check
from evidence_rules.facts.files import File, is_test_folder, looks_like_path
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.model import Hidden
from evidence_rules.facts.tools import Checker
from evidence_rules.facts.writes import add_shell_script_writes, add_write


def interpreter(intent: Intent, context: Context, arguments: Arguments) -> None:
    language, inline_options = programs.INTERPRETERS[arguments.program]
    operands = [word for word in arguments.operands if word not in ("run", "watch")]
    module = arguments.options.get("-m") if language == "python" else None
    text = arguments.value(inline_options.split())
    if text is None and operands[:1] in ([], ["-"]) and not module:
        text = intent.command.stdin
    if language in ("perl", "ruby") and arguments.has_letter(("-n", "-p")):
        return  # a filter, like sed
    if language == "shell" and "-c" in arguments.options:
        return
    if text is not None:
        _recorded_script(intent, context, arguments, text, language, None)
    elif module and module.partition(".")[0] not in programs.UTILITY_MODULES:
        _module(intent, context, arguments, module)
    elif operands and not module:
        script(intent, context, arguments, operands[0], language)


def _module(intent: Intent, context: Context, arguments: Arguments, module: str) -> None:
    """It may be the project's own or an installed one, and is no script either way."""
    path = module.replace(".", "/") + ".py"
    if suggests_writing([path]) or kind_of_task(paths.name(path)) == "test":
        script(intent, context, arguments, path, "python")
    else:
        foreign = "." in module and module.partition(".")[0].replace("_", "-") not in context.names
        add_check(intent, context, Checker(module, "run", "python"), arguments, [], incidental=foreign)


def script(intent: Intent, context: Context, arguments: Arguments, path: str, language: str = "") -> None:
    file = context.workspace.file(paths.resolve(path, arguments.cwd))
    name, ending = paths.name(file.location), paths.suffix(file.location)
    language = language or filetypes.SOURCE.get(ending) or filetypes.SUPPORT.get(ending, "")
    text = context.text(file, intent.position)
    local = file.matters or text is not None or context.workspace.is_scratch(file.location)
    generates = suggests_writing([name, *arguments.operands[:3]]) or arguments.has(programs.WRITING_OPTIONS)
    in_tests = file.matters and any(map(is_test_folder, file.path.split("/")[-3:-1]))
    kind = "test" if in_tests else kind_of_task(name)
    context.executed.add(file.location)
    if local and kind and kind != "run" and not generates and (kind != "any" or language in ("", "shell")):
        _checking_script(intent, context, arguments, file, kind, language, one_of_many=in_tests)
    elif text is not None:
        _recorded_script(intent, context, arguments, text, language, file)
    elif not local or not language:
        own = not paths.is_absolute(file.path) or context.workspace.is_scratch(file.location)
        unfamiliar(intent, context, arguments, own=own and not language and "node_modules" not in file.path)
    else:
        _unrecorded_script(intent, context, arguments, file, language, generates)


def _checking_script(
    intent: Intent, context: Context, arguments: Arguments, file: File, kind: str, language: str, one_of_many: bool
) -> None:
    """Its name says that it checks. One in a programming language also runs the code."""
    name = paths.name(file.location)
    if language in ("", "shell"):
        add_check(intent, context, Checker(name, kind), arguments, [], task=True, script=file)
        return
    chosen = [file.path] if one_of_many and "run" not in name_words(name) else []
    checker = Checker(name, (kind, "run"), language if file.role == "source" else "", "tests")
    add_check(intent, context, checker, arguments, chosen, task=True, script=file)


def _unrecorded_script(
    intent: Intent, context: Context, arguments: Arguments, file: File, language: str, generates: bool
) -> None:
    is_run = file.location in context.written or (language in context.languages and not generates)
    # Code in the source tree is the program itself, not a script that might work on it.
    is_program = file.role == "source" and not filetypes.SOURCE_FOLDERS.isdisjoint(file.path.split("/"))
    if generates or not (is_run or is_program):
        intent.hidden = Hidden(intent.position, intent.line, f"{file} ran, and its content is not recorded", "script")
    checker = Checker(paths.name(file.location), "run", "" if language == "shell" else language)
    related = is_run or intent.hidden is None or (not generates and bool(_changed_inputs(intent, arguments, context)))
    add_check(intent, context, checker, arguments, [], incidental=not related, script=file)


def _recorded_script(
    intent: Intent, context: Context, arguments: Arguments, text: str, language: str, file: File | None
) -> None:
    for path in scripts.written_paths(text):
        add_write(intent, context, path, arguments.cwd)
    if language == "shell":
        add_shell_script_writes(intent, context, text)
    deliverable = file is not None and file.matters
    if deliverable:  # the data that a program puts out is its product, not a change to the project
        intent.writes = [
            write for write in intent.writes if write.file.role == "source" or write.file.location in context.written
        ]
    if not deliverable and any(write.file.matters and write.certain for write in intent.writes):
        return  # an edit by other means
    uses_project = deliverable or scripts.uses_project(text, language, context.names)
    if parsed := [] if uses_project else scripts.parsed_paths(text):
        add_check(intent, context, Checker("script", "parse", "", "files", "python"), arguments, parsed)
        return
    sees = "" if language == "shell" or scripts.drives_a_server(text) else language
    checker = Checker("script", "run", sees, reports=() if uses_project else "none")
    add_check(intent, context, checker, arguments, [], incidental=not uses_project, script=file)


def unfamiliar(
    intent: Intent, context: Context, arguments: Arguments, *, name: str = "", languages: str = "", own: bool = False
) -> None:
    """An installed program may be the project's own, and is taken not to write unless its arguments suggest it."""
    program = arguments.program
    verb = next((word for word in arguments.operands if word not in programs.RUN_WORDS), "")
    is_task = program in programs.TASK_RUNNERS
    own = own or not programs.PROJECT_LAUNCHERS.isdisjoint(intent.command.wrappers) or program in context.names
    on_files = is_task or any(looks_like_path(word) and " " not in word for word in arguments.operands[1:4])
    writes = suggests_writing([verb]) if on_files else not programs.GENERATING.isdisjoint(name_words(verb[:40]))
    if not own and not name and (writes or arguments.has(programs.WRITING_OPTIONS)):
        reason = f"{' '.join([program, *arguments.operands[:2]])[:60]} may have rewritten files"
        intent.hidden = Hidden(intent.position, intent.line, reason, "script")
    kind = kind_of_task(verb) if verb.isalpha() and not own and not name else None
    inputs = [] if own or intent.hidden else _changed_inputs(intent, arguments, context)
    if kind in ("test", "lint", "build", "types"):
        add_check(intent, context, Checker(f"{program} {verb}", kind), arguments, [])
    elif inputs:
        add_check(intent, context, Checker(name or program, "run", "", "files"), arguments, inputs)
    elif own or name or programs.CLERICAL.isdisjoint(arguments.operands[:2]):
        related = (own and not context.unbuilt) or (languages in context.languages and not intent.hidden)
        may_test = related or (bool(context.projects) and not name)  # an unfamiliar runner shows itself by its summary
        checker = Checker(name or program, "run", languages, reports=() if may_test else "none")
        add_check(intent, context, checker, arguments, [], incidental=not related)


def _changed_inputs(intent: Intent, arguments: Arguments, context: Context) -> list[str]:
    """The changed supporting files that it was given: to feed a schema to a database is to try it."""
    named = [*arguments.argv[1:20], *intent.command.reads]
    given = [paths.resolve(word, arguments.cwd) for word in named if paths.suffix(word)]
    return [place for place in given if place in context.written and context.workspace.file(place).role == "support"]
