"""`evidence-rules why`, after real calls of the hook."""

import json

import pytest

from evidence_rules import Gate
from evidence_rules.testing import parse_cases, story
from evidence_rules_adapters.cli import main
from evidence_rules_adapters.harnesses import respond


@pytest.fixture
def why(capsys):
    def run(*arguments, status=0):
        capsys.readouterr()
        assert main(["why", *arguments]) == status
        printed = capsys.readouterr()
        return printed.out + printed.err

    return run


@pytest.fixture
def stale(claude):
    claude.run("pytest -q")
    claude.edit()
    claude.stop("All tests pass.")


def test_with_no_block_it_says_so(why):
    assert "There is no block" in why()


def test_it_explains_the_latest_block_as_it_stood_then(claude, stale, why):
    claude.run("pytest -x")
    assert claude.stop("All tests pass.") == {}
    printed = why()
    for part in (
        "sent back",
        f"{claude.path}:6",
        '"All tests pass."',
        "candidate at line 2",
        "pytest -q",
        "latest-write",
    ):
        assert part in printed
    assert "pytest -x" not in printed
    assert "evidence-rules.toml" not in printed


def test_a_receipt_is_chosen_by_the_start_of_its_id(claude, stale, receipts, why):
    claude.run()
    claude.stop("All tests pass.")
    assert "backed, allowed" in why(receipts()[1]["id"][:8])
    assert "no receipt has an id" in why("xyz", status=2)


@pytest.mark.parametrize("fate", ["deleted", "rewritten"])
def test_without_its_transcript_the_receipt_is_shown_alone(claude, stale, why, fate):
    claude.path.unlink()
    if fate == "rewritten":
        claude.prompt()
    printed = why()
    assert "src/calc.py" in printed
    assert "the receipt alone" in printed
    assert "cannot be judged again" in why("--story", status=2)


def test_log_shows_the_reason_and_the_transcript(claude, stale, receipts, capsys):
    main(["log"])
    printed = capsys.readouterr().out
    reason = receipts()[0]["claims"][0]["reason"]
    assert "src/calc.py" in reason
    assert reason in printed
    assert f"transcript {claude.path}:6" in printed


@pytest.mark.parametrize("cause", ["a runner", "a file"])
def test_the_lines_that_it_offers_settle_the_block(claude, project, why, cause):
    claude.edit()
    if cause == "a runner":
        claude.run("bin/gauntlet --fast", "")
    else:
        claude.run()
        claude.edit("assets/credits.json")
    assert claude.stop("All tests pass.")["decision"] == "block"
    offered = why().partition("`evidence-rules trust`:\n")[2]
    assert ('command = "bin/gauntlet"' if cause == "a runner" else 'inert = ["assets/credits.json"]') in offered
    (project / "evidence-rules.toml").write_text(offered)
    main(["trust"])
    assert "decision" not in claude.stop("All tests pass.")
    assert "have changed since" in why()


@pytest.mark.parametrize("command", ["git commit -m x", "npm install", "python -c 'print(1)'", "mkdir out"])
def test_an_everyday_command_is_not_offered_as_a_check(claude, why, command):
    claude.edit()
    claude.run(command, "")
    claude.stop("All tests pass.")
    assert "[[check]]" not in why()


def test_the_story_gives_the_verdict_again_and_nothing_private(claude, project, why):
    claude.record("user", "A private request.")
    claude.edit(new="private source")
    output = f"\x1b]0;title\x07{project}/src/calc.py /home/annika/lib/x.py /srv/acme/y.py\n1 failed in 0.1s"
    claude.run(f"cd {project} && API_TOKEN=hunter2x pytest", f"Exit code 1\n{output}", failed=True)
    claude.stop("Fixed.\n\nAll tests pass.")
    printed = why("--story")
    (case,) = parse_cases(printed)
    assert case.want == Gate().check(story(case.story)).verdict == "unbacked"
    assert "edit src/calc.py" in printed
    assert [word for word in ("private", "hunter2", "annika", "acme", str(project), "\x1b") if word in printed] == []


def test_a_story_says_when_it_does_not_give_the_verdict(claude, why, receipts):
    claude.run()
    claude.prompt()
    claude.stop("All tests pass.")
    assert "As written it gives unbacked" in why(receipts()[0]["id"], "--story")


def test_a_block_in_cursor_is_explained_from_its_journal(project, why):
    common = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": [str(project)]}
    for event, fields in [
        ("postToolUse", {"tool_name": "Shell", "tool_input": {"command": "pytest"}, "tool_output": '{"exitCode": 1}'}),
        ("afterAgentResponse", {"text": "All tests pass."}),
        ("stop", {}),
    ]:
        respond(common | fields | {"hook_event_name": event}, "cursor")
    assert "candidate at line 1" in why()


def test_a_one_document_transcript_is_counted_in_messages(project, why, capsys):
    edit = {"id": "1", "name": "write_file", "args": {"file_path": "calc.py", "content": "x"}, "status": "success"}
    messages = [
        {"id": "u", "type": "user", "content": "Fix it."},
        {"id": "e", "type": "gemini", "content": "", "toolCalls": [edit]},
        {"id": "m", "type": "gemini", "content": "All tests pass."},
    ]
    path = project / "session.json"
    path.write_text(json.dumps({"sessionId": "s", "projectHash": "h", "messages": messages}, indent=2))
    payload = {"session_id": "s", "transcript_path": str(path), "cwd": str(project), "hook_event_name": "AfterAgent"}
    respond(payload | {"prompt_response": "All tests pass."}, "gemini-cli")
    main(["log"])
    for printed in (capsys.readouterr().out, why()):
        assert f"transcript {path}, message 3" in printed
        assert "message 2" in printed
        assert "line " not in printed
