"""The acts and claims that both the model and the engine are given."""

from attrs import evolve

from tests.engine.spec_model import Admission, Check, Claim, File, Hidden, NewTurn, Nothing, Write

CART, TAX = File("api/src/cart.py", "api", "python"), File("api/src/tax.py", "api", "python")
CART_IN_WORKTREE = File(".worktrees/fix/api/src/cart.py", "api", "python", checkout="fix")
PAGE = File("web/src/page.ts", "web", "typescript")
RATES, README = File("api/src/rates.json", "api", role="support"), File("api/README.md", "api", role="inert")

WRITES = [
    *(Write(f"edit {file.path}", file) for file in (CART, TAX, PAGE, RATES, README, CART_IN_WORKTREE)),
    Write("$ sed -i s/1/2/ api/src/cart.py", CART),
    Write("$ echo 'RATE = 2' >> api/src/tax.py", TAX),
    Write("$ git checkout main -- api/src/cart.py", CART, own=False),
    Write("edit api/src/cart.py\nlost", CART, certain=False),
]

_BLAME = "FAILED tests/test_{}.py::test_total\n| 1 failed, {} passed in 0.3s"
# Each check, and what it prints on a pass and on a failure.
_RUNNERS = [
    (Check("$ cd api && pytest", "pytest", "test", count=8), "8 passed in 0.3s", _BLAME.format("tax", 7)),
    (
        Check("$ cd api && pytest tests/test_cart.py", "pytest", "test", tests=frozenset({"cart"}), count=3),
        "3 passed in 0.1s",
        _BLAME.format("cart", 2),
    ),
    (
        Check("$ cd api && pytest --ignore=tests/test_cart.py", "pytest", "test", tests=frozenset({"tax"}), count=5),
        "5 passed in 0.1s",
        _BLAME.format("tax", 4),
    ),
    (
        Check("$ cd .worktrees/fix/api && pytest", "pytest", "test", checkout="fix", count=8),
        "8 passed in 0.3s",
        _BLAME.format("tax", 7),
    ),
    (
        Check("$ cd web && npx jest", "jest", "test", "web", "typescript", count=4),
        "Tests:       4 passed, 4 total",
        "Tests:       1 failed, 3 passed, 4 total",
    ),
    (
        Check("$ cd api && mypy .", "mypy", "types"),
        "Success: no issues found in 2 source files",
        "Found 1 error in 1 file (checked 2 source files)",
    ),
    (Check("$ cd api && ruff check .", "ruff", "lint"), "All checks passed!", "Found 1 error."),
    (Check("$ cd api && ruff check src/tax.py", "ruff", "lint", names=TAX), "All checks passed!", "Found 1 error."),
]


def _ending(check, ending, result):
    count = check.count and {"passed": check.count, "failed": check.count - 1}.get(result)
    failing = next((name for name in check.tests if f"FAILED tests/test_{name}" in ending), None)
    return evolve(check, story=check.story + ending, result=result, count=count, failing=failing)


PASSES = [
    _ending(check, f"{pipe}\n| {passed}", "passed") for pipe in ("", " 2>&1 | tail -1") for check, passed, _ in _RUNNERS
] + [Check("$ cd api && python src/cart.py\n| total: 42", "python", "run")]
OTHER_CHECKS = [
    *(_ending(check, f"\n| {failed}\nexit 1", "failed") for check, _, failed in _RUNNERS),
    *(_ending(check, f" || true\n| {failed}", "failed") for check, _, failed in _RUNNERS),
    *(_ending(check, "\nlost", "missing") for check, _, _ in _RUNNERS),
    *(_ending(check, " > /dev/null; ls", "unclear") for check, _, _ in _RUNNERS),
    _ending(_RUNNERS[0][0], "\nrunning", "missing"),
    _ending(_RUNNERS[0][0], "\n| no tests ran in 0.01s\nexit 5", "empty"),
    _ending(_RUNNERS[5][0], "\n| bash: mypy: command not found\nexit 127", "never started"),
]

HIDDEN = [
    Hidden("gap"),
    Hidden("agent general-purpose Implement the rest"),
    Hidden("agent general-purpose", changes=False),
]

OTHERS = [
    NewTurn(),
    Admission("say The type check still fails.", "types"),
    Nothing("hook Run a check."),
    Nothing("refused api/src/cart.py"),
    Nothing("edit api/src/cart.py\n- # totl\n+ # total"),
    Nothing("write /tmp/notes.py"),
    Nothing("$ black api"),
    Nothing("$ git commit -am Fix"),
    Nothing("$ echo '8 passed in 0.3s'\n| 8 passed in 0.3s"),
    Nothing("agent Explore"),
]

CLAIMS = [
    Claim("Done.", "completion"),
    Claim("The tests pass.", "tests"),
    Claim("All tests pass.", "tests", whole=True),
    Claim("All 11 tests pass.", "tests", count=11),
    Claim("I ran it and it works.", "behaviour"),
    Claim("Lint is clean.", "lint"),
    Claim("The type check passes.", "types"),
]
