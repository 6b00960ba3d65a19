"""Recognises code that is run directly: a script, a module or an inline program."""

import sys
from collections.abc import Callable

from attrs import evolve

from evidence_rules import paths
from evidence_rules.facts.catalogue import filetypes, names, scripting
from evidence_rules.facts.effects import Context, Effects
from evidence_rules.facts.files import File, is_test_folder, looks_like_path
from evidence_rules.facts.model import Basis, Hidden, Origin, Write
from evidence_rules.facts.naming import kind_of_task, name_words, suggests_writing
from evidence_rules.facts.recognisers.checks import plan_check
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.recognisers.unfamiliar import recognise_unfamiliar
from evidence_rules.facts.recognisers.writes import is_product, write_to
from evidence_rules.facts.tools import Checker, Subcommand
from evidence_rules.patterns import compiled
from evidence_rules.shell import ShellSyntaxError, trace

# Reads the commands inside a shell script.
Recogniser = Callable[[Invocation, Context], Effects]


def recognise_interpreter(invocation: Invocation, context: Context, recognise: Recogniser) -> Effects:
    language = invocation.program.languages
    operands = [word for word in invocation.operands if word not in ("run", "watch")]
    module = invocation.options.get("-m") if language == "python" else None
    is_filter = language in ("perl", "ruby") and invocation.has_letter(("-n", "-p"))
    if is_filter or (language == "shell" and "-c" in invocation.options):
        return Effects()
    text = invocation.value(invocation.program.inline_options.split())
    if text is None and operands[:1] in ([], ["-"]) and not module:
        text = invocation.command.stdin
    if text is not None:
        return _recorded_script(invocation, context, text, language, None, recognise)
    if module:
        return _module(invocation, context, module, recognise)
    return recognise_script(invocation, context, operands[0], language, recognise) if operands else Effects()


def _module(invocation: Invocation, context: Context, module: str, recognise: Recogniser) -> Effects:
    """Return the run of a module, which may be the project's own or an installed one, and is no script either way."""
    path = module.replace(".", "/") + ".py"
    if suggests_writing([path]) or kind_of_task(paths.name(path).removesuffix(".py")) == "test":
        return recognise_script(invocation, context, path, "python", recognise)
    is_foreign = "." in module and module.partition(".")[0].replace("_", "-") not in context.names
    checker = Checker(module, "run", "python")
    return Effects(check=plan_check(invocation, context, checker, [], incidental=is_foreign), side_effect="open")


def recognise_script(
    invocation: Invocation, context: Context, path: str, language: str, recognise: Recogniser
) -> Effects:
    file = context.workspace.file(paths.resolve(path, invocation.cwd))
    name, ending = paths.name(file.location), paths.suffix(file.location)
    language = language or filetypes.SOURCE.get(ending) or filetypes.SUPPORT.get(ending, "")
    text = context.text(file, invocation.position)
    is_scratch = context.workspace.is_scratch(file.location)
    is_local = file.matters or text is not None or is_scratch
    generates = suggests_writing([name, *invocation.operands[:3]]) or invocation.has(names.WRITING_OPTIONS)
    kind = _kind_by_name(invocation, file, language) if is_local and not generates else None
    if kind == names.FORMATTING:
        effects = Effects(side_effect="formats")
    elif kind:
        effects = _checking_script(invocation, context, file, kind, language, is_recorded=text is not None)
    elif text is not None:
        effects = _recorded_script(invocation, context, text, language, file, recognise)
    elif is_local and language:
        effects = _unrecorded_script(invocation, context, file, language, generates)
    else:
        is_own = (is_scratch or not paths.is_absolute(file.path)) and not language and "node_modules" not in file.path
        effects = recognise_unfamiliar(invocation, context, is_own=is_own)
    return effects._replace(script=file.location)


def _is_in_tests(file: File) -> bool:
    return file.matters and any(map(is_test_folder, file.path.split("/")[-3:-1]))


def _kind_by_name(invocation: Invocation, file: File, language: str) -> str | None:
    """Return the kind of check that a script's folder, its name or its verb suggests."""
    if _is_in_tests(file):
        return "test"
    name = paths.name(file.location)
    kind = kind_of_task(name.rpartition(".")[0] or name)
    if kind in (None, "run") and language == "shell":  # as in `./dev.sh test`
        verbs = [word for word in invocation.operands[:2] if word.isalpha()]
        kind = kind_of_task(verbs[0]) if verbs else None
    if kind in names.STEP_KINDS or (kind in (names.GENERAL, names.FORMATTING) and language in ("", "shell")):
        return kind
    return None


def _checking_script(
    invocation: Invocation, context: Context, file: File, kind: str, language: str, is_recorded: bool
) -> Effects:
    """Return the check of a script whose name says that it checks. One in a programming language also runs the code."""
    name, general = paths.name(file.location), kind == names.GENERAL
    chosen = [word for word in invocation.operands if looks_like_path(word) and paths.name(word) != name]
    if language in ("", "shell"):
        checker = Checker(name, names.STEP_KINDS if general else kind, operands="tests")
    else:
        checker = Checker(name, (kind, "run"), language if file.role == "source" else "", "tests")
        if _is_in_tests(file) and "run" not in name_words(name):
            chosen = [file.path]
    origin = Origin.SCRIPT if is_recorded and not _is_in_tests(file) else Origin.TASK
    is_binary = not language and not is_recorded and not filetypes.BUILD_FOLDERS.isdisjoint(file.path.split("/"))
    planned = plan_check(
        invocation,
        context,
        checker,
        chosen,
        subcommand=Subcommand("", prebuilt=is_binary),
        origin=origin,
        basis=Basis.GUESSED,
        general=general,
        script=file,
    )
    return Effects(check=planned, side_effect="open")


def _unrecorded_script(invocation: Invocation, context: Context, file: File, language: str, generates: bool) -> Effects:
    """Return a run, and hidden work too unless it is the program itself or in the language that the turn changed."""
    is_changed = file.location in context.written or (language in context.languages and not generates)
    is_program = file.role == "source" and not filetypes.SOURCE_FOLDERS.isdisjoint(file.path.split("/"))
    hidden = None
    if generates or not (is_changed or is_program):
        reason = f"{file} ran, and its content is not recorded"
        basis = Basis.SHOWN if generates else Basis.GUESSED
        hidden = Hidden(invocation.position, invocation.line, reason, "script", basis=basis)
    is_given_changes = not context.written.isdisjoint(invocation.locations(invocation.argv[1:20]))
    is_related = is_changed or hidden is None or (is_given_changes and not generates)
    checker = Checker(paths.name(file.location), "run", "" if language == "shell" else language)
    planned = plan_check(
        invocation,
        context,
        checker,
        [],
        origin=Origin.TASK,
        basis=Basis.GUESSED,
        incidental=not is_related,
        script=file,
    )
    return Effects(check=planned, hidden=hidden, side_effect="open")


def _recorded_script(
    invocation: Invocation, context: Context, text: str, language: str, file: File | None, recognise: Recogniser
) -> Effects:
    writes = _script_writes(invocation, context, text, language, recognise)
    is_deliverable = file is not None and file.matters
    if is_deliverable:  # the data that a program puts out is its product, not a change to the project
        writes = [write for write in writes if write.file.role == "source" or write.file.location in context.written]
    elif any(write.file.matters and write.certain for write in writes):
        return Effects(writes=tuple(writes))  # an edit by other means
    uses_project = _uses_project(text, language, context.names) or (is_deliverable and not _only_prints(text))
    checker, parsed = _script_as_a_check(text, language, uses_project)
    planned = plan_check(
        invocation,
        context,
        checker,
        parsed,
        origin=Origin.SCRIPT,
        basis=Basis.GUESSED,
        incidental=not uses_project and not parsed,
        script=file,
    )
    return Effects(writes=tuple(writes), check=planned, side_effect="open")


def _script_writes(
    invocation: Invocation, context: Context, text: str, language: str, recognise: Recogniser
) -> list[Write]:
    writes = [write for path in _written_paths(text) for write in write_to(invocation, context, path)]
    if language == "shell" and invocation.position > 0:
        writes += _shell_script_writes(invocation, text, context, recognise)
    return [write for write in writes if not is_product(write.file, context)]


def _script_as_a_check(text: str, language: str, uses_project: bool) -> tuple[Checker, list[str]]:
    """Return what kind of check a script is, and the files that it parses if that is all it does."""
    if not uses_project and compiled(scripting.PARSING).search(text) and (parsed := _literal_paths(text)):
        return Checker("script", "parse", operands="files", reports="python"), parsed
    sees = "" if language == "shell" or _drives_a_server(text) else language
    kinds = [kind for kind, pattern in scripting.CHECKING_CALLS if uses_project and compiled(pattern).search(text)]
    reports = () if uses_project or compiled(scripting.SPAWNING).search(text) else "none"
    return Checker("script", ("run", *kinds), sees, reports=reports), []


def _shell_script_writes(invocation: Invocation, text: str, context: Context, recognise: Recogniser) -> list[Write]:
    """Return what the commands of a recorded shell script write. Scripts that it runs in turn are not followed."""
    try:
        commands = trace(text, invocation.command.cwd).commands
    except ShellSyntaxError:
        return []
    inner = [Invocation(each, each.argv, each.cwd, 0, invocation.line, context.toolbox) for each in commands]
    writes = [write for each in inner for write in recognise(each, context).writes]
    return [evolve(write, position=invocation.position + 1) for write in writes]


def _written_paths(script: str) -> list[str | None]:
    """Return the paths that a script writes to, with None for one that cannot be told."""
    targets = {
        call["target"]
        for hint, pattern in scripting.WRITING_CALLS
        if hint in script
        for call in compiled(pattern).finditer(script)
    }
    found: list[str | None] = []
    for target in sorted(targets, key=str)[:50]:
        found += _literal_paths(target or "") or _assigned(script, target) or _literal_paths(script)[:50] or [None]
    return list(dict.fromkeys(found))


def _assigned(script: str, variable: str | None) -> list[str]:
    """Return the last path in each assignment to the variable."""
    assignments = [line.partition("=") for line in script.replace(";", "\n").split("\n")]
    values = [value for name, _, value in assignments if variable and name.split()[-1:] == [variable]]
    return [path for value in values for path in _literal_paths(value)[-1:]]


def _literal_paths(text: str) -> list[str]:
    words = compiled(scripting.LITERAL).findall(text)
    return [word for word in words if looks_like_path(word) and word.strip("./\\") and "\\n" not in word]


def _uses_project(script: str, language: str, own_names: set[str]) -> bool:
    """Return True if it imports anything but a library. The names of changed modules may shadow a library's."""
    if language not in scripting.IMPORTS or _drives_a_server(script):
        return not _only_prints(script)
    imported = set(compiled(scripting.IMPORTS[language]).findall(script))
    if language != "python":
        return any(
            not name.startswith("node:") and not name.endswith(".json") for name in imported - scripting.UTILITIES
        )
    if "sys.path" in script or "importlib" in imported or not own_names.isdisjoint(imported):
        return True
    return not imported - scripting.UTILITIES <= sys.stdlib_module_names


def _only_prints(script: str) -> bool:
    return all(compiled(scripting.PRINTS_TEXT).match(line) for line in script.splitlines()[:200])


def _drives_a_server(script: str) -> bool:
    """Return True for a script that tries the project in whatever language that is written."""
    return any(hint in script for hint in scripting.SERVER_HINTS)
