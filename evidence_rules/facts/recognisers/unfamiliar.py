"""Recognises a program, or a use of one, that the catalogue lacks: by its verb, its options and what it is given."""

from attrs import evolve

from evidence_rules import paths
from evidence_rules.facts.catalogue import filetypes, names
from evidence_rules.facts.effects import Context, Effects, PlannedCheck
from evidence_rules.facts.files import is_project_part, looks_like_path
from evidence_rules.facts.model import Basis, Hidden, Origin, Write
from evidence_rules.facts.naming import kind_of_task, name_words, suggests_writing
from evidence_rules.facts.recognisers.checks import plan_check
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.recognisers.writes import write_to
from evidence_rules.facts.tools import Checker, Subcommand


def recognise_unfamiliar(invocation: Invocation, context: Context, *, is_own: bool = False) -> Effects:
    """Return its effects. It is taken not to write unless its arguments suggest that, and may be the project's own."""
    is_own = is_own or _is_the_projects(invocation, context)
    if not is_own and any(kind_of_task(word) == names.FORMATTING for word in invocation.operands[:1]):
        return Effects(side_effect="formats")
    if invocation.program.role == "service client":
        return Effects(check=_own_program(invocation, context) if is_own else _query(invocation, context))
    if is_own:
        if_shown = _writes_to_given_code(invocation, context)
        return Effects(writes_if_shown=if_shown, check=_own_program(invocation, context), side_effect="open")
    writes = _guessed_writes(invocation, context)
    hidden = None if writes else _possible_rewrite(invocation)
    return Effects(
        writes=tuple(writes),
        writes_if_shown=() if writes else _writes_to_given_code(invocation, context),
        check=_other_program(invocation, context, writes=bool(hidden or writes)),
        hidden=hidden,
        side_effect="open",
    )


def _is_the_projects(invocation: Invocation, context: Context) -> bool:
    wrappers = map(context.toolbox.program, invocation.command.wrappers)
    return invocation.name in context.names or any(wrapper.launches_project for wrapper in wrappers)


def _writes_to_given_code(invocation: Invocation, context: Context) -> tuple[Write, ...]:
    code = [word for word in invocation.operands[:20] if looks_like_path(word) and _is_code(word, context)]
    return tuple(write for path in code for write in write_to(invocation, context, path))


def _possible_rewrite(invocation: Invocation) -> Hidden | None:
    if not _may_rewrite_files(invocation):
        return None
    reason = f"{' '.join([invocation.name, *invocation.operands[:2]])[:60]} may have rewritten files"
    return Hidden(invocation.position, invocation.line, reason, "script", basis=Basis.GUESSED)


def checking_verb(invocation: Invocation, *, first_only: bool = False) -> tuple[str, str] | None:
    """Return the verb that names a check, as in `zq check` or `nix flake check`, and the kind that it names."""
    for word in invocation.operands[: 1 if first_only else 2]:
        if "/" in word or "." in word or word in invocation.doubtful or word in names.CLERICAL_VERBS:
            return None
        kind = kind_of_task(word) if len(word) < 30 and " " not in word else None
        if kind in names.STEP_KINDS or kind == names.GENERAL:
            return None if first_only and kind == names.GENERAL else (word, kind)
    return None


def _checking_name(invocation: Invocation) -> tuple[str, str] | None:
    """Return "" and the kind of check that the program's own name or an option suggests: `elm-test`, `--lint-only`."""
    for name in (invocation.name, *(option for option in invocation.options if len(option) > 5)):
        words = name_words(name)
        if words and (words[-1].endswith("lint") or words[0] == "lint"):
            return "", "lint"
        if words in (("test",), ("run", "tests")) or (
            name == invocation.name and words[-1:] in (("test",), ("tests",))
        ):
            return "", "test"
    return None


def _guessed_writes(invocation: Invocation, context: Context) -> list[Write]:
    """Return a write to each part of the project that it is given beside an option such as `-i` or `--rewrite`."""
    given = [word for word in invocation.operands[:20] if looks_like_path(word) and " " not in word]
    if not invocation.has(names.WRITING_OPTIONS):
        given = [word for word in given if invocation.has(names.SHORT_WRITING_OPTIONS) and _is_code(word, context)]
    output = invocation.value(("-o", "--output"))
    if output and paths.suffix(output) and _is_code(output, context):
        given.append(output)
    writes = [write for path in given for write in write_to(invocation, context, path)]
    return [evolve(write, basis=Basis.GUESSED) for write in writes]


def _is_code(path: str, context: Context) -> bool:
    file = context.workspace.file(paths.resolve(path, context.workspace.root), by_command=True)
    return file.role == "source" or (file.folder and is_project_part(paths.name(file.path)))


def _may_rewrite_files(invocation: Invocation) -> bool:
    verb = next((word for word in invocation.operands if word not in names.RUN_WORDS), "")
    names_files = any(looks_like_path(word) and " " not in word for word in invocation.operands[1:4])
    if invocation.has(names.WRITING_OPTIONS):
        return verb not in names.TRYING_WORDS
    if names_files or invocation.program.role == "task runner":
        return suggests_writing([verb])
    return not names.GENERATING.isdisjoint(name_words(verb[:40]))


def _own_program(invocation: Invocation, context: Context) -> PlannedCheck | None:
    """Return a run of what the project builds, which holds the changes only if it was built after them."""
    verb = invocation.operands[0] if invocation.operands else ""
    was_built = paths.resolve(invocation.argv[0], invocation.cwd) in context.products
    is_at_top = invocation.argv[0].count("/") == 1 and not was_built
    if ("/" in invocation.argv[0] and verb in names.STEP_KINDS) or (is_at_top and verb in ("check", "ci")):
        return _named_check(invocation, context, verb, kind_of_task(verb) or verb)  # a home-made task runner
    is_binary = not invocation.command.wrappers and invocation.program.role != "task runner"
    checker = Checker(invocation.name, "run", invocation.program.languages)
    subcommand = Subcommand("", prebuilt=is_binary and not filetypes.NATIVE.isdisjoint(context.languages))
    return plan_check(invocation, context, checker, [], subcommand=subcommand, basis=Basis.GUESSED)


def _other_program(invocation: Invocation, context: Context, writes: bool) -> PlannedCheck | None:
    program = invocation.program
    origin = Origin.TASK if program.role == "task runner" else Origin.COMMAND
    if found := checking_verb(invocation) or _checking_name(invocation):
        return _named_check(invocation, context, *found)
    tries = not writes and _tries_the_changes(invocation, context)
    if not tries and (inputs := _changed_inputs(invocation, context)):
        return _run_on(inputs, invocation, context, origin)
    if not names.CLERICAL_VERBS.isdisjoint(invocation.operands[:2]):
        return None
    is_related = tries or (not writes and origin is Origin.TASK and program.languages in context.languages)
    checker = Checker(invocation.name, "run", program.languages)  # an unfamiliar runner shows itself by its summary
    return plan_check(invocation, context, checker, [], origin=origin, basis=Basis.GUESSED, incidental=not is_related)


def _query(invocation: Invocation, context: Context) -> PlannedCheck | None:
    """Return the run of a service's client, whose output is whatever the server said and so has no summary."""
    is_given_a_folder = any("/" in word and "://" not in word for word in invocation.operands)
    tries = is_given_a_folder and _tries_the_changes(invocation, context)
    if not tries and (inputs := _changed_inputs(invocation, context)):
        return _run_on(inputs, invocation, context, Origin.REQUEST)
    checker = Checker(invocation.name, "run", invocation.program.languages, reports="none")
    return plan_check(
        invocation, context, checker, [], origin=Origin.REQUEST, basis=Basis.GUESSED, incidental=not tries
    )


def _run_on(inputs: list[str], invocation: Invocation, context: Context, origin: Origin) -> PlannedCheck | None:
    checker = Checker(invocation.name, "run", operands="files")
    return plan_check(invocation, context, checker, inputs, origin=origin, basis=Basis.GUESSED)


def _named_check(invocation: Invocation, context: Context, verb: str, kind: str) -> PlannedCheck | None:
    general = kind == names.GENERAL
    kinds = names.STEP_KINDS if general else (kind,)
    operands = invocation.operands[invocation.operands.index(verb) + 1 :] if verb else invocation.operands
    checker = Checker(f"{invocation.name} {verb}".strip(), kinds, invocation.program.languages, operands="tests")
    paths_only = [word for word in operands if looks_like_path(word)]
    return plan_check(invocation, context, checker, paths_only, basis=Basis.GUESSED, general=general)


def _changed_inputs(invocation: Invocation, context: Context) -> list[str]:
    """Return the changed files that it was given: to feed a schema to a database is to try it."""
    named = [*invocation.argv[1:20], *invocation.command.reads]
    given = [paths.resolve(word, invocation.cwd) for word in named if paths.suffix(word)]
    return [place for place in given if place in context.written and context.workspace.file(place).role == "support"]


def _tries_the_changes(invocation: Invocation, context: Context) -> bool:
    """Return True for a rehearsal such as `pulumi preview`, or for any tool where the changes are of no known language.

    Such files have tools of their own, so there is no telling that this one is beside the point.
    """
    if not context.projects:
        return False
    if not names.TRYING_WORDS.isdisjoint((*invocation.operands[:2], *invocation.options)):
        return True
    has_arguments = bool(invocation.argv[1:]) and not invocation.has(names.INFORMATIONAL_OPTIONS)
    return not context.languages and has_arguments and not invocation.command.is_filter
