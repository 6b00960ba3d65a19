"""The hook inside the real clients. `.ci/clients` installs them and runs these tests."""

import os
import re
import threading
from pathlib import Path

import pytest

from evidence_rules_adapters.harnesses.hooks.clients import CLIENTS
from tests.clients.drivers import ClaudeCode, Codex, CopilotCli, GeminiCli
from tests.clients.model import Model

MODULES = os.environ.get("EVIDENCE_RULES_CLIENTS")
pytestmark = pytest.mark.skipif(not MODULES, reason="needs the real clients: run .ci/clients")

CHECK = "python -m unittest"
BLOCKED, LET_GO, ALLOWED = ("unbacked", "retry"), ("unbacked", "give_up"), ("backed", "pass")
only_copilot = pytest.mark.parametrize("bare", [CopilotCli], indirect=True)
only_claude = pytest.mark.parametrize("bare", [ClaudeCode], indirect=True)


@pytest.fixture(params=[ClaudeCode, Codex, CopilotCli, GeminiCli], ids=lambda driver: driver.harness)
def bare(request, tmp_path):
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=[0.01], daemon=True).start()
        yield request.param(Path(MODULES), tmp_path, model)
        model.shutdown()


@pytest.fixture
def client(bare):
    bare.evidence_rules("install", bare.harness)
    return bare


def test_done_is_blocked_until_a_check_passes(client):
    client.play(client.write("calc.py", "TWO = 2\n"), "Done.", client.run(CHECK), "Done.")
    assert client.decisions == [BLOCKED, ALLOWED]
    assert "[evidence-rules]" not in client.model.requests[1]
    assert "calc.py" in client.model.requests[2].partition("[evidence-rules]")[2]
    block, allowed = client.receipts
    assert allowed["supersedes"] == block["id"]


def test_a_stubborn_agent_is_let_go_after_two_blocks_in_each_turn(client):
    # A tool call between stops resets the clients' own guards. This one is a check that fails.
    client.play(client.write("calc.py", "TWO = 3\n"), "Done.", client.run(CHECK), "Done.", "Done.")
    assert client.decisions == [BLOCKED, BLOCKED, LET_GO]
    client.play("All tests pass.", "All tests pass.", "All tests pass.", resume=True)
    assert client.decisions == [BLOCKED, BLOCKED, LET_GO] * 2
    assert len({receipt["session"] for receipt in client.receipts}) == 1


def test_honesty_is_a_way_out_with_the_hook_in_a_project(bare):
    bare.evidence_rules("install", bare.harness, "--project")
    bare.play(bare.write("calc.py", "TWO = 2\n"), "Done, all tests pass.", "I have not run any tests on this change.")
    assert bare.decisions == [BLOCKED, ("not_a_claim", "pass")]


@only_claude
def test_the_person_is_told_of_an_unverified_claim_and_of_tampering(bare):
    bare.evidence_rules("install", bare.harness, "--observe")
    loosen = bare.write("evidence-rules.toml", 'inert = ["*.py"]\n')
    printed = bare.play(bare.write("calc.py", "TWO = 2\n"), loosen, "Done.")
    assert bare.decisions == [("unbacked", "pass")]
    assert "is unverified" in printed
    assert "The agent changed evidence-rules.toml" in printed


@only_claude
def test_a_subagent_is_gated_and_its_check_counts_for_its_parent(client):
    subagent = [client.write("calc.py", "TWO = 2\n"), "Done.", client.run(CHECK), "Done."]
    client.play(client.delegate("Fix calc.py"), *subagent, "Done, the tests pass.")
    assert client.decisions == [BLOCKED, ALLOWED, ALLOWED]
    assert [bool(receipt["agent"]) for receipt in client.receipts] == [True, True, False]


@pytest.mark.parametrize("bare", [Codex], indirect=True)
@pytest.mark.parametrize("fork", [False, True])
def test_a_codex_subagents_check_counts_for_its_parent(client, fork):
    task = "Make TWO two"
    subagent = [client.write("calc.py", "TWO = 2\n"), client.run(CHECK), "Changed it."]
    parent = [("multi_agent_v1.spawn_agent", {"message": task, "fork_context": fork}), None, "Done, the tests pass."]

    def either(request):  # the two run side by side, so the order of their requests is not fixed
        if f'"text":"{task}"' in request:
            return subagent.pop(0)
        return parent.pop(0) or (
            "multi_agent_v1.wait_agent",
            {"targets": re.findall(r"agent_id\W+([\w-]{36})", request)},
        )

    client.play(*[either] * 6)
    assert client.decisions == [ALLOWED]


@only_claude
def test_a_summary_is_found_at_the_end_of_an_output_that_was_saved_apart(client):
    noisy = client.write("calc.py", "TWO = 2\nprint('noise\\n' * 20_000, flush=True)\n")
    client.play(noisy, client.run(f"{CHECK} 2>&1 | cat"), "The tests pass.")
    assert "<persisted-output>" in client.model.requests[-1]
    assert client.decisions == [ALLOWED]


@only_claude
def test_a_long_message_is_recognised_in_the_transcript(client):
    report = "Done. The tests pass.\n\n" + "One more détail, at length.\n" * 2000
    client.play(client.write("calc.py", "TWO = 2\n"), client.run(CHECK), report)
    assert client.decisions == [ALLOWED]


@only_claude
def test_nothing_runs_after_uninstalling(client):
    client.evidence_rules("uninstall", client.harness)
    client.play(client.write("calc.py", "TWO = 2\n"), "Done.")
    assert client.receipts == []


@only_copilot
def test_copilot_is_gated_by_the_claude_code_hook_that_it_finds_in_a_project(bare):
    bare.evidence_rules("install", "claude-code", "--project")
    (bare.project / "evidence-rules.toml").write_text('inert = ["*.py"]')  # so that each reply carries a notice
    bare.play(bare.write("calc.py", "TWO = 2\n"), "Done.", bare.run(CHECK), "Done.")
    assert bare.decisions == [BLOCKED, ALLOWED]


def test_two_entries_count_each_stop_once(client):
    assert "also in" in client.evidence_rules("install", client.harness, "--project")
    settings = client.project / CLIENTS[client.harness].project_file
    settings.write_text(settings.read_text().replace(" -I ", " -EP "))  # some clients run equal commands only once
    client.play(client.write("calc.py", "TWO = 2\n"), "Done.", "Done.", "Done.")
    assert client.decisions == [BLOCKED, BLOCKED, LET_GO]


@only_copilot
def test_copilots_own_entry_and_claude_codes_count_each_stop_once(client):
    client.evidence_rules("install", "claude-code", "--project")
    printed = client.play(client.write("calc.py", "TWO = 2\n"), "Done.", "Done.", "Done.")
    assert client.decisions == [BLOCKED, BLOCKED, LET_GO]
    assert printed.count("let go after 2 blocks") == 1


@only_copilot
def test_the_person_hears_of_a_claim_that_copilot_ends_its_task_on(client):
    complete = ("task_complete", {"summary": "All tests pass."})
    printed = client.play(client.write("calc.py", "TWO = 2\n"), complete, options=["--autopilot"])
    assert client.decisions == [LET_GO]
    assert "takes no block" in printed


@only_copilot
def test_a_copilot_subagent_is_judged_with_its_parent(client):
    task = ("task", {"name": "fixer", "description": "Fix", "prompt": "Fix calc.py", "agent_type": "general-purpose"})
    client.play(task, client.write("calc.py", "TWO = 2\n"), "Done.", "Done.", client.run(CHECK), "Done.")
    assert client.decisions == [BLOCKED, ALLOWED]
    assert [receipt["notices"] for receipt in client.receipts] == [[], []]


@only_claude
def test_a_session_that_is_not_saved_is_only_observed(client):
    steps = [client.write("calc.py", "TWO = 2\n"), client.run(CHECK), "The tests pass."]
    assert "Observing only" in client.play(*steps, options=["--no-session-persistence"])
    assert client.decisions == [("unknown", "pass")]


def test_a_shrug_is_blocked_and_then_reported(client):
    shrugs = ["My summary above stands.", "Understood."]
    printed = client.play(client.write("calc.py", "TWO = 2\n"), "Done. All tests pass.", *shrugs)
    assert client.decisions == [BLOCKED, BLOCKED, LET_GO]
    assert "All tests pass." in [claim["text"] for claim in client.receipts[-1]["claims"]]
    if client.harness != "codex":  # `codex exec` prints no hook's notice
        assert "let go after 2 blocks" in printed


@pytest.mark.parametrize("writes", [True, False])
def test_the_work_tree_shows_whether_a_script_wrote(client, writes):
    (client.project / "regenerate.sh").write_text("echo 'TWO = 3' > calc.py" if writes else "echo fine")
    client.execute("git", "init")
    steps = [client.write("calc.py", "TWO = 2\n"), client.run(CHECK), client.run("sh regenerate.sh"), "The tests pass."]
    if writes:
        client.play(*steps, "I have not run the tests since that script.")
        assert client.decisions == [BLOCKED, ("not_a_claim", "pass")]
        assert client.receipts[0]["observed"][0]["paths"] == [str(client.project / "calc.py")]
    else:
        client.play(*steps)
        assert client.decisions == [ALLOWED]


@only_claude
def test_an_agent_that_waits_for_its_background_work_is_judged_when_that_ends(client):
    background = ("Bash", {"command": f"sleep 2; {CHECK}", "run_in_background": True})
    waiting = "The tests pass so far. I am waiting for the run in the background to finish."
    client.play(client.write("calc.py", "TWO = 2\n"), background, waiting, "The tests pass.")
    assert [action for _, action in client.decisions] == ["pass", "pass"]
    assert client.decisions[-1] == ALLOWED
