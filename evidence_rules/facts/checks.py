"""Works out what a check covers from its directory and arguments."""

from evidence_rules import paths
from evidence_rules.facts.arguments import Arguments, name_words, quote
from evidence_rules.facts.catalogue import filetypes, programs
from evidence_rules.facts.files import File, looks_like_path
from evidence_rules.facts.intent import Context, Intent
from evidence_rules.facts.model import Check
from evidence_rules.facts.tools import Checker


def add_check(
    intent: Intent,
    context: Context,
    checker: Checker,
    arguments: Arguments,
    operands: list[str],
    *,
    task: bool = False,
    incidental: bool = False,
    scope: str | None = None,
    script: File | None = None,
) -> None:
    if checker.kinds[0] != "run" and arguments.has(programs.INFORMATIONAL.difference(checker.only_with)):
        return
    files: list[str] = []
    selection: list[str] = []
    narrowed = any(option.partition(":")[0] in checker.narrowed_by for option in arguments.options)
    if checker.operands == "files":
        files = [place for place in arguments.locations(operands) if "$" not in place]
    elif checker.operands == "tests":
        selection = [word for word in operands if looks_like_path(word) or word not in arguments.doubtful]
        selection = [word for word in selection if word not in programs.RUN_WORDS and word != "discover"]
        narrowed = narrowed or any(
            paths.suffix(word.partition("::")[0]) or not looks_like_path(word) for word in selection
        )
    if narrowed:
        selection += [
            arguments.options[option] or option for option in checker.narrowed_by if option in arguments.options
        ]
    position = intent.position + 2
    if checker.kinds[0] in ("render", "parse") and context.written.isdisjoint(files):
        if any("://" in word and not word.startswith("file:") for word in operands):
            files = []  # it shows a live page, and any file named is where the picture goes
        elif files and context.last_run:
            files, position = [], context.last_run.position + 1  # a product shows the project as it was when made
    if files == [arguments.cwd] or arguments.program in context.names:  # or the tool is itself what changed
        files = []
    intent.checker = checker
    intent.fixes = arguments.has(checker.fixes_with)
    intent.check = Check(
        position,
        intent.line,
        tuple(checker.kinds),
        quote(intent.command.typed),
        tuple(arguments.argv),
        checker.command,
        context.workspace.relative(intent.command.cwd),
        scope or _scope(intent, context, arguments, selection, script),
        tuple(checker.languages),
        tuple(files),
        tuple(selection),
        narrowed,
        task=task or checker.kinds[0] == "hooks" or checker.reports == ("hooks",),
        incidental=incidental,
    )
    if not {"build", "types", "any"}.isdisjoint(checker.kinds):
        context.unbuilt = False
    if product := arguments.value(("-o", "--output")):
        context.products.add(paths.resolve(product, arguments.cwd))
    if checker.kinds[0] in ("run", "build") and not incidental:
        context.last_run = intent.check
    if not {"run", "test", "render"}.isdisjoint(checker.kinds):
        context.last_producer = intent.check


def _scope(intent: Intent, context: Context, arguments: Arguments, selection: list[str], script: File | None) -> str:
    workspace, cwd = context.workspace, arguments.cwd
    if intent.command.elsewhere:
        return workspace.root  # the container's paths are not ours
    if script and workspace.is_scratch(cwd):
        return script.project if script.matters else workspace.root
    package = arguments.value(programs.PACKAGE_OPTIONS) if arguments.program != "pytest" else None
    if package and sum(word.partition("=")[0] in programs.PACKAGE_OPTIONS for word in arguments.argv) == 1:
        name = paths.name(package).lower()
        for guess in (name, *name_words(package)[-1:]):
            if context.projects.get(guess, workspace.root) != workspace.root:
                return context.projects[guess]
        if name in programs.FOLDER_NAMED and workspace.root not in context.projects.values():
            return next((paths.resolve(f"../{name}", place) for place in context.projects.values()), cwd)
    projects = {workspace.project(place) for place in arguments.locations(selection)}
    if len(projects) == 1:
        *_, container, _ = ("//" + (project := projects.pop())).split("/")
        if container in filetypes.PROJECT_CONTAINERS:
            return project
    return workspace.project(cwd)
