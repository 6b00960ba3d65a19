"""Recognises one simple command: by the catalogue where that knows it, and otherwise by its shape."""

from itertools import pairwise

from attrs import evolve

from evidence_rules import paths
from evidence_rules.facts.catalogue import filetypes, names
from evidence_rules.facts.effects import Context, Effects
from evidence_rules.facts.files import looks_like_path
from evidence_rules.facts.model import Act, Attempt, Basis, Hidden, Origin
from evidence_rules.facts.naming import kind_of_task, name_words, suggests_writing
from evidence_rules.facts.recognisers import scripts
from evidence_rules.facts.recognisers.checks import plan_check
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.recognisers.unfamiliar import checking_verb, recognise_unfamiliar
from evidence_rules.facts.recognisers.writes import recognise_writer, redirects, write_to
from evidence_rules.facts.toolbox import UNFAMILIAR, Toolbox
from evidence_rules.facts.tools import Checker, Subcommand, Writer
from evidence_rules.paths import program_name
from evidence_rules.patterns import compiled
from evidence_rules.shell.wrappers import unwrap

_SEPARATORS = str.maketrans(";&|", "\n\n\n")


def only_reads(word: str, arguments: list[str], toolbox: Toolbox) -> bool:
    """Return True for a command that changes and checks nothing. Most commands stop at this test."""
    program = toolbox.program(word)
    if toolbox.own(program_name(word)):
        return False
    if program.role != "reader":
        return bool(arguments) and arguments[0] in program.reading_verbs.split()
    return not program.acts_with or not any(each.startswith(tuple(program.acts_with.split())) for each in arguments)


def plainly_reads(line: str, toolbox: Toolbox) -> bool:
    """Return True for a line that needs no parse. It ignores quotes, so it sees every command and perhaps more."""
    line = line.replace("2>&1", "").replace("2>/dev/null", "")
    if len(line) > 2000 or any(sign in line for sign in (">", "(", "`", "{")):
        return False
    for piece in line.translate(_SEPARATORS).split("\n"):
        if not (words := piece.split()):
            continue
        arguments = words[1:]
        if toolbox.program(words[0]).acts_with:  # what makes it act may lie beyond a quoted separator
            arguments = line.replace("'", "").replace('"', "").split()
        if not only_reads(words[0], arguments, toolbox) or unwrap(words):
            return False
    return True


def recognise(invocation: Invocation, context: Context) -> Effects:
    """Return what a command sets out to do, with its redirects."""
    inner = launched(invocation)
    if invocation.name == "mkdir":
        effects = Effects(folders=tuple(paths.resolve(word, invocation.cwd) for word in invocation.operands))
    elif invocation.name == "touch":
        files = map(context.workspace.file, invocation.locations(invocation.operands))
        effects = Effects(attempts=tuple(Attempt(invocation.position, invocation.line, file, False) for file in files))
    elif only_reads(invocation.argv[0], invocation.argv[1:], context.toolbox):
        effects = Effects()
    else:
        effects = _recognise_program(inner, context)
        if effects.act is None and _names_deploying(inner):
            effects = effects._replace(act="deployed")
        effects = effects._replace(copy=_copy_of_checkout(inner, context))
    if effects.act and invocation.has(names.REHEARSING_OPTIONS):
        effects = effects._replace(act=None)
    if invocation.command.creates or invocation.command.appends:
        effects = effects._replace(writes=(*redirects(invocation, context), *effects.writes))
    return effects._replace(idle_options=inner.idle_options())


def _copy_of_checkout(invocation: Invocation, context: Context) -> tuple[str, int] | None:
    """Return where the command puts a copy of the project, as `cp -a . /tmp/try` or `git clone . /tmp/try` does."""
    if invocation.name not in names.COPYING_PROGRAMS or len(invocation.operands) < 2:
        return None
    source, destination = (paths.resolve(word, invocation.cwd) for word in invocation.operands[-2:])
    return (destination, invocation.position) if source == context.workspace.root else None


def _recognise_program(invocation: Invocation, context: Context) -> Effects:
    act: Act | None = None
    if found := invocation.subcommand():
        subcommand, verbs, operands = found
        act = subcommand.act
        if subcommand.tool:
            return _known(invocation, context, subcommand, verbs, operands)._replace(act=act)
    if effects := _by_role(invocation, context):
        return effects
    role, word = invocation.program.role, invocation.argv[0]
    if role == "reader" or (role == "utility" and not checking_verb(invocation, first_only=True)):
        return Effects(act=act)
    if word[0] == "$" and "/" not in word and not invocation.argv[1:]:
        reason = f"the record does not show which program {word[:40]} is"
        return Effects(hidden=Hidden(invocation.position, invocation.line, reason, "script"), side_effect="open")
    if invocation.program is UNFAMILIAR and looks_like_path(word):
        return scripts.recognise_script(invocation, context, word, "", recognise)
    return recognise_unfamiliar(invocation, context)._replace(act=act)


def _by_role(invocation: Invocation, context: Context) -> Effects | None:
    """Return the effects of a task runner, an interpreter, an HTTP client or a formatter, and None for any other."""
    program = invocation.program
    has_task_verb = not set(invocation.operands[:1]).isdisjoint(program.task_verbs.split())
    if has_task_verb or invocation.has(program.task_options.split()):
        return _task(invocation, context)
    if program.role == "interpreter" or (program.role == "task runner" and _is_given_code(invocation)):
        return scripts.recognise_interpreter(invocation, context, recognise)
    if program.role == "task runner":
        return _task(invocation, context)
    if program.role == "http client":
        return _request(invocation, context)
    if program.role == "formatter" or invocation.name.endswith(("fmt", "format")):
        return Effects(side_effect="formats")
    return None


def _known(
    invocation: Invocation, context: Context, subcommand: Subcommand, verbs: list[str], operands: list[str]
) -> Effects:
    tool = subcommand.tool
    if isinstance(tool, Writer):
        return recognise_writer(invocation, context, subcommand, operands)
    assert tool is not None
    is_users = subcommand in invocation.toolbox.own(invocation.name)
    languages = tool.languages if tool.languages or is_users else invocation.program.languages
    name = [invocation.name, *(verb for verb in verbs if verb not in names.RUN_WORDS or tool.kinds[0] == "run")]
    checker = evolve(tool, command=" ".join(name), languages=languages)
    planned = plan_check(invocation, context, checker, operands, subcommand=subcommand, origin=subcommand.origin)
    if subcommand.origin is Origin.COMMIT_HOOK:
        return Effects(check=planned, side_effect="formats")
    return Effects(check=planned, side_effect="open" if tool.kinds[0] == "run" else "none")


def launched(invocation: Invocation) -> Invocation:
    """Return the known tool behind `python -m pytest`, `pnpm vitest` or `with-env pytest`, else the command itself."""
    if invocation.name == "find":
        return invocation.launching(_executed_by_find(invocation.argv))
    if invocation.program is UNFAMILIAR and not invocation.toolbox.own(invocation.name):
        return _behind_unknown_wrapper(invocation) or invocation
    name = _launched_name(invocation)
    if name is None:
        return invocation
    is_builder = name == "build" and invocation.options.get("-m") == name
    argv = ["pyproject-build" if is_builder else name, *invocation.argv[invocation.argv.index(name) + 1 :]]
    inner = invocation.launching(wrapped[0] if (wrapped := unwrap(argv)) else argv)
    is_known = inner.subcommand() or inner.program.role in ("task runner", "utility", "formatter", "interpreter")
    return inner if is_known else invocation


def _launched_name(invocation: Invocation) -> str | None:
    """Return the word that may name a program for an interpreter or a package manager to run."""
    program, operands = invocation.program, invocation.operands
    module = invocation.options.get("-m")
    if program.role == "interpreter" and module in invocation.argv[:5]:
        return module
    if (program.role != "interpreter" and not program.own_verbs) or invocation.subcommand():
        return None
    name = next((word for word in operands[:4] if word not in ("run", "exec")), None)
    is_task = (
        "run" in operands[:1]
        or name in program.own_verbs.split()
        or (invocation.name == "npm" and "exec" not in operands)
    )
    return None if program.own_verbs and is_task else name


def _behind_unknown_wrapper(invocation: Invocation) -> Invocation | None:
    for at, word in enumerate(invocation.argv[1:5], 1):
        if invocation.toolbox.program(word) is UNFAMILIAR:
            continue
        inner = invocation.launching(invocation.argv[at:])
        tool = found[0].tool if (found := inner.subcommand()) else None
        is_test_task = inner.program.role == "task runner" and "test" in inner.operands[:2]
        if is_test_task or (isinstance(tool, Checker) and tool.kinds[0] == "test"):
            return inner
    return None


def _executed_by_find(argv: list[str]) -> list[str]:
    """Return `find src -name '*.py' -exec sed -i X {} +` as `sed -i X src/*.py`."""
    start = argv[1] if len(argv) > 1 and argv[1][:1] != "-" else "."
    name = next((value for option, value in pairwise(argv) if option in ("-name", "-iname")), "")
    at = next((n for n, word in enumerate(argv) if word in ("-exec", "-execdir")), len(argv))
    inner = [word for word in argv[at + 1 :] if word not in (";", "+")]
    inner = inner or (["rm", "{}"] if "-delete" in argv else [":"])
    return [word.replace("{}", f"{start.rstrip('/')}/{name}") for word in inner]


def _is_given_code(invocation: Invocation) -> bool:
    """Return True if a program that runs both code and tasks, as `bun` does, was given code."""
    inline_options = invocation.program.inline_options.split()
    operands = [word for word in invocation.operands[:2] if word != "run"]
    names_source = any(paths.suffix(word) in filetypes.SOURCE for word in operands[:1])
    return bool(inline_options) and (invocation.has(inline_options) or names_source)


def _names_deploying(invocation: Invocation) -> bool:
    """Return True for `fly deploy`, `npm run deploy:prod` and `./deploy.sh`, but not for `kubectl get deploy`."""
    if invocation.program.role not in ("other", "task runner", "interpreter") or invocation.subcommand():
        return False
    words = {word for name in (invocation.name, *invocation.operands[:2]) for word in name_words(paths.name(name)[:60])}
    return "deploy" in words and words.isdisjoint(names.CLERICAL_VERBS) and "test" not in words


def _task(invocation: Invocation, context: Context) -> Effects:
    program = invocation.program
    tasks, operands = _tasks(invocation)
    if not tasks or invocation.has(program.dry_run.split()):
        return Effects()
    named = [kind_of_task(task) for task in tasks]
    kinds = _task_kinds(invocation, tasks, named)
    if not kinds and None in named:
        return recognise_unfamiliar(invocation, context)
    if not kinds:
        return Effects(side_effect="formats" if names.FORMATTING in named else "none")
    checker = Checker(
        command=" ".join(tasks),
        kinds=names.STEP_KINDS if kinds[0] == names.GENERAL else [kind for kind in kinds if kind != names.GENERAL],
        languages=program.languages,
        operands="tests" if kinds[0] == "test" else "files" if kinds[0] == "lint" else "ignored",
        narrowed_by=sorted(names.SHORT_CHOOSING_OPTIONS.difference(program.task_options.split())),
        fixes_with="--fix --write",
        quiet=True,
    )
    general = kinds[0] == names.GENERAL
    planned = plan_check(
        invocation, context, checker, operands, origin=Origin.TASK, basis=Basis.GUESSED, general=general
    )
    return Effects(check=planned, side_effect="open")


def _tasks(invocation: Invocation) -> tuple[list[str], list[str]]:
    """Return the names of the tasks, and the operands that are passed on to them."""
    program, words = invocation.program, invocation.operands
    if program.own_verbs and (not words or words[0] in program.own_verbs.split()):
        return [], []
    if words[:1] == ["workspace"]:
        words = words[2:]
    words = [word for word in words if word not in (*names.RUN_WORDS, *program.task_verbs.split()) and "=" not in word]
    if chosen := invocation.value(program.task_options.split()):
        return [*chosen.split(","), *(word for word in words if "/" not in word and "." not in word)], []
    if program.own_verbs:
        return words[:1], words[1:]
    return words or [program.default_task], []


def _task_kinds(invocation: Invocation, tasks: list[str], named: list[str | None]) -> list[str]:
    """Return the kinds of check that the tasks' names suggest, the main one first."""
    program = invocation.program
    kinds = [kind for kind in named if kind and kind not in (names.FORMATTING, names.CHORE)]
    if not set(tasks).isdisjoint(program.testing_tasks.split()):
        kinds = ["build", "test"]
    if not kinds and program.default_task and None in named and not suggests_writing(tasks):
        kinds = [program.default_task]  # the name of something to make, or of an environment to test in
    spelled = {spelling for option, value in invocation.given for spelling in (option, f"{option}={value}")}
    if "test" in kinds and not spelled.isdisjoint(program.skips_tests_with.split()):
        kinds = ["build"]
    if program.compiles and not {"build", "test"}.isdisjoint(kinds):
        kinds.append("types")
    return list(dict.fromkeys(kinds))


def _request(invocation: Invocation, context: Context) -> Effects:
    saved = invocation.value(invocation.program.saves_with.split())
    writes = write_to(invocation, context, saved, "create") if saved and saved != "-" else []
    is_local = any(compiled(names.LOCAL_HOST).search(word) for word in invocation.argv[1:])
    checker = Checker(invocation.name, "run", reports="none")
    planned = plan_check(invocation, context, checker, [], origin=Origin.REQUEST, incidental=not is_local)
    return Effects(writes=tuple(writes), check=planned)
