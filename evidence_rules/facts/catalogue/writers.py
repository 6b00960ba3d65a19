"""Commands that change files. Pure formatters are left out on purpose: they make no check stale."""

from evidence_rules.facts.tools import Writer, rows_of

W = rows_of(Writer)

_NO_MERGE = r"(?i)already up.to.date|branch \S+ is up to date|could not read from remote|unable to access|cannot (?:pull|rebase)|would be overwritten"
_NO_SWITCH = r"Already on '|Updated 0 paths|would be overwritten|did not match any file"
_GLOBAL = "-g --global --dry-run --user --help"

# fmt: off
WRITERS = (
    *(W(name, "rest", only_with="-i --in-place") for name in ("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk")),
    W("sd", "rest"),
    *(W(name, "last", "copy") for name in ("cp", "copy", "copy-item", "install", "rsync", "ln", "xcopy")),
    *(W(name, "last", "move") for name in ("mv", "move", "move-item", "rename-item", "git mv")),
    *(W(name, "operands", "delete", unless="--cached")
      for name in ("rm", "unlink", "del", "remove-item", "trash", "rimraf", "git rm")),
    *(W(name, "operands", "create") for name in ("tee", "tee-object", "sponge", "truncate")),
    *(W(name, "first", "create") for name in ("set-content", "add-content", "out-file", "clear-content", "export-csv")),
    W("new-item", "first", "create", only_with="-value"),
    *(W(name, unless="--check --dry-run --stat --cached") for name in ("patch", "git apply", "apply_patch")),
    # These change the work tree, but are not the agent's own change.
    *(W(f"git {verb}", authored=False, unchanged=_NO_MERGE, unless="--help")
      for verb in ("merge", "pull", "rebase", "cherry-pick", "revert", "am")),
    *(W(f"git {verb}", "paths", authored=False, unchanged=_NO_SWITCH, unless="-b -B -c --staged -S --orphan")
      for verb in ("checkout", "switch", "restore")),
    W("git reset", authored=False, only_with="--hard --merge --keep"),
    W("git stash", authored=False, unchanged="No local changes to save", unless="list show drop clear"),
    W("git clean", "paths", authored=False, unless="-n --dry-run"),
    W("gh pr checkout", authored=False, unchanged=_NO_SWITCH),
    # Dependencies
    *(W(f"{manager} {verb}", "package.json", needs_operand=True, unless=_GLOBAL + " --no-save")
      for manager in ("npm", "pnpm", "yarn", "bun") for verb in ("add", "install", "i", "remove", "uninstall")),
    *(W(f"{manager} {verb}", "package.json", unless=_GLOBAL)
      for manager in ("npm", "pnpm", "yarn", "bun") for verb in ("update", "upgrade", "audit fix")),
    *(W(f"{manager} {verb}", "pyproject.toml", unless=_GLOBAL)
      for manager in ("uv", "poetry", "pdm") for verb in ("add", "remove", "update")),
    *(W(f"{manager} {verb}", "requirements.txt", needs_operand=True, authored=False, unless="--dry-run -e",
        unchanged=r"\A(?:Requirement already satisfied.*\n?)+\Z")
      for manager in ("pip", "pip3", "uv pip") for verb in ("install", "uninstall")),
    *(W(f"cargo {verb}", "Cargo.toml", unless="--dry-run") for verb in ("add", "remove", "update")),
    *(W(name, "go.mod") for name in ("go get", "go mod edit")),
    W("go mod tidy", "go.mod", authored=False, unless="-diff"),
    *(W(f"bundle {verb}", "Gemfile") for verb in ("add", "remove", "update")),
    *(W(f"composer {verb}", "composer.json") for verb in ("require", "remove", "update")),
    *(W(f"dotnet {verb}", "project.csproj") for verb in ("add", "remove")),
    *(W(f"{sdk} pub add", "pubspec.yaml") for sdk in ("dart", "flutter")),
    W("mix deps.update", "mix.lock"),
    # Generators, and fixers that report nothing
    *(W(name, language="go") for name in ("go generate", "go fix", "sqlc generate")),
    *(W(name, language="python") for name in ("autoflake", "pyupgrade", "2to3", "manage.py makemigrations", "alembic revision")),
    *(W(name, language="ruby") for name in ("rails generate", "rails g")),
    *(W(name, language="js") for name in ("jscodeshift", "ng generate", "shadcn add")),
    W("cargo fix", language="rust"),
    W("dart fix", language="dart", only_with="--apply"),
    *(W(name) for name in ("protoc", "buf generate")),
)
# fmt: on
