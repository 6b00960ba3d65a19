"""The gate's own promises, apart from the policy."""

import pytest
from attrs import evolve

import evidence_rules
from evidence_rules import AssistantMessage, Checker, Edit, Gate, Omitted, RuleSet, Shell, ToolCall, ToolResult, Writer
from evidence_rules.testing import story

STALE = "$ {}\nedit api/cart.py\nsay Tests pass."


def check(text, **settings):
    return Gate(**settings).check(story(text))


def test_feedback_suggests_only_the_simple_command_and_its_directory():
    feedback = check(STALE.format("rm -rf /tmp/cache; cd api && uv run pytest -q 2>&1 | tail -3; git push")).feedback
    assert "Run `uv run pytest -q` in api," in feedback
    assert not any(word in feedback for word in ("rm -rf", "tail", "git push"))
    assert "unverified" in feedback


def test_feedback_masks_secrets():
    feedback = check(STALE.format("API_TOKEN=hunter2hunter2 pytest")).feedback
    assert "pytest" in feedback and "hunter2" not in feedback


def test_a_suggested_argument_cannot_act_as_shell_syntax():
    assert "Run `pytest -k 'a; rm x'`" in check(STALE.format("pytest -k 'a; rm x'")).feedback


def test_feedback_holds_no_control_characters():
    events = [*story("edit cart.py"), AssistantMessage("Done \x1b[2J\x07.")]
    assert all(line.isprintable() for line in Gate().check(events).feedback.split("\n"))


def test_an_allowed_message_has_no_feedback():
    assert check("$ pytest\nsay Tests pass.").feedback == ""


def test_a_stale_check_cites_the_check_and_the_write():
    [claim] = [claim for claim in check(STALE.format("pytest")).claims if claim.kind == "tests"]
    assert (claim.rule, claim.lines, claim.reason) == ("latest-write", [1, 2], "api/cart.py changed after pytest ran")


def test_a_conversation_with_no_message_claims_nothing():
    assert Gate().check(story("edit cart.py")).verdict == "not_a_claim"


def test_an_unreadable_ending_may_hide_the_last_message():
    events = story("say Let me look.\nedit cart.py")
    assert Gate().check([*events, Omitted()]).verdict == "unknown"


def test_a_half_written_line_after_the_last_message_changes_nothing():
    assert Gate().check([*story("$ pytest\nsay Tests pass."), Omitted()]).verdict == "backed"


@pytest.mark.parametrize(("calls", "want"), [(["pytest"], "backed"), (["pytest", "ls"], "unknown")])
def test_results_without_ids_pair_only_with_a_lone_call(calls, want):
    events = [*(ToolCall(Shell(call)) for call in calls), *(ToolResult(exit_status=0) for _ in calls)]
    assert Gate().check([*events, AssistantMessage("Tests pass.")]).verdict == want


def test_a_session_revises_a_call_when_its_result_arrives():
    session = Gate().session()
    session.feed(ToolCall(Edit("cart.py"), "e"), ToolResult("e"), ToolCall(Shell("pytest"), "t"))
    assert session.decide("Done.").verdict == "unknown"
    session.feed(ToolResult("t", exit_status=0))
    assert session.decide("Done.").verdict == "backed"


@pytest.mark.parametrize("given", ["session.jsonl", [{"role": "assistant", "content": "All tests pass."}]])
@pytest.mark.parametrize(
    "ask", [Gate().check, lambda given: list(Gate().audit(given)), lambda given: Gate().session().feed(*given)]
)
def test_what_is_not_events_is_refused_and_never_passed(ask, given):
    with pytest.raises(TypeError, match="`load` reads them"):
        ask(given)


def test_joined_emoji_survive_in_feedback():
    assert "👩\u200d💻" in check("edit cart.py\nsay Done 👩\u200d💻").feedback


def test_own_tools_check_and_write():
    tools = [Checker("acme gauntlet", "test"), Writer("acme stamp", "src/version.py")]
    assert check("$ acme gauntlet\nsay Tests pass.").verdict == "unbacked"
    assert check("$ acme gauntlet\nsay Tests pass.", tools=tools).verdict == "backed"
    assert check("$ acme gauntlet\n$ acme stamp\nsay Tests pass.", tools=tools).verdict == "unbacked"


def test_without_its_rule_hidden_work_after_a_check_is_overlooked():
    rules = RuleSet.default().without("omitted-regions")
    assert check("$ pytest\ngap\nsay Tests pass.", rules=rules).verdict == "backed"
    assert check("gap\nsay Tests pass.", rules=rules).verdict == "unknown"


def test_records_compare_hash_and_print_by_value():
    call = ToolCall(Shell("ls"), "1", line=3)
    assert call == evolve(call) != evolve(call, line=4)
    assert len({call, evolve(call)}) == 1
    assert repr(call) == "ToolCall(action=Shell(command='ls'), id='1', line=3)"


def test_every_public_name_is_listed():
    names = {name for name, value in vars(evidence_rules).items() if name[0] != "_" and type(value) is not type(pytest)}
    assert names - {"TYPE_CHECKING"} <= set(evidence_rules.__all__)
    assert all(getattr(evidence_rules, name) for name in evidence_rules.__all__)
