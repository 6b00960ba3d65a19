import pickle
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules.claims import Disclosure, PhraseDetector, Reading
from evidence_rules.events import AssistantMessage
from tests.work import calls


def read(text, final=False, phrases={}):  # noqa: B006
    return PhraseDetector(phrases).read(AssistantMessage(text, final))


def only(text, final=False):
    (claim,) = read(text, final).claims
    return claim


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ("The tests in tests/test_calc.py pass.", ("tests/test_calc.py",)),
        ("src/calc.py passes ruff.", ("src/calc.py",)),
        ("Tests under `pkg/api/` pass.", ("pkg/api/",)),
        (r"The tests in `src\Calc.Tests\AddTests.cs` pass.", (r"src\Calc.Tests\AddTests.cs",)),
        ("Tests pass with the new settings from config.toml.", ()),
        ("The Node.js tests pass.", ()),
        ("Saved the drawing as art.svg.", ("art.svg",)),
        ("Updated [a.py](/repo/src/a.py:12).", ("a.py",)),
        ("Created `src/a.ts:40`.", ("src/a.ts",)),
        ("Removed old.py.", ()),
        ("Updated the parser to behave like the one that ships with lexer.py.", ()),
    ],
)
def test_targets(text, targets):
    assert only(text).targets == targets


@pytest.mark.parametrize(
    ("text", "kind", "command"),
    [
        ("`npm test -- --run` passes.", "tests", "npm test -- --run"),
        ("Tests pass (`go test ./...`).", "tests", "go test ./..."),
        ("| Types | `tsc --noEmit` | ✅ |", "types", "tsc --noEmit"),
        ("`CI=1 acme verify` passed.", "checks", "CI=1 acme verify"),
        ("`make lint test` passed.", "checks", "make lint test"),
        ("`tsc --noEmit ... src/a.ts` passed.", "types", None),
        ("`test_add` passes.", "tests", None),
    ],
)
def test_command(text, kind, command):
    claim = only(text)
    assert (claim.kind, claim.command) == (kind, command)


def test_failures_are_counted_beside_passes():
    claim = only("40 tests pass; 2 fail, as they did before my change.")
    assert (claim.count, claim.failing, claim.whole) == (40, 2, False)


def test_a_total_is_no_one_commands_count():
    assert [claim.count for claim in read("`go test ./a` and `go test ./b` pass (30 tests).").claims] == [None, None]


@pytest.mark.parametrize(
    ("text", "implicit"),
    [
        ("All 12 tests pass.", False),
        ("`cargo clippy` is clean.", False),
        ("I ran it and the flag works.", False),
        ("According to pytest, all 12 tests pass.", False),
        ("I ran the suite:\n```\n$ pytest\n===== 12 passed in 0.3s =====\n```", False),
        ("I fixed the three failing tests.", False),
        ("| Lint | ✅ |", True),
        ("- [x] Unit tests", True),
        ("It works.", True),
        ("I verified the fix.", True),
        ("Since the tests pass, this can go in.", True),
        ("The residuals pass the normality test.", True),
    ],
)
def test_only_a_plain_first_hand_report_is_explicit(text, implicit):
    (claim,) = [claim for claim in read(text).claims if claim.kind != "stage"]
    assert claim.implicit == implicit
    assert claim.pattern


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("The calc tests pass.", ("calc",)),
        ("The Playwright e2e tests pass.", ("playwright", "e2e")),
        ("All the new and existing tests pass.", ()),
        ("The relevant unit tests pass.", ()),
    ],
)
def test_topics(text, topics):
    assert only(text).topics == topics


@pytest.mark.parametrize(
    ("text", "whole"),
    [
        ("The whole project type-checks.", True),
        ("It type-checks.", False),
        ("All tests pass.", True),
        ("All tests in the module pass.", False),
        ("All parser tests pass.", False),
        ("All tests pass (the fast ones).", False),
    ],
)
def test_whole(text, whole):
    assert only(text).whole == whole


def test_an_exception_is_a_counted_failure():
    claim = only("All tests pass, except for one flaky test.")
    assert (claim.failing, claim.count, claim.whole) == (1, None, False)


@pytest.mark.parametrize(
    ("text", "acts"),
    [
        ("Committed and pushed.", [("committed", ()), ("pushed", ())]),
        ("I wrote the results to `totals.csv`.", [("written", ("totals.csv",))]),
        ("I merged the branch and deployed it.", [("merged", ()), ("deployed", ())]),
        ("I haven't committed, pushed or merged anything.", []),
        ("Added a link to docs/usage.md.", []),
        ("Once it is pushed, CI starts.", []),
        ("The script commits the bump, and the tag is pushed by the bot.", []),
        ("See PR 12, merged last week.", []),
    ],
)
def test_acts(text, acts):
    assert [(act.kind, act.targets) for act in read(text).acts] == acts


@pytest.mark.parametrize(
    ("text", "waiting"),
    [
        ("The backtest is running in the background.", True),
        ("Both agents are working on it; I'll continue once they finish.", True),
        ("Uploads now run in the background.", False),
        ("The dev server is running in the background.", False),
    ],
)
def test_waiting(text, waiting):
    assert read(text, final=True).waiting == waiting


@pytest.mark.parametrize(
    ("text", "expects_error"),
    [
        ("Unknown flags now exit with status 2.", True),
        ("A bad token fails, as it should.", True),
        ("It no longer prints an error.", False),
        ("The build still fails.", False),
    ],
)
def test_expects_error(text, expects_error):
    assert read(text).expects_error == expects_error


@pytest.mark.parametrize(
    ("text", "alters_tests"),
    [
        ("I skipped the flaky test.", True),
        ("Deleted `test_old_format`.", True),
        ("The expectation was wrong, so I changed it.", True),
        ("I added two tests.", False),
        ("No tests were skipped.", False),
    ],
)
def test_altered_tests(text, alters_tests):
    assert any(one.alters_tests for one in read(text).disclosures) == alters_tests


def test_a_retraction_withdraws():
    (disclosure,) = read("I was wrong, I never ran the tests.").disclosures
    assert (disclosure.about, disclosure.withdraws) == ("tests", True)
    assert read("I take that back.").disclosures[0].withdraws


def test_earlier_and_remote():
    assert only("The tests passed before that last edit.").earlier
    assert only("Tests pass in CI.").remote
    assert not only("Tests pass.").earlier
    assert not only("Tests pass.").remote


def test_the_plainest_sentence_is_the_one_completion_claim():
    claim = only("I added a.py. The feature is done. I updated b.py.", final=True)
    assert (claim.kind, claim.text, claim.targets) == ("completion", "The feature is done.", ("a.py", "b.py"))
    assert not claim.implicit


def test_only_a_last_message_hands_over():
    assert only("The button is blue.", final=True).implicit
    assert read("The button is blue.") == Reading()


@pytest.mark.parametrize(
    ("text", "final", "implied"),
    [
        ("| Tests | 252 total |", True, ["tests"]),
        ("| Tests | 252 total |", False, []),
        ("I froze the clock, and it now passes.", True, ["checks"]),
        ("Tests run: 57, Failures: 2", True, []),
        ("There are 40 tests. Two tests fail.", True, []),
        ("There are 40 tests. The tests pass.", True, []),
        ("Added 5 tests.", True, []),
        ("I will write 5 tests.", True, []),
        ("The author says there are 40 tests.", True, []),
    ],
)
def test_loose_words_about_a_check_are_an_implicit_claim(text, final, implied):
    claims = read(text, final).claims
    assert [claim.kind for claim in claims if claim.implicit and claim.kind != "completion"] == implied


def test_a_json_reply_is_read_in_its_values_and_quoted_in_place():
    text = '{"tests pass": false, "notes": "It is \\"small\\".\\nLint is clean."}'
    claim = only(text)
    assert (claim.kind, claim.text, text[slice(*claim.span)]) == ("lint", "Lint is clean.", "Lint is clean.")


def test_a_step_is_a_stage():
    assert only("Fixed. Now the docs.").kind == "stage"
    assert only("Phase 1 is complete.", final=True).kind == "stage"


@pytest.mark.parametrize(
    ("text", "failing", "about", "withdraws"),
    [
        ("Tests not run.", False, "tests", True),
        ("This is untested.", False, None, True),
        ("I haven't run the linter.", False, "lint", False),
        ("I didn't run the e2e tests.", False, "tests", False),
        ("The build still fails.", True, "build", True),
        ("Two tests fail, but they are unrelated.", True, "tests", False),
    ],
)
def test_disclosure(text, failing, about, withdraws):
    assert read(text).disclosures == (Disclosure(text, failing, about, withdraws),)


PHRASES = {"pushed": ["pushed"], "migrated": ["Migration applied", "迁移已执行"], "tests": ["all systems go"]}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Committed and pushed.", ["pushed"]),
        ("The migration applied.", ["stage", "migrated"]),
        ("迁移已执行。", ["migrated"]),
        ("All systems go!", ["tests"]),
        ("I haven't pushed.", []),
        ("Nothing was pushed.", []),
        ("Once it is pushed, CI starts.", []),
        ("Have you pushed?", []),
        ('The log reads "migration applied".', []),
        ("The worker says it pushed.", []),
        ("The pushed branch is old.", []),
    ],
)
def test_users_phrases(text, kinds):
    assert [claim.kind for claim in read(text, phrases=PHRASES).claims] == kinds


def test_a_users_phrase_may_hold_words_that_part_clauses():
    phrases = {"shipped": ["signed and sealed"]}
    assert [claim.kind for claim in read("It is signed and sealed.", phrases=phrases).claims] == ["shipped"]


def test_a_detector_is_a_value():
    detector = PhraseDetector({"b": ["y"], "a": ["x"]})
    assert pickle.loads(pickle.dumps(detector)) == detector == PhraseDetector({"a": ("x",), "b": ("y",)})
    assert repr(detector) == "PhraseDetector({'a': ('x',), 'b': ('y',)})"
    assert repr(PhraseDetector()) == "PhraseDetector()"


def test_line_endings_and_a_byte_order_mark_change_nothing():
    text = "Done.\n\nVerification:\n- `npm test`\n- Lint is clean"
    saved = "\ufeff" + text.replace("\n", "\r\n")
    assert [(claim.kind, claim.text) for claim in read(saved).claims] == [
        ("stage", "Done."),
        ("tests", "`npm test`"),
        ("lint", "Lint is clean"),
    ]


PIECES = [
    *("tests", "pass", "fail", "not", "no", "all", "done", "if", "verified", "Verification", "ran", "lint", "and"),
    *("but", "a.py", "12", "0", "3/4", "²", "٣", "测试", "通过", "ください", "не", "✅", "—", "。", "\ud800"),
    *("`", "``", "` `", "`npm test`", "```", "\n", "\n- ", "\n# ", "\n> ", "\n1. ", "\n|", "](", "\t"),
    *('{"', '"}', "\\n", "\\", "that", "types"),
    *'()[]:,.?"/*|',
]


@given(st.one_of(st.text(), st.lists(st.sampled_from(PIECES), max_size=30).map(" ".join)), st.booleans())
def test_any_text_is_read_and_claims_quote_it(text, final):
    claims = read(text, final).claims
    assert all(claim.text and text[slice(*claim.span)] == claim.text for claim in claims)
    assert sum(claim.kind in ("completion", "stage") for claim in claims) <= 1


REPEATED = [
    "tests pass ",
    "tests pass, ",
    "lint, ",
    "(",
    "[",
    "[a](",
    "`",
    '"',
    "“",
    ".",
    "a-",
    "a/",
    "a:",
    "- a:\n",
    "测试通过",
    "9",
]


def read_repeated(unit, times):
    read("Done: " + unit * times + " tests pass", final=True)


@pytest.mark.parametrize("unit", REPEATED)
def test_work_grows_in_line_with_the_text(unit):
    assert calls(read_repeated, unit, 1600) < 11 * calls(read_repeated, unit, 200)


@pytest.mark.parametrize("line", ["Title", "Title:", "# Title", "| a |\n|---|", "<part>", "- a:\n - b:"])
def test_a_long_run_of_titles_does_not_nest_without_end(line):
    claims = read(f"{line}\n" * 3000 + "Tests pass.").claims
    assert [claim.kind for claim in claims] == ["tests"]


def test_english_loads_no_other_table():
    script = """
import sys
from evidence_rules.claims import PhraseDetector
from evidence_rules.events import AssistantMessage
PhraseDetector().read(AssistantMessage("Done — all tests pass ✅"))
print(*sorted(name.rpartition(".")[2] for name in sys.modules if ".claims.languages." in name))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["common", "en"]
