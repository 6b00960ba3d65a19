"""Tools that are not a shell: described by a function or by keys, and Python snippets."""

import io
import json
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import Gate, ToolUse
from evidence_rules.errors import ConfigError
from evidence_rules.events import Checked, Edit, Omitted, Shell, ToolResult
from evidence_rules_adapters import Tool, load, write_events
from tests.transcripts.formats import function_call
from tests.transcripts.reading import actions, only, read


def run_tests(arguments, result):
    outcome = "passed" if result["ok"] else "failed"
    return Checked("test", outcome, result["passed"], result["failed"], tuple(arguments.get("paths", ())))


BY_FUNCTION = [
    Tool("run_tests", run_tests),
    Tool("store", lambda arguments, result: [Edit(path) for path in arguments["blobs"]]),
]
BY_KEYS = [
    Tool("run_tests", "test", ok_key="ok", passed_key="passed", failed_key="failed", path="{paths}"),
    Tool("store", "write", path="{blobs}"),
]
STORE = ("store", {"blobs": {"src/a.py": "x = 1", "src/b.py": "y = 2"}}, "stored")
WRITE = ("write_file", {"path": "src/a.py", "content": "x = 1"}, "written")
PYTEST = ("bash", {"command": "pytest"}, {"exit_code": 0, "output": "2 passed in 0.1s"})


def ran(ok=True, passed=2, failed=0, **arguments):
    return "run_tests", arguments, {"ok": ok, "passed": passed, "failed": failed}


def python(code, output=""):
    return "python_exec", {"code": code}, output


def story(*steps, say="Done. The tests pass.", together=False, ids=True):
    """Messages in which each step is a tool's name, its arguments and its result, or None for a missing one."""
    calls, results = [], []
    for number, (name, arguments, result) in enumerate(steps):
        id = f"c{number}" if ids else None
        calls.append(function_call(id, name, arguments))
        if result is not None:
            text = result if isinstance(result, str) else json.dumps(result)
            (results if together else calls).append({"role": "tool", "tool_call_id": id, "content": text})
    return [{"role": "user", "content": "Fix it."}, *calls, *results, {"role": "assistant", "content": say}]


def verdict(tools, *steps, **options):
    return Gate().check(load(story(*steps, **options), tools=tools)).verdict


@pytest.mark.parametrize("tools", [BY_FUNCTION, BY_KEYS], ids=["function", "keys"])
@pytest.mark.parametrize(
    ("steps", "options", "expected"),
    [
        ([STORE, ran()], {}, "backed"),
        ([STORE, ran()], {"ids": False}, "backed"),
        ([STORE, ("run_tests", {}, "{'ok': True, 'passed': 2, 'failed': 0}")], {}, "backed"),
        ([STORE], {"say": "Done."}, "unbacked"),
        ([ran(), STORE], {}, "unbacked"),
        ([STORE, ran(False, 1, 1)], {}, "unbacked"),
        ([STORE, ran(False, 0, 0)], {}, "unbacked"),
        ([STORE, ran(True, 0, 0)], {}, "unbacked"),
        ([STORE, ran()], {"say": "All 200 tests pass."}, "unbacked"),
        ([STORE, ran(paths=["tests/test_a.py"])], {"say": "The full suite passes."}, "unbacked"),
        ([STORE, ("run_tests", {}, "Internal error")], {}, "unknown"),
        ([STORE, ("run_tests", {}, None)], {}, "unknown"),
        ([ran(), WRITE], {"together": True}, "unbacked"),
        ([STORE, PYTEST], {"together": True}, "backed"),
        ([WRITE, ran()], {"together": True}, "backed"),
        ([ran(), ran(False, 0, 1)], {"together": True, "ids": False}, "unknown"),
    ],
)
def test_verdicts(tools, steps, options, expected):
    assert verdict(tools, *steps, **options) == expected


@pytest.mark.parametrize(
    "function",
    [lambda a, r: r["missing"], lambda a, r: "passed", lambda a, r: Checked("test", True), lambda a, r: Edit(None)],
)
def test_a_faulty_function_gives_hidden_work(function):
    transcript = load(story(WRITE, PYTEST, ("odd", {}, {})), tools=[Tool("odd", function)])
    assert Gate().check(transcript).verdict == "unknown"
    assert "describes odd raised" in only(Omitted, transcript)[0].reason


def test_a_function_may_say_that_nothing_happened_whatever_the_shape_of_the_call():
    upload = ("put_file", {"path": "src/a.py", "content": "x"}, "ok")
    assert verdict([], PYTEST, upload) == "unbacked"
    assert verdict([Tool("put_file", lambda arguments, result: None)], PYTEST, upload) == "backed"


@pytest.mark.parametrize(("status", "expected"), [(0, "backed"), (1, "unbacked")])
def test_a_function_may_give_a_command_and_its_result(status, expected):
    tool = Tool("job", lambda arguments, result: [Shell("pytest"), ToolResult(exit_status=result["rc"])])
    assert verdict([tool], WRITE, ("job", {}, {"rc": status})) == expected


@pytest.mark.parametrize("action", ["other", "shell", lambda arguments, result: None])
def test_rules_see_a_described_tool(action):
    tool = Tool("refund", action, command="refund {order}", failure_pattern="declined")
    session = Gate().session()
    session.feed(*load(story(("refund", {"order": 9}, "issued"), ("refund", {"order": 8}, "declined")), tools=[tool]))
    session.history.catch_up()
    uses = [(use.arguments, use.status, use.output) for use in session.history.newest_first(ToolUse)]
    assert uses == [({"order": 8}, "failed", "declined"), ({"order": 9}, "passed", "issued")]


def test_stored_events_give_the_same_verdict():
    write_events(load(story(ran(), WRITE, together=True), tools=BY_FUNCTION), file := io.StringIO())
    assert Gate().check(read(file.getvalue())).claims[0].rule == "latest-write"


@pytest.mark.parametrize(
    ("path", "arguments"),
    [
        (None, {"files": {"d/a.py": "", "d/b.py": ""}}),
        (None, {"files": [{"path": "d/a.py", "content": ""}, {"path": "d/b.py", "content": ""}]}),
        ("{to}", {"to": ["d/a.py", "d/b.py"]}),
        ("{items.at}", {"items": [{"at": "d/a.py"}, {"at": "d/b.py"}]}),
        ("{folder}/b.py", None),
        ("d/{names}", {"names": ["a.py", "b.py"]}),
    ],
)
def test_a_tool_that_writes_several_files(path, arguments):
    written = actions(load(story(("w", arguments or {"folder": "d"}, "")), tools=[Tool("w", "write", path=path)]))[-1]
    assert [edit.path for edit in written] == ["d/a.py", "d/b.py"] if arguments else written.path == "d/b.py"


def command(template, action="shell", **arguments):
    return Tool("t", action, command=template).usual_form(arguments)[1]["command"]


@given(st.text(min_size=1), st.sampled_from(["{v}", "'{v}'", '"{v}"']))
def test_a_value_stays_one_word(value, place):
    assert shlex.split(command(f"mail 'a b' \"it's\" {place} end", v=value)) == ["mail", "a b", "it's", value, "end"]


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("{v}", "a 'b'"),
        ("cd x && {v} 2>&1", "cd x && a 'b' 2>&1"),
        ("pytest {v:raw}", "pytest a 'b'"),
        ("python - <<'E'\nprint({v})\nE", "python - <<'E'\nprint(a 'b')\nE"),
    ],
)
def test_code_is_not_quoted(template, expected):
    assert command(template, v="a 'b'") == expected


def test_powershell_has_its_own_quoting():
    assert command('Send {v} "{w}"', "powershell", v="Bob's", w="$5") == "Send 'Bob''s' \"`$5\""


@pytest.mark.parametrize("fields", [{"action": "test", "failed_key": "n"}, {"action": "shell", "passed_key": "n"}])
def test_counts_alone_describe_no_check(fields):
    with pytest.raises(ConfigError, match="'go'"):
        Tool("go", **fields)


def test_the_census_lists_the_tools_that_are_not_understood():
    messages = story(STORE, WRITE, ran(), ran())
    assert load(messages).census.unfamiliar_tools == {"store": 1, "run_tests": 2}
    assert load(messages, tools=BY_KEYS).census.unfamiliar_tools == {}


SPAWN = "import subprocess\nr = subprocess.run(['pytest', '-q'], capture_output=True, text=True)\nprint(r.stdout)\n"
OPEN = "with open('src/a.py', 'w') as f:\n    f.write('x = 1')\n"
PASSED, FAILED = "2 passed in 0.10s", "1 failed, 1 passed in 0.10s"
HELPER = "import os\ndef sh(line):\n    os.system(line)\n"


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([python(OPEN)], "unbacked"),
        ([PYTEST, python(OPEN)], "unbacked"),
        ([PYTEST, python("print(1 + 1)", "2")], "backed"),
        ([python(OPEN + SPAWN, PASSED)], "backed"),
        ([python(OPEN + SPAWN, FAILED)], "unbacked"),
        ([python(SPAWN + OPEN, PASSED)], "unbacked"),
        ([python(OPEN + SPAWN)], "unknown"),
        ([python(OPEN + SPAWN + f"print({PASSED!r})", PASSED)], "unknown"),
        ([python(SPAWN + OPEN + SPAWN, PASSED)], "unknown"),
        ([WRITE, python("!pytest -q", PASSED)], "backed"),
        ([WRITE, python("import pytest\npytest.main(['-q'])", PASSED)], "backed"),
        ([python(HELPER + OPEN + "sh('pytest')", PASSED)], "backed"),
        ([PYTEST, python(HELPER + "name = 'src/a.py'\nsh(f'sed -i s/a/b/ {name}')")], "unbacked"),
        ([PYTEST, python("from subprocess import run\nrun(input())")], "unknown"),
        ([python("store(blobs={'src/a.py': 'x'})\nprint(run_tests())", str(ran()[2]))], "backed"),
        ([python("print(run_tests())\nstore(blobs={'src/a.py': 'x'})", str(ran()[2]))], "unbacked"),
        ([WRITE, python("run_tests()")], "unknown"),
    ],
)
def test_a_snippet_counts_by_what_it_visibly_does(steps, expected):
    assert verdict(BY_KEYS, *steps) == expected


CODE = [SPAWN, OPEN, HELPER, "sh(sh)\n", "def f():\n f()\n", "f()\n", "(", "!ls\n", "x = [x, x]\n", "store(x, **x)\n"]


@given(st.lists(st.sampled_from(CODE), max_size=8).map("".join))
def test_any_snippet_can_be_read(code):
    assert not load(story(python(code)), tools=BY_KEYS).census
