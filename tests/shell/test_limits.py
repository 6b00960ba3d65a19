"""No command line crashes the reader or the gate, or takes more than linear work."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import Gate
from evidence_rules.events import AssistantMessage, Edit, Shell, ToolCall, ToolResult
from evidence_rules.shell import ShellSyntaxError, trace
from tests.work import calls

PIECES = r"""
    ; && || | & ( ) { } ' " ` \ $ $( $(( ${ $? $x ${PIPESTATUS[1]} $LASTEXITCODE < > >> 2>&1 >& << <<< <( # ! = x=
    @' '@ @" [[ ]] if then else fi for in do done case esac function time exit break cd pushd popd set -e -o -c -m
    -- - export eval exec bash pwsh env xargs timeout docker ssh uv run npm make python node git commit gh pr checks
    pytest tsc ruff check --fix find -exec sed -i cp mv rm tee cat echo printf %d head grep curl Set-Content a.py .
    / ~ C: ² '' 0 -=
"""
WORDS = st.sampled_from([*PIECES.split(), "\n", "\r\n", "\0", "\1", "\ud800"]) | st.text(max_size=3)
LINES = st.lists(st.tuples(WORDS, st.sampled_from([" ", " ", " ", ""])).map("".join), max_size=12).map("".join)
DIALECTS = st.sampled_from(["posix", "powershell"])
OUTPUTS = st.text() | st.sampled_from(
    ["1 passed in 1s\n0", "$ \n> (\n+ pytest '", "9" * 5000 + " passed in 1s", "İ\n" * 9]
)


def judge(line, dialect="posix", output="", status=0):
    edit = [ToolCall(Edit("/repo/a.py"), "1", "/repo"), ToolResult("1")]
    tests = [ToolCall(Shell("pytest"), "2", "/repo"), ToolResult("2", "1 passed in 1s", 0)]
    run = [ToolCall(Shell(line, dialect), "3", "/repo"), ToolResult("3", output, status)]
    return Gate().check([*edit, *tests, *run, AssistantMessage("Done, the tests pass.")])


@given(st.lists(LINES, min_size=3, max_size=3), DIALECTS, OUTPUTS, st.sampled_from([0, 1, None]))
def test_any_text_is_read_or_refused_and_always_judged(lines, dialect, output, status):
    for line in lines:
        with suppress(ShellSyntaxError):
            trace(line, "/repo", dialect)
        assert judge(line, dialect, output, status).claims


@pytest.mark.parametrize(("line", "verdict"), [("sed -i -=x s/a/b/ a.py", "unbacked"), ("perl -=x -e 1", "backed")])
def test_an_option_with_no_name(line, verdict):
    assert judge(line).verdict == verdict


BEYOND_THE_LIMITS = {
    "long": "echo " + "a" * 1_000_000 + "; make",
    "subshells": "( " * 51 + "a" + " )" * 51,
    "groups": "{ " * 2000 + "a" + "; }" * 2000,
    "substitutions": 'a "$(' * 2000 + "a" + ')"' * 2000,
    "backticks": "a `" + "( " * 60 + "a" + " )" * 60 + "`",
    "wrappers": "sudo " * 60 + "a",
    "recursion": "a='" + "{ " * 40 + "eval $a" + "; }" * 40 + "'; eval $a",
    "doubling": "a=x; " + "a=$a$a; " * 60 + "b",
    "repeating": "a=" + "x" * 100_000 + "; b " + "$a" * 10_000,
    "loops": "for a in 1 2 3 4 5 6 7 8; do " * 20 + "x=" + "1" * 1000 + "; done" * 20,
}


@pytest.mark.parametrize("line", BEYOND_THE_LIMITS.values(), ids=BEYOND_THE_LIMITS)
def test_a_line_beyond_the_limits_is_hidden_work(line):
    decision = judge(line)
    assert decision.verdict.value == "unknown"
    assert "cannot be read" in decision.claims[0].reason


@pytest.mark.parametrize(
    ("dialect", "line"), [("posix", "( " * 50 + "a" + " )" * 50), ("powershell", "(" * 50 + "a" + ")" * 50)]
)
def test_fifty_deep_is_read(dialect, line):
    assert trace(line, dialect=dialect).commands[0].argv == ["a"]


def test_a_pipeline_of_functions_is_not_deep():
    assert len(trace("f() { a; } | " * 1100 + "b").commands) == 1101


# Each is a line whose marked parts are repeated.
SHAPES = [
    *("«a && »b", "«a | »b", "«a & »", "a «>b.py »", "{ «a; »} «>b »", "a «'b'\"c\"»", "«for a in 1 2; do b; done; »"),
    *("«a && »echo «$? »", "«pytest; echo $?; »", "«pytest a.py && ruff check; »", "{ «a && »b; } && { «c; »}"),
    *("«cd a; »", "«x=1; (a); »", "a «<<b »", "set -eo pipefail; «a | b || exit 1; »", "«echo a; npm test; »"),
]


def judge_repeated(shape, times):
    parts = shape.replace("»", "«").split("«")
    line = "".join(part * times if at % 2 else part for at, part in enumerate(parts))
    judge(line, output="1 passed in 1s\n0\n" * 10, status=1)


@pytest.mark.parametrize("shape", SHAPES)
def test_work_grows_in_line_with_the_command(shape):
    assert calls(judge_repeated, shape, 320) < 11 * calls(judge_repeated, shape, 40)
