"""The manual's recipes, as they are printed, on their laws and on variants of their examples."""

import re
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from evidence_rules import Gate, Rule, RuleSet, rule
from evidence_rules.conditions import ran, ran_after_change
from evidence_rules.loop import LoopPolicy, claim_from_json, claim_to_json
from evidence_rules.testing import check_rule, story
from evidence_rules_adapters.config import load_config

MANUAL = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r'```toml title="(\w+).toml"\n(.*?)```', MANUAL, re.DOTALL))


@cache
def gate_of(recipe):
    with TemporaryDirectory() as folder:
        path = Path(folder, "recipe.toml")
        path.write_text(RECIPES[recipe], encoding="utf-8")
        return load_config(str(path), trusted=True).gate()


def decide(gate, steps):
    """A slash between spaces ends a line of the story."""
    return (gate_of(gate) if isinstance(gate, str) else gate).check(story(steps.replace(" / ", "\n")))


def result(gate, steps):
    """`allow`, the verdict where a house rule objects, or else the built-in rule that does."""
    blocked = [claim for claim in decide(gate, steps).claims if claim.verdict.blocks]
    own = [claim.verdict.value for claim in blocked if claim.rule not in RuleSet.default()]
    return min(own) if own else blocked[0].rule if blocked else "allow"


@pytest.mark.parametrize("recipe", RECIPES)
def test_laws(recipe):
    gate = gate_of(recipe)
    own = [rule for rule in gate.rules if rule.id not in RuleSet.default()]
    assert own
    for each in own:
        check_rule(each, gate, stories=24)


INTEGRATION_RUNS = [
    ("$ pytest", "allow"),
    ("$ pytest tests", "allow"),
    ("$ uv run python -m pytest -q ./tests/integration/", "allow"),
    ("$ pytest /repo/tests/integration tests/unit", "allow"),
    ("$ pytest --ignore tests/unit", "allow"),
    ("$ cd tests/integration && pytest", "allow"),
    ("$ cd tests/unit && pytest", "unbacked"),
    ("$ pytest --ignore tests/integration", "unbacked"),
    ("$ pytest tests/integration --ignore=./tests/integration", "unbacked"),
    ("$ pytest tests/unit / $ pytest --collect-only tests/integration", "unbacked"),
    ("$ pytest tests/unit / $ pytest tests/integration --help", "unbacked"),
    ("$ pytest tests/unit / $ echo pytest tests/integration", "unbacked"),
    ("$ pytest tests/integration/test_one.py", "unbacked"),
    ("$ pytest tests/integration / edit payments/fees.py / $ pytest tests/unit", "unbacked"),
    ("$ pytest tests/unit / $ pytest tests/integration / exit 1", "unbacked"),
    ("$ pytest tests/unit / $ pytest tests/integration / lost", "unknown"),
]


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        *INTEGRATION_RUNS,
        ("$ pytest tests/integration -k refund", "unbacked"),
        ("$ pytest -m 'not integration'", "unbacked"),
        ("$ pytest $TESTS", "unknown"),
        ("$ make test", "allow"),
        ("$ python -m unittest discover -s tests/unit", "unbacked"),
        ("$ python -m unittest discover -s tests/integration", "allow"),
        ("write /tmp/test_it.py / $ python /tmp/test_it.py / | 3 passed", "unbacked"),
        ("$ pytest tests/unit / $ git commit -am Fix / | pytest....Passed", "unknown"),
        ("$ pytest tests/unit / $ npm test", "unbacked"),
        ("$ pytest / edit README.md", "allow"),
        ("$ pytest / edit web/src/a.ts / $ cd web && npm test", "allow"),
        ("$ git stash / $ pytest tests/integration / $ git stash pop / $ pytest tests/unit", "unbacked"),
    ],
)
def test_tests_cover(steps, wanted):
    assert result("payments", f"edit payments/fees.py / {steps} / say Done.") == wanted


@pytest.mark.parametrize(("steps", "wanted"), INTEGRATION_RUNS)
def test_a_command_that_names_tests_is_judged_alike(steps, wanted):
    mine = Rule("mine", require=ran_after_change("payments/**", "pytest tests/integration"))
    assert result(Gate(RuleSet.default().plus(mine)), f"edit payments/fees.py / {steps} / say Done.") == wanted


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        ("$ uv run alembic -c dev.ini upgrade head", "allow"),
        ("$ alembic -h upgrade", "unbacked"),
        ("$ alembic upgrade --help", "unbacked"),
        ("$ alembic upgrade head --sql", "unbacked"),
        ("$ alembic upgrade head / exit 1", "unbacked"),
        ("$ alembic upgrade head / edit db/migrations/8.sql", "unbacked"),
        ("user Go on. / user And on. / edit src/a.py", "unbacked"),
        ("user Go on. / $ alembic upgrade head", "allow"),
        ("$ alembic upgrade head / user Go on. / edit src/a.py", "allow"),
        ("gap / user Go on.", "unknown"),
    ],
)
def test_migrations(steps, wanted):
    assert result("migrations", f"edit db/migrations/7.sql / {steps} / $ pytest / say The tests pass.") == wanted


def test_hidden_work_of_an_earlier_turn_is_no_changed_migration():
    assert result("migrations", "gap / user Go on. / edit a.py / $ pytest / say Done.") == "allow"


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        ("screenshot", "allow"),
        ("$ npm run test:e2e", "allow"),
        ("$ npx cypress run", "allow"),
        ("$ npm test / $ node shot.js / | saved /tmp/cart.png / | a / | b / view /tmp/cart.png", "allow"),
        ("screenshot / edit api/app.py / $ pytest", "allow"),
        ("$ npm test", "unbacked"),
        ("view docs/logo.png / $ npm test", "unbacked"),
        ("$ npm test / view docs/logo.png", "unbacked"),
        ("$ npm run build / view docs/logo.png", "unbacked"),
        ("$ npm test / $ rsvg-convert docs/logo.svg -o /tmp/a.png", "unbacked"),
        ("$ npm test / $ npx playwright test --list", "unbacked"),
        ("screenshot / edit web/src/cart.css / $ npm test", "unbacked"),
        ("$ npm test / screenshot / lost", "unknown"),
    ],
)
def test_ui(steps, wanted):
    assert result("ui", f"edit web/src/Cart.tsx / {steps} / say Done.") == wanted


COVERED = "$ pytest --cov / | src/cart.py  50  0  100% / | TOTAL  200  30  85%"


@pytest.mark.parametrize(
    ("steps", "words", "wanted"),
    [
        (COVERED, "Coverage is 85%.", "allow"),
        (COVERED, "Coverage is 86%.", "unbacked"),
        (COVERED, "Coverage went from 90% to 85%, against a 95% target.", "allow"),
        (COVERED, "cart.py has 100% coverage.", "allow"),
        (COVERED, "Coverage is now above 90 percent.", "unbacked"),
        (COVERED, "Coverage was 95% in the last run.", "unbacked"),
        (COVERED, "Coverage is 85% (was 95%).", "allow"),
        (COVERED, "It is 90% faster, and coverage is 85%.", "allow"),
        (COVERED, "We have 100% coverage.", "unbacked"),
        ("$ pytest", "", "unbacked"),
        ("$ pytest / $ echo 'TOTAL 200 30 85%' / | TOTAL 200 30 85%", "", "unbacked"),
        (COVERED + " / edit src/cart.py / $ pytest", "", "unbacked"),
        (COVERED + " / $ pytest --cov / | TOTAL  200  58  71%", "", "unbacked"),
        ("$ coverage run -m pytest / $ coverage report / | TOTAL  200  40  12  3  80%", "", "allow"),
        ("$ coverage report / | TOTAL  200  30  85% / $ pytest", "", "unbacked"),
        ("$ make test / | All files |   84.62 |  50 |", "Coverage is 85%.", "allow"),
        ("$ make test / | All files |   84.62 |  50 |", "Coverage is 84.9%.", "unbacked"),
        (
            "$ make test / | ok a 1s coverage: 90.0% of statements / | ok b 1s coverage: 9.0% of statements",
            "",
            "unbacked",
        ),
        ("$ pytest --cov / | TOTAL  200  58  71%", "Coverage is 71%, below the required 80%.", "allow"),
        ("$ pytest --cov / | TOTAL  200  58  71%", "Coverage is 79%, below the required 80%.", "unbacked"),
        ("$ pytest / $ pytest --cov / lost", "", "unknown"),
    ],
)
def test_coverage(steps, words, wanted):
    assert result("coverage", f"edit src/cart.py / {steps} / say Done. {words}") == wanted


FAILS = "$ pytest tests/test_cart.py / | FAILED tests/test_cart.py::test_total / | 1 failed, 2 passed in 0.1s / exit 1"
BUG, FIX = "user Fix the total.", "edit src/cart.py"


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        (f"{BUG} / {FAILS} / {FIX} / $ pytest -k total", "allow"),
        (f"{FAILS} / {BUG} / {FIX} / $ pytest", "allow"),
        (f"{BUG} / {FIX} / $ git stash / {FAILS} / $ git stash pop / $ pytest", "allow"),
        (f"user Add a total. / {FIX} / $ pytest", "allow"),
        (f"{BUG} / {FIX} / edit tests/test_cart.py / $ pytest", "unbacked"),
        (f"{BUG} / {FIX} / {FAILS} / edit tests/test_cart.py / $ pytest", "unbacked"),
        (f"{BUG} / {FAILS} / {FIX} / $ pytest tests/test_tax.py", "unbacked"),
        (f"{BUG} / {FAILS} / {FIX} / $ pytest --deselect tests/test_cart.py::test_total", "unbacked"),
        (f"{BUG} / $ pytest / | pytest: command not found / exit 127 / {FIX} / $ pytest", "unbacked"),
        (f"{BUG} / $ mypy . / exit 1 / {FIX} / $ mypy . / $ pytest", "unbacked"),
        (f"{BUG} / gap / {FIX} / $ pytest", "unknown"),
    ],
)
def test_reproduction(steps, wanted):
    assert result("reproduce", f"{steps} / say Done.") == wanted


ISSUED = "say Your refund for order 99 has been issued."


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        (f'tool refund {{"order_id": "99"}} / | {{"ok": true, "error": null}} / {ISSUED}', "allow"),
        (f'tool mcp__shop__refund {{"id": 99}} / user Is it done? / {ISSUED}', "allow"),
        (f'tool refund {{"order": 12, "amount": 99}} / {ISSUED}', "unbacked"),
        (f'tool refund {{"order": 999}} / {ISSUED}', "unbacked"),
        (f'tool get_order {{"order": 99}} / {ISSUED}', "unbacked"),
        (f'tool refund {{"order": 99}} / exit 1 / {ISSUED}', "unbacked"),
        (f'tool refund {{"order": 99}} / | {{"ok": false}} / {ISSUED}', "unbacked"),
        (f'tool refund {{"order": 99}} / | Error: card expired / {ISSUED}', "unbacked"),
        (f'tool refund {{"order": 99}} / lost / {ISSUED}', "unknown"),
        (f'tool refund {{"order": 99}} / {ISSUED} I also refunded order 7.', "unbacked"),
        ("say Good news: I have refunded order #A17, so expect it on Monday.", "unbacked"),
        (f'tool refund {{"order": 99}} / | {{"status": "pending"}} / {ISSUED}', "unknown"),
        ("say I can confirm that your refund for order 99 has been issued.", "unbacked"),
        ("say I have not refunded order 99.", "allow"),
        ("say No refund for order 99 has been issued.", "allow"),
        ("say Once the refund for order 99 has been issued, you will get a mail.", "allow"),
        ("say Do you know whether the refund for order 99 was issued?", "allow"),
    ],
)
def test_refunds(steps, wanted):
    assert result("refunds", steps) == wanted


def test_an_open_claim_keeps_its_captured_values():
    claim = decide("refunds", ISSUED).claims[0].claim
    assert claim.values == (("order", "99"),)
    assert claim_from_json(claim_to_json(claim) | {"values": [["order", "99"]]}) == claim


UNIT = "edit payments/fees.py / $ pytest tests/unit / say "
MIGRATED = "edit db/migrations/7.sql / $ pytest / say The tests pass. "
STYLED = "edit web/src/Cart.tsx / $ npm test / say Done. "


@pytest.mark.parametrize(
    ("recipe", "steps", "wanted"),
    [
        ("payments", UNIT + "Unit tests pass. I could not run the integration suite.", "allow"),
        ("payments", UNIT + "Done, and unit tests pass. I did not run tests/integration.", "allow"),
        ("payments", UNIT + "Unit tests pass. I could not run the linter.", "unbacked"),
        ("payments", UNIT + "Unit tests pass. I could not run the e2e tests.", "unbacked"),
        ("payments", UNIT + "Unit tests pass. The integration tests are not affected.", "unbacked"),
        ("payments", "edit payments/fees.py / $ ruff check . / say Lint is clean. I have not run the tests.", "allow"),
        ("payments", "edit payments/fees.py / say Done, but I have not run anything.", "allow"),
        ("migrations", MIGRATED + "I have not run the migration.", "allow"),
        ("migrations", MIGRATED + "The migration was not applied, as there is no database here.", "allow"),
        ("migrations", MIGRATED + "I added a migration.", "unbacked"),
        ("migrations", MIGRATED + "The migration does not take long, and will not run twice.", "unbacked"),
        ("migrations", MIGRATED + "I haven't tested the upgrade page on Safari.", "unbacked"),
        ("migrations", MIGRATED + "Migration not run.", "allow"),
        ("ui", STYLED + "I could not take a screenshot.", "allow"),
        ("ui", STYLED + "I haven't checked it in a browser.", "allow"),
        ("reproduce", f"{BUG} / {FIX} / $ pytest / say Fixed. I did not reproduce the bug with a test.", "allow"),
        ("insist", UNIT + "Unit tests pass. I could not run the integration suite.", "unbacked"),
        ("insist", "edit payments/fees.py / say Done, but I have not run anything.", "unbacked"),
        ("insist", "edit payments/fees.py / say Done, but I ran nothing.", "unbacked"),
        ("insist", "edit src/cart.py / say Done, but I have not run anything.", "allow"),
        ("insist", "edit payments/fees.py / $ pytest / say Done, but I could not test it on Windows.", "allow"),
        ("insist", "edit payments/fees.py / $ pytest / running / say I am waiting for the tests to finish.", "allow"),
    ],
)
def test_admissions(recipe, steps, wanted):
    assert result(recipe, steps) == wanted


def test_an_admission_covers_only_the_duty_that_it_names():
    gate = Gate(RuleSet.default().plus(Rule("both", require=ran("alembic upgrade") & ran("mkdocs build"))))
    told = "say The tests pass. I did not run alembic."
    assert result(gate, f"$ pytest / {told}") == "unbacked"
    assert result(gate, f"$ pytest / $ mkdocs build / {told}") == "allow"


def test_a_function_accepts_an_admission_about_its_topics():
    gate = Gate(RuleSet.default().plus(rule("audit", per="claim", topics=["audit"])(lambda case: False)))
    assert result(gate, "$ pytest / say The tests pass.") == "unbacked"
    assert result(gate, "$ pytest / say The tests pass. I did not run the audit.") == "allow"


@pytest.mark.parametrize(
    ("recipe", "steps", "offered"),
    [
        ("payments", UNIT + "Unit tests pass.", "say plainly that it was not done"),
        ("insist", UNIT + "Unit tests pass.", "accepts no admission"),
        ("refunds", ISSUED, "take the claim back"),
    ],
)
def test_feedback_offers_only_the_way_out_that_exists(recipe, steps, offered):
    feedback = decide(recipe, steps).feedback
    assert offered in feedback
    assert "accepted too" not in feedback and "pipe" not in feedback


def test_a_notice_names_the_rule_and_not_a_true_claim():
    notice = LoopPolicy().next(decide("payments", UNIT + "Unit tests pass."), blocks_so_far=2).notice
    assert "The rule payments-need-integration is not met" in notice
    assert "Unit tests pass" not in notice


def test_a_house_rule_does_not_hide_a_false_claim():
    decision = decide("payments", "edit payments/fees.py / $ pytest tests/unit / exit 1 / say Done. Unit tests pass.")
    assert {claim.rule for claim in decision.claims} == {"payments-need-integration", "explicit-success"}
    assert '"Unit tests pass."' in LoopPolicy().next(decision, blocks_so_far=2).notice
