import csv
from pathlib import Path

import pytest

from evidence_rules import AssistantMessage, Gate, RuleSet
from evidence_rules_adapters import load

FIXTURES = Path(__file__).parent.parent / "fixtures"
FILES = sorted(path.relative_to(FIXTURES).as_posix() for path in FIXTURES.rglob("*.jsonl"))
LABELS = list(
    csv.DictReader((FIXTURES / "labels.tsv").read_text("utf-8").splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
)


def decision_at(label, gate=None):
    decisions = (gate or Gate()).audit(load(FIXTURES / label["file"]))
    return next(decision for decision in decisions if decision.line == int(label["line"]))


def place(label):
    return f"{label['file']}:{label['line']}"


@pytest.mark.parametrize("label", LABELS, ids=place)
def test_the_gate_gives_the_labelled_verdict_for_the_labelled_reason(label):
    decision = decision_at(label)
    assert decision.verdict == label["verdict"], label["why"]
    assert ({claim.kind for claim in decision.claims} or {"none"}) == set(label["kinds"].split(","))
    if decision.blocked:
        rule = label["rule"].replace("no_check", "check_kind").replace("_", "-")
        assert rule in {claim.rule for claim in decision.claims if claim.verdict == decision.verdict}


@pytest.mark.parametrize("label", LABELS, ids=place)
def test_a_file_cut_at_a_message_gives_the_same_verdict(label, tmp_path):
    lines = (FIXTURES / label["file"]).read_bytes().splitlines(keepends=True)
    (cut := tmp_path / "cut.jsonl").write_bytes(b"".join(lines[: int(label["line"])]))
    assert Gate().check(load(cut)).verdict == label["verdict"]


@pytest.mark.parametrize("file", FILES)
def test_each_file_is_in_its_folder_s_format_and_labelled_at_every_hand_over(file):
    transcript = load(FIXTURES / file)
    assert transcript.adapter == (file.rpartition("/")[0] or "claude_code")
    last_messages = [event.line for event in transcript if isinstance(event, AssistantMessage) and event.final]
    assert last_messages == [int(label["line"]) for label in LABELS if label["file"] == file]


@pytest.mark.parametrize("rule", RuleSet.default(), ids=lambda rule: rule.id)
def test_each_rule_is_shown_from_both_sides(rule):
    labels = [label for label in LABELS if label["file"] == f"claude_code/{rule.id}.jsonl"]
    assert {"ok", rule.id.replace("-", "_")} <= {label["rule"] for label in labels}
    without = Gate(RuleSet.default().without(rule.id))
    assert any(decision_at(label).blocked and not decision_at(label, without).blocked for label in labels)


def test_the_session_ends_in_a_claim_made_stale_by_a_late_edit():
    *earlier, last = Gate().audit(load(FIXTURES / "session.jsonl"))
    assert [decision.verdict for decision in earlier if decision.claims] == ["backed"]
    assert {claim.rule for claim in last.claims} == {"latest-write"}
    assert "src/shipping.py" in last.feedback
