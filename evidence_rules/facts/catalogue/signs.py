"""What output says apart from a runner's summary. Phrases are searched for as they stand, where a line ends in \\n."""

# fmt: off
# The command never got to check anything. These are matched in lower case.
NEVER_STARTED = (
    "command not found", ": not found\n", "\" not found\n", "\" not found.", "] error 127", "is not recognized as", "failed to spawn", "can't open file",
    "no module named pytest", "no module named mypy", "no module named ruff", "no module named flake8",
    "missing script", "script not found", "does not contain recipe", "no task named", "error no task",
    "unrecognized argument", "unrecognized option", "unrecognized subcommand", "unknown flag", "unknown option",
    "unknown command", "unknown argument", "unexpected argument", "no such command", "flag provided but",
    "could not determine executable", "directory not found", "no matches found", "does not contain main module",
    "could not find `cargo.toml`", "could not read package.json", "couldn't find an eslint", "couldn't find a config",
    "permission denied", "operation not permitted", "read-only file system", " eperm",
    "cannot connect to the docker daemon", "could not resolve host", "enotfound", "eai_again",
    "start directory is not importable", "ruff failed", "ty failed\n", "missing target module", "fatal configuration error",
    "configerror:", "does not appear to be a python project", "missing dependency", "startup error", "could not load reporter",
    "bad option", "invalid option", "preload not found", "was not able to start", "all of the compiler options at",
    "cannot start chrome", "go.mod requires go", "did not match any packages", "no cabal.project file", "(loaderror)",
    "is not installed", "cannot find project", "no makefile found", "outside a workspace", "cannot open file",
)
NOT_FOUND_HINTS = ("o such file", "o rule to", " found", "not exist")
NOT_FOUND = r"(?i)^\S{0,200}(?:sh|env|\(eval\)):.{1,200}no such file or directory|^.{0,30}\b(?:task|script|command|recipe|target|plugin) \S{1,60} (?:could not be found|not found|does not exist)|^.{0,30}no rule to make target \S{1,200} +Stop\."
# Trouble, in the output of something that has no summary.
TROUBLE = (
    "Traceback (most recent", "Error:", "Error\n", "Exception:", "Exception\n", "Exception in thread", "error:", "error[",
    "ERROR:", "fatal:", "FATAL:", "panic:", "panicked at", "FAILED", "FAIL:", "FAIL ", "FAIL]", "FAIL\n", "Segmentation fault",
    "EADDRINUSE", "Connection refused", "Failed to connect", "Internal Server Error", "curl: (", "HTTP/1.1 5", "HTTP/2 5",
    "[rejected]", "npm error code", "npm ERR! code",
)
# A server's ready line, in lower case.
READY = (
    "listening on", "listening at", "running on", "running at", "ready in", "ready on", "server started", "server running",
    "server is running", "server ready", "local: ", "startup complete", "serving http", "serving on", "serving at",
    "development server at", "started on port", "successfully started",
)
# fmt: on

# Languages whose runners print a summary for each package, so that the last says nothing of the others.
SUMMARISED_IN_PARTS = ("go", "rust", "swift", "jvm", "dotnet")
# What a monorepo's runner puts before each line of a package's tests: `web:test: `, `apps/web test: `.
PACKAGE_PREFIX = r"^(?:[\w@/.-]+:|[\w@.-]+/[\w/.-]+ )test(?::[\w-]+)?: ?"
BANNERS = ("> ", "$ ", "yarn run ", "Done in ", "Shell cwd")
# How task runners and hook managers announce each step: as a command, or by name beside a tick.
ECHOED_COMMAND = r"^(?:\S{1,60} ){0,2}[$>+] ([\w./].{0,300})$"
PACKAGE_BANNER = r"[\w@/.-]+@\S* [\w:.-]+(?: \S+)?$|[\w:.-]*(?:test|lint|check|build)[\w:.-]*$"
BANNER_AND_SCRIPT = r"\s*> [\w@/.-]+@\S* .*\n> (.*)"
STATUS_FORCED = r"(?:\|\||;) *(?:true|:|exit 0|echo\b[^;&|]*) *$"
# How tox and nox close, with a line for each environment.
ENVIRONMENT_PASSED = r"^(?:  |nox > \* )([\w.-]{1,40}): (?:OK\b|commands succeeded|success\b)"
STEP_PASSED = r"^(\w.{0,70}?)\.{3,}Passed$|^\W{0,4}(?:✔️?|✓|✅|COMPLETED\]|SUCCESS\]) +(\w.{0,60})$"

# What the arguments of a search in a pipeline say that it lets through, or drops.
SEARCH_FOR_PASSES = r"\bok\b|PASS|Passed!|\bpassing\b| -\w?[vo]"
SEARCH_FOR_PART_OF_SUMMARY = r" -[a-zA-Z]*o[a-zA-Z]* |\bpassing\b"
NAMES_ERRORS = r"error|fail|cannot |no such |\bts\d{4}"
BARE_FAILING_STATUS = r"\A\s*[05]\d\d$"

# A hook that only reformatted, which makes no check stale.
FORMATTING_HOOK = (
    r"^- hook id: \S*(?:format|fmt|black|prettier|isort|whitespace|end-of-file|line-ending)\S*\n(?:- .*\n?)+"
)
# What a fixer prints when it changed nothing, and when it did.
FIXING_HINTS = ("Fixed", " fixed", " corrected", "were modified")
NOTHING_FIXED = r"No fixes applied|All checks passed!|no offenses detected|Found \d+ errors?\.$"
SOMETHING_FIXED = (
    r"Fixed [1-9]\d* files?|\([1-9]\d* fixed|[1-9]\d* offenses? corrected|files were modified by this hook"
)
# What version control prints, for when a pipe has taken its exit status.
ACT_SUCCEEDED = {
    "committed": r"^\[[^\]\n]{1,200} [0-9a-f]{7,40}\] ",
    "pushed": r"^ {1,3}[+*]? ?(?:[0-9a-f]{7,40}\.\.|\[new (?:branch|tag)).* -> |^Everything up-to-date",
    "merged": r"^Fast-forward|^Merge made by|[Mm]erged pull request|was already merged",
}
ACT_FAILED = {
    "committed": r"^(?:nothing|no changes) (?:added )?to commit",
    "pushed": r"^ ! \[(?:remote )?rejected\]|^error: failed to push",
    "merged": r"^Automatic merge failed|is not mergeable",
}
# The arguments with which a CI client's exit status is that of the jobs.
STATUS_SPEAKS_FOR_CI = frozenset(["checks", "--exit-status"])
SHOWS_A_JOBS_LOG = frozenset(["--log", "--log-failed"])
CI_JOB = r"(?i)^.{0,120}?\b(?:(?P<failed>failure|timed_out)|(?P<pending>in_progress|queued|pending)|(?P<passed>success))\b.{0,120}$"
# Summaries of builds that also check types.
TYPE_CHECKING_BUILDS = ("(Static)", "(Dynamic)", "First Load JS", "Compiled successfully")
REJECTED_SYNTAX = ("syntax error", "unexpected EOF", "unmatched", "parse error", "ParserError")

# The shapes of output that no format in the catalogue describes.
# fmt: off
# What a word beside a number counts, by how it starts.
COUNT_WORDS = (
    ("failed", ("fail", "broken", "falh", "fallid", "fallo", "fallit", "échec", "échou", "fehlgeschlagen", "mislukt", "провал", "неудач", "失败", "失敗", "실패")),
    ("expected", ("known", "expected", "warn", "aviso", "avertissement", "警告", "경고")),
    ("errors", ("exception", "error", "erro", "erreur", "fehler", "fout", "błęd", "ошиб", "错误", "エラー", "오류")),
    ("skipped", ("skip", "ignor", "pending", "incomplete", "omitid", "übersprungen", "пропущ", "跳过", "スキップ", "건너")),
    ("passed", ("pass", "ok", "succe", "sucess", "aprovad", "superad", "superat", "réussi", "bestanden", "erfolgreich", "geslaagd", "пройд", "успеш", "通过", "成功", "合格", "통과", "성공")),
    ("total", ("test", "total", "example", "spec", "case", "check", "scenario", "gesamt", "всего")),
)
_WORD = r"([^\W\d_]{2,24})"
FRACTION_PASSED = r"(?<![\w/.])(\d{1,6}) ?(?:/|of|out of) ?(\d{1,6})(?: [a-z]+){0,3}\)? (?:pass|ok\b|succe)[a-z]*"
PASSED_FRACTION = r"\b(?:pass(?:ed)?|ok):? ?(\d{1,6}) ?/ ?(\d{1,6})\b"
FRACTION_FAILED = r"(?<![\w/.])(\d{1,6}) (?:[a-z]+ )?(?:failed )?(?:of|out of) (\d{1,6})(?: [a-z]+){0,2} fail|(\d{1,6}) (?:[a-z]+ )?failed (?:of|out of) (\d{1,6})"
WORD_THEN_COUNT = rf"(?<![^\W\d_]){_WORD}(?: ?[:=(：][ \t]{{0,20}}|[ \t]{{1,20}})(\d{{1,7}})(?!\d|[a-z.:/%-]\w|%)"
COUNT_THEN_WORDS = rf"(?<![\w.:/#-])(\d{{1,7}}) ?[个個件개]? ?{_WORD}(?:\(s\))?(?: {_WORD})?(?![^\W\d_]| ?[:=] ?\d)"
LONE_COUNT = r"(?i)^(?:[^\w\n]*|.{0,40}(?:tests?|specs?|finished|results?|summary|found|with|all)\W{1,3})(?:\d+ ?[^\W\d]|[^\W\d]+ ?[:=(]?[ \t]*\d+[개件]?\W*$)"
SUCCEEDED = (
    r"(?i)^(?!.*\b(?:not|un\w+|fail\w*)\b)(?:.{0,60}\b(?:succeeded|success|successful|successfully|passed|is valid|all good|"
    r"(?:no|zero) (?:\w+,? ){0,6}(?:errors?|issues|problems|violations|offenses))\b|\W*(?:result: *)?(?:ok|pass)\W*$)"
)
TESTS_SUCCEEDED = r"(?i)\b(?:tests?|specs?|suites?|cases)\b.{0,40}\b(?:pass|succe)|^\W*(?:result: *)?(?:ok|pass|passed)(?: \(.{1,60})?\W*$"
TESTS_RAN = r"(?i)^\W{0,4}(?:(?:ran|executed) (\d{1,7}) (?:tests?|specs?|examples?)\b|(\d{1,7}) (?:tests?|specs?|examples?) (?:ran|run|complete|executed))"
ERROR_LINE = (
    r"^[ \t]{0,8}(?:(?:Error|ERROR|Fatal|Erreur|Erro|Fehler|Ошибка)\b[^\n]{0,60}:|error\b(?!s)|E: |\w{1,20}(?:\[\d+\])?: \*\*\* |[✗✘❌] |"
    r"\w{1,30} failed$|[^\n]{1,200}\(\w{1,40}Error\)$)[^\n]{0,100}"
)
ERROR_DIAGNOSTIC = r"(?i)severity\W{1,6}error|\[error\]|: error\b|^\W*error\b|\b[1-9]\d* errors?\b"
BAD_NEWS = r"(?i)^.{0,200}(?:\b[1-9]\d* (?:fail|error)|FAIL).{0,200}"
FAILED_ITEM = r"^[ \t]{0,8}(?:\S{1,60}:? FAILED\b|\[?FAIL(?:ED)?\b|[✗✘❌] |not ok )[^\n]{0,100}"
IGNORED_FAILURE = r"^\w{0,3}make\S*: \[.{1,200}\] Error \d+ \(ignored\)"
UNMET_THRESHOLD = r"(?i)^.{0,120}(?:does not meet .{0,30}threshold|required test coverage of .{1,10} not reached|below the expected minimum)"
# Lines that a compiler prints when all is well. Any other output may be an error.
HARMLESS_OUTPUT = r"(?i)warn|aviso|avertissement|\A\W*(?:note|info|real|go: downloading|compiling|checking|check|building|linking|listing)\b|deprecat|\b(?:built|finished|elapsed|total in|done|complete)\b"
NOTHING_TO_CHECK = (
    r"(?i)^.{0,60}\b(?:no (?:\w+ ){0,2}(?:tests?|files?|packages?|projects?|tasks?|specs?|targets?|workspaces?) (?:\w+ ){0,2}"
    r"(?:found|matched|matching|run|ran|executed|collected|selected|to (?:check|run|lint))|nothing to (?:be done|test|check|lint|run)|"
    r"make: .{1,60} is up to date|none of the selected packages has)\b.{0,60}"
)
# A log that names each test, by the mark of a skipped one and a pattern for a passed one.
VERBOSE_MARKS = (
    ("--- SKIP", "--- PASS"), ("***Skipped", " Passed "), (" SKIPPED", " PASSED"), ("| Broken  Total", " Pass "),
    (" # SKIP", r"^ok \d+ (?!.*# SKIP)"),
)
TEST_FAILURE_WORDS = r"(?i)assert|expected|fail(?!ed to |ed\])|[✗✘❌]"
FILE_IGNORED = r"File ignored (?:because|by default)|No \w+ files found under the given path"

# Lines that name a test or a file, each with a hint that the output must hold for the pattern to be tried.
_NAME = r"([^\n(\[]{3,150}?)"
FAILED_TESTS = (
    ("FAIL", r"^ ?(?:FAILED|FAIL)[ \t]+([^\s(\[]{3,200})"),
    ("ERROR ", r"^ERROR (\S+\.py[^\s\[]*)"),
    ("FAILED", r"^(?:test )?(\S{3,200}) (?:\.\.\. )?FAILED\b"),
    (": FAIL", r"^([\w.-]{3,100}): FAIL(?:ED)?$"),
    ("FAIL: ", r"^(?:--- )?FAIL: (\w{3,200})"),
    ("ERROR: ", r"^ERROR: (test\w*) \("),
    (": test", r"^(?:FAIL|ERROR): test\w* \(([\w.]+)\)"),
    ("rspec ", r"^rspec (\S+?):\d+"),
    ("● ", rf"^  ● (?!Console|Test suite){_NAME}$"),
    ("(fail) ", rf"^\(fail\) {_NAME}(?: \[|$)"),
    ("not ok ", rf"^ {{0,8}}not ok \d+ (?:- )?{_NAME}$"),
    ("(Failed)", r"^\s{1,12}\d+ - (\S+) \(Failed\)"),
    ("  Failed ", r"^  Failed ([\w.]+) \["),
)
FAULTY_FILES = ((".", r"^(?:\./)?([\w/.-]{1,200}\.\w{1,6})[:(]\d+[:,]"),)
SKIPPED_TESTS = (
    (" s", r"^(\S+\.py) s+ +\[ *\d+%\]"),
    (" SKIPPED", r"^(\S+::\w+) SKIPPED"),
    ("--- SKIP", r"^--- SKIP: (\w+)"),
    ("... ignored", r"^test (\S+) \.\.\. ignored"),
    ("↓ ", r"^ ↓ (\S+\.\w+) +\("),
)
# What a program that the catalogue lacks prints when it has changed files.
WROTE_FILES = r"(?i)^\W{0,4}(?:(?:applied|made) [1-9]\d* (?:changes?|fix|edits?|replacements?)|(?:re)?(?:writing|wrote|generated|updated|modified|patched|created):? \S+\.\w{1,6}$|(?:\w+\] )?[1-9]\d* files? (?:were |ha(?:s|ve) been )?(?:changed|modified|updated|rewritten))"
# In an edit to a test file: a test's definition, and a mark that skips one.
TEST_DEFINITION = (
    r"^[ \t]*(?:(?:async )?def test|func Test|[xf]?(?:it|test)(?:\.\w+)?[ (]['\"`]|#\[(?:\w+::)?test\b"
    r"|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\b|(?:public )?(?:function|func) test)"
)
SKIP_MARK = (
    r"\bmark\.(?:skip|xfail)|\bpytest\.(?:skip|xfail)\(|@(?:unittest\.)?(?:skip|expectedFailure)|\.skipTest\("
    r"|\b(?:it|test|describe)\\?\.(?:skip|todo|fixme|failing|only)\b|\bx(?:it|test|describe)\b|\bt\.Skip"
    r"|#\\?\[ignore\b|@(?:[\w.]{1,60}\.)?(?:Disabled|Ignore)\b|\[Ignore\b|\(Skip ?=|markTestSkipped|XCTSkip|@tag :skip|\bskip: (?:true|['\"])"
)
# fmt: on
