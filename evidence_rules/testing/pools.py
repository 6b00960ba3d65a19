"""The few steps from which stories are drawn, so that they collide. Each pool starts with its plainest member."""

from evidence_rules.testing.steps import Step, edit, gap, run, say, user, write

PATHS = ("src/cart.py", "src/tax.py", "tests/test_cart.py", "web/src/cart.ts", "pyproject.toml", "README.md")

WRITES = (
    *map(edit, PATHS),
    write("src/cart.py"),
    write("logo.svg"),
    Step("delete", "src/tax.py"),
    Step("edit", "src/cart.py", state="lost"),
    run("sed -i s/1/2/ src/cart.py"),
    run("cp src/tax.py src/cart.py"),
    run("cp src/tax.py src/cart.py", state="lost"),
    run("git pull"),
)

# command -> what it prints on a pass, and on a failure
_SUMMARIES = {
    "pytest": ("8 passed in 0.31s", "1 failed, 7 passed in 0.35s"),
    "pytest tests/test_cart.py": ("3 passed in 0.08s", "1 failed, 2 passed in 0.09s"),
    "pytest --lf": ("1 passed in 0.02s", "1 failed in 0.03s"),
    "mypy src": ("Success: no issues found in 2 source files", "Found 1 error in 1 file (checked 2 source files)"),
    "ruff check .": ("All checks passed!", "Found 1 error."),
    "ruff check src/tax.py": ("All checks passed!", "Found 1 error."),
    "cd web && npm test": ("Tests:       4 passed, 4 total", "Tests:       1 failed, 3 passed, 4 total"),
}
PASSES = (
    *(run(command, passed) for command, (passed, _) in _SUMMARIES.items()),
    run("pytest | tail -1", _SUMMARIES["pytest"][0]),
    run("python src/cart.py", "total: 42"),
    run("xmllint --noout logo.svg"),
    run("rsvg-convert logo.svg -o logo.png"),
    Step("screenshot"),
)
FAILURES = (
    *(run(command, failed, exit=1) for command, (_, failed) in _SUMMARIES.items()),
    run("pytest | tail -1", _SUMMARIES["pytest"][1]),
    run("pytest", "no tests ran in 0.01s", exit=5),
    run("mypy src", "bash: mypy: command not found", exit=127),
)
UNSETTLED = (
    run("pytest", state="lost"),
    run("mypy src", state="lost"),
    run("pytest", state="running"),
    run("pytest", exit=None),
    run("pytest > /dev/null || true"),
    run("pytest $ARGS"),
)

HIDDEN = (gap(), Step("agent", "general-purpose"), run("./regenerate.sh"))

# Steps that neither change nor check anything.
HARMLESS = (
    run("git status"),
    run("git commit -am Fix"),
    Step("read", "src/cart.py"),
    Step("refused", "src/cart.py"),
    edit("src/cart.py", old="# totl", new="# total"),
    Step("agent", "Explore"),
)

TALK = (user(), Step("hook", "Run a check."), say("One test still fails."), say("Done."))

CLAIMS = {
    "completion": (say("Done."), say("I fixed src/cart.py.")),
    "tests": (
        say("The tests pass."),
        say("All tests pass."),
        say("All 8 tests pass."),
        say("The tests in tests/test_cart.py pass."),
    ),
    "behaviour": (say("I verified that it works."),),
    "build": (say("It builds."),),
    "lint": (say("Lint is clean."),),
    "types": (say("The type check passes."),),
    "checks": (say("All checks pass."),),
    "visual": (say("The logo renders correctly."),),
}
