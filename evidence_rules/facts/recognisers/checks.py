"""Works out a check's checkout and selection from its directory and its arguments."""

import shlex
from collections.abc import Iterator

from evidence_rules import paths
from evidence_rules.facts.catalogue import filetypes, names
from evidence_rules.facts.effects import Context, PlannedCheck
from evidence_rules.facts.files import File, looks_like_path
from evidence_rules.facts.model import Basis, Check, Checkout, Origin
from evidence_rules.facts.naming import name_words
from evidence_rules.facts.recognisers.invocation import Invocation
from evidence_rules.facts.selection import Selection
from evidence_rules.facts.tools import Checker, Subcommand
from evidence_rules.patterns import compiled


def plan_check(
    invocation: Invocation,
    context: Context,
    checker: Checker,
    operands: list[str],
    *,
    subcommand: Subcommand = Subcommand(""),
    origin: Origin = Origin.COMMAND,
    basis: Basis = Basis.DECLARED,
    incidental: bool = False,
    general: bool = False,
    script: File | None = None,
) -> PlannedCheck | None:
    """Return the check that the command makes, or None if it only describes itself. `checker.command` names it."""
    if _only_describes(invocation, checker):
        return None
    selection = _selection(invocation, context, checker, subcommand, operands, origin, script)
    built_at = _built_at(invocation, context, subcommand)
    if _shows_a_product(context, checker, selection) and context.last_run:
        built_at = context.last_run.position
        selection = selection._replace(files=())
    if (copied_at := _copied_at(invocation, context)) is not None:
        built_at, selection = copied_at, selection._replace(project=context.workspace.root)
    check = Check(
        position=invocation.position + 2,
        line=invocation.line,
        kinds=tuple(checker.kinds),
        command=shlex.join(invocation.command.typed),
        argv=tuple(invocation.argv),
        tool=checker.command,
        directory=context.workspace.relative(invocation.command.cwd),
        origin=origin,
        basis=basis,
        incidental=incidental,
        checkout=Checkout(_work_tree(invocation, context, origin, selection), built_at),
        selection=selection,
    )
    product = invocation.value(("-o", "--output"))
    return PlannedCheck(
        check=check,
        checker=checker,
        subcommand=subcommand,
        general=general,
        fixes=invocation.has(checker.fixes_with) or "fix" in name_words(checker.command),
        forgives=invocation.has(names.FORGIVING_OPTIONS.union(invocation.program.keeps_going.split())),
        spans_packages=any(_spans_packages(each) for each in _with_launchers(invocation)),
        product=paths.resolve(product, invocation.cwd) if product else None,
        other_projects=tuple(_other_projects(context, selection)),
    )


def _other_projects(context: Context, selection: Selection) -> Iterator[str]:
    if selection.files or not _is_package(selection.project):
        return
    for project in context.projects.values():
        if _is_package(project) and project != selection.project:
            yield "/".join(project.split("/")[-2:])


def _only_describes(invocation: Invocation, checker: Checker) -> bool:
    if invocation.has(invocation.program.dry_run.split()):
        return True
    return checker.kinds[0] != "run" and invocation.has(names.INFORMATIONAL_OPTIONS.difference(checker.only_with))


def _with_launchers(invocation: Invocation | None) -> Iterator[Invocation]:
    while invocation:
        yield invocation
        invocation = invocation.launcher


def _spans_packages(invocation: Invocation) -> bool:
    program = invocation.program
    return program.spans_packages or (bool(program.package_options) and invocation.has(names.EVERY_PACKAGE_OPTIONS))


def _shows_a_product(context: Context, checker: Checker, selection: Selection) -> bool:
    """Return True for a render or a parse of a file that the agent did not write, and so a run made."""
    return (
        checker.kinds[0] in ("render", "parse")
        and bool(selection.files)
        and context.written.isdisjoint(selection.files)
    )


def _built_at(invocation: Invocation, context: Context, subcommand: Subcommand) -> int | None:
    """Return a position before the changes that the program or image which it runs cannot hold."""
    since = None
    if invocation.command.in_image:
        since = context.unpacked_since
    elif (
        subcommand.prebuilt
        or invocation.has(names.PREBUILT_OPTIONS)
        or not names.PREBUILT_TASKS.isdisjoint(invocation.operands)
    ):
        since = context.unbuilt_since
    return None if since is None else since - 1


def _copied_at(invocation: Invocation, context: Context) -> int | None:
    """Return when the checkout was copied to where the command runs, unless the work itself went on there."""
    for copy, position in context.copies.items():
        is_workplace = any(paths.is_within(project, copy) for project in context.projects.values())
        if paths.is_within(invocation.cwd, copy) and not is_workplace:
            return position
    return None


def _work_tree(invocation: Invocation, context: Context, origin: Origin, selection: Selection) -> str:
    if invocation.command.elsewhere or origin in (Origin.REQUEST, Origin.CI):
        return ""
    named = invocation.locations([invocation.argv[0], *invocation.argv[1:20]])
    trees = {context.workspace.checkout(place) for place in (invocation.cwd, selection.project, *named)} - {""}
    return max(trees, key=len, default="")  # a command that names a linked work tree runs there


def _selection(
    invocation: Invocation,
    context: Context,
    checker: Checker,
    subcommand: Subcommand,
    operands: list[str],
    origin: Origin,
    script: File | None,
) -> Selection:
    selection = Selection(languages=tuple(checker.languages))
    if checker.operands == "files":
        selection = selection._replace(files=_files(invocation, context, checker, operands))
    if checker.kinds[0] == "test":
        selection = _with_tests(selection, invocation, checker, subcommand, operands)
    if origin is Origin.TASK and checker.kinds[0] == "test":
        suite = [word for word in name_words(checker.command) if word not in names.WHOLE_SUITE_WORDS]
        selection = selection._replace(suite=tuple(suite))
    if origin in (Origin.REQUEST, Origin.CI):
        return selection
    return selection._replace(project=_project(invocation, context, selection, script))


def _files(invocation: Invocation, context: Context, checker: Checker, operands: list[str]) -> tuple[str, ...]:
    files = [place for place in invocation.locations(operands) if "$" not in place]
    shows_live_page = any("://" in word for word in operands) and checker.kinds[0] == "render"
    is_what_changed = invocation.name in context.names
    if shows_live_page or is_what_changed or files == [invocation.cwd]:
        return ()
    return tuple(files)


def _with_tests(
    selection: Selection, invocation: Invocation, checker: Checker, subcommand: Subcommand, operands: list[str]
) -> Selection:
    """Return the selection with the tests that the arguments choose and leave out."""
    words = [word for word in operands if word not in names.RUN_WORDS and word != "discover"]
    words = words if checker.operands == "tests" else []
    filters, excluded = _filtering_options(invocation, checker, subcommand)
    return selection._replace(
        paths=tuple(_test_path(word) for word in words if looks_like_path(word)),
        names=(*(word for word in words if not looks_like_path(word) and word not in invocation.doubtful), *filters),
        excluded=tuple(excluded),
        sampled=invocation.has(names.SAMPLING_OPTIONS | names.REPEATING_OPTIONS),
    )


def _filtering_options(invocation: Invocation, checker: Checker, subcommand: Subcommand) -> tuple[list[str], list[str]]:
    """Return the values of the options that choose tests, and of those that leave tests out."""
    filters: list[str] = []
    excluded: list[str] = []
    package_options = invocation.program.package_options.split()
    for option, value in (*_options_from_environment(invocation), *invocation.given):
        if option in names.EXCLUDING_OPTIONS or option in subcommand.excluded_by.split():
            excluded.append(value or option)
        elif option in checker.narrowed_by or (option in names.CHOOSING_OPTIONS and option not in package_options):
            negation = compiled(r"\Anot |\A[!~]|!=|\(\?!").search(value)
            (excluded if negation else filters).append(value or option)
    return filters, excluded


def _test_path(word: str) -> str:
    """Return the tests that an operand chooses. A project file stands for its folder, as `./...` does."""
    path = paths.resolve(word.removesuffix("...") or ".")
    return paths.resolve("..", path) if paths.suffix(path) in filetypes.PROJECT_FILE_ENDINGS else path


def _options_from_environment(invocation: Invocation) -> Iterator[tuple[str, str]]:
    """Yield the options in a variable before the command, such as `PYTEST_ADDOPTS="-k slow"`."""
    for word in invocation.command.typed:
        name, equals, value = word.partition("=")
        if equals and name.isupper() and value.startswith("-"):
            for option, rest in compiled(r"(?:^| )(--?[\w-]+)[= ]?((?:(?! -).)*)").findall(value):
                yield option, rest.strip("'\"")


def _project(invocation: Invocation, context: Context, selection: Selection, script: File | None) -> str:
    workspace = context.workspace
    if invocation.command.elsewhere:
        return workspace.root  # the container's paths are not ours
    if script and workspace.is_scratch(invocation.cwd):
        return script.project if script.matters else workspace.root
    if packages := _chosen_packages(invocation):
        return _package(packages, invocation, context)
    manifest = paths.resolve(invocation.value(("--manifest-path",)) or ".", invocation.cwd)
    if not paths.is_within(manifest, workspace.root) and paths.suffix(manifest):
        return manifest.rpartition("/")[0]
    projects = {workspace.project(place) for place in invocation.locations(selection.paths)}
    if len(projects) == 1 and _is_package(project := projects.pop()):
        return project
    return workspace.project(invocation.cwd)


def _chosen_packages(invocation: Invocation) -> list[str]:
    """Return the packages of a workspace that a command is limited to."""
    if task_paths := [word for word in invocation.operands if word[0] == ":" and word.count(":") > 1]:
        return [word.split(":")[-2] for word in task_paths]  # as Gradle spells it
    if invocation.operands[:1] == ["workspace"]:
        return invocation.operands[1:2]  # as Yarn does
    return [
        value
        for each in _with_launchers(invocation)
        for option, value in each.given
        if option in each.program.package_options.split()
    ]


def _package(packages: list[str], invocation: Invocation, context: Context) -> str:
    """Return the folder of the chosen package of a workspace, or the whole checkout where that cannot be told."""
    workspace = context.workspace
    whole = workspace.checkout(invocation.cwd) or invocation.cwd
    name = paths.name(packages[0]).lower()
    if len(packages) > 1 or not name or "*" in name or "..." in name:
        return whole
    for guess in (name, *name_words(name)[-1:]):
        if context.projects.get(guess, whole) != whole:
            return context.projects[guess]
    # A name of one plain word is that of its folder. Any other may be given to any folder.
    changed = list(context.projects.values())
    if name.isalpha() and changed and all(map(_is_package, changed)):
        return paths.resolve(f"../{name}", changed[0])
    return whole


def _is_package(project: str) -> bool:
    return paths.name(project.rpartition("/")[0]) in filetypes.PROJECT_CONTAINERS
