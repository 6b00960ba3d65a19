"""Programs that only read, interpreters, task runners, and how their arguments are laid out."""

READERS = frozenset(
    """: . [ test true false echo printf cd pushd popd pwd set unset export source exit return wait sleep read trap
    cat head tail less more nl wc sort uniq cut tr column diff cmp comm grep egrep rg ag find fd ls tree stat file du df
    which type command whoami id date env printenv uname hostname basename dirname realpath readlink seq jq xxd od
    hexdump strings base64 shasum sha256sum md5sum mkdir rmdir touch chmod chown mktemp ps pgrep kill pkill killall lsof
    ss netstat open code pbcopy clear disown break continue tac bat paste fold sed awk dir where findstr sls gc gci
    get-content get-childitem get-item get-process get-command get-location get-date select-string select-object select
    where-object foreach-object sort-object measure-object format-table format-list out-string out-null out-host
    write-output write-host test-path resolve-path set-location push-location pop-location start-sleep stop-process
    convertfrom-json convertto-json""".split()
)
# Readers that do more when an argument starts like this.
READERS_UNLESS = {
    "sed": ("-i", "--in-place", "-Ei", "-ri", "-ni"),
    "awk": ("-i",),
    "find": ("-exec", "-delete"),
    "jq": ("empty",),
}
FORMATTERS = frozenset(
    """black isort prettier gofmt gofumpt goimports rustfmt clang-format shfmt stylua swiftformat yapf
    autopep8 dprint taplo pint ruff biome""".split()
)
UTILITY_MODULES = frozenset("venv ensurepip site timeit pydoc http zipfile base64 platform ipykernel".split())
# Familiar programs whose other uses neither check nor change the project.
HOUSEKEEPERS = frozenset(
    """git gh glab npm pnpm yarn bun pip pip3 uv poetry cargo go dotnet docker docker-compose kubectl brew apt apt-get
    mise tmux tar zip unzip gzip scp ssh bundle gem composer rustup nvm conda new-item""".split()
)
READING_SUBCOMMANDS = frozenset(
    "status diff log show rev-parse ls-files grep blame branch remote ls-tree merge-base rev-list config".split()
)
LOG_READERS = frozenset("cat tail head grep rg sed get-content gc type select-string".split())
# When a chain of commands fails, it is not one of these.
INFALLIBLE = frozenset(": true echo printf cd pushd set export source . sleep mkdir pwd date tail head tee".split())
# Filters that let an error message through.
FAITHFUL_FILTERS = frozenset(
    "tail head cat tee sort uniq tr cut select-object select out-string out-host tee-object".split()
)
SEARCH_FILTERS = frozenset("grep egrep rg select-string sls findstr".split())
HTTP_CLIENTS = frozenset("curl wget http httpie xh grpcurl invoke-webrequest invoke-restmethod iwr irm".split())
SERVICE_CLIENTS = frozenset(["psql", "mysql", "sqlite3", "redis-cli", "mongosh", "systemctl", "service", "nc", "dig", "ping",
    "docker ps", "docker logs", "docker compose", "docker-compose", "kubectl get", "kubectl apply", "kubectl rollout"])  # fmt: skip
# These exit zero whatever the server answered.
INDIFFERENT = frozenset("curl psql mysql sqlite3 redis-cli mongosh".split())
# With such a verb, an unfamiliar program only displays or files things.
CLERICAL = frozenset(
    "show view capture log logs status list get print read comment comments search send close create update add".split()
)
# Names that a package has only where its folder has them too.
FOLDER_NAMED = frozenset("api web server client frontend backend ui app admin mobile docs worker shared".split())
DRY_RUN = {"make": ("-n", "-q"), "ninja": ("-n",), "just": ("-n",), "gradle": ("-m",), "gradlew": ("-m",)}
LOCAL_HOST = r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|\.local\b|^:\d|^\$"

# fmt: off
# interpreter -> its language, and its options that take the program itself
INTERPRETERS = {
    "python": ("python", "-c"),
    **dict.fromkeys(("node", "tsx", "ts-node", "vite-node", "bun", "deno"), ("js", "-e --eval -p --print")),
    "ruby": ("ruby", "-e"), "php": ("php", "-r"), "perl": ("perl", "-e -E"), "lua": ("lua", "-e"),
    "rscript": ("r", "-e"), "julia": ("julia", "-e"), "elixir": ("elixir", "-e"), "java": ("jvm", ""),
    **dict.fromkeys(("bash", "sh", "zsh", "pwsh", "powershell"), ("shell", "")),
}

# task runner -> the languages that it sees (none means all), and the task that it runs when given none
TASK_RUNNERS = {
    **dict.fromkeys(("npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "lerna", "gulp", "grunt"), ("js", "")),
    **dict.fromkeys(("make", "gmake", "ninja"), ("", "build")),
    **dict.fromkeys(("just", "task", "mise", "mage", "bazel", "moon"), ("", "")),
    **dict.fromkeys(("poe", "invoke", "hatch", "pixi", "pdm"), ("python", "")),
    **dict.fromkeys(("mvn", "mvnw", "gradle", "gradlew", "sbt", "lein", "ant"), ("jvm", "")),
    "rake": ("ruby", "test"), "composer": ("php", ""), "mix": ("elixir", ""), "xcodebuild": ("swift c", "build"),
}
# Their builds compile, and so check types.
COMPILING_RUNNERS = frozenset("make gmake ninja bazel mvn mvnw gradle gradlew sbt ant xcodebuild".split())
# Their own subcommands, which are no tasks of the project.
BUILT_IN_TASKS = frozenset("""ci install i add remove view info ls list why outdated audit config init create link pack
    publish version whoami exec x pm cache store trust use tasks help""".split())
PACKAGE_MANAGERS = frozenset("npm pnpm yarn bun deno mise composer pdm pixi".split())
RUN_WORDS = frozenset("run run-script run-many task".split())

# A word in the name of a task, script or job -> the kinds of check it suggests. The first row that matches wins.
TASK_WORDS = (
    ("fmt format prettier clean watch help deps dependency dependencies logs down stop setup", ""),
    ("typecheck typechecks typing types type tsc mypy pyright", "types"),
    ("lint linter lints eslint biome ruff clippy vet rubocop checkstyle ktlint detekt spotless analyze style", "lint"),
    ("test tests t spec specs pytest jest vitest unittest e2e unit integration smoke coverage cov", "test"),
    ("build compile assemble bundle package dist", "build"),
    ("check checks ci verify validate all qa precommit preflight", "any"),
    ("dev start serve server preview run demo", "run"),
)

# Options that take a value: those of every program, then each one's own.
VALUED = frozenset("""--config --output --format --reporter --project --cwd --prefix --dir --directory --filter --timeout
    --ignore --exclude --target --package --manifest-path --features --workspace --grep --spec --name --example --only
    --testNamePattern --test-name-pattern --testPathPattern --deselect --cov --cov-report --junitxml --select --ext
    --max-warnings --repo --json --jq --import --require --loader --outfile --outdir -o -C""".split())
OWN_VALUED = {
    "git": "-c -m -F", "gh": "-R -q", "pytest": "-k -m -p -n -c -W --tb --maxfail --rootdir", "unittest": "-k -s -p -t",
    "go": "-run -skip -tags -timeout -count -p -coverprofile -ldflags -bench", "cargo": "-p -j -E -F --test --bin",
    "npm": "-w", "pnpm": "-F", "make": "-f -j", "just": "-f -d", "mvn": "-pl -f -P", "mvnw": "-pl -f -P",
    "gradle": "-x -p --tests", "gradlew": "-x -p --tests", "xcodebuild": "-scheme -project -workspace -destination -configuration -sdk",
    "jest": "-t -c", "vitest": "-t -c", "bun": "-t -e", "mocha": "-g -r", "playwright": "-g -c", "rspec": "-e", "rails": "-n",
    "eslint": "-c", "ctest": "-R -j", "python": "-c -m -W -X", "node": "-e -p -r", "tsx": "-e", "java": "-cp -classpath",
    "sed": "-e -f", "gsed": "-e -f", "perl": "-e -E", "ruby": "-e -I -r", "truncate": "-s", "install": "-m", "docker": "-f", "docker-compose": "-f",
    "pip": "-r", "pwsh": "-ExecutionPolicy -ep", "powershell": "-ExecutionPolicy -ep", "rsvg-convert": "-w -h -b -f", "curl": "-H -d -X -w -u -m",
}
# fmt: on
DIRECTORY_OPTIONS = ("-C", "--cwd", "--prefix", "--dir", "--directory")
PACKAGE_OPTIONS = ("--filter", "-F", "-w", "--workspace", "-pl")
NARROWING_OPTIONS = "-t -k -g --grep --testNamePattern --tests -Dtest -only-testing -run"
# With one of these, a check asks for more, so a run without it does not back a claim that names it.
DEMANDING_OPTIONS = frozenset("""-race -tags -bench --release --all-features --features --all-targets --workspace --strict
    --ignored --target -D --cov-fail-under --max-warnings""".split())  # fmt: skip
# With one of these, a checker only describes itself or what it would do.
INFORMATIONAL = frozenset("--version --help -h --collect-only --co --list --listTests -list --dry-run --init".split())
# Delegated work that only reads: by the subagent's type, or by how its task begins.
READING_ROLES = r"(?i)explor|plan(?:ner)?$|review|research|analy[sz]|locat|finder|search|guide|read|audit|critic"
READING_TASKS = (
    r"(?i)\A\W*(?:\w+ )?(?:explore|review|research|read|find|search|locate|analy[sz]e|investigate|inspect|audit|summari[sz]e)\b"
    r"(?![^\n]*\b(?:and|then) (?:fix|update|implement|apply))|read-only|do not (?:edit|modify|change) (?:any )?(?:files|code)"
)

# Words and options which suggest that a script or an unfamiliar program generates or rewrites files.
GENERATING = frozenset("gen generate generator codegen regen regenerate scaffold rewrite fix refactor codemod".split())
# These do so only in the name of a script or task, or beside a path: a tracker's `update` touches no file.
ALTERING = frozenset("patch replace rename bump update upgrade apply sync migrate convert transform inject".split())
NOT_FILES = frozenset("db database prisma manage artisan".split())
WRITING_OPTIONS = frozenset("--write --fix --in-place --inplace --overwrite --apply".split())
# Wrappers under which an unfamiliar program is likely to be the project's own.
PROJECT_LAUNCHERS = frozenset("uv poetry pdm pipenv bundle".split())
