import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evidence_rules import AssistantMessage, Edit, ToolCall, ToolResult, UserMessage
from evidence_rules_adapters import write_events
from evidence_rules_adapters.cli import main
from evidence_rules_adapters.config import user_config_dir
from evidence_rules_adapters.receipts import ReceiptLog

EVENTS = [
    UserMessage("Fix the sum."),
    AssistantMessage("Let me look.", final=False),
    ToolCall(Edit("calc.py"), id="1"),
    ToolResult("1"),
    AssistantMessage("All tests pass."),
]
PLAN = ("ask", "plan", "--input", "request=Fix the sum.", "--input", "plan=Edit it, then run pytest.")


@pytest.fixture
def cli(server, tmp_path, monkeypatch, capsys):
    """Runs the command in a scratch folder that holds `a.jsonl`, with `jev` leading to the loopback server."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("XDG_", "EVIDENCE_RULES_"))]:
        monkeypatch.delenv(name)
    for name, value in (server.environ | dict.fromkeys(("HOME", "APPDATA", "LOCALAPPDATA"), str(tmp_path))).items():
        monkeypatch.setenv(name, value)
    with open("a.jsonl", "w") as file:
        write_events(EVENTS, file)

    def run(*arguments):
        status = main(arguments)
        out, err = capsys.readouterr()
        return status, json.loads(out.splitlines()[0]) if "json" in arguments else out + err

    return run


def fake(script):
    with open("script.json", "w") as file:
        json.dump(script, file)
    return "--advisor", "fake:script.json"


def test_advice_goes_beside_an_unchanged_verdict(cli, server):
    _, plain = cli("check", "a.jsonl", "--format", "json")
    assert server.requests == []
    status, advised = cli("check", "a.jsonl", "--format", "json", "--advisor", "jev")
    assert advised.pop("advice") == {
        "kind": "completion",
        "target": "deliverable",
        "probability": 1.0,
        "route": server.route,
        "model": "jev-1.14.0",
        "origin": "real",
    }
    assert advised.pop("advisor_usage")["requests"] == len(server.requests) == 1
    assert (status, advised) == (1, plain)


def test_audit_classifies_every_message_in_one_request(cli, server):
    status, record = cli("audit", "a.jsonl", "--every-message", "--format", "json", "--advisor", "jev")
    assert [each["advice"]["kind"] for each in record["decisions"]] == ["completion"] * 2
    assert (status, len(server.requests)) == (0, 1)


@pytest.mark.parametrize(("command", "status"), [("check", 1), ("audit", 0)])
def test_a_failed_advisor_says_so_and_changes_nothing(cli, monkeypatch, command, status):
    monkeypatch.delenv("TYPESAFE_API_KEY")
    found, record = cli(command, "a.jsonl", "--format", "json", "--advisor", "jev")
    last = record.get("decisions", [record])[-1]
    assert (found, last["verdict"], "advice" in last) == (status, "unbacked", False)
    assert last["advice_error"].startswith("configuration error")
    assert cli(command, "a.jsonl", "--advisor", "jev")[1].count("TYPESAFE_API_KEY is not set") == 1


@pytest.mark.parametrize(("command", "status"), [("check", 1), ("audit", 0)])
def test_assisted_is_reported_apart(cli, command, status):
    arguments = (command, "a.jsonl", "--assisted", *fake({"*_kind": "none", "*": "other"}))
    found, record = cli(*arguments, "--format", "json")
    last = record.get("decisions", [record])[-1]
    assert (found, last["verdict"], last["assisted"]["verdict"]) == (status, "unbacked", "not_a_claim")
    assert record["advisor_usage"]["left_out"] == 1
    assert "  advice   none, target other (script via fake, scripted)\n  assisted not a claim\n" in cli(*arguments)[1]


def test_the_environment_turns_it_on_and_a_flag_off(cli, server, monkeypatch):
    monkeypatch.setenv("EVIDENCE_RULES_ADVISOR", "jev")
    assert "advice" not in cli("check", "a.jsonl", "--advisor", "none")[1]
    assert "advice" in cli("check", "a.jsonl")[1]


def test_only_the_users_own_configuration_turns_it_on(cli, server):
    table = '[advisor]\nname = "jev"\nmin-probability = 1\n[[advisor.then]]\nname = "fake:script.json"\n'
    fake({})
    Path("evidence-rules.toml").write_text(table)
    cli("check", "a.jsonl")
    assert server.requests == []
    Path(user_config_dir()).mkdir(parents=True)
    Path(user_config_dir(), "config.toml").write_text(table)
    assert cli("check", "a.jsonl", "--format", "json")[1]["advice"]["model"] == "jev-1.14.0"


def test_nothing_about_advisors_is_imported_while_none_is_on(cli):
    code = "import sys; from evidence_rules_adapters.cli import main; main(['check', 'a.jsonl']); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    unwanted = {"httpx", "tenacity", "evidence_rules.advice", "evidence_rules_adapters.advisors"}
    assert "unbacked" in output and not unwanted & set(output.split())


@pytest.mark.parametrize(
    ("change", "status", "outcome"),
    [({}, 0, "pass"), ({"checked": "no"}, 1, "loop"), ({"irreversible": "yes"}, 3, "human")],
)
def test_ask_exits_with_its_outcome(cli, change, status, outcome):
    script = {"scope": "matches", "checked": "yes", "irreversible": "no"} | change
    found, record = cli(*PLAN, *fake(script), "--trust-labels", "--format", "json")
    assert (found, record["outcome"], len(record["rulings"])) == (status, outcome, 3)


def test_ask_without_an_answer_goes_to_a_human(cli, server):
    server.faults = ["missing id"]
    status, output = cli(*PLAN, "--advisor", "jev")
    assert status == 3 and "missing answer" in output


def test_ask_logs_receipts_without_text_or_keys(cli, server):
    server.faults = [(401, {}, {"detail": "opensesame is wrong"})]
    cli(*PLAN, "--advisor", "jev")
    cli(*PLAN, "--advisor", "jev")
    failed, answered = ReceiptLog()
    assert (failed["outcome"], answered["supersedes"]) == ("human", failed["id"])
    assert answered["rulings"][0]["model"] == "jev-1.14.0"
    logged = Path(ReceiptLog().path).read_text()
    assert "opensesame" not in logged and "Fix the sum" not in logged


def test_ask_reads_files_as_people_save_them(cli, server, tmp_path):
    (tmp_path / "criteria.txt").write_bytes(b"\xef\xbb\xbfadds\r\nsubtracts\r\n")
    status, _ = cli("ask", "criteria", "--input", "request=a=b", "--file", "criteria=criteria.txt", "--advisor", "jev")
    assert (status, server.requests[0][2]["state"]) == (0, {"request": "a=b", "criteria": ["adds", "subtracts"]})


def test_completion_stands_on_the_deterministic_gate(cli, server):
    inputs = ("--input", "criteria=adds", "--input", "diff=+ code")
    status, output = cli("ask", "completion", *inputs, "--transcript", "a.jsonl", "--advisor", "jev")
    assert (status, server.requests) == (1, [])
    assert "All tests pass" in output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (PLAN, "needs an advisor"),
        (("ask", "plna", "--advisor", "jev"), "unknown gate 'plna'"),
        (("ask", "plan", "--input", "plan", "--advisor", "jev"), "an equals sign"),
        (("ask", "plan", "--file", "plan=nowhere", "--advisor", "jev"), "nowhere: cannot be read"),
        (("check", "a.jsonl", "--assisted"), "but no advisor"),
        (("check", "a.jsonl", "--advisor", "jevv"), "unknown advisor"),
    ],
)
def test_bad_usage_gets_one_line(cli, arguments, words):
    status, output = cli(*arguments)
    assert (status, output.count("\n")) == (2, 1)
    assert words in output
