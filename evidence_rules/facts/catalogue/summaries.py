"""What runners print about their own result.

A format is `name: (kind, language, rows)`, and a row is `(hint, pattern, says)`. The pattern is tried only on output
that holds the hint, or one of several divided by `|`. A task's output is tried against every format but those of kind
`parse` and `ci`, so their patterns must fit nothing else that a passing task may print.

Groups named `passed`, `failed`, `errors`, `skipped` and `total` are counts. A row says:

- `passed`, `failed` or `empty`: the runner's summary, except that any count of failures makes it `failed`;
- `part`: a pass of one part among several, which says nothing of the parts that are out of sight;
- `error`: a diagnostic, which means failure only where the exit status does not say otherwise.
"""

# fmt: off
FORMATS: dict[str, tuple[str, str, tuple[tuple[str, str, str], ...]]] = {
    "pytest": ("test", "python", (
        (" in ", r"^[= ]*(?=\d+ (?:passed|failed|errors?|skipped|deselected|xfailed)\b.{0,200} in [\d.]+ ?s)(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|(?P<errors>\d+) errors?|\d+ (?!failed|passed|error)[a-z]+(?: passed| failed)?),? )+in [\d.]+ ?s", "passed"),
        ("[100%]", r"^[sx]*\.[.sx]* +\[100%\]\s*\Z", "part"),
        ("no tests ran", r"no tests ran in ", "empty"),
        ("::", r"^(?:FAILED|ERROR) \S+::", "error"),
        ("ImportError while", r"^ImportError while ", "error"),
        ("!!! ", r"^!+ (?:KeyboardInterrupt|Interrupted: |_pytest\.outcomes\.Exit).* !+$", "error"),
        ("Required test coverage", r"^FAIL Required test coverage .*", "error"))),
    "unittest": ("test", "python", (
        ("Ran ", r"^Ran (?P<total>\d+) tests? in [\d.]+s\s+(?:OK(?: \(skipped=(?P<skipped>\d+))?|NO TESTS RAN)", "passed"),
        ("Ran ", r"^Ran (?P<total>\d+) tests? in [\d.]+s\s+FAILED \((?:failures=(?P<failed>\d+))?(?:, )?(?:errors=(?P<errors>\d+))?", "failed"),
        ("FAILED (", r"^FAILED \((?:failures|errors)=", "error"))),
    "behave": ("test", "", (
        (" scenario", r"^(?P<passed>\d+) scenarios? passed, (?P<failed>\d+) failed(?:, (?P<errors>\d+) error)?", "passed"),
        (" scenario", r"^\d+ scenarios? \((?:(?P<failed>\d+) (?:failed|undefined|ambiguous)|(?:\d+ skipped, )?(?P<passed>\d+) passed)", "passed"),
        (" scenario", r"^0 scenarios$|^\d+ scenarios? \(\d+ skipped\)", "empty"))),
    "robot": ("test", "", (
        # Each suite has a line. The last is that of the whole run.
        ("Output: ", r"^\d+ tests?, (?P<passed>\d+) passed, (?P<failed>\d+) failed(?:, \d+ skipped)?(?=\n=+\nOutput: )", "passed"),
        ("contains no tests", r"^\[ ERROR \] Suite .{1,200} contains no tests", "empty"))),
    "jest": ("test", "js", (
        ("Tests:", r"Tests: +(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|\d+ (?!failed|passed)[a-z]+), )*\d+ total", "passed"),
        ("Test Suites:", r"Test Suites: +[1-9]\d* failed", "failed"),
        ("No tests found", r"No tests found", "empty"),
        ("Jest: ", r"^Jest: .{0,200}threshold.*", "error"))),
    "vitest": ("test", "js", (
        ("Tests ", r"Tests +(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|\d+ (?!failed|passed)[a-z]+(?: fail)?)(?: \| )?)+ \(\d+\)", "passed"),
        ("Test Files ", r"Test Files +[1-9]\d* failed", "failed"),
        ("No test files", r"No test files found", "empty"),
        ("  Errors  ", r"^ +Errors  [1-9]\d* errors?$", "failed"))),
    "bun": ("test", "js", (
        (" fail", r"(?<!\d)(?P<passed>\d+) pass\n(?:.{0,40} (?:skip|todo|filtered out)\n){0,3}.{0,40}?(?P<failed>\d+) fail$", "passed"),
        ("Ran ", r"\A\s*0 fail\n(?:.*\n){0,3}Ran \d+ tests? across", "part"),
        ("(fail) ", r"^\(fail\) ", "error"),
        ("No tests found|matched 0 tests", r"^No tests found!|^error: regex .{1,200} matched 0 tests", "empty"),
        (" error", r"(?<!\d)0 fail\n.{0,40}?(?P<errors>\d+) errors?$", "failed"))),
    "node": ("test", "js", ((" fail ", r"^[#ℹ] pass +(?P<passed>\d+)\n[#ℹ] fail +(?P<failed>\d+)(?:\n[#ℹ] cancelled (?P<errors>\d+))?", "passed"),)),
    "mocha": ("test", "js", (
        (" passing", r"^ *(?P<passed>\d+) passing \(\w+\)", "passed"),
        (" failing", r"^  (?P<failed>\d+) failing$", "failed"))),
    "ava": ("test", "js", (
        ("─", r"^  (?P<passed>\d+) tests? passed$", "passed"),
        ("─", r"^  (?P<failed>\d+) (?:tests? failed|hooks? failed|uncaught exceptions?|unhandled rejections?)$", "failed"),
        ("any files to test", r"find any files to test", "empty"))),
    "uvu": ("test", "js", (
        ("  Total: ", r"^  Total: +(?P<passed>\d+)\n  Passed: +(?P=passed)\n  Skipped: +\d+", "passed"),
        ("  Total: ", r"^  Total: +(\d+)\n  Passed: +(?!\1\n)\d+\n  Skipped: +\d+", "failed"))),
    "jasmine": ("test", "js", (
        (" spec", r"^(?P<total>\d+) specs?, (?P<failed>\d+) failures?(?:, (?P<skipped>\d+) pending)?", "passed"),
        ("No specs found", r"^No specs found", "empty"))),
    "karma": ("test", "js", (
        ("TOTAL: ", r"^TOTAL: (?:(?P<failed>\d+) FAILED, )?(?P<passed>\d+) SUCCESS", "passed"),
        ("Executed 0 of 0", r"Executed 0 of 0 (?:SUCCESS|ERROR)", "empty"),
        # The dots reporter prints no total.
        ("Executed ", r"Executed (?P<passed>\d+) of (?P=passed) SUCCESS(?= \(.{1,40}\)\s*\Z)", "passed"),
        (" FAILED)", r"Executed \d+ of \d+ \(\d+ FAILED\)", "failed"))),
    "cypress": ("test", "", (
        ("All specs passed!", r"All specs passed! +\S+ +\d+ +(?P<passed>\d+)", "passed"),
        ("%)  ", r"✖ +\d+ of \d+ failed \(\d+%\)", "failed"))),
    "playwright": ("test", "", (
        (" passed (", r"^ +(?P<passed>\d+) passed \([\d.]+m?[smh]\)", "passed"),
        (" failed\n", r"^  (?P<failed>\d+) failed\n +\S.* › ", "failed"),
        ("not a part of any test", r"^  (?P<errors>\d+) errors? (?:was|were) not a part of any test", "failed"),
        (" skipped", r"(?<=\n\n)  \d+ skipped$(?!\n  \d)", "empty"))),
    "deno": ("test", "js", (
        (" passed", r"^(?:ok|FAILED) \| (?P<passed>\d+) passed(?: \(\d+ steps?\))? \| (?P<failed>\d+) failed", "passed"),
        ("No test modules", r"No test modules found", "empty"))),
    "go": ("test", "go", (
        ("ok ", r"(?:^|\] )(?<!no tests to run\nPASS\n)ok [ \t]*\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])(?=\s|$)", "part"),
        ("no test", r"\[no (?:tests to run|test files)\]|warning: no tests to run", "empty"),
        ("FAIL", r"(?:^|\] )FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))", "failed"),
        ("--- FAIL", r"^ *--- FAIL: ", "error"),
        ("--- PASS", r"^--- PASS: .*\nPASS$", "part"),
        ('"Output":"ok ', r'"Output":"ok  \\t[^"\[]+"', "part"),
        ('"Action":"fail"', r'"Action":"fail","Package":"[^"]+"', "failed"),
        ("coverage: 0.0%", r"^\t\S+\t+coverage: 0\.0% of statements", "empty"))),
    "gotestsum": ("test", "go", (("DONE ", r"DONE (?P<total>\d+) tests?(?:, (?P<skipped>\d+) skipped)?(?:, (?P<failed>\d+) failures?)?(?:, (?P<errors>\d+) errors?)?", "passed"),)),
    "libtest": ("test", "rust", (
        ("test result:", r"test result: \w+\. (?P<passed>\d+) passed; (?P<failed>\d+) failed", "part"),
        ("error", r"^error: (?:test failed|could not compile)", "failed"))),
    "nextest": ("test", "rust", (
        (" run: ", r"tests? run: (?P<passed>\d+) passed(?: \(.{1,30}\))?(?:, (?P<failed>\d+) failed)?", "passed"),
        ("could not compile", r"^error: could not compile", "failed"))),
    "maven": ("test", "jvm", (
        ("Tests run:", r"Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: (?P<errors>\d+), Skipped: (?P<skipped>\d+)(?:, Flakes: \d+)? *$", "part"),
        ("No tests |Tests are skipped", r"\] (?:No tests to run|Tests are skipped)\.|: No tests were executed!", "empty"))),
    "junit": ("test", "jvm", (
        ("OK (", r"^OK \((?P<passed>\d+) tests?\)", "passed"),
        (",  Failures: ", r"^Tests run: (?P<total>\d+),  Failures: (?P<failed>\d+)", "passed"),
        ("tests successful", r"^\[ +(?P<passed>\d+) tests successful +\]\n\[ +(?P<failed>\d+) tests failed", "passed"),
        ("Total tests run: ", r"^Total tests run: (?P<total>\d+), (?:Passes: \d+, )?Failures: (?P<failed>\d+), Skips: (?P<skipped>\d+)", "passed"))),
    "clojure": ("test", "jvm", (("containing ", r"^Ran (?P<total>\d+) tests containing \d+ assertions\.\n(?P<failed>\d+) failures, (?P<errors>\d+) errors", "passed"),)),
    "gradle": ("test", "jvm", (
        ("completed, ", r"(?<!\d)(?P<total>\d+) tests? completed, (?P<failed>\d+) failed", "failed"),
        (":test NO-SOURCE|No tests found for", r"> Task :test NO-SOURCE|^> No tests found for given includes", "empty"),
        ("> Task :", r"^> Task \S*:test(?:\w*Test)?(?: UP-TO-DATE| FROM-CACHE)?$", "part"))),
    "sbt": ("test", "jvm", (
        ("Tests: succeeded", r"Tests: succeeded (?P<passed>\d+), failed (?P<failed>\d+)", "part"),
        (": Total ", r"(?:Passed|Failed): Total \d+, Failed (?P<failed>\d+), Errors (?P<errors>\d+), Passed (?P<passed>\d+)", "part"))),
    "dotnet": ("test", "dotnet", (
        # The words are translated, but the order of the counts is not.
        (".dll|! - |!  - ", r"[!！] {0,4}[-:] ?[^\d\n]{2,20}(?P<failed>\d{1,7})[,，、][^\d\n]{2,24}(?P<passed>\d{1,7})[,，、][^\d\n]{2,24}\d{1,7}[,，、][^\d\n]{2,24}\d", "part"),
        ("Test summary:", r"Test summary: total: \d+, failed: (?P<failed>\d+), succeeded: (?P<passed>\d+)", "passed"),
        ("Test Run ", r"Test Run Successful\.\s+Total tests: (?P<total>\d+)", "part"),
        ("Test Run ", r"Test Run Failed\.", "failed"),
        ("No test ", r"No test (?:is available|matches)", "empty"),
        ("error ", r": error (?!TS)[A-Z]+\d+", "error"),
        ("Test run summary: ", r"Test run summary: .*\n +total: \d+\n +failed: (?P<failed>\d+)\n +succeeded: (?P<passed>\d+)", "passed"),
        # Where no project holds tests, it restores them and stops.
        ("to restore", r"\A *Determining projects to restore\.\.\.(?:\n  (?:Restored|All projects) .*)+\s*\Z", "empty"))),
    "ctest": ("test", "", (
        ("% tests passed", r"% tests passed(?:, (?P<failed>\d+) tests? failed)? out of (?P<total>\d+)", "passed"),
        ("No tests were", r"No tests were found", "empty"))),
    "gtest": ("test", "c", (
        ("[  PASSED  ]", r"\[  PASSED  \] (?P<passed>\d+) tests?", "passed"),
        ("[  FAILED  ]", r"\[  FAILED  \] (?P<failed>\d+) tests?", "failed"))),
    "catch": ("test", "c", (
        ("assertion", r"All tests passed \(\d+ assertions? in (?P<passed>\d+) test case", "passed"),
        ("test cases: ", r"^(?:\[doctest\] )?test cases: +\d+(?: \| +(?P<passed>\d+) passed)?(?: \| +(?P<failed>\d+) failed(?! as))?", "passed"),
        ("No tests ran", r"^No tests ran$", "empty"))),
    "boost": ("test", "c", (
        ("*** ", r"^\*\*\* No errors detected", "passed"),
        ("*** ", r"^\*\*\* (?P<failed>\d+) failures? (?:is|are) detected", "failed"),
        ("no test cases", r"^Test setup error: no test cases matching", "empty"))),
    "unity": ("test", "c", ((" Ignored", r"^(?P<total>\d+) Tests (?P<failed>\d+) Failures (?P<skipped>\d+) Ignored", "part"),)),
    "automake": ("test", "", (("# XFAIL:", r"^# PASS: +(?P<passed>\d+)\n# SKIP:.*\n# XFAIL:.*\n# FAIL: +(?P<failed>\d+)\n# XPASS:.*\n# ERROR: +(?P<errors>\d+)", "part"),)),
    "bazel": ("test", "", (
        (" out of ", r"^Executed \d+ out of \d+ tests?: \d+ tests? pass(?:es)?\.", "passed"),
        (" out of ", r"^Executed \d+ out of \d+ tests?: .*\bfails? ", "failed"),
        ("No test targets", r"^ERROR: No test targets were found", "empty"))),
    "meson": ("test", "", (
        ("Ok: ", r"^Ok: +(?P<passed>\d+) *\n(?:Expected Fail:.*\n)?Fail: +(?P<failed>\d+)", "passed"),
        ("No tests defined", r"^No tests defined\.", "empty"))),
    "rspec": ("test", "ruby", ((" example", r"^(?P<total>\d+) examples?, (?P<failed>\d+) failures?(?:, (?P<skipped>\d+) pending)?(?:, (?P<errors>\d+) errors?)?", "passed"),)),
    "minitest": ("test", "ruby", (
        (" assertions, ", r"^(?P<total>\d+) (?:runs|tests), \d+ assertions, (?P<failed>\d+) failures, (?P<errors>\d+) errors(?:, (?P<skipped>\d+) skips)?", "passed"),
        (": syntax error", r"^\S+\.rb:\d+: syntax error.*", "error"))),
    "phpunit": ("test", "php", (
        ("OK (", r"^OK \((?P<passed>\d+) tests?, ", "passed"),
        ("Assertions: ", r"^Tests: (?P<total>\d+), Assertions: (?!0, (?:Skipped|Incomplete))\d+(?:, Errors: (?P<errors>\d+))?(?:, Failures: (?P<failed>\d+))?(?:.*, Skipped: (?P<skipped>\d+))?", "passed"),
        ("No tests executed", r"No tests executed", "empty"),
        ("Assertions: 0", r"^Tests: \d+, Assertions: 0, (?:Skipped|Incomplete): \d+", "empty"))),
    "pest": ("test", "php", ((" assertion", r"Tests: +(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|\d+ (?!failed|passed)[a-z]+),? )+\(\d+ assertions?\)", "passed"),)),
    "xctest": ("test", "swift", (
        # Each suite has a line, and so has each suite of suites: only the outermost is counted.
        (" tests' ", r"'(?:All|Selected) tests' .*\n\s*Executed (?P<total>\d+) tests?, with (?:(?P<skipped>\d+) tests? skipped and )?(?P<failed>\d+) failures?", "part"),
        ("Executed ", r"Executed [1-9]\d* tests?, with (?:\d+ tests? skipped and )?0 failures", "part"),
        ("Executed ", r"Executed \d+ tests?, with (?:\d+ tests? skipped and )?[1-9]\d* failures?", "failed"),
        ("Executed 0", r"Executed 0 tests, ", "empty"),
        ("Test run with", r"Test run with (?P<passed>\d+) tests? (?:in \d+ suites? )?passed", "part"),
        ("Test run with", r"Test run with \d+ tests? (?:in \d+ suites? )?failed", "failed"),
        ("** TEST", r"\*\* TEST SUCCEEDED", "part"),
        ("** TEST", r"\*\* TEST FAILED", "failed"))),
    "exunit": ("test", "elixir", (
        (" failure", r"^(?P<total>\d+) tests?, (?P<failed>\d+) failures?(?:, (?P<skipped>\d+) (?:excluded|skipped))?(?:, (?P<errors>\d+) invalid)?", "part"),
        (" failure", r"^(?:\d+ (?:doctests?|propert[a-z]+), ){1,2}(?:\d+ tests?, )?0 failures", "part"),
        (" failure", r"^(?:\d+ (?:doctests?|propert[a-z]+), ){1,2}(?:\d+ tests?, )?[1-9]\d* failures?", "failed"),
        ("no tests to run", r"^There are no tests to run", "empty"),
        ("== Compilation", r"^== Compilation error", "failed"))),
    "eunit": ("test", "", (
        ("  Failed: ", r"^  Failed: (?P<failed>\d+)\.  Skipped: \d+\.  Passed: (?P<passed>\d+)", "passed"),
        (" tests passed.", r"^=+\n  (?P<passed>\d+) tests passed\.$", "passed"),
        ("0 tests", r"(?<= seconds\n)0 tests$", "empty"))),
    "busted": ("test", "lua", ((" pending : ", r"^(?P<passed>\d+) success(?:es)? / (?P<failed>\d+) failures? / (?P<errors>\d+) errors?", "passed"),)),
    "testthat": ("test", "r", (("[ FAIL ", r"\[ FAIL (?P<failed>\d+) \| WARN \d+ \| SKIP \d+ \| PASS (?P<passed>\d+) \](?=(?:\n\n[^\[\n].{0,80})?\s*\Z)", "passed"),)),
    "julia": ("test", "julia", (("tests passed", r"Testing \w+ tests passed", "passed"), ("did not pass", r"Some tests did not pass: \d+ passed", "failed"))),
    "zig": ("test", "zig", (
        ("Build Summary: ", r"^Build Summary: (\d+)/\1 steps succeeded; (?P<passed>\d+)/\d+ tests passed", "passed"),
        ("Build Summary: ", r"^Build Summary: .*\b[1-9]\d* failed", "failed"),
        (" skipped; ", r"^(?P<passed>\d+) passed; \d+ skipped; (?P<failed>\d+) failed\.", "passed"))),
    "forge": ("test", "solidity", (
        ("Suite result: ", r"^Suite result: \w+\. (?P<passed>\d+) passed; (?P<failed>\d+) failed", "part"),
        ("Nothing to compile|no tests match", r"\ANothing to compile\s*\Z|^Warning: no tests match the provided pattern", "empty"),
        ("Compiler run failed", r"^Error: Compiler run failed", "failed"))),
    "dart": ("test", "dart", (
        ("All tests passed!", r"\+(?P<passed>\d+)(?: ~\d+)?: All tests passed!", "passed"),
        ("Some tests failed", r"\+(?P<passed>\d+)(?: ~\d+)? -(?P<failed>\d+): Some tests failed", "failed"))),
    "tap": ("test", "", (
        ("not ok ", r"^not ok \d+ (?!.*# (?:TODO|SKIP))", "failed"),
        ("1..", r"^1\.\.(?P<passed>\d+)\n(?:(?!1\.\.).*\n)*?ok (?P=passed) ", "passed"),
        ("1..", r"^ok (?P<passed>\d+)\b.*\n\n?1\.\.(?P=passed)$(?!\n(?:not )?ok )", "passed"),
        ("1..0", r"\A1\.\.0$", "empty"))),
    "prove": ("test", "perl", (
        ("Result: ", r"Tests=(?P<total>\d+),.*\nResult: PASS", "passed"),
        ("Result: ", r"^Result: FAIL", "failed"),
        ("Result: ", r"^Result: NOTESTS", "empty"))),
    "dbt": ("test", "", (
        ("Done. PASS=", r"Done\. PASS=(?P<passed>\d+) WARN=\d+ ERROR=(?P<failed>\d+)", "passed"),
        ("Nothing to do. ", r"Nothing to do\. Try checking your model configs", "empty"))),
    "cabal": ("test", "haskell", (
        ("Test suite ", r"^Test suite \S+: PASS$", "part"),
        ("Test suite ", r"^Test suite \S+: FAIL$", "failed"))),
    "pester": ("test", "", (("Tests Passed: ", r"Tests Passed: (?P<passed>\d+), Failed: (?P<failed>\d+)", "passed"),)),

    "ruff": ("lint", "python", (
        ("All checks passed!", r"(?<!under the given path\(s\)\n)All checks passed!", "passed"),
        ("No Python files", r"No Python files found under the given path", "empty"),
        ("Found ", r"^Found \d+ errors? \(\d+ fixed, (?P<errors>\d+) remaining\)", "passed"),
        ("Found ", r"^Found [1-9]\d* errors?\.$", "failed"),
        ("Found ", r"^Found \d+ diagnostics?$", "error"))),
    "black": ("lint", "python", (
        ("ould", r"[Ww]ould (?:be |fail to )?reformat", "failed"),
        (" file", r"^\d+ files? (?:already formatted|would be left unchanged)", "passed"),
        ("incorrectly sorted", r"Imports are incorrectly sorted", "failed"))),
    "flake8": ("lint", "python", ((".py:", r"^\S+\.py:\d+:\d+: [A-Z]\d{3}", "error"),)),
    "pylint": ("lint", "python", (("rated at", r"rated at 10\.00/10", "passed"),)),
    "django": ("lint", "python", (
        ("System check", r"System check identified no issues", "passed"),
        ("SystemCheckError", r"^SystemCheckError: .*", "error"))),
    "eslint": ("lint", "js", (
        (" problem", r"problems? \((?P<errors>\d+) errors?, \d+ warnings?\)", "passed"),
        ("Found ", r"Found \d+ warnings? and (?P<errors>\d+) errors?", "passed"),
        ("No ESLint", r"No ESLint warnings or errors", "passed"),
        ("too many warnings", r"ESLint found too many warnings", "failed"),
        ("No files matching", r"^No files matching the pattern .{1,300} were found", "empty"),
        ("  Error: ", r"^\d+:\d+  Error: .*", "error"))),
    "biome": ("lint", "js", (
        ("Checked ", r"Checked (?P<total>\d+) files? in .*(?:\n.{0,40}Found (?P<errors>\d+) errors?)?", "passed"),
        ("Some errors", r"Some errors were emitted", "failed"))),
    "denolint": ("lint", "js", (
        ("Checked ", r"^Checked \d+ files?$", "passed"),
        (" problem", r"^Found [1-9]\d* problems?(?: \(\d+ fixable.*)?\nChecked", "failed"),
        ("Error linting|at file:", r"^Error linting: .*|^ +at file:\S+\nChecked \d+ file", "failed"),
        ("No target files", r"^error: No target files found", "empty"))),
    "prettier": ("lint", "", (("All matched", r"All matched files use Prettier", "passed"), ("ode style", r"Code style issues found|Error occurred when checking code style", "failed"))),
    "golangci": ("lint", "go", ((" issues", r"(?:^|\] )(?P<errors>\d+) issues[.:]$", "passed"),)),
    "rustfmt": ("lint", "rust", (("Diff in ", r"^Diff in ", "error"),)),
    "shellcheck": ("lint", "shell", (("SC1|SC2|SC3", r"[-^] SC\d{4} \(\w+\): .*|\[SC\d{4}\]$|/wiki/SC\d{4} -- ", "error"),)),
    "phpcs": ("lint", "php", (("FOUND ", r"^FOUND [1-9]\d* ERRORS? ", "failed"),)),
    "rubocop": ("lint", "ruby", (
        ("no offenses", r"inspected, no offenses detected", "passed"),
        (" corrected", r"inspected, (\d+) offenses? detected, \1 offenses? corrected", "passed"),
        (" detected", r"inspected, (\d+) offenses? detected(?!, \1 offenses? corrected)", "failed"))),
    "swiftlint": ("lint", "swift", (("Done linting", r"Found \d+ violations?, (?P<errors>\d+) serious", "passed"),)),
    "credo": ("lint", "elixir", (("mods/funs", r"mods/funs, found no issues", "passed"), ("mods/funs", r"mods/funs, found \d", "failed"))),
    "dartanalyze": ("lint", "dart", (("No issues found!", r"No issues found!", "passed"), (" found.", r"^\d+ issues? found\.", "error"))),
    "terraform": ("lint", "terraform", (
        ("is valid|Plan: |No changes.", r"The configuration is valid|^Plan: \d+ to add|^No changes\.", "passed"),
        (".tf line ", r"^(?:│ )?Error: .*(?=\n(?:│ ?)?\n(?:│ )?  on \S+\.tf line )", "error"))),
    "hooks": ("lint", "", (
        ("...Passed", r"\.\.\.Passed$", "part"),
        ("...Failed", r"\.\.\.Failed$", "failed"),
        (" passed · ", r"^✓ \d+ passed · ", "passed"),
        (" failed · |🥊 ", r"^✗ \d+ failed\b.* · |^🥊 +\w.{0,60} \([\d.]+ seconds\)$", "failed"),
        ("[FAILED]", r"^\[FAILED\] .* \[(?:FAILED|\d+)\]$", "failed"))),

    "mypy": ("types", "python", (
        ("Success: ", r"Success: no issues found", "passed"),
        ("(checked |(errors prevented", r"Found \d+ errors? in \d+ files?(?= \((?:checked|errors prevented))", "failed"),
        (": error: ", r"\.pyi?:\d+: error: ", "error"),
        ("There are no ", r"^There are no \.py\[i\] files in ", "empty"))),
    "pyright": ("types", "python", ((" warning", r"^(?P<errors>\d+) errors?, \d+ warnings?, \d+ (?:information|note)", "passed"),)),
    "pyrefly": ("types", "python", (
        ("INFO ", r"^ INFO (?P<errors>\d+) errors?(?: \(\d+ \w+\))?$", "passed"),
        ("No Python files", r"^No Python files matched ", "empty"))),
    "tsc": ("types", "js", (
        ("error TS", r"error TS\d+.*", "error"),
        ("Found 0 errors", r"Found 0 errors\. Watching", "passed"),
        ("Found ", r"^Found [1-9]\d* errors? in (?:\d+ files\.$|the same file|\S+:\d+$)", "error"),
        ("Type checking failed|Type error: ", r"^error: Type checking failed|^Type error: .*", "error"))),
    "svelte": ("types", "js", (
        ("svelte-check found", r"svelte-check found (?P<errors>\d+) errors?", "passed"),
        (" COMPLETED ", r" COMPLETED \d+ FILES (?P<errors>\d+) ERRORS", "passed"))),
    "astro": ("types", "js", (("Result (", r"^Result \(\d+ files?\): *\n- (?P<errors>\d+) errors?", "passed"),)),
    "sorbet": ("types", "ruby", (("Great job", r"^No errors! Great job", "passed"),)),
    "phpstan": ("types", "php", (("No errors", r"\[OK\] No errors|No errors found!", "passed"), ("[ERROR] Found", r"\[ERROR\] Found \d+ errors?", "failed"))),

    "bundler": ("build", "js", (
        # Astro goes on to render pages after Vite has finished.
        ("built in ", r"(?<!\[vite\] ✓ )built in [\d.]+ ?m?s", "passed"),
        ("ompiled ", r"[Cc]ompiled (?:successfully|with (?:\d+ )?warnings?)", "part"),
        ("First Load JS", r"First Load JS", "passed"),
        ("(Static)", r"\(Static\) +prerendered", "passed"),
        ("(Dynamic)", r"\(Dynamic\) +server-rendered", "passed"),
        ("Build |bundle gen", r"Build success in|Build [Cc]omplete|bundle generation complete", "passed"),
        ("Bundled ", r"Bundled \d+ modules? in", "passed"),
        (" built in ", r"page\(s\) built in", "passed"),
        ("Failed to c|during build|Build failed|Build error|compiled with", r"Failed to compile|error during build|Build failed|Build error occurred|compiled with \d+ errors?", "failed"),
        ("⚡ Done", r"⚡ Done in \d+m?s", "passed"),
        ("✘ [ERROR]|generation failed", r"^✘ \[ERROR\] .*|bundle generation failed", "error"),
        ("  Stack trace:", r"^  Stack trace:\n    at \S+", "error"))),
    "wheel": ("build", "python", (
        ("Successfully built", r"Successfully built ", "passed"),
        ("Failed to build", r"^error: Failed to build .*", "error"))),
    "gobuild": ("build", "go", (
        (".go:", r"^(?:vet: )?\S+\.go:\d+:\d+: .*", "error"),
        ("go: |import cycle|is not in ", r"^go: (?:updates to go\.mod needed|errors parsing go\.mod|inconsistent vendoring)|import cycle not allowed|^package \S+ is not in .*", "error"),
        ("found packages |main is undeclared", r"^found packages \w+ \(.*|function main is undeclared in the main package", "error"))),
    "cargo": ("build", "rust", (
        ("Finished ", r"Finished .{1,60} target\(s\) in", "passed"),
        ("error", r"^error: could not compile.*", "failed"),
        ("error[", r"^error\[E\d+\].*", "error"))),
    "compiler": ("build", "", (
        ("error|ld returned", r":\d+(?::\d+)?: (?:fatal )?error\b.*|ld returned 1|linker command failed", "error"),
        # These come last, and so are all that `tail` may leave.
        (" error", r"^[1-9]\d* errors?(?: generated\.)?$", "error"),
        ("compilation terminated|treated as errors|each undeclared", r"^compilation terminated|warnings being treated as errors|note: each undeclared identifier", "error"))),
    "msbuild": ("build", "dotnet", (
        ("Build succeeded", r"Build succeeded", "passed"),
        ("Error(s)", r"^ *(?P<errors>\d+) Error\(s\)", "passed"),
        ("Build ", r"Build (?:FAILED|failed with)", "failed"),
        ("error ", r": error (?!TS)[A-Z]+\d+.*", "error"))),
    "swift": ("build", "swift", (("Build complete!", r"Build complete!", "passed"), ("** BUILD", r"\*\* BUILD SUCCEEDED", "passed"), ("** BUILD", r"\*\* BUILD FAILED", "failed"))),
    "elixir": ("build", "elixir", (("Compilation |parallel_compiler", r"== Compilation error|^Compilation failed due to|lib/kernel/parallel_compiler\.ex:\d+", "failed"), ("Generated ", r"^Generated \w+ app", "passed"))),
    "latex": ("build", "", (("Output written on", r"Output written on \S+", "passed"), ("! ", r"^! .+", "error"))),
    "docker": ("build", "", (("Successfully |naming to", r"Successfully (?:built|tagged) |naming to \S+.* done", "passed"), ("failed to ", r"failed to (?:solve|build)", "failed"))),

    "python": ("parse", "", (("Error|Node.js v", r"^(?:Sorry: )?(?:Syntax|Indentation|Tab)Error\b.*|^Node\.js v\d+", "error"),)),
    "syntax": ("parse", "", (
        ("yntax ", r"[Ss]yntax OK|No syntax (?:errors detected|or stream encoding errors)", "part"),
        ("error|Error|ERROR", r"(?i)(?:parser?|syntax) error\b.*", "error"),
        ("unexpected EOF|(char |is damaged|no dimensions", r"unexpected EOF while.*|: line \d+ column \d+ \(char \d+\)|file is damaged|has no dimensions", "error"))),
    # It exits with zero even where it lists files.
    "gofmt": ("parse", "go", ((".go", r"\A\S+\.go$|^diff (?:-u )?\S+\.go\.orig ", "failed"),)),

    # A task runner's word on the whole task, whatever its kind.
    "make": ("task", "", (
        ("*** ", r"make(?:\[\d+\])?: \*\*\* (?:\[.{1,300}\] (?!Error 12[67]$|Interrupt|Terminated)\w.*|No rule to make target .{1,300}, needed by)", "failed"),
        ("*** ", r"^[\w./-]+:\d+: \*\*\* .*Stop\.", "failed"),
        ("ninja: ", r"ninja: build stopped", "failed"))),
    "task": ("task", "", (
        ("BUILD ", r"BUILD SUCCESS", "passed"),
        ("BUILD ", r"BUILD FAIL", "failed"),
        ("[Help 1]", r"^\[ERROR\] .*\[Help 1\]", "failed"),
        ("Build completed", r"^INFO: Build completed successfully", "passed"),
        ("did NOT", r"Build did NOT complete successfully", "failed"),
        ("evaluation failed|nox > ", r"^  evaluation failed :\(|^nox > (?:Session \S+ failed|\* \S+: failed)", "failed"),
        ("Failed tasks:|returned with error code|rake aborted", r"^Failed tasks:$|^Script .{1,300} returned with error code|^rake aborted!$", "error"),
        (" successful, ", r"Tasks: +(\d+) successful, \1 total", "passed"),
        ("Successfully ran", r"Successfully ran targets?", "passed"),
        ("No tasks were run", r"NX +No tasks were run", "empty"),
        ("congratulations", r"congratulations :\)", "passed"),
        ("[success]", r"\[success\] Total time", "passed"),
        ("ERR|ELIFE|error|Failed to run", r"ELIFECYCLE|npm (?:ERR!|error) (?:Lifecycle|Test failed|command (?:failed|sh -c))|error: script \".{1,80}\" exited with"
             r"|error Command failed with exit|error: [Rr]ecipe .{1,80} failed|ERROR +(?:task|run) failed|Failed to run task"
             r"|ERR_PNPM_RECURSIVE_RUN", "failed"))),

    "none": ("run", "", ()),
    # A list of runs has the newest first, and each of its rows ends in a time: only the first row counts.
    "ci": ("ci", "", (
        ("", r"\tpass\t|^(?<!Z\n)completed\tsuccess\t|\"(?:conclusion|state|bucket)\": ?\"(?:success|SUCCESS|pass)\"|^✓ \S.* (?:·|in \d)"
             r"|All checks were successful|completed with 'success'|^Pipeline state: success", "passed"),
        ("", r"\tfail\t|^(?<!Z\n)completed\t(?:failure|timed_out|startup_failure)\t|^X \S.* (?:·|in \d)|completed with 'failure'"
             r"|\"(?:conclusion|state|bucket)\": ?\"(?i:failure|fail|timed_out|startup_failure)\"|Some checks were not successful"
             r"|^Pipeline state: failed", "failed"),
        ("", r"\tpending\t|^(?<!Z\n)(?:in_progress|queued|waiting|pending|completed\tcancelled)\t|^\* \S.* (?:·|\(ID \d)"
             r"|\"(?:status|state|bucket)\": ?\"(?i:in_progress|queued|pending|waiting)\"|Some checks are still pending"
             r"|^Pipeline state: (?:running|pending)", "pending"))),
}
# fmt: on
