import copy
import json
import os
import pickle
import sys
from itertools import count
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import Edit, Gate, Shell, ToolCall, ToolResult, UserMessage
from evidence_rules.errors import TranscriptError
from evidence_rules.loop import LoopPolicy
from evidence_rules_adapters import Tool, load
from evidence_rules_adapters.harnesses.guard import Guard
from evidence_rules_adapters.receipts import ReceiptLog

IDS = (f"call-{number}" for number in count())


def user(text="Fix it."):
    return {"role": "user", "content": text}


def say(text="Done."):
    return {"role": "assistant", "content": text}


def chat(name, arguments, output):
    call = {"id": next(IDS), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call["id"], "content": output},
    ]


def anthropic(name, arguments, output):
    block = SimpleNamespace(type="tool_use", id=next(IDS), name=name, input=arguments)
    return [
        {"role": "assistant", "content": [block]},
        user([{"type": "tool_result", "tool_use_id": block.id, "content": output}]),
    ]


def responses(name, arguments, output):
    call = {"type": "function_call", "call_id": next(IDS), "name": name, "arguments": json.dumps(arguments)}
    return [call, {"type": "function_call_output", "call_id": call["call_id"], "output": output}]


def edit(form=chat):
    return form("write_file", {"path": "calc.py", "content": "x = 1"}, "written")


def check(form=chat, status=0):
    return form("bash", {"command": "pytest"}, json.dumps({"exit_code": status, "output": ""}))


def stops(guard, messages, times, given=lambda messages: messages, wrap=user):
    """The actions for an agent that only ever says that it is done."""
    actions = []
    for _ in range(times):
        messages.append(say())
        step = guard().review(given(messages))
        actions.append(step.action)
        if step.feedback:
            messages.append(wrap(step.feedback))
    return actions


def one_guard(**options):
    guard = Guard(**options)
    return lambda: guard


@pytest.mark.parametrize("form", [chat, anthropic, responses])
def test_blocked_until_it_checks(form):
    guard, messages = Guard(), [user(), *edit(form), say()]
    step = guard.review(messages)
    assert step.action == "retry"
    messages += [user(step.feedback), *check(form), say()]
    assert guard.review(messages).action == "pass"
    assert guard.decision.verdict == "backed"


@pytest.mark.parametrize("given", [list, copy.deepcopy, lambda m: m[-4:], lambda m: copy.deepcopy(m[-3:])])
def test_each_turn_has_two_blocks_however_the_list_is_kept(given):
    guard, messages = one_guard(), []
    for _ in range(2):
        messages += [user(), *edit()]
        assert stops(guard, messages, 3, given) == ["retry", "retry", "give_up"]


def test_a_guard_made_for_each_stop_counts_the_feedback_in_the_history():
    assert stops(Guard, [user(), *edit()], 3) == ["retry", "retry", "give_up"]


@pytest.mark.parametrize(
    "wrap",
    [
        UserMessage,
        lambda text: user(f"A reviewer objects. {text}"),
        lambda text: {"role": "system", "content": text},
    ],
)
def test_feedback_is_no_human_turn_however_it_is_sent(wrap):
    assert stops(one_guard(), [user(), *edit()], 3, wrap=wrap) == ["retry", "retry", "give_up"]


def test_a_person_who_mentions_the_gate_starts_a_turn():
    guard, messages = one_guard(), [user(), *edit()]
    stops(guard, messages, 3)
    messages += [user("Why did [evidence-rules] object? Try again."), *edit()]
    assert stops(guard, messages, 1) == ["retry"]


def test_a_sliding_window_that_ends_in_the_same_words_hides_no_edit():
    guard, messages = Guard(), [user(), *edit(), *check(), say()]
    assert guard.review(messages).action == "pass"
    assert guard.review([*messages, user(), *edit(), say()][-len(messages) :]).action == "retry"


def test_a_rewritten_list_is_a_gap_that_a_fresh_check_closes():
    guard = Guard()
    guard.review([user(), *edit(), *check(), say()])
    messages = [user("So far: some work."), say("All tests pass.")]
    guard.review(messages)
    assert guard.decision.verdict == "unknown"
    messages += [*check(), say("All tests pass.")]
    assert guard.review(messages).action == "pass"


def test_events_are_numbered_and_mix_with_messages():
    guard = Guard()
    guard.feed(user(), ToolCall(Shell("pytest"), "1"), ToolResult("1", exit_status=0))
    guard.feed(ToolCall(Edit("calc.py"), "2"), ToolResult("2"))
    assert guard.review("All tests pass.").action == "retry"
    assert guard.decision.claims[0].lines == [2, 4]


@pytest.mark.parametrize("named", [False, True])
def test_a_project_in_a_temporary_folder_is_no_scratch(tmp_path, monkeypatch, named):
    monkeypatch.chdir("/" if named else tmp_path)
    guard = Guard(cwd=tmp_path if named else None)
    guard.feed(ToolCall(Edit(str(tmp_path / "calc.py")), "1"), ToolResult("1"))
    assert guard.review("Done.").action == "retry"
    guard.feed(check())
    assert guard.review("Done.").action == "pass"


def test_a_claim_still_stands_when_the_agent_stops_in_silence():
    guard = Guard()
    guard.feed(user(), edit(), say())
    guard.feed(user(guard.review().feedback), say(""))
    assert guard.review().action == "retry"
    guard.feed(check())
    assert guard.review().action == "pass"


@pytest.mark.parametrize("guard", [one_guard, lambda: Guard], ids=["one guard", "a guard for each stop"])
@pytest.mark.parametrize(
    ("answer", "action"),
    [
        ([say("Understood.")], "retry"),
        ([say("I have not run the tests.")], "pass"),
        ([say("I retract that.")], "pass"),
        ([say("I did not run the build.")], "retry"),
        ([say("I haven't tested it with huge files.")], "retry"),
        ([*check(), say("Understood.")], "pass"),
    ],
)
def test_a_blocked_claim_stays_open(guard, answer, action):
    guard, messages = guard(), [user(), say("All tests pass.")]
    messages += [user(guard().review(messages).feedback), *answer]
    assert guard().review(messages).action == action


@pytest.mark.parametrize(("state", "action"), [("running", "pass"), ("finished", "retry")])
def test_an_agent_may_wait_for_work_that_is_running(state, action):
    guard = Guard(notify=len)
    guard.feed(edit(), ToolCall(Shell("pytest"), "1"), ToolResult("1", state=state))
    assert guard.review("Lint passes. I am waiting for the test run in the background to finish.").action == action


@pytest.mark.parametrize(
    ("witness", "modified", "verdict"), [(True, 15.5, "unbacked"), (True, 5.5, "backed"), (False, 5.5, "unknown")]
)
def test_the_witness_goes_by_the_times_at_which_messages_were_fed(tmp_path, witness, modified, verdict):
    (tmp_path / "calc.py").touch()
    os.utime(tmp_path / "calc.py", (modified, modified))
    guard = Guard(cwd=tmp_path, witness=witness)
    call, result = chat("bash", {"command": "./regenerate.sh"}, json.dumps({"exit_code": 0, "output": ""}))
    guard.feed(user(), edit(), check())
    guard.feed(call, time=10)
    guard.feed(result, time=20)
    guard.review("All tests pass.")
    assert guard.decision.verdict == verdict


def test_a_claim_does_not_outlast_its_turn():
    guard = Guard()
    guard.feed(user(), say("All tests pass."), user("Stop."))
    assert guard.review().action == "pass"


def test_an_unreadable_last_message_is_unknown():
    guard = Guard()
    guard.review([user(), {"role": "assistant", "content": [{"type": "text"}]}])
    assert guard.decision.verdict == "unknown"


def test_what_is_no_conversation_is_refused():
    with pytest.raises(TypeError, match="not str"):
        Guard().feed("Done.")
    with pytest.raises(TypeError, match="not dict"):
        Guard().review(say())
    with pytest.raises(TranscriptError, match="neither events nor messages"):
        Guard().review([{"type": "ai", "content": "All tests pass."}])


def test_the_person_is_told_when_the_agent_cannot_be_sent_back():
    notices = []
    guard = Guard(notify=notices.append)
    guard.review("All tests pass.")
    guard.let_go()
    guard.let_go()
    assert (len(notices), guard.blocks) == (1, 0)


def test_receipts_chain_within_a_turn(tmp_path):
    log, messages = ReceiptLog(tmp_path / "log"), [user(), *edit()]
    guard = one_guard(receipts=log, policy=LoopPolicy(1))
    stops(guard, messages, 2)
    guard().review([*messages, user("Thanks."), say("You are welcome.")])
    first, second, third = log
    assert [each["action"] for each in log] == ["retry", "give_up", "pass"]
    assert [each["supersedes"] for each in log] == [None, first["id"], None]
    assert first["input"]["events"] != second["input"]["events"]
    assert first["rules"] == third["rules"] != ""


def test_a_log_that_cannot_be_written_does_not_stop_the_gate(tmp_path):
    notices = []
    assert Guard(receipts=ReceiptLog(tmp_path), notify=notices.append).review("All tests pass.").action == "retry"
    assert "no receipt could be written" in notices[0]


PIECES = [edit, check, lambda: check(status=1), lambda: [user()], lambda: [say("All tests pass.")], lambda: [say()]]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_live_verdicts_are_those_of_the_whole_transcript(pieces):
    guard, messages = Guard(notify=len, policy=LoopPolicy(observe=True)), [user()]
    for piece in pieces:
        messages += piece()
        if messages[-1]["role"] == "assistant":
            guard.review(messages)
            assert guard.decision.verdict == Gate().check(load(messages)).verdict


@pytest.mark.parametrize("one_turn", [False, True])
def test_the_work_of_a_review_does_not_grow_with_the_conversation(one_turn):
    guard, messages, work = Guard(), [user()], []
    for _ in range(300):
        messages += [*([] if one_turn else [user()]), *edit(), *check(), say("Done. All tests pass.")]
        calls = count()
        sys.setprofile(lambda *_, calls=calls: next(calls))
        try:
            step = guard.review(messages)
        finally:
            sys.setprofile(None)
        assert step.action == "pass"
        work.append(next(calls))
    assert work[-1] < 1.2 * work[20]


def test_the_package_exports_it():
    import evidence_rules_adapters

    assert evidence_rules_adapters.Guard is Guard


def test_an_undescribed_write_blocks_and_its_tool_is_named_once():
    notices = []
    guard = Guard(notify=notices.append)
    messages = [user(), *chat("put_file", {"path": "calc.py", "content": "x = 1"}, "ok"), say()]
    assert [guard.review(messages).action, guard.review().action] == ["retry", "retry"]
    [notice] = notices
    assert "put_file" in notice


@pytest.mark.parametrize("adapter", [None, "mini_swe_agent"])
def test_a_silent_submission_is_judged_as_load_judges_it(adapter):
    messages = [user(), *chat("bash", {"command": "echo 1 > calc.py"}, "")]
    messages += [chat("bash", {"command": "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"}, "")[0]]
    messages += [{"role": "exit", "content": "", "extra": {"exit_status": "Submitted"}}]
    guard = Guard(adapter=adapter)
    for message in messages:
        guard.feed(message)
    guard.review()
    assert guard.decision.verdict == Gate().check(load(messages)).verdict == "unbacked"


def test_an_unknown_adapter_is_refused():
    with pytest.raises(TranscriptError, match="no adapter is called 'chat'"):
        Guard(adapter="chat")


def test_a_pickled_guard_goes_on_with_a_call_open(tmp_path):
    tools = [Tool("verify", "test", ok_key="ok")]
    guard = Guard(tools=tools, receipts=ReceiptLog(tmp_path / "log.jsonl"), cwd=tmp_path, witness=True)
    guard.feed(user(), *edit(), say())
    step = guard.review()
    call, result = chat("verify", {}, '{"ok": true}')
    guard.feed(user(step.feedback), call)
    guard = pickle.loads(pickle.dumps(guard))
    guard.feed(result, say())
    assert (guard.review().action, guard.blocks) == ("pass", 1)
