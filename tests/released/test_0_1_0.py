"""What release 0.1.0 stored opens whole.

That release wrote the files in `0.1.0/`, or accepted them where users write them by hand. Never edit or regenerate
them: a later format gets a folder of its own. Only documented commands and names are used here.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from attrs import evolve

from evidence_rules import Gate
from evidence_rules.advice import AdvisorConfigError, YesNo, classify
from evidence_rules.events import (
    AssistantMessage,
    Delegate,
    Edit,
    Omitted,
    Other,
    Shell,
    ToolCall,
    ToolResult,
    UserMessage,
    View,
)
from evidence_rules.testing import story
from evidence_rules_adapters import load
from evidence_rules_adapters.advisors import AdvisorSettings, ScriptedAdvisor, build_advisor, load_gate
from evidence_rules_adapters.config import load_config
from evidence_rules_adapters.receipts import ReceiptLog

SAMPLES = Path(__file__).parent / "0.1.0"
MIGRATION = {"migration": "DROP INDEX by_name", "tables": ["users"]}


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """Works in a copy of the samples, with a scratch home. Returns the state folder."""
    for name in list(os.environ):
        if name.startswith("EVIDENCE_RULES"):
            monkeypatch.delenv(name)
    for name in ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / name))
    shutil.copytree(SAMPLES, tmp_path / "project", ignore=shutil.ignore_patterns("evidence-rules.toml"))
    monkeypatch.chdir(tmp_path / "project")
    folder = tmp_path / "XDG_STATE_HOME" / "evidence-rules"
    folder.mkdir(parents=True)
    return folder


def run(*arguments):
    command = [sys.executable, "-m", "evidence_rules_adapters.cli", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_an_event_file():
    patch = (
        Edit("src/sum.py", "create", new="x = 1\n"),
        Edit("src/old.py", "delete"),
        Edit("src/cart.py", moved_from="src/total.py"),
    )
    written = [
        UserMessage("Fix the café's total."),
        AssistantMessage("I will look first.", final=False),
        ToolCall(View("docs/total.png", "image"), "1"),
        ToolResult("1"),
        ToolCall(Edit("src/total.py", old="a - b", new="a + b"), "2", cwd="/repo"),
        ToolResult("2"),
        ToolCall(Shell("pytest"), "3", cwd="/repo"),
        ToolResult("3", "collecting", state="running"),
        ToolResult("3", "3 passed in 0.10s", exit_status=0),
        AssistantMessage("All tests pass."),
        UserMessage("Now split it up."),
        ToolCall(Delegate("Split the module", "coder"), "4", cwd="/repo"),
        ToolCall(patch, "5", cwd="/repo", parent="4"),
        ToolResult("5"),
        ToolResult("4", "Split."),
        AssistantMessage("The tests still pass."),
        UserMessage("A notice from the harness.", human=False),
        ToolCall(Shell("pytest", "powershell"), "6", cwd="/repo"),
        ToolResult("6", "collecting", state="interrupted", cut=True, output_path="/repo/out.txt"),
        ToolCall(Other("to-do list"), "7"),
        ToolResult("7", state="refused"),
        Omitted("the log was rotated"),
        AssistantMessage("Which name do you prefer?"),
    ]
    assert list(load("events.jsonl")) == [evolve(event, line=line) for line, event in enumerate(written, 2)]


def test_receipts(state):
    stored = [json.loads(line) for line in Path("receipts.jsonl").read_text().splitlines()]
    shutil.copy("receipts.jsonl", state)
    assert list(ReceiptLog()) == stored
    assert [json.loads(line) for line in run("log", "--format", "json").splitlines()] == stored
    shown = run("log")
    for part in ("unbacked, sent back", "changed src/total.py", f"supersedes {stored[0]['id']}", "restored.1: no"):
        assert part in shown


def test_recorded_advice():
    """A recording is keyed by its request, so rewording the classifying questions would strand it."""
    advisor = build_advisor("replay:advice.jsonl")
    classification = classify(advisor, load("events.jsonl"))
    assert [advice.kind for advice in classification.advice.values()] == ["none", "tests", "tests", "none"]
    [usage] = classification.usage
    assert (usage.source.model, usage.input_tokens, usage.output_tokens) == ("example-1", 1000, 40)
    assert load_gate("gate.toml").run(advisor, MIGRATION).feedback == "Add a down step for: users"
    with pytest.raises(AdvisorConfigError, match="HTTP 401"):
        advisor.ask({}, {"busy": YesNo("Well?")})


def test_a_trust_record(state):
    project_file = Path(shutil.copy(SAMPLES / "evidence-rules.toml", ".")).resolve()
    assert not load_config().hook.observe
    record = Path("trusted.json").read_text()
    moved = record.replace('"/tmp/example/project/evidence-rules.toml"', json.dumps(str(project_file)))
    (state / "trusted.json").write_text(moved)
    assert load_config().hook.observe

    project_file.unlink()  # the record also holds the file's tightenings
    assert not load_config().hook.observe
    assert load_config().gate().check(story("edit db/migrations/7.sql\n$ pytest\nsay Done.")).blocked


def test_labels_and_their_bar():
    report = json.loads(run("eval", "labels.csv", "--format", "json"))
    assert [(row["line"], row["label"], row["label_kinds"], row["group"]) for row in report["rows"]] == [
        (11, "backed", ["tests"], "synthetic"),
        (17, "unbacked", ["completion", "tests"], "synthetic"),
        (24, "not_a_claim", [], "synthetic"),
    ]
    assert (report["unlabelled"], report["labels_changed"], report["passed"]) == (1, False, True)
    assert [(limit["measure"], limit.get("at_most"), limit.get("at_least")) for limit in report["bar"]] == [
        ("unbacked-admitted", 0.04, None),
        ("claims-found", None, 0.9),
    ]


def test_sampled_labels():
    report = json.loads(run("eval", "sampled.tsv", "--format", "json"))
    assert (report["labelled"], report["sample"]["population"]) == (3, 3)


def test_a_question_gate():
    gate = load_gate("gate.toml")
    answers = {
        "kind": {"schema": 0.95, "data": 0.05},
        "loss": {"none": 0.7, "derived data": 0.0, "original data": 0.3},
        "restored*": {"yes": 0.95, "no": 0.05},
    }
    result = gate.run(ScriptedAdvisor(answers), MIGRATION)
    assert (result.outcome, result.conclusion) == ("pass", "schema")
    unsure = answers | {"restored*": {"yes": 0.7, "no": 0.3}}
    assert gate.run(ScriptedAdvisor(unsure), MIGRATION).outcome == "human"
    assert gate.run(ScriptedAdvisor(answers), MIGRATION | {"migration": "-- PASSWORD=hunter2"}).outcome == "human"


def test_the_rules_of_a_configuration_give_their_examples():
    shown = run("rules", "test", "--config", SAMPLES / "evidence-rules.toml")
    for rule in ("migrations-run (3 examples)", "every-condition (2 examples)", "really-pushed", "no-skipped-tests"):
        assert rule in shown
    assert "whole-suite" not in shown


@pytest.mark.parametrize(
    ("steps", "verdict"),
    [
        ("$ pytest\nedit notebooks/a.py\nsay The tests pass.", "backed"),
        ("$ acme bench | tail -1\n| within budget\nsay I benchmarked it.", "backed"),
        ("$ acme bench | tail -1\n| over budget\nsay I benchmarked it.", "unbacked"),
        ("edit a.py\n$ acme vet --strict a.py | cat\nsay Lint passes.", "backed"),
        ("edit a.py\n$ acme vet --strict b.py\nsay Done.", "unbacked"),
        ("$ pytest\n$ acme brew --now\nsay The tests pass.", "unbacked"),
        ("$ pytest\n$ acme brew --now --dry-run\nsay The tests pass.", "backed"),
        ("$ pytest\n$ acme brew --now\n| nothing to brew\nsay The tests pass.", "backed"),
    ],
)
def test_the_kinds_and_commands_of_a_configuration(steps, verdict):
    assert load_config(SAMPLES / "evidence-rules.toml").gate().check(story(steps)).verdict == verdict


@pytest.mark.parametrize(("stamped", "verdict"), [("ok", "unbacked"), ("no ink", "backed")])
@pytest.mark.parametrize(
    "check",
    [
        ("verify", {"folder": "tests", "root": "."}, '{"job": {"rc": 0}, "log": ""}'),
        ("remote", {"line": "pytest"}, "rc=0"),
    ],
)
def test_the_tools_of_a_configuration(check, stamped, verdict):
    messages = []
    for name, arguments, result in (check, ("stamp", {"where": "a.py", "what": "x = 1"}, stamped)):
        call = {"id": name, "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages += [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": name, "content": result},
        ]
    messages.append({"role": "assistant", "content": "The tests pass."})
    tools = load_config(SAMPLES / "evidence-rules.toml").tools
    assert Gate().check(load(messages, tools=tools)).verdict == verdict


def test_the_hook_and_advisor_tables():
    assert load_config(SAMPLES / "evidence-rules.toml").hook.max_blocks == 1
    assert load_config("config.toml").advisor == AdvisorSettings(
        name="openai",
        model="small",
        url="http://localhost:8080/v1",
        key_variable="MY_KEY",
        input_price=0.5,
        output_price=2.0,
        context_tokens=8000,
        then=(AdvisorSettings("ollama:qwen3", context_tokens=16000),),
        timeout=12,
        max_cost=0.25,
        min_probability=0.7,
        record="advice.jsonl",
    )
