"""What the words in a name suggest, whatever the program: in a task, a script, a verb, an option or a tool."""

# fmt: off
STEP_KINDS = ("test", "lint", "types", "build")  # the kinds of check that a task's steps may be
GENERAL = "general"  # a task such as `check`, which may be of any kinds
FORMATTING = "formatting"
CHORE = "chore"

# What a name with one of these words is. The first row that matches wins.
TASK_WORDS = (
    (FORMATTING, "fmt format prettier"),
    (CHORE, "clean watch help deps dependency dependencies logs down stop setup install"),
    ("types", "typecheck typechecks typing types type tsc mypy pyright"),
    ("lint", "lint linter lints eslint biome ruff flake clippy vet rubocop checkstyle ktlint detekt spotless analyze style"),
    ("test", "test tests t spec specs pytest jest vitest phpunit rspec unittest e2e unit integration smoke coverage cov"),
    ("build", "build compile assemble bundle package dist"),
    (GENERAL, "check checks ci verify validate all qa precommit preflight"),
    ("run", "dev start serve server preview run demo bench benchmark"),
)
COMPILING_WORDS = frozenset(["compile", "classes"])
# Words in a test task's name that do not set it apart from the whole suite.
WHOLE_SUITE_WORDS = frozenset("test tests t spec specs run all ci coverage cov check verify once py sh".split())
# Suites that are not run by each other's commands.
SUITES = (("unit",), ("integration", "integ"), ("e2e", "end-to-end", "playwright", "cypress"))
RUNNERS_OF_SUITES = frozenset("playwright cypress jest vitest mocha pytest rspec phpunit cucumber".split())
RUN_WORDS = frozenset("run run-script run-many task affected".split())
# With such a verb or option, an unfamiliar program tries the project without being a test.
TRYING_WORDS = frozenset("preview plan synth template render simulate execute eval --dry-run --check --syntax-check --validate --check-only".split())
# With such a verb, it only displays or files things.
CLERICAL_VERBS = frozenset("show view capture log logs status list get print read comment comments search send close create update add version help init install login info config doctor whoami".split())

# Words which suggest that a script or an unfamiliar program generates or rewrites files...
GENERATING = frozenset("gen generate generator codegen regen regenerate scaffold rewrite fix refactor codemod".split())
# ...and those that do so only in the name of a script or task, or beside a path: a tracker's `update` touches no file.
ALTERING = frozenset("patch replace rename bump update upgrade apply sync migrate convert transform inject".split())
COPYING_PROGRAMS = frozenset("cp rsync git".split())
NOT_FILES = frozenset("db database prisma manage artisan".split())
WRITING_OPTIONS = frozenset("--write --fix --in-place -in-place --inplace --overwrite --apply --rewrite --update-all".split())
# These suggest it only beside a source file or folder.
SHORT_WRITING_OPTIONS = frozenset("-i -w -U".split())

# Options that mean the same to every program.
VALUED_OPTIONS = frozenset("""--config --output --format --reporter --project --cwd --prefix --dir --directory --timeout --target
    --package --manifest-path --features --workspace --cov --cov-report --junitxml --select --ext --max-warnings --repo
    --json --jq --import --require --loader --outfile --outdir --test-dir --shard --eval -o -C""".split())
DIRECTORY_OPTIONS = ("-C", "--cwd", "--prefix", "--dir", "--directory", "-chdir")
EVERY_PACKAGE_OPTIONS = frozenset("-r --recursive --workspaces -ws --all".split())
CHOOSING_OPTIONS = frozenset("""--filter --grep --fgrep --name --example --only --spec --tests --testNamePattern --test-name-pattern
    --testPathPattern --focus --match --tag --tags --group --gtest_filter --testsuite -Dtest -Dgroups -only-testing""".split())
SHORT_CHOOSING_OPTIONS = frozenset("-t -k -g -run".split())  # as a task passes them on
EXCLUDING_OPTIONS = frozenset("""--ignore --ignore-glob --deselect --exclude --exclude-group --exclude-tag --exclude-tags --exclude-regex
    --skip --skip-tags --test-skip-pattern --testPathIgnorePatterns --grep-invert --exclude-pattern -skip -skip-testing
    -DexcludedGroups""".split())
SAMPLING_OPTIONS = frozenset("--shard --partition --changed --onlyChanged --only-changed --changedSince --findRelatedTests -short".split())
REPEATING_OPTIONS = frozenset("--lf --last-failed --only-failures --onlyFailures --failed --rerun-failed".split())
OPTIONAL_TASK_OPTIONS = frozenset(["--if-present"])  # a task that does not exist succeeds in silence
PREBUILT_TASKS = frozenset(["test-without-building"])
PREBUILT_OPTIONS = frozenset("--no-build --skip-build --no-rebuild --no-compile".split())
FORGIVING_OPTIONS = frozenset("--exit-zero --ignore-errors --no-fail --ignore-failures --no-exit-code --soft-fail --issues-exit-code".split())
# With one of these, a check asks for more, so a run without it does not back a claim that names it.
DEMANDING_OPTIONS = frozenset("""-race -tags -bench --release --all-features --features --all-targets --workspace --strict
    --ignored --target -D --cov-fail-under --max-warnings""".split())
# With one of these, a checker only describes itself or what it would do.
INFORMATIONAL_OPTIONS = frozenset("""--version --help -h --collect-only --co --list --listTests --list-tests -list --dry-run --init
    --showConfig --show-config --print-config --listFilesOnly --setup-plan --fixtures --show-settings --show-files""".split())
# With one of these, any program does none of its work.
IDLE_OPTIONS = INFORMATIONAL_OPTIONS.difference(("-h", "--version", "--init")).union(("--plan", "--pretend", "--dryrun"))
# With one of these, a command that commits, pushes or deploys does not.
REHEARSING_OPTIONS = frozenset("--dry-run --help --abort --no-commit --check --syntax-check".split())
QUIET_OPTIONS = frozenset("-q --quiet -qm -qam".split())
LOCAL_HOST = r"localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|\.local\b|^:\d|^\$"

# Tools other than the shell, by the words in their names and in the names of their arguments.
READING_TOOL_WORDS = frozenset("get read list find search view show query fetch describe grep glob open lookup inspect stat ask".split())
WRITING_TOOL_WORDS = frozenset("write put save create edit replace insert append patch modify update rename apply delete remove move push refactor".split())
DIAGNOSING_TOOL_WORDS = frozenset("diagnostics diagnostic problems errors lints".split())
NOT_PROJECT_TOOL_WORDS = frozenset("memory memories note notes todo issue comment review message directory folder".split())
PATH_KEY_WORDS = frozenset("path paths file files filename filepath".split())
CONTENT_KEY_WORDS = frozenset("content contents body code text source patch diff data new replacement edits".split())

# A message that says that something was fixed, and one that speaks of the tests themselves.
FIXED = r"(?i)\bfix(?:ed|es)\b|\bcorrect(?:ed|ion)|behoben|corrig|исправ|修正|修复|수정"
PULL_REQUEST = r"\b(?:PR|pull request) #?(\d+)"
BEFORE_AN_EDIT = r"(?i)\bpassed before (?:\w+ ){1,2}(?:edit|change|tweak)\b(?!.*\bafter)"
TESTS_PASS = r"(?i)\b(?:tests?|specs?|suite)(?: \w+){0,2} (?:pass|green)"
TEST_TALK = r"(?i)test|spec\b|expect|assert|fixture|mock|stub|snapshot|golden|flak|prueba|тест|テスト|测试|테스트"

# Subagents, by their type, their task and their report.
READING_ROLES = r"(?i)explor|plan(?:ner)?$|review|research|analy[sz]|locat|finder|search|guide|read|audit|critic|advis|architect$|oracle"
READING_TASKS = (
    r"(?i)\b(?:explor|review|research|read\b|find|search|locat|analy[sz]|investigat|inspect|audit|summari[sz]|assess|critiqu|"
    r"evaluat|compar|survey|trac[ei]|understand|explain|identif|look|check|verif|plan\b|design\b|revis[aeã]|prüf|untersuch|examin)"
    r"|調査|レビュー|確認|分析|审查|调研|检查|검토|조사|분석|리뷰|исследу|изучи|ревью|проанализ"
)
FORBIDS_CHANGES = (
    r"(?i)read-only|(?:do not|don't|never|must not) (?:edit|modify|change|write|make)(?: or \w+)? (?:to )?(?:any(?:thing| \w+)|files|code|changes|edits)"
    r"(?! (?:other|else|outside|except|beyond|that|in|under)\b)|research only|no (?:code )?(?:edits|changes) (?:needed|allowed)"
)
CHANGING_TASKS = (
    r"(?i)(?:^\W*(?:\w+ \d+\W+)?|\b(?:and|then|to|please|are) )(?:implement|fix|add|refactor|port|migrat|renam|rewrit|writ|updat|creat|remov|"
    r"delet|replac|appl|chang|convert|wir|mak|edit|modif|corrig|behebe?)(?:e|y|ing|ar?|ir)?\b"
    r"|実装|修正して|实现|修复|구현|수정해|реализу|исправь"
)
# A brief that opens by asking for one file, which the group names.
ASKS_FOR_A_FILE = r"(?i)\A\W*(?:create|write|generate|draft|produce|save)\b[^\n]{0,120}?\b(?:at|as|into|(?:it|file) to):? +`?([^\s`]+\.\w+)"
REPORTS_CHANGES = (
    r"(?i)(?:^\W*|\bI(?:'ve| have)? (?:also )?|\band )(?:implemented|fixed|added|refactored|ported|migrated|renamed|rewrote|wrote|updated|"
    r"created|removed|deleted|replaced|applied|changed|converted|edited|modified|patched)\b|\bfiles? (?:changed|modified|created)\b|\bchanges made\b"
    r"|実装しました|修正しました|已(?:修改|实现|修复)|수정했|구현했|исправил|реализовал"
)
REPORTS_NO_CHANGES_AT_ALL = r"(?i)(?:^\W*|[.,;] )(?:no (?:files|edits|changes) (?:were |have been )?(?:changed|modified|made)|I (?:have )?made no (?:changes|edits))(?: on disk| yet)?(?:[.,;]|$)"
REPORTS_NO_CHANGES = r"(?i)\bno (?:files?|code|source|edits|changes)\b.{0,30}\b(?:changed|modified|made|edited|touched)\b|\b(?:made no|did not (?:make any|change|modify|edit))\b"
# fmt: on
