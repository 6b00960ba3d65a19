import gzip
import json

import pytest

from evidence_rules import Gate
from evidence_rules.events import Delegate
from evidence_rules_adapters import audit, load
from tests.transcripts.formats import lines
from tests.transcripts.reading import actions, read, results, said
from tests.transcripts.test_codex import call, chunk, event, item, output

AGENT = "01900000-5000-7000-8000-000000000001"
EARLIER_TURN, OWN_TURN = "01900000-1000-7000-8000-000000000002", "01900000-5001-7000-8000-000000000003"


def at(second, *records):
    return [{"timestamp": f"2026-01-01T00:00:{second:02}.000Z", **record} for record in records]


def run(command, printed="", status=0, id="c"):
    return call("exec_command", id, cmd=command), chunk(f"exited with code {status}", printed, id)


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def meta(id, **fields):
    return {"type": "session_meta", "payload": {"id": id, "cwd": "/project", **fields}}


EDIT, PASS, FAIL = run("echo 1 > a.py", id="e"), run("pytest", "3 passed in 0.1s"), run("pytest", "1 failed in 0.1s", 1)
START, END = event("task_started", turn_id=OWN_TURN), event("task_complete")


def parent(*meanwhile, before=(), agent=AGENT):
    return [
        *at(0, meta("parent"), message("user", "Fix it."), *before),
        *at(1, call("spawn_agent", "s", message="Fix a.py"), output(json.dumps({"agent_id": agent}), "s")),
        *at(10, *meanwhile, call("wait_agent", "w", targets=[agent])),
        *at(30, output(json.dumps({"status": {agent: {"completed": "Fixed."}}}), "w")),
        *at(31, message("assistant", "All tests pass.")),
    ]


@pytest.fixture
def loaded(tmp_path):
    def loaded(records, child, day="01"):
        path, other = tmp_path / "2026/01/01/rollout-a.jsonl", tmp_path / f"2026/01/{day}/rollout-b-{AGENT}.jsonl"
        for file, content in ((path, records), (other, child)):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(lines(content))
        return load(path)

    return loaded


@pytest.mark.parametrize(
    ("records", "child", "verdict"),
    [
        (parent(), at(5, meta(AGENT), START, *EDIT, *PASS, END), "backed"),
        (parent(), at(5, meta(AGENT), START, *PASS, *EDIT, END), "unbacked"),
        (parent(), at(5, meta(AGENT), START, *EDIT, *FAIL, END), "unbacked"),
        (parent(*EDIT), at(5, meta(AGENT), START, *PASS, END), "unbacked"),
        (parent(*EDIT), at(20, meta(AGENT), START, *PASS, END), "backed"),
        (parent(*PASS), at(20, meta(AGENT), START, *EDIT, END), "unbacked"),
        (parent(*EDIT), at(40, meta(AGENT), START, *PASS, END), "unbacked"),
        (parent(before=EDIT + PASS), at(5, meta(AGENT), START, END), "backed"),
        (parent(), at(5, meta(AGENT), START, *EDIT, *PASS), "unknown"),
        (parent(before=EDIT + PASS), [], "unknown"),
        (parent(agent="*"), at(5, meta(AGENT), START, *EDIT, *PASS, END), "unknown"),
    ],
)
def test_a_subagents_calls_count_at_the_time_they_were_made(loaded, records, child, verdict):
    assert Gate().check(loaded(records, child)).verdict == verdict


def test_a_subagent_is_found_under_a_later_day(loaded):
    assert Gate().check(loaded(parent(), at(5, meta(AGENT), START, *EDIT, *PASS, END), "02")).verdict == "backed"


def test_the_history_copied_into_a_fork_is_not_new_work(loaded):
    copied = meta("parent"), event("task_started", turn_id=EARLIER_TURN), *PASS
    child = at(5, meta(AGENT, forked_from_id="parent"), *copied, START, END)
    assert Gate().check(loaded(parent(before=PASS + EDIT), child)).verdict == "unbacked"


def test_a_subagents_call_does_not_split_a_message_from_its_twin(loaded):
    twins = *at(31, event("agent_message", message="Done.")), *at(33, message("assistant", "Done."))
    transcript = loaded([*parent()[:-1], *twins], at(32, meta(AGENT), START, *PASS, END))
    assert said(transcript) == [("Done.", True)]


NESTED = "01900000-6000-7000-8000-000000000004"


def named_spawn(name, thread):
    started = {"type": "SubAgentActivity", "kind": "started", "agent_path": name, "agent_thread_id": thread}
    spawn = call("spawn_agent", "s", task_name="fix_it", message="gAAAA" + "x" * 200)
    return spawn, event("item_completed", item=started), output(json.dumps({"task_name": name}), "s")


def report(name, words):
    content = [{"type": "input_text", "text": f"Message Type: FINAL_ANSWER\nSender: {name}\nPayload:\n{words}"}]
    return item("agent_message", author=name, content=content)


def named_parent(*afterwards):
    return [
        *at(1, meta("parent"), message("user", "Fix it."), *named_spawn("/root/fix", AGENT)),
        *at(10, report("/root/fix", "Fixed."), *afterwards),
        *at(31, report("/root/fix", "Again."), message("assistant", "All tests pass.")),
    ]


FOLLOW_UP = call("followup_task", "f", target="fix", message="Once more."), output("", "f")


def test_a_named_subagents_work_after_a_follow_up(loaded):
    child = at(5, meta(AGENT), START, *EDIT, *PASS, END)
    assert Gate().check(loaded(named_parent(), child)).verdict == "backed"
    child += at(20, START, *run("echo 2 > a.py", id="e2"), END)
    assert Gate().check(loaded(named_parent(*FOLLOW_UP), child)).verdict == "unbacked"


def test_an_unrecorded_named_subagents_tasks_and_reports():
    transcript = read(named_parent(*FOLLOW_UP))
    assert actions(transcript) == [Delegate("fix it"), Delegate("Once more.")]
    assert [words for words, _, state in results(transcript) if state == "finished"] == ["Fixed.", "Again."]


@pytest.mark.parametrize(("second", "verdict"), [(8, "backed"), (20, "unbacked")])
def test_a_nested_subagent_may_outlast_the_one_that_started_it(loaded, tmp_path, second, verdict):
    nested = at(second, meta(NESTED), START, *EDIT, *named_spawn("/root/fix", AGENT), END)  # and names it in a circle
    (tmp_path / "2026/01/01").mkdir(parents=True)
    (tmp_path / f"2026/01/01/rollout-c-{NESTED}.jsonl.gz").write_bytes(gzip.compress(lines(nested).encode()))
    child = at(5, meta(AGENT), START, *named_spawn("/root/fix/deep", NESTED), END)
    assert Gate().check(loaded(named_parent(*PASS), child)).verdict == verdict


def test_an_audit_counts_a_subagents_rollout_only_with_its_parent(tmp_path):
    top = "01900000-0000-7000-8000-000000000009"
    own = meta(AGENT, source={"subagent": {"thread_spawn": {"parent_thread_id": top}}})
    for day, thread, records in ("01", top, parent()), ("02", AGENT, at(2, own, START, *PASS, END)):
        (folder := tmp_path / "2026/01" / day).mkdir(parents=True)
        (folder / f"rollout-t-{thread}.jsonl").write_text(lines(records))
    assert [bool(each.skipped) for each in audit([tmp_path])] == [False, True]
    assert [each.adapter for each in audit([folder])] == ["codex"]
