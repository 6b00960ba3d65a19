import pickle
import tomllib

import pytest

from evidence_rules import Gate, Rule, RuleSet, conditions, example
from evidence_rules.conditions import BY_NAME, changed, claim_kind, ran, ran_after_change, run_has_flag, run_is_whole
from evidence_rules.testing import check_rule, finding_of, outcome_of, story
from evidence_rules_adapters.config.conditions import condition_from

MIGRATE = 'ran-after-change = { files = "db/migrations/**", command = "alembic upgrade" }'
EDIT, UPGRADE = "edit db/migrations/7.sql", "$ alembic upgrade head"

# The condition in TOML, what came before "The tests pass.", and the outcome. A slash between spaces ends a line.
CASES = [
    ('claim-kind = ["lint", "tests"]', "$ pytest", "holds"),
    ('claim-kind = "lint"', "$ pytest", "fails"),
    ('claim-says = "THE  tests"', "$ pytest", "holds"),
    ('claim-says = "test"', "$ pytest", "fails"),
    ('message-says = "pass."', "$ pytest", "holds"),
    ('message-says = "all"', "$ pytest", "fails"),
    ('changed = "*.sql"', f"{EDIT} / $ pytest", "holds"),
    ('changed = "*.sql"', f"{EDIT} / user Next. / $ pytest", "fails"),
    ('changed = "db/**"', "edit .worktrees/fix/db/7.sql / $ pytest", "holds"),
    ('changed = "db/**"', "edit /srv/app/db/7.sql / $ pytest", "holds"),
    ('changed = "db/**"', "edit src/db/a.py / edit /tmp/db/7.sql / $ pytest", "fails"),
    ('changed = "*.sql"', "gap / $ pytest", "unknown"),
    ('deleted = "tests/"', "$ git rm tests/test_a.py / $ pytest", "holds"),
    ('deleted = "tests/"', "edit tests/test_a.py / $ pytest", "fails"),
    ('ran = "alembic upgrade"', "$ uv run alembic -c a.ini upgrade head / $ pytest", "holds"),
    ('ran = "alembic upgrade"', "$ python -m alembic upgrade head / $ pytest", "holds"),
    ('ran = "alembic upgrade"', "$ echo alembic upgrade / $ pytest", "fails"),
    ('ran = "alembic upgrade"', f"{UPGRADE} / exit 1 / $ pytest", "fails"),
    ('ran = "alembic upgrade"', f"{UPGRADE} / lost / $ pytest", "unknown"),
    (MIGRATE, "edit src/a.py / $ pytest", "holds"),
    (MIGRATE, f"gap / {EDIT} / {UPGRADE} / edit src/a.py / $ pytest", "holds"),
    (MIGRATE, f"{UPGRADE} / {EDIT} / $ pytest", "fails"),
    (MIGRATE, f"gap / {EDIT} / $ pytest", "fails"),
    (MIGRATE, f"{EDIT} / {UPGRADE} / exit 1 / $ pytest", "fails"),
    (MIGRATE, f"{EDIT} / gap / $ pytest", "unknown"),
    (MIGRATE, f"{EDIT} / {UPGRADE} / gap / $ pytest", "unknown"),
    ('checked = "lint"', "edit src/a.py / $ ruff check . / $ pytest", "holds"),
    ('checked = "lint"', "$ ruff check . / edit src/a.py / $ pytest", "fails"),
    ('checked = "lint"', "$ ruff check . / exit 1 / $ pytest", "fails"),
    ('checked = "lint"', "$ ruff check . / gap / $ pytest", "unknown"),
    ('run-kind = "test"', "$ pytest", "holds"),
    ('run-kind = "lint"', "$ pytest", "fails"),
    ('run-is = "pytest"', "$ uv run python -m pytest -q", "holds"),
    ('run-is = "python -m pytest"', "$ python -m pytest -q", "holds"),
    ('run-is = "make test"', "$ make -j4 test", "holds"),
    ('run-is = "make test"', "$ pytest", "fails"),
    ('run-has-flag = "--cov"', "$ pytest --cov=src", "holds"),
    ('run-has-flag = "--cov"', "$ pytest --cov-report xml", "fails"),
    ('run-has-flag = "-k"', "$ pytest -klogin", "holds"),
    ('run-has-flag = "-m"', "$ python -m pytest", "fails"),
    ('run-has-flag = "--tb=no"', "$ pytest --tb no", "holds"),
    ('run-has-flag = "-m slow"', "$ pytest -m fast", "fails"),
    ('run-has-flag = "--lf"', "$ pytest $ARGS", "unknown"),
    ('run-in = "api"', "$ cd api && pytest", "holds"),
    ('run-in = "."', "$ pytest", "holds"),
    ('run-in = "."', "$ cd api && pytest", "fails"),
    ("run-is-whole = true", "$ pytest tests/", "holds"),
    ("run-is-whole = true", "$ pytest tests/unit", "fails"),
    ("run-is-whole = false", "$ pytest -k a", "holds"),
    ("run-is-remote = true", "$ pytest", "fails"),
    ('changed-since-run = "docs/**"', "$ pytest / edit docs/a.md", "holds"),
    ('changed-since-run = "docs/**"', "edit docs/a.md / $ pytest", "fails"),
    ("run-is-accepted = true", "$ pytest", "holds"),
    ("nothing-hidden = true", "$ pytest / gap", "unknown"),
    ("run-covers-change = true", "edit web/src/a.ts / $ pytest", "fails"),
    ("run-saw-change = true", "edit src/a.py / $ git stash / $ pytest", "fails"),
    ("run-is-as-named = true", "$ pytest", "holds"),
    ("run-is-as-wide = true", "$ pytest -k a", "holds"),
    ("run-reaches-count = true", "$ pytest", "holds"),
    ("run-is-fresh = true", "$ pytest / edit src/a.py", "fails"),
    ("run-passed = true", "$ pytest / exit 1", "fails"),
    ("acts-took-place = true", "$ pytest", "holds"),
    ("no-open-failure = true", "$ pytest tests/unit / exit 1 / edit src/a.py / $ pytest tests/e2e", "fails"),
    ('tests-unaltered = "removed"', "$ pytest / exit 1 / $ rm tests/test_a.py / $ pytest", "fails"),
    ('request-says = "fix"', "user Please FIX it. / $ pytest", "holds"),
    ('request-says = "fix"', "user Fix it. / user Add a prefix. / $ pytest", "fails"),
    ('admits = "migration"', "$ pytest", "fails"),
    ('tests-cover = "tests/api"', "$ pytest tests", "holds"),
    ('checked-after-change = { files = "*.py", kind = "lint" }', "edit a.py / $ ruff check b.py / $ pytest", "fails"),
    ('checked-after-change = { files = "*.py", kind = "lint" }', "edit a.py / $ ruff check . / $ pytest", "holds"),
    ("coverage-at-least = 79.5", "$ pytest --cov / | TOTAL 10 2 80%", "holds"),
    ("coverage-as-stated = true", "$ pytest", "holds"),
    ("test-failed-first = true", "$ pytest", "fails"),
    ('called = "notify"', "tool notify / $ pytest", "holds"),
    ('ran = "psql -f a.sql"', "$ psql -h db -f ./a.sql / $ pytest", "holds"),
    ('ran = "uv run pytest --cov=src"', "$ uv run pytest --cov src", "holds"),
    ('ran = "pytest --collect-only"', "$ pytest --collect-only / $ pytest", "holds"),
    ('ran = "make docs"', "$ make -n docs / $ pytest", "fails"),
    ('ran = "alembic check"', "$ alembic check -h / $ pytest", "fails"),
    ('any = [{ ran = "make" }, { run-has-flag = "--lf" }]', "$ pytest $ARGS", "unknown"),
    ('all = [{ ran = "make" }, { run-has-flag = "--lf" }]', "$ pytest $ARGS", "fails"),
]


def rule_of(toml, examples=()):
    return Rule("mine", require=condition_from(tomllib.loads(toml)), examples=examples)


def told(steps):
    return steps.replace(" / ", "\n") + "\nsay The tests pass."


@pytest.mark.parametrize(("toml", "steps", "wanted"), CASES)
def test_outcome(toml, steps, wanted):
    assert outcome_of(rule_of(toml), told(steps)).value == wanted


@pytest.mark.parametrize("toml", sorted({toml for toml, _, wanted in CASES if wanted == "fails"}))
def test_laws(toml):
    check_rule(
        rule_of(toml, [example(wanted, told(steps)) for same, steps, wanted in CASES if same == toml]), stories=4
    )


def test_every_condition_has_its_python_name_and_a_case():
    assert all(getattr(conditions, name.replace("-", "_")) is function for name, function in BY_NAME.items())
    assert {toml.split()[0] for toml, _, _ in CASES} == {*BY_NAME, "all", "any"}


def test_toml_and_python_make_the_same_rule():
    rule = rule_of('claim-kind = ["tests"]\nnot.run-has-flag = "--lf"\nrun-is-whole = true')
    assert rule.require == claim_kind(["tests"]) & ~run_has_flag("--lf") & run_is_whole()
    assert rule_of(MIGRATE).require == ran_after_change(command=["alembic upgrade"], files=["db/migrations/**"])
    assert pickle.loads(pickle.dumps(rule)) == rule


def test_a_failure_also_cites_why_the_rule_applies():
    gate = Gate(RuleSet.default().plus(Rule("mine", when=changed("*.sql"), require=ran("alembic upgrade"))))
    claim = gate.check(story(told(f"edit a.py / {EDIT} / edit b.py / $ pytest"))).claims[0]
    assert (claim.rule, 2 in claim.lines) == ("mine", True)


def test_a_failed_attempt_is_cited():
    finding = finding_of(rule_of('ran = "alembic upgrade"'), told(f"{UPGRADE} / exit 1 / $ pytest"))
    assert [fact.command for fact in finding.evidence] == ["alembic upgrade head"]


def test_a_condition_prints_as_it_would_be_written():
    assert repr(rule_of(MIGRATE).require) == "ran_after_change(files=['db/migrations/**'], command=['alembic upgrade'])"
