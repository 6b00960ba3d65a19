import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules.events import AssistantMessage, Delegate, Edit, Shell, ToolCall, ToolResult
from evidence_rules_adapters.transcripts.tools.javascript import read_script
from evidence_rules_adapters.transcripts.tools.usual import COMPUTED
from tests.transcripts.formats import text
from tests.transcripts.reading import actions, gaps, human, only, read, results, said
from tests.work import calls

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n keep\n-old\n+new\n*** End Patch"
CHANGE = (Edit("a.py", old="keep\nold\n", new="keep\nnew\n"),)


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def call(name, id="c", **arguments):
    return item("function_call", name=name, call_id=id, arguments=json.dumps(arguments))


def output(content, id="c"):
    return item("function_call_output", call_id=id, output=content)


def chunk(status, printed, id="c"):
    return output(
        f"Chunk ID: 1\nWall time: 1 seconds\nProcess {status}\nOriginal token count: 2\nOutput:\n{printed}", id
    )


def cell(source, *printed, id="c", header="Script completed", between=()):
    blocks = [{"type": "input_text", "text": t} for t in (f"{header}\nWall time 0.2 seconds\nOutput:\n", *printed)]
    script = item("custom_tool_call", name="exec", call_id=id, input=source)
    return [script, *between, item("custom_tool_call_output", call_id=id, output=blocks)]


@pytest.mark.parametrize(
    ("recorded", "expected"),
    [
        ('{"output":"no","metadata":{"exit_code":2}}', ("no", 2, "failed")),
        ("Exit code: 0\nWall time: 1 seconds\nOutput:\nExit code: 9", ("Exit code: 9", 0, "finished")),
        (
            "Command: sh -c 'a\nb'\nChunk ID: 1\nWall time: 1 s\nProcess exited with code 1\nOutput:\nx",
            ("x", 1, "failed"),
        ),
        ("Exit code: 124\nWall time: 9 seconds\nOutput:\ncommand timed out", ("command timed out", 124, "interrupted")),
        ("failed in sandbox with execution error: denied, exit code: 2, stdout: no", ("no", 2, "failed")),
        ("aborted by user after 5s", ("", None, "interrupted")),
        ("it said Process exited with code 0", ("it said Process exited with code 0", None, "finished")),
    ],
)
def test_shell_outcomes(recorded, expected):
    assert results(read([call("exec_command", cmd="make"), output(recorded)])) == [expected]


def test_directories_dialects_and_argument_vectors():
    meta = {"type": "session_meta", "payload": {"cwd": "C:\\repo"}}
    records = [
        meta,
        call("shell_command", command="dir"),
        call("shell", "d", command=["sh", "-c", "a 'b'"], workdir="x"),
    ]
    assert [(c.action, c.cwd) for c in only(ToolCall, read(records))] == [
        (Shell("dir", "powershell"), "C:\\repo"),
        (Shell("sh -c 'a '\"'\"'b'\"'\"''"), "C:\\repo/x"),
    ]


def test_a_polled_session():
    start = [call("exec_command", cmd="make"), chunk("running with session ID 5", "one\n")]
    poll = [call("write_stdin", "p", session_id=5), chunk("exited with code 0", "two\n", "p")]
    end = event("exec_command_end", call_id="c", command=["make"], exit_code=0, aggregated_output="one\ntwo\n")
    expected = [("one\n", None, "running"), ("two\n", 0, "finished")]
    assert (
        results(read(start + poll)) == results(read([*start, end])) == results(read([*start, end, *poll])) == expected
    )


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        (["apply_patch", PATCH], [CHANGE]),
        (["bash", "-lc", f"apply_patch <<'EOF'\n{PATCH}\nEOF\n"], [CHANGE]),
        (["bash", "-lc", f"rm b && apply_patch <<EOF\n{PATCH}\nEOF\npytest"], [Shell("rm b"), CHANGE, Shell("pytest")]),
        (f"cd lib && apply_patch <<'P'\n{PATCH}\nP", [(Edit("lib/a.py", old="keep\nold\n", new="keep\nnew\n"),)]),
        ("grep '*** Begin Patch' notes", [Shell("grep '*** Begin Patch' notes")]),
    ],
)
def test_patches_through_the_shell(command, expected):
    assert actions(read([call("shell", command=command)])) == expected


def test_every_kind_of_patch_section_and_a_refusal():
    patch = (
        "*** Begin Patch\n*** Add File: a\n+x\n*** Delete File: b\n*** Update File: c\n*** Move to: d\n*** End Patch"
    )
    transcript = read([call("apply_patch", input=patch), output("apply_patch verification failed: no")])
    assert actions(transcript) == [(Edit("a", "create", new="x\n"), Edit("b", "delete"), Edit("d", moved_from="c"))]
    assert results(transcript) == [("", None, "refused")]


@pytest.mark.parametrize("item_first", [True, False])
def test_a_message_is_read_once_at_its_items_line(item_first):
    twins = [item("message", role="assistant", content=text("Done.")), event("agent_message", message="Done.")]
    transcript = read([*(twins if item_first else twins[::-1]), event("task_complete", last_agent_message="Done.")])
    assert only(AssistantMessage, transcript) == [AssistantMessage("Done.", line=1 if item_first else 2)]


def test_commentary_and_injected_text():
    prompts = [
        "<environment_context><cwd>/r</cwd></environment_context>",
        "Go.",
        '<hook_prompt id="1">No.</hook_prompt>',
    ]
    records = [item("message", role="user", content=text(prompt)) for prompt in prompts]
    transcript = read([*records, item("message", role="assistant", content=text("Hm."), phase="commentary")])
    assert (human(transcript), said(transcript)) == ([False, True, False], [("Hm.", False)])


def test_the_first_generation_has_no_envelope():
    records = [
        {"id": "s", "timestamp": "t", "instructions": None},
        {"record_type": "state"},
        call("shell", command=["ls"])["payload"],
    ]
    assert actions(read(records)) == [Shell("ls")]


def test_a_subagent_runs_until_it_is_waited_for():
    spawn = [call("spawn_agent", message="Look.", agent_type="explorer"), output('{"agent_id": "7"}')]
    wait = [call("wait", "w", ids=["7"]), output('{"status": {"7": {"completed": "Seen."}}}', "w")]
    transcript = read(spawn + wait)
    assert actions(transcript) == [Delegate("Look.", "explorer")]
    assert results(transcript) == [("", None, "running"), ("Seen.", None, "finished")]


ONE = 'const r = await tools.exec_command({cmd: "make"}); '
TWO = ONE + 'const s = await tools.exec_command({cmd: "ls"}); '


@pytest.mark.parametrize(
    ("source", "printed", "expected"),
    [
        (ONE + "text(r.output)", ["ok"], [("ok", None, "finished")]),
        (ONE + "text(r.output)", ['{"exit_code":0,"output":""}'], [('{"exit_code":0,"output":""}', None, "finished")]),
        (ONE + "text(r)", ['{"wall_time_seconds":1,"exit_code":2,"output":"no"}'], [("no", 2, "failed")]),
        (
            ONE + "text(`--- step 1 exit=${r.exit_code} ---\\n${r.output}`)",
            ["--- step 1 exit=1 ---\nno"],
            [("no", 1, "failed")],
        ),
        (ONE + "text(r.output); f(r.exit_code)", ["make: exit 0"], [("make: exit 0", None, "finished")]),
        (ONE + "text(r.output); text(`exit=${r.exit_code}`)", ["no", "exit=1"], [("no\n", 1, "failed")]),
        (TWO + "text(r.output); text(s.output)", ["a", "b"], [("a", None, "finished"), ("b", None, "finished")]),
        (TWO + "text(s.output); text(r.output)", ["b", "a"], [("a", None, "finished"), ("b", None, "finished")]),
        (
            TWO + "text('B'); text(s.output); text(r.output)",
            ["B", "b", "a"],
            [("a", None, "finished"), ("b", None, "finished")],
        ),
        (
            "await Promise.all(['a', 'b'].map(async cmd => text((await tools.exec_command({cmd})).output)))",
            ["b", "a"],
            [("b\na", None, "finished")] * 2,
        ),
        (
            ONE + "let s = r; while (s.session_id) s = await tools.write_stdin({session_id: s.session_id}); text(s)",
            ['{"wall_time_seconds":1,"exit_code":2,"output":"no"}'],
            [("no", 2, "failed")],
        ),
        (TWO + "text(s)", ['{"wall_time_seconds":1,"exit_code":0,"output":"b"}'], [("b", None, "finished")] * 2),
    ],
)
def test_what_a_cell_prints(source, printed, expected):
    assert results(read(cell(source, *printed))) == expected


def test_a_cell_that_fails_on_an_exit_status():
    records = cell(
        'await tools.shell_command({command: "make"})',
        "Script error:\nExit code: 2\nWall time: 1 s\nOutput:\nno",
        header="Script failed",
    )
    assert results(read(records)) == [("no", 2, "failed")]


def test_a_yielded_cell_and_an_unannounced_session():
    first = cell(ONE + "text(r.output)", header="Script running with cell ID 3")
    wait = [call("wait", "w", cell_id="3"), output("Script completed\nWall time 1 seconds\nOutput:\none", "w")]
    poll = cell(
        "text(await tools.write_stdin({session_id: 9}))", '{"wall_time_seconds":1,"exit_code":0,"output":"two"}', id="p"
    )
    transcript = read(first + wait + poll)
    assert results(transcript) == [("one", None, "running"), ("two", 0, "finished")]
    assert len({result.call_id for result in only(ToolResult, transcript)}) == 1


def test_completed_items_restore_what_a_cell_hides():
    ran = {"type": "CommandExecution", "id": "exec-1", "command": ["sh", "-lc", "make"], "exit_code": 2}
    ended = event("item_completed", item=ran | {"aggregated_output": "no", "cwd": "file:///a%20b"})
    transcript = read(cell(ONE + "text(r.output)", "no", between=[ended]))
    assert (actions(transcript), results(transcript)) == ([Shell("make")], [("no", 2, "failed")])
    assert results(read([*cell(ONE + "text(r.output)", "no"), ended]))[-1] == ("", 2, "failed")
    assert [(c.action, c.cwd) for c in only(ToolCall, read([ended]))] == [(Shell("sh -lc make"), "/a b")]


def test_a_patch_in_a_cell_is_one_edit():
    applied = event("patch_apply_end", call_id="exec-1", success=True, changes={"a.py": {"type": "update"}})
    records = cell(f"const p = {json.dumps(PATCH)}; text(await tools.apply_patch(p))", "{}", between=[applied])
    assert (actions(read(records)), results(read(records))) == ([CHANGE], [("", None, "finished")])


@pytest.mark.parametrize("computed", ["`make ${pick()} -k`", "pick()"])
def test_a_completed_item_fills_in_what_a_script_computes(computed):
    ran = {"type": "CommandExecution", "id": "exec-1", "command": "make all -k", "exit_code": 2}
    transcript = read(
        cell(f"await tools.exec_command({{cmd: {computed}}})", between=[event("item_completed", item=ran)])
    )
    assert [action for action in actions(transcript) if isinstance(action, Shell)] == [Shell("make all -k")]
    assert (results(transcript), gaps(transcript)) == ([("", 2, "failed")], [])


def test_reading_tools_are_no_gap_whatever_they_are_handed():
    assert gaps(read(cell("for (const p of list()) { await tools.view_image({path: p}); tools.web__run(p) }"))) == []


@pytest.mark.parametrize(
    "source",
    [
        "tools.exec_command({cmd: pick()})",
        "tools[name]({})",
        "tools.apply_patch(p + q)",
        "use(tools)",
        "globalThis.go = () => tools.exec_command({cmd: 'a'})",
        "const f = () => f() + tools.x; f()",
    ],
)
def test_a_cell_that_cannot_be_read_is_a_gap(source):
    assert gaps(read(cell(source, "ok"))) == [1]


@pytest.mark.parametrize(
    ("source", "commands"),
    [
        ("tools.run({'cmd': 'a\\'\\u0041\\n'}) // tools.run({cmd: 'no'})", ["a'A\n"]),
        ('const d = "x", e = 1; const cmd = `ls ${d}` + " -l"; tools.run({cmd, n: f(1, 2)})', ["ls x -l"]),
        ('tools.run({cmd: ["a", "b"].join(" && ")})', ["a && b"]),
        ('for (const c of ["a", "b"]) await tools.run({cmd: c})', ["a", "b"]),
        ('const all = [["x", "a"], ["y", "b"]]; all.map(async ([name, cmd]) => tools.run({cmd}))', ["a", "b"]),
        ('let c = "a"; c += rest; tools.run({cmd: c})', [f"a{COMPUTED}"]),
        ('let c = "a"; if (x) c = "b"; tools.run({cmd: c})', [COMPUTED]),
        ('let c = "a"; for (const d of ["b", "c"]) c += d; tools.run({cmd: c})', ["abc"]),
        ("tools.run({cmd: `make ${f(`${x}`, {})} all`})", [f"make {COMPUTED} all"]),
        ("const q = s => `'${s.replace(/'/g, 'x')}'`\ntools.run({cmd: 'gh ' + q(b)})", [f"gh '{COMPUTED}'"]),
        (
            'const go = (cmd, n = 1) => tools.run({cmd: cmd + n}); await Promise.all([go("a"), go("b", 2)])',
            ["a1", "b2"],
        ),
        ('await go("a")\nasync function go(cmd) { return await tools.run({cmd}) }', ["a"]),
        ('for (const [k, {cmd}] of Object.entries({x: {cmd: "a"}})) { await tools.run({cmd}) }', ["a"]),
        ('const all = []; all.push("a", ...["b"]); all.forEach((c, i) => tools.run({cmd: c + i}))', ["a0", "b1"]),
        ('const all = ["a"]; for (let i = 0; i < 2; i++) tools.run({cmd: "x " + all[i]})', [f"x {COMPUTED}"]),
        ("files.map(f => tools.run({cmd: `cat ${f}`}))", [f"cat {COMPUTED}"]),
        ('const {run} = tools, name = "run"; run({cmd: "a"}); tools[name]({cmd: "b"})', ["a", "b"]),
        ('try { await tools.run({cmd: "a"}) } catch (e) { await tools.run({cmd: "b"}) }', ["a", "b"]),
        ('store("c", "a"); tools.run({cmd: load("c")})', ["a"]),
        ("text(Object.keys(tools)); text(ALL_TOOLS.filter(t => /'/.test(t.name)))", []),
        ('tools.run({cmd: "a" ? "b" : "c"})', [COMPUTED]),
        ('tools.run({cmd: "a".toUpperCase()})', [COMPUTED]),
        ("text('tools.run({})')", []),
    ],
)
def test_scripts_are_read_without_being_run(source, commands):
    assert [arguments["cmd"] for _, arguments in read_script(source).calls] == commands


PIECES = [
    "tools.run(",
    "const a = ",
    "a",
    "[",
    "]",
    "{",
    "}",
    "(",
    ")",
    ",",
    ":",
    "'x'",
    "`${a}`",
    "+",
    ".map(",
    " of ",
    "'",
    "/*",
    "\\",
    *("`", "/", "=>", "=", ".", ";", "if ", "for ", "await ", "async ", "function ", "...", "++", "return ", "const "),
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_script_can_be_read(source):
    assert all(isinstance(name, str) for name, _ in read_script(source).calls)


REPEATED = [*PIECES, "([", "const [", "const a = a + a + 'x';", "`${"]


def read_repeated(unit, times):
    read_script("const a = 'x';" + unit * times)


@pytest.mark.parametrize("unit", REPEATED)
def test_work_grows_in_line_with_the_script(unit):
    assert calls(read_repeated, unit, 1600) < 11 * calls(read_repeated, unit, 200)
