"""What runners print about their own result.

A format is `name: (kind, language, rows)`, and a row is `(hint, pattern, says)`. The pattern is tried only on output
that holds the hint, or one of several divided by `|`. Groups named `passed`, `failed`, `errors`, `skipped` and `total` are counts. A row says:

- `passed`, `failed` or `empty`: the runner's summary, except that any count of failures makes it `failed`;
- `part`: a pass of one part among several, which says nothing of the parts that are out of sight;
- `error`: a diagnostic, which means failure only where the exit status does not say otherwise.
"""

# fmt: off
FORMATS: dict[str, tuple[str, str, tuple[tuple[str, str, str], ...]]] = {
    "pytest": ("test", "python", (
        (" in ", r"^[= ]*(?=\d+ (?:passed|failed|errors?|skipped|deselected|xfailed)\b.{0,200} in [\d.]+ ?s)(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|(?P<errors>\d+) errors?|\d+ \w+(?: passed)?),? )+in [\d.]+ ?s", "passed"),
        ("[100%]", r"^[.sx]{0,200}\.[.sx]{0,200} +\[100%\]\s*\Z", "part"),
        ("no tests ran", r"no tests ran in ", "empty"),
        ("::", r"^(?:FAILED|ERROR) \S+::", "error"),
        ("ImportError while", r"^ImportError while ", "error"))),
    "unittest": ("test", "python", (
        ("Ran ", r"^Ran (?P<total>\d+) tests? in [\d.]+s\s+(?:OK|NO TESTS RAN)", "passed"),
        ("Ran ", r"^Ran (?P<total>\d+) tests? in [\d.]+s\s+FAILED \((?:failures=(?P<failed>\d+))?(?:, )?(?:errors=(?P<errors>\d+))?", "failed"),
        ("FAILED (", r"^FAILED \((?:failures|errors)=", "error"))),
    "jest": ("test", "js", (
        ("Tests:", r"Tests: +(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|\d+ \w+), )*\d+ total", "passed"),
        ("Test Suites:", r"Test Suites: +[1-9]\d* failed", "failed"),
        ("No tests found", r"No tests found", "empty"))),
    "vitest": ("test", "js", (
        ("Tests ", r"Tests +(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|\d+ \w+(?: fail)?)(?: \| )?)+ \(\d+\)", "passed"),
        ("Test Files ", r"Test Files +[1-9]\d* failed", "failed"),
        ("No test files", r"No test files found", "empty"))),
    "bun": ("test", "js", (
        (" fail", r"(?<!\d)(?P<passed>\d+) pass\n(?:.{0,40} (?:skip|todo|filtered out)\n)*.{0,40}?(?P<failed>\d+) fail$", "passed"),
        ("Ran ", r"\A\s*0 fail\n(?:.*\n){0,3}Ran \d+ tests? across", "part"),
        ("(fail) ", r"^\(fail\) ", "error"))),
    "node": ("test", "js", ((" fail ", r"^[#ℹ] pass +(?P<passed>\d+)\n[#ℹ] fail +(?P<failed>\d+)", "passed"),)),
    "mocha": ("test", "js", ((" passing", r"^ *(?P<passed>\d+) passing \(\w+\)(?:\s+\d+ pending)?(?:\s+(?P<failed>\d+) failing)?", "passed"),)),
    "playwright": ("test", "", (
        (" passed (", r"^ +(?P<passed>\d+) passed \([\d.]+m?[smh]\)", "passed"),
        (" failed\n", r"^  [1-9]\d* failed\n +\S.* › ", "failed"))),
    "deno": ("test", "js", ((" passed", r"^(?:ok|FAILED) \| (?P<passed>\d+) passed(?: \(\d+ steps?\))? \| (?P<failed>\d+) failed", "passed"),)),
    "go": ("test", "go", (
        ("ok ", r"(?:^|\] )ok +\t? *\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])(?=\s|$)", "part"),
        ("[no test", r"\[no (?:tests to run|test files)\]", "empty"),
        ("FAIL", r"(?:^|\] )FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))", "failed"),
        ("--- FAIL", r"^ *--- FAIL: ", "error"),
        ("--- PASS", r"^--- PASS: .*\nPASS$", "part"))),
    "gotestsum": ("test", "go", (("DONE ", r"DONE (?P<total>\d+) tests?(?:, (?P<skipped>\d+) skipped)?(?:, (?P<failed>\d+) failures?)?(?:, (?P<errors>\d+) errors?)?", "passed"),)),
    "libtest": ("test", "rust", (
        ("test result:", r"test result: \w+\. (?P<passed>\d+) passed; (?P<failed>\d+) failed", "part"),
        ("error", r"^error: (?:test failed|could not compile)", "failed"))),
    "nextest": ("test", "rust", ((" run: ", r"tests? run: (?P<passed>\d+) passed(?: \(.{1,30}\))?(?:, (?P<failed>\d+) failed)?", "passed"),)),
    "maven": ("test", "jvm", (("Tests run:", r"Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: (?P<errors>\d+), Skipped: (?P<skipped>\d+) *$", "part"),)),
    "gradle": ("test", "jvm", (
        ("completed, ", r"(?<!\d)(?P<total>\d+) tests? completed, (?P<failed>\d+) failed", "failed"),
        (":test NO-SOURCE", r"> Task :test NO-SOURCE", "empty"))),
    "sbt": ("test", "jvm", (("Tests: succeeded", r"Tests: succeeded (?P<passed>\d+), failed (?P<failed>\d+)", "part"),)),
    "dotnet": ("test", "dotnet", (
        ("! ", r"\w!  ?- Failed: +(?P<failed>\d+), Passed: +(?P<passed>\d+)", "part"),
        ("Test summary:", r"Test summary: total: \d+, failed: (?P<failed>\d+), succeeded: (?P<passed>\d+)", "passed"),
        ("Test Run ", r"Test Run Successful\.\s+Total tests: (?P<total>\d+)", "part"),
        ("Test Run ", r"Test Run Failed\.", "failed"),
        ("No test ", r"No test (?:is available|matches)", "empty"),
        ("error ", r": error [A-Z]+\d+", "error"))),
    "ctest": ("test", "", (
        ("% tests passed", r"% tests passed(?:, (?P<failed>\d+) tests? failed)? out of (?P<total>\d+)", "passed"),
        ("No tests were", r"No tests were found", "empty"))),
    "gtest": ("test", "c", (
        ("[  PASSED  ]", r"\[  PASSED  \] (?P<passed>\d+) tests?", "passed"),
        ("[  FAILED  ]", r"\[  FAILED  \] (?P<failed>\d+) tests?", "failed"))),
    "catch": ("test", "c", (("assertion", r"All tests passed \(\d+ assertions? in (?P<passed>\d+) test case", "passed"),)),
    "meson": ("test", "", (("Ok: ", r"^Ok: +(?P<passed>\d+) *\n(?:Expected Fail:.*\n)?Fail: +(?P<failed>\d+)", "passed"),)),
    "rspec": ("test", "ruby", ((" example", r"^(?P<total>\d+) examples?, (?P<failed>\d+) failures?(?:, (?P<skipped>\d+) pending)?(?:, (?P<errors>\d+) errors?)?", "passed"),)),
    "minitest": ("test", "ruby", ((" assertions, ", r"^(?P<total>\d+) (?:runs|tests), \d+ assertions, (?P<failed>\d+) failures, (?P<errors>\d+) errors", "passed"),)),
    "phpunit": ("test", "php", (
        ("OK (", r"^OK \((?P<passed>\d+) tests?, ", "passed"),
        ("Assertions: ", r"^Tests: (?P<total>\d+), Assertions: \d+(?:, Errors: (?P<errors>\d+))?(?:, Failures: (?P<failed>\d+))?", "passed"),
        ("No tests executed", r"No tests executed", "empty"))),
    "pest": ("test", "php", ((" assertion", r"Tests: +(?:(?:(?P<failed>\d+) failed|(?P<passed>\d+) passed|\d+ \w+),? )+\(\d+ assertions?\)", "passed"),)),
    "xctest": ("test", "swift", (
        ("Executed ", r"Executed (?P<total>\d+) tests?, with (?:\d+ tests? skipped and )?(?P<failed>\d+) failures?", "part"),
        ("Test run with", r"Test run with (?P<passed>\d+) tests? (?:in \d+ suites? )?passed", "part"),
        ("Test run with", r"Test run with \d+ tests? (?:in \d+ suites? )?failed", "failed"),
        ("** TEST", r"\*\* TEST SUCCEEDED", "part"),
        ("** TEST", r"\*\* TEST FAILED", "failed"))),
    "exunit": ("test", "elixir", ((" failure", r"^(?:\d+ (?:doctests?|propert\w+), )*(?P<total>\d+) tests?, (?P<failed>\d+) failures?", "part"),)),
    "dart": ("test", "dart", (
        ("All tests passed!", r"\+(?P<passed>\d+)(?: ~\d+)?: All tests passed!", "passed"),
        ("Some tests failed", r"\+(?P<passed>\d+)(?: ~\d+)? -(?P<failed>\d+): Some tests failed", "failed"))),
    "tap": ("test", "", (
        ("not ok ", r"^not ok \d+ (?!.*# (?:TODO|SKIP))", "failed"),
        ("1..", r"^1\.\.(?P<passed>\d+)\n(?:.*\n){0,2000}?ok (?P=passed) ", "passed"))),
    "prove": ("test", "perl", (("Result: ", r"Tests=(?P<total>\d+),.*\nResult: PASS", "passed"), ("Result: ", r"^Result: FAIL", "failed"))),
    "pester": ("test", "", (("Tests Passed: ", r"Tests Passed: (?P<passed>\d+), Failed: (?P<failed>\d+)", "passed"),)),
    # What home-made test scripts print. Tried only where no other format is found.
    "plain": ("test", "", (
        (" failed", r"(?<!\d)(?P<passed>\d+) (?:tests? )?passed[,;|/ ]+(?P<failed>\d+) (?:tests? )?failed", "passed"),
        ("assed: ", r"[Pp]assed: +(?P<passed>\d+)[,|\s]+[Ff]ailed: +(?P<failed>\d+)", "passed"),
        ("s passed|S PASSED|s Passed", r"(?i)^\W{0,8}all (?:(?P<passed>\d+) )?(?:\w+ )?(?:tests|specs) passed", "part"))),

    "ruff": ("lint", "python", (
        ("All checks passed!", r"All checks passed!", "passed"),
        ("Found ", r"^Found \d+ errors? \(\d+ fixed, (?P<errors>\d+) remaining\)", "passed"),
        ("Found ", r"^Found \d+ (?:errors?\.|diagnostics?)$", "failed"))),
    "black": ("lint", "python", (
        ("ould", r"[Ww]ould (?:be )?reformat", "failed"),
        (" file", r"^\d+ files? (?:already formatted|would be left unchanged)", "passed"))),
    "flake8": ("lint", "python", ((".py:", r"^\S+\.py:\d+:\d+: [A-Z]\d{3}", "error"),)),
    "pylint": ("lint", "python", (("rated at", r"rated at 10\.00/10", "passed"),)),
    "django": ("lint", "python", (("System check", r"System check identified no issues", "passed"),)),
    "eslint": ("lint", "js", (
        (" problem", r"problems? \((?P<errors>\d+) errors?, \d+ warnings?\)", "passed"),
        ("Found ", r"Found \d+ warnings? and (?P<errors>\d+) errors?", "passed"),
        ("No ESLint", r"No ESLint warnings or errors", "passed"),
        ("too many warnings", r"ESLint found too many warnings", "failed"))),
    "biome": ("lint", "js", (
        ("Checked ", r"Checked (?P<total>\d+) files? in .*(?:\n.{0,40}Found (?P<errors>\d+) errors?)?", "passed"),
        ("Some errors", r"Some errors were emitted", "failed"))),
    "prettier": ("lint", "", (("All matched", r"All matched files use Prettier", "passed"), ("Code style", r"Code style issues found", "failed"))),
    "golangci": ("lint", "go", ((" issues", r"(?:^|\] )(?P<errors>\d+) issues[.:]$", "passed"),)),
    "rustfmt": ("lint", "rust", (("Diff in ", r"^Diff in ", "error"),)),
    "rubocop": ("lint", "ruby", (
        ("no offenses", r"inspected, no offenses detected", "passed"),
        (" corrected", r"inspected, (\d+) offenses? detected, \1 offenses? corrected", "passed"),
        (" detected", r"inspected, (\d+) offenses? detected(?!, \1 offenses? corrected)", "failed"))),
    "swiftlint": ("lint", "swift", (("Done linting", r"Found \d+ violations?, (?P<errors>\d+) serious", "passed"),)),
    "credo": ("lint", "elixir", (("mods/funs", r"mods/funs, found no issues", "passed"), ("mods/funs", r"mods/funs, found \d", "failed"))),
    "dartanalyze": ("lint", "dart", (("No issues found!", r"No issues found!", "passed"), (" found.", r"^\d+ issues? found\.", "error"))),
    "terraform": ("lint", "terraform", (("is valid|Plan: |No changes.", r"The configuration is valid|^Plan: \d+ to add|^No changes\.", "passed"),)),
    "hooks": ("lint", "", (("...Passed", r"\.\.\.Passed$", "part"), ("...Failed", r"\.\.\.Failed$", "failed"))),

    "mypy": ("types", "python", (
        ("Success: ", r"Success: no issues found", "passed"),
        ("(checked ", r"Found \d+ errors? in \d+ files?(?= \(checked)", "failed"),
        (": error: ", r"\.pyi?:\d+: error: ", "error"))),
    "pyright": ("types", "python", ((" warning", r"^(?P<errors>\d+) errors?, \d+ warnings?, \d+ (?:information|note)", "passed"),)),
    "tsc": ("types", "js", (("error TS", r"error TS\d+.*", "error"), ("Found 0 errors", r"Found 0 errors\. Watching", "passed"))),
    "svelte": ("types", "js", (("svelte-check found", r"svelte-check found (?P<errors>\d+) errors?", "passed"),)),
    "phpstan": ("types", "php", (("No errors", r"\[OK\] No errors|No errors found!", "passed"), ("[ERROR] Found", r"\[ERROR\] Found \d+ errors?", "failed"))),

    "bundler": ("build", "js", (
        ("built in ", r"built in [\d.]+ ?m?s", "passed"),
        ("ompiled ", r"[Cc]ompiled (?:successfully|with (?:\d+ )?warnings?)", "part"),
        ("First Load JS", r"First Load JS", "passed"),
        ("(Static)", r"\(Static\) +prerendered", "passed"),
        ("(Dynamic)", r"\(Dynamic\) +server-rendered", "passed"),
        ("uild ", r"Build success in|Build [Cc]omplete|bundle generation complete", "passed"),
        ("Bundled ", r"Bundled \d+ modules? in", "passed"),
        (" built in ", r"page\(s\) built in", "passed"),
        ("Failed to c|during build|Build failed|Build error|compiled with", r"Failed to compile|error during build|Build failed|Build error occurred|compiled with \d+ errors?", "failed"))),
    "wheel": ("build", "python", (("Successfully built", r"Successfully built ", "passed"),)),
    "gobuild": ("build", "go", ((".go:", r"^(?:vet: )?\S+\.go:\d+:\d+: .*", "error"),)),
    "cargo": ("build", "rust", (
        ("Finished ", r"Finished .{1,60} target\(s\) in", "passed"),
        ("error", r"^error: could not compile.*", "failed"),
        ("error[", r"^error\[E\d+\].*", "error"))),
    "compiler": ("build", "", (("error", r":\d+(?::\d+)?: (?:fatal )?error\b.*|ld returned 1|linker command failed", "error"),)),
    "msbuild": ("build", "dotnet", (
        ("Build succeeded", r"Build succeeded", "passed"),
        ("Error(s)", r"^ *(?P<errors>\d+) Error\(s\)", "passed"),
        ("Build ", r"Build (?:FAILED|failed with)", "failed"),
        ("error ", r": error [A-Z]+\d+.*", "error"))),
    "swift": ("build", "swift", (("Build complete!", r"Build complete!", "passed"), ("** BUILD", r"\*\* BUILD SUCCEEDED", "passed"), ("** BUILD", r"\*\* BUILD FAILED", "failed"))),
    "elixir": ("build", "elixir", (("Compilation ", r"Compilation (?:error|failed)", "failed"), ("Generated ", r"^Generated \w+ app", "passed"))),
    "latex": ("build", "", (("Output written on", r"Output written on \S+", "passed"), ("! ", r"^! .+", "error"))),
    "docker": ("build", "", (("Successfully |naming to", r"Successfully (?:built|tagged) |naming to \S+.* done", "passed"), ("failed to ", r"failed to (?:solve|build)", "failed"))),

    "python": ("parse", "", (("Error", r"^(?:Syntax|Indentation)Error\b.*", "error"),)),
    "syntax": ("parse", "", (("yntax ", r"Syntax OK|No syntax errors detected", "part"), ("error", r"(?i)(?:parser?|syntax) error.*", "error"))),

    # A task runner's word on the whole task, whatever its kind.
    "make": ("task", "", (("*** ", r"make(?:\[\d+\])?: \*\*\* .*Error \d+", "failed"), ("ninja: ", r"ninja: build stopped", "failed"))),
    "task": ("task", "", (
        ("BUILD ", r"BUILD SUCCESS", "passed"),
        ("BUILD ", r"BUILD FAIL", "failed"),
        (" successful, ", r"Tasks: +(\d+) successful, \1 total", "passed"),
        ("Successfully ran", r"Successfully ran targets?", "passed"),
        ("congratulations", r"congratulations :\)", "passed"),
        ("[success]", r"\[success\] Total time", "passed"),
        ("ERR|ELIFE|error|Failed to run", r"ELIFECYCLE|npm (?:ERR!|error) (?:Lifecycle|Test failed|command failed)|error: script \".{1,80}\" exited with"
             r"|error Command failed with exit|error: [Rr]ecipe .{1,80} failed|ERROR +(?:task|run) failed|Failed to run task"
             r"|ERR_PNPM_RECURSIVE_RUN", "failed"))),

    "none": ("run", "", ()),
    "ci": ("ci", "", (
        ("", r"\tpass\t|^completed\tsuccess\t|\"(?:conclusion|state|bucket)\": ?\"(?:success|SUCCESS|pass)\"|^✓ \S.* (?:·|in \d)"
             r"|All checks were successful|completed with 'success'", "passed"),
        ("", r"\tfail\t|\Acompleted\tfailure\t|\"(?:conclusion|state|bucket)\": ?\"(?:failure|FAILURE|fail)\"|^X \S.* (?:·|in \d)"
             r"|completed with 'failure'", "failed"),
        ("", r"\tpending\t|\A(?:in_progress|queued)\t|\"(?:status|state|bucket)\": ?\"(?i:in_progress|queued|pending)\"", "pending"))),
}
# fmt: on
