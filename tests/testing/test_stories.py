import pickle
import subprocess
import sys

import pytest
from attrs import evolve

from evidence_rules import AssistantMessage, Edit, Gate, Omitted, Shell, ToolCall, ToolResult, UserMessage, Verdict
from evidence_rules.events import Delegate, View
from evidence_rules.testing import Story, StoryError, edit, gap, parse_cases, run, say, story, user, write

EVERYTHING = '''
    user Fix it.
    edit src/a.py
    - x = 1
    + x = 2
    +     y = """3"""
    write empty.py
    +
    $ python - <<EOF
    >     print("a\\\\b")
    > EOF
    | \\e[31mred
    |
    | last
    exit ?
    cut
    PS> dotnet test
    running
    agent Explore Find the callers.
    sub read src/a.py
    finish
    exit 1
    gap 3 lines are missing
    say One.\\nTwo.
'''


def test_a_story_becomes_events_that_carry_its_lines():
    assert story("""
        edit src/a.py

        # a comment
        $ pytest
        | 1 failed
        exit 1
        gap
        say Done.
    """) == [
        ToolCall(Edit("/repo/src/a.py", old="a - b", new="a + b"), "call-1", "/repo", line=1),
        ToolResult("call-1", line=1),
        ToolCall(Shell("pytest"), "call-4", "/repo", line=4),
        ToolResult("call-4", "1 failed", 1, "failed", line=4),
        Omitted(line=7),
        AssistantMessage("Done.", line=8),
    ]


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("$ cat <<EOF\n>   a\n> EOF", Shell("cat <<EOF\n  a\nEOF")),
        ("PS> dotnet test", Shell("dotnet test", "powershell")),
        ("edit a.py\n- x\n+ y\n+ z", Edit("/repo/a.py", old="x", new="y\nz")),
        ("write /tmp/a.py\n+ print()", Edit("/tmp/a.py", "create", new="print()")),
        ("write a.py\n+", Edit("/repo/a.py", "create", new="")),
        ("delete a.py", Edit("/repo/a.py", "delete")),
        ("read a.py", View("/repo/a.py")),
        ("view a.png", View("/repo/a.png", "image")),
        ("screenshot", View("", "screenshot")),
        ("agent Explore Find it.", Delegate("Find it.", "Explore")),
    ],
)
def test_actions(text, action):
    assert story(text)[0].action == action


@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("$ make", [ToolResult(exit_status=0)]),
        ("$ make\nexit ?", [ToolResult()]),
        ("$ make\nlost", []),
        ("$ make\ndenied", [ToolResult(state="refused")]),
        ("$ make\ninterrupted", [ToolResult(state="interrupted")]),
        ("$ make\n| \\e[0m\ncut", [ToolResult(None, "\x1b[0m", 0, cut=True)]),
        ("$ make\nrunning\nfinish\n| ok", [ToolResult(state="running"), ToolResult(None, "ok", 0)]),
        ("refused a.py", [ToolResult(state="refused")]),
    ],
)
def test_results(text, results):
    call, *rest = story(text)
    assert [evolve(event, line=0) for event in rest] == [evolve(result, call_id=call.id) for result in results]


def test_a_subagent_reports_after_its_own_calls():
    agent, child, child_result, report = story("agent general-purpose\nsub $ pytest")
    assert (child.parent, child_result.call_id, report.call_id) == (agent.id, child.id, agent.id)


def test_a_message_is_final_unless_the_agent_carries_on():
    events = story("say A\n$ ls\nsay B\nhook No.\nsay C\nuser More.\nsay D")
    assert [event.final for event in events if isinstance(event, AssistantMessage)] == [False, True, True, True]
    assert [event.human for event in events if isinstance(event, UserMessage)] == [False, True]


def test_builders_and_text_tell_the_same_story():
    built = story(user("Go."), [write("a.py"), edit("a.py")], run("pytest", "1 failed", exit=1), "gap", say("A\nB"))
    assert built == story("user Go.\nwrite a.py\nedit a.py\n$ pytest\n| 1 failed\nexit 1\ngap\nsay A\n> B")
    assert story(gap()) == [Omitted(line=1)]


def test_a_built_message_keeps_a_backslash_before_an_n():
    assert story(say(r"Wrote src\new.py"))[0].text == r"Wrote src\new.py"


def test_a_story_can_be_pasted_back_and_pickled():
    told = Story(EVERYTHING)
    assert Story(str(told)) == eval(repr(told)) == pickle.loads(pickle.dumps(told)) == told


def test_a_story_saved_on_windows_reads_the_same():
    assert story("\ufeff" + EVERYTHING.replace("\n", "\r\n")) == story(EVERYTHING)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("edit a.py\nrun pytest", "line 2: 'run' is not a step"),
        ("| output", "line 1: `|` has no step before it"),
        ("say Hi\nexit 1", "line 2: `exit` cannot follow `say`"),
        ("$ make\nexit", "line 2: `exit` needs a number"),
        ("$ make\nlost it", "line 2: `lost` stands alone"),
        ("edit", "line 1: `edit` needs a path"),
        ("$ make\nfinish", "line 2: `finish` has nothing `running`"),
        ("sub $ make", "line 1: `sub` has no `agent`"),
        ("agent Plan\nsub say Hi", "line 2: `sub` takes a call"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(StoryError) as caught:
        story(text)
    assert str(caught.value).startswith(message)


def test_a_file_of_cases():
    first, second = parse_cases("# about\n== bare block\nedit a.py\nsay Done.\n\n## next\n== chat not_a_claim\nsay Hi")
    assert (first.name, first.story, second.line) == ("bare", "edit a.py\nsay Done.", 7)
    assert [verdict for verdict in Verdict if first.accepts(verdict)] == ["unbacked", "unknown"]
    assert second.accepts(Gate().check(story(second.story)).verdict)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("say Hi", "line 1: a story needs a heading"),
        ("\n== a passes\nsay Hi", "line 2: a heading is"),
        ("== a backed\n$ make", "line 1: a has no `say`"),
        ("== a backed\nsay Hi\n== b backed\nsai Hi", "line 4: 'sai' is not a step"),
    ],
)
def test_a_mistake_in_a_file_is_named_with_its_line(text, message):
    with pytest.raises(StoryError, match=f"^{message}"):
        parse_cases(text)


def test_only_generated_stories_need_hypothesis():
    script = """
import sys
sys.modules["hypothesis"] = None
from evidence_rules import EvidenceRulesError, RuleSet
from evidence_rules.testing import check_examples, check_rule
rule = RuleSet.default()["latest-write"]
check_examples(rule)
try:
    check_rule(rule)
except EvidenceRulesError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "evidence-rules[testing]" in done.stdout


def test_a_tool_step_is_a_call_of_an_undescribed_tool():
    call, result = story('tool refund {"order": 99}\n| declined\nexit 1')
    assert (call.action.tool, call.action.arguments) == ("refund", {"order": 99})
    assert (result.output, result.state, result.exit_status) == ("declined", "failed", None)
    assert story("tool ping")[0].action.arguments == {}


@pytest.mark.parametrize("arguments", ["{order: 99}", "[99]"])
def test_a_tool_takes_a_json_object(arguments):
    with pytest.raises(StoryError, match="line 2: the tool's arguments"):
        story(f"user Refund it.\ntool refund {arguments}")
