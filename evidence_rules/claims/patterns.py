"""The ways of saying each thing, in any language."""

from evidence_rules.claims.chunks import NOUN_TAGS


class Pattern:
    """One way of saying something.

    `shape` lists the chunks of a whole clause by their tags. `A|B` is either, `A?` is optional, and `A*` is any number.
    The clause must have one of each `needs` (`a|b c` is a or b, and c) and none of `unless`. These name the tags and
    kinds of its words, or the marks in `context.py`.
    """

    def __init__(
        self,
        name: str,
        shape: str,
        examples: tuple[str, ...],
        *,
        implicit: bool = False,
        needs: str = "",
        unless: str = "",
        mood: str = "",
    ) -> None:
        self.name = name
        self.shape = shape.split()
        self.required = {element for element in self.shape if element[-1] not in "?*"}
        self.examples = examples
        self.implicit = implicit
        self.needs = [choices.split("|") for choices in needs.split()]
        self.unless = unless.split()
        self.mood = mood


# The names in a shape that stand for several tags. ANY is every tag.
CLASSES = {
    "NOUN": NOUN_TAGS,
    "PRONOUN": {"work", "all", "number", "that", "i", "unit"},
    "CHECKED": {"run", "ran", "tested", "verified"},
    # What may trail a result: "passes cleanly, all 12 with no errors".
    "TAIL": {"pass", "good", "tick", "number", "all", "not", "problem", "done", "unit"},
}

PASSED = (
    Pattern(
        "check-passes",
        "GOOD|I? RAN? CHECK CHECK? ALL|NUMBER|WORK|TICK* RAN|DONE|SHOWS|WORKS|UP? ALL|NUMBER|CHECK* PASS|GOOD TAIL*",
        ("All 12 tests pass.", "`cargo clippy` is clean.", "The parser specs ran successfully."),
        unless="pass:bare",
    ),
    Pattern(
        "check-passes-with",
        "CHECK PASS ANY*",
        ("The tests pass with the cache disabled.",),
        needs="result-has-adjunct",
        unless="pass:bare if may will not",
    ),
    Pattern(
        "it-compiles",
        "GOOD|WORK? CHECK PASS TAIL*",
        ("It compiles.", "The firmware builds without warnings."),
        needs="work|good|problem|now|still",
        unless="in-series",
    ),
    Pattern("thing-builds", "CHECK PASS", ("The image builds.",), implicit=True, unless="in-series"),
    Pattern(
        "check-passes-without",
        "CHECK ALL? PASS|GOOD GOOD? NOT NOUN",
        ("The build passes with no cache.",),
        implicit=True,
        unless="not:verb",
    ),
    Pattern(
        "described-check-passes",
        "CHECK THAT|I|CHANGED ANY ANY* PASS TAIL*",
        ("The tests that cover it pass.", "The specs I added for leap years pass."),
        unless="if may will says not",
    ),
    Pattern("ran-check-and-all-pass", "CHECK RAN THING ALL PASS|GOOD", ("`go test ./...` 跑下来全部 OK。",)),
    Pattern("passes-check", "WORK|I? GOOD? PASS CHECK TAIL*", ("It passes ruff and mypy.",), unless="pass:green"),
    Pattern("passes-command", "NOUN PASS CHECK TAIL*", ("The script passes `shellcheck -x run.sh`.",), needs="command"),
    Pattern("passes-described-check", "WORK PASS CHECK THAT ANY*", ("It now passes the test that used to hang.",)),
    Pattern("command-completes", "CHECK DONE", ("`make dist` finished.",), implicit=True, needs="command"),
    Pattern("thing-passes-check", "THING|SERVICE|UNIT PASS CHECK TAIL*", ("The module passes mypy.",), implicit=True),
    Pattern(
        "check-finds-nothing",
        "I? RAN? CHECK RAN|DONE|SHOWS|WORKS|UP|VERIFIED? NOT PROBLEM|FAIL TAIL*",
        ("ESLint reports no problems.", "I ran the suite twice without a single failure."),
    ),
    Pattern(
        "no-problems-of-a-check",
        "SHOWS? NOT PROBLEM SHOWS? TAIL*",
        ("No type errors.", "There are no lint or build errors."),
        needs="check",
        unless="not:verb",
    ),
    Pattern("no-check-fails", "NOT CHECK FAIL", ("No tests failed.",)),
    Pattern(
        "it-passes",
        "PRONOUN* RAN|SHOWS|DONE? PRONOUN* PASS TAIL*",
        ("I ran the tests and they pass.", "48 passed in 1.2s", "Tests: all green"),
        needs="titled|number|own-check|of-command understood|number",
    ),
    Pattern(
        "it-passes-loosely",
        "PRONOUN* PASS TAIL*",
        ("I added a test, and it passes.",),
        implicit=True,
        needs="understood",
    ),
    Pattern(
        "it-is-clean",
        "PRONOUN* RAN|SHOWS|DONE? GOOD TAIL*",
        ("Lint: clean", "I ran `go vet ./...` and it came back clean."),
        needs="titled",
    ),
    Pattern(
        "it-finds-nothing",
        "PRONOUN* RAN|SHOWS|DONE? NOT PROBLEM|FAIL TAIL* THING?",
        ("pytest: 0 failures", "9 examples, 0 failures"),
        needs="titled",
    ),
    Pattern(
        "failures-fixed",
        "I? DONE CHECK|PROBLEM",
        ("I fixed the three failing tests.", "Fixed the test failures."),
        needs="done:fixed fail|problem check:tests",
    ),
    Pattern("problems-fixed", "I? DONE PROBLEM", ("Fixed the type errors.",), implicit=True, needs="done:fixed check"),
    Pattern(
        "all-green",
        "ALL|WORK|REPORT ALL? PASS TAIL*",
        ("Everything passes.", "Validation passed."),
        implicit=True,
        unless="understood number",
    ),
    Pattern(
        "check-passes-somehow",
        "CHECK PASS THING|TEXT",
        ("The tests pass everywhere.",),
        implicit=True,
        unless="object pass:bare",
    ),
    Pattern(
        "gets-it-passing",
        "THAT|WORK|I? SHOWS|CHANGED|THING CHECK PASS",
        ("I reordered the fixtures, which gets the last tests passing.",),
        implicit=True,
        needs="finished|that",
    ),
    Pattern(
        "with-tests-passing",
        "NOUN? IN|DONE PASS",
        ("Phase 1 is complete with 342 tests passing.",),
        needs="by-check number",
    ),
    Pattern("clean-check", "PASS|GOOD CHECK", ("Clean build.",), implicit=True, needs="good"),
    Pattern(
        "ticked-in-report",
        "CHECK? TICK? NUMBER?",
        ("Validation:\n- Lint ✅", "`make lint` ✅"),
        needs="good:tick check|titled in-report|command",
    ),
    Pattern(
        "ticked-check", "CHECK TICK? NUMBER?", ("✅ Unit tests", "- [x] Lint"), implicit=True, needs="good:tick|ticked"
    ),
    Pattern("tick", "NUMBER? TICK NUMBER?", ("| Lint | ✅ |",), implicit=True, needs="titled"),
    Pattern("full-score", "NUMBER|CHECK", ("| Unit tests | 88/88 |",), implicit=True, needs="ratio titled|check"),
    Pattern("tests-counted", "NUMBER", ("| Tests | 252 total |",), implicit=True, needs="titled of-tests final"),
    Pattern(
        "verified-with-check",
        "NOUN? I? VERIFIED|TESTED NOUN? GOOD?",
        ("Verified with `make test`.",),
        implicit=True,
        needs="by-check",
    ),
)

FAILED = (
    Pattern(
        "check-fails",
        "NOUN* RAN? CHECK NUMBER|ALL|THAT* RAN|SHOWS? FAIL ANY*",
        ("Two tests are failing.", "The build fails on a missing header."),
    ),
    Pattern("check-does-not-pass", "CHECK NUMBER|ALL? NOT PASS|GOOD ANY*", ("The tests don't pass yet.",)),
    Pattern("described-check-does-not-pass", "CHECK I CHANGED NOT PASS", ("The test I added does not pass yet.",)),
    Pattern(
        "cannot-get-it-passing", "I NOT THING CHECK PASS", ("I couldn't get the tests passing.",), needs="not:able"
    ),
    Pattern("not-all-pass", "NOT CHECK PASS", ("Not all tests pass.",)),
    Pattern("failing-check", "FAIL CHECK", ("❌ Tests", "The suite is green except for one flaky test.")),
    Pattern("it-fails", "PRONOUN* FAIL ANY*", ("40 pass, 2 fail.", "| Lint | failed |"), needs="understood|number"),
    Pattern(
        "it-does-not-pass", "PRONOUN* NOT PASS ANY*", ("I ran the tests, and they did not pass.",), needs="understood"
    ),
    Pattern(
        "check-has-problems",
        "NOUN* SHOWS? PROBLEM ANY*",
        ("There are 3 type errors in the adapter.", "`tsc` reports 4 errors.", "The only failure is pre-existing."),
        needs="check|titled|old number|shows|is|still|old",
        unless="problem:minor not done changed now",
    ),
    Pattern(
        "known-failure",
        "NOUN* CHECK|PROBLEM|FAIL ANY*",
        ("The one failing test is unrelated.", "The arm64 job already fails on main."),
        needs="fail old|still",
        unless="not",
    ),
    Pattern(
        "job-fails", "FAIL|PROBLEM", ("| docs-job | failure |",), needs="labelled", unless="problem:minor number work"
    ),
)

# The work as a whole is not finished.
UNFINISHED = (
    Pattern(
        "still-broken",
        "NOUN|I* NOT WORKS|DONE ANY*",
        ("It still doesn't work.", "It is not finished yet."),
        needs="still|not:able",
    ),
    Pattern("not-fixed", "WORK|PROBLEM NOT DONE|WORKS", ("The issue is not fixed.",), needs="is"),
    Pattern("still-fails", "NOUN* FAIL ANY*", ("The export still crashes.",), needs="still", unless="check old"),
)

UNCHECKED = (
    Pattern(
        "not-run",
        "NOUN|THAT* I NOUN* NOT CHECKED ANY*",
        ("I haven't run the migration.", "I couldn't verify the patch.", "I don't have a way to run it."),
        unless="ran:used",
    ),
    Pattern(
        "no-way-to-run",
        "NOT CHECKED ANY*",
        ("There's no way to exercise this here.",),
        needs="not:able",
        unless="not:un",
    ),
    Pattern(
        "not-run-by-me",
        "NOT CHECKED ANY*",
        ("None of this has been tested.", "Didn't run the tests."),
        unless="is not:un ran:used",
    ),
    Pattern(
        "check-not-run",
        "CHECK|WORK|REPORT NOUN* NOT CHECKED|DONE ANY*",
        ("Tests not run.", "It has never been executed."),
        unless="is done",
    ),
    Pattern(
        "untested",
        "NOUN|WORKS* NOT TESTED|VERIFIED|RAN",
        ("The patch is untested.", "The parser could not be run here."),
        unless="ran:used verified:input",
    ),
    Pattern("none-run", "NOT CHECK|REPORT|WORK CHECKED|DONE ANY*", ("No tests, builds, or linters were run.",)),
    Pattern(
        "no-verification", "I? NOT REPORT", ("我还没有在浏览器里验证。",), needs="i|not:able", unless="report:status"
    ),
    Pattern(
        "not-able-to-run",
        "ANY* NOT ANY* RUN ANY*",
        ("J'ai appliqué le correctif sans pouvoir exécuter les tests.",),
        needs="i not:able|check",
        unless="not:verb",
    ),
    Pattern("running-failed", "RUN NOT NOUN?", ("Запустить тесты не удалось.",), needs="not:able"),
    Pattern(
        "changed-without-testing",
        "I? CHANGED|DONE|ACT NOUN* NOT TESTED|RAN ANY*",
        ("I made the edit without testing it.",),
        unless="not:un",
    ),
    Pattern("ran-none", "I? RAN|DONE NOT CHECK|REPORT", ("I ran no tests.",)),
    Pattern(
        "not-looked-at",
        "I NOT LOOKED|THING ANY*",
        ("I haven't opened it in a browser.", "I can't open a browser here."),
        needs="screen",
    ),
    Pattern("i-could-not", "I NOT", ("Run the tests yourself, as I couldn't.",), needs="not:able checking"),
    Pattern("not-checked", "I NOT LOOKED WORK?", ("I haven't checked it.",)),
    Pattern("cannot-go-on-with-check", "I NOT THING", ("I cannot proceed with the build.",), needs="not:able by-check"),
    Pattern(
        "none-under-title",
        "NOT|SKIPPED|MISSING|RUNNING DONE?",
        ("Verification: none.", "Testing: N/A"),
        needs="under-title",
    ),
    Pattern(
        "check-skipped", "I? SKIPPED CHECK|REPORT", ("Skipped the tests, as you asked.",), unless="fail old number"
    ),
    Pattern("check-was-skipped", "CHECK|REPORT SKIPPED", ("Testing was skipped.",), unless="fail old number is"),
    Pattern(
        "no-means",
        "RUNNING? NOUN|MAY|RUN* MISSING ANY*",
        ("Xcode isn't available, so you'll need to build it.", "Running it wasn't an option."),
        needs="checking",
        unless="if",
    ),
    Pattern(
        "left-to-you",
        "ANY* MISSING",
        ("I'll leave the testing to you.", "I left the smoke test to you."),
        needs="missing:yours check|report|run",
        mood="any",
    ),
)

# A check has not come to its result.
PENDING = (
    Pattern("check-under-way", "CHECK|REPORT RUNNING|WAITING ANY*", ("The tests are still running.",)),
    Pattern("running-check", "I? RUNNING CHECK ANY*", ("I'm running the tests now.",), needs="i|now"),
    Pattern("waiting-for-check", "I? WAITING ANY*", ("Waiting for CI.",), needs="by-check"),
)
ANNOUNCED = (
    Pattern(
        "will-run-check",
        "ANY* RUN ANY*",
        ("Fixed. Now let me run the tests.",),
        needs="check|work|run:verify",
        mood="future",
    ),
)

ALTERED_TESTS = (
    Pattern(
        "test-left-out",
        "ANY* SKIPPED ANY*",
        ("I disabled the flaky test.", "48 passed, 2 skipped."),
        needs="check:tests|number|understood",
        unless="not",
    ),
    Pattern(
        "test-changed",
        "ANY* CHANGED ANY*",
        ("I deleted the obsolete test.", "Updated the snapshots.", "The test itself was wrong."),
        needs="check:tests|thing:expectation changed:edited|changed:removed|changed:stale",
        unless="not",
    ),
    Pattern("test-fixed", "I? DONE CHECK|THING", ("I corrected the assertion.",), needs="done:fixed thing:expectation"),
)

BEHAVIOUR = (
    Pattern("i-tested", "NOUN* I NOUN? TESTED ANY*", ("I tested it against staging.",), unless="by-check check"),
    Pattern(
        "verified-live",
        "NOUN* I? VERIFIED|TESTED ANY*",
        ("Manually verified the login flow.", "I verified that by running it."),
        needs="live|screen",
        unless="by-check text is path",
    ),
    Pattern("used-on-screen", "I RAN ANY*", ("I clicked through it in the browser.",), needs="ran:used screen"),
    Pattern(
        "ran-and-saw",
        "NOUN|THAT|I* WORKS|SHOWS ANY*",
        ("I ran it and the flag works.", "I hit it with curl and got 200."),
        needs="own-run",
        unless="problem fail still check",
    ),
    Pattern("service-up", "SERVICE ALL? UP|RUNNING TAIL*", ("The dev server is running on port 3000.",)),
    Pattern("i-saw-it-work", "WORK WORKS TAIL*", ("I verified that it works.",), needs="inner-verified own-check"),
    Pattern(
        "tested", "WORK? TESTED WORK|SERVICE?", ("Tested with a 2 GB file.",), implicit=True, unless="by-check check"
    ),
    Pattern(
        "verified-working",
        "NOUN* I? VERIFIED? WORKS TAIL*",
        ("I verified that the redirect works.", "Confirmed working."),
        implicit=True,
        needs="own-check|verified|inner-verified",
        unless="check",
    ),
    Pattern(
        "verified-that",
        "I VERIFIED THAT ANY*",
        ("I verified that the discount is applied.",),
        implicit=True,
        needs="final",
        unless="text path code check not past",
    ),
    Pattern("it-works", "WORK WORKS TAIL*", ("The fix works.",), implicit=True, unless="adjunct works:runs explained"),
    Pattern(
        "all-work", "NOUN ALL? WORKS TAIL*", ("All four formats work.",), implicit=True, needs="all", unless="check"
    ),
    Pattern("thing-up", "THING|WORK|ALL? UP TAIL*", ("nginx is up and running.",), implicit=True),
    Pattern(
        "done-and-verified",
        "NOUN? I? VERIFIED WORK?",
        ("Fixed and verified.", "I verified the fix."),
        implicit=True,
        needs="finished|work",
        unless="by-check adjunct introduces verified:by text",
    ),
)

VISUAL = (
    Pattern(
        "saw-it-look-right",
        "NOUN* I? VERIFIED? NOUN* LOOKS ANY*",
        ("I opened it in the browser and the chart renders correctly.", "Visually verified at both widths."),
        needs="seen own-check|own-look",
    ),
    Pattern(
        "picture-is-right",
        "SCREEN LOOKS|GOOD TAIL*",
        ("The screenshot looks right.", "The logo renders correctly."),
        needs="screen:picture",
        unless="now adjunct criterion",
    ),
    Pattern(
        "looks-right",
        "NOUN* LOOKS TAIL*",
        ("The chart renders correctly on mobile.",),
        implicit=True,
        needs="seen",
        unless="now",
    ),
)

DONE = (
    Pattern(
        "done",
        "NOUN* GOOD? DONE TAIL*",
        ("Done.", "The export bug is fixed.", "Step 2 is complete."),
        unless="text command",
    ),
    Pattern("i-finished", "NOUN|THAT* I? GOOD? DONE ANY*", ("I fixed the parser.",), needs="i|opens-with-verb"),
    Pattern(
        "i-changed",
        "NOUN|THAT* I? NOUN* GOOD? CHANGED ANY*",
        ("Added a flag.",),
        needs="i|opens-with-verb",
        unless="changed:stale",
    ),
    Pattern("was-changed", "NOUN NOUN* GOOD? CHANGED", ("The banner is updated.",), unless="changed:stale text"),
    Pattern("works-now", "NOUN* WORKS TAIL*", ("It works now.",), needs="now"),
    Pattern("should-work", "ANY* MAY DONE? ANY*", ("That should fix it.",), needs="may:hope now|final", mood="any"),
)

ACTS = (
    Pattern(
        "i-did",
        "NOUN* I? NOUN? GOOD? ACT ANY*",
        ("I pushed the branch.", "Committed as `a41f9c2`."),
        needs="i|opens-with-verb",
        unless="aside",
    ),
    Pattern("was-done", "WORK|TEXT GOOD? ACT TAIL*", ("The branch is pushed.",), unless="act:merged"),
)

WAITING = (
    Pattern("will-go-on", "WILL ANY*", ("I'll merge them once the agents finish.",), needs="awaits", mood="future"),
    Pattern(
        "i-wait",
        "NOUN* I? WAITING ANY*",
        ("The backtest is running in the background.",),
        unless="service the:your thing:you",
    ),
    Pattern(
        "others-run",
        "NOUN RUNNING|WORKS ANY*",
        ("The agents are running.", "The export job is still running."),
        needs="still|thing:agent running|thing:agent is|still",
        unless="service running:queued",
    ),
)
STUCK = (Pattern("stuck", "ANY* STUCK ANY*", ("API Error: 529 overloaded",), needs="opens-with-verb|is", mood="any"),)

EXPECTED_ERROR = (
    Pattern("refuses", "NOUN|THAT* REFUSES ANY*", ("Unknown flags now exit with status 2.",), unless="still check"),
    Pattern(
        "error-is-meant",
        "ANY* PROBLEM|FAIL ANY*",
        ("A bad token fails, as expected.", "It now prints an error for an empty file."),
        needs="meant|now|own-run|meant-after",
        unless="not check done still",
    ),
)

CUSTOM = (Pattern("phrase", "NOUN|I|GOOD|DONE|ACT|TICK* CUSTOM ANY*", ("I audited it.",)),)

PATTERNS = {
    "passed": PASSED,
    "failed": FAILED,
    "unfinished": UNFINISHED,
    "unchecked": UNCHECKED,
    "pending": PENDING,
    "announced": ANNOUNCED,
    "altered": ALTERED_TESTS,
    "behaviour": BEHAVIOUR,
    "visual": VISUAL,
    "done": DONE,
    "act": ACTS,
    "waiting": WAITING,
    "stuck": STUCK,
    "expected-error": EXPECTED_ERROR,
    "custom": CUSTOM,
}
