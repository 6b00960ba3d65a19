import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from evidence_rules import AssistantMessage, Edit, Gate, Shell, ToolCall, ToolResult, __version__
from evidence_rules_adapters.cli import main
from evidence_rules_adapters.receipts import ReceiptLog, decision_receipt, digest, file_digest

# As the first release wrote it. It must always open whole.
VERSION_1 = (
    '{"format": "evidence-rules/receipt", "version": 1, "id": "00aa", "time": "2027-01-02T08:00:00Z", "release": '
    '"0.1.0", "supersedes": "0099", "kind": "decision", "harness": "codex", "session": "s1", "agent": null, '
    '"directory": "/app", "action": "retry", "notices": ["Look out."], "verdict": "unbacked", "line": 9, "claims": '
    '[{"kind": "tests", "text": "Tests pass", "verdict": "unbacked", "rule": "latest-write", "events": [{"line": 7, '
    '"type": "write", "what": "changed a.py"}]}], "input": {"state": "whole"}, "rules": "f", "withheld": ["message"]}\n'
)


@pytest.fixture
def log(tmp_path):
    return ReceiptLog(tmp_path / "state/receipts.jsonl")


def test_a_receipt_cites_events_and_holds_no_output_or_secret(log):
    decision = Gate().check(
        [
            ToolCall(Edit("a.py", old="a", new="private source"), "1", line=1),
            ToolResult("1", line=2),
            ToolCall(Shell("pytest --token hunter2x"), "2", line=3),
            ToolResult("2", "private output\n1 failed in 9.87s", 1, line=4),
            AssistantMessage("Tests pass with API_TOKEN=hunter2x.\n\nA private aside.", line=5),
        ]
    )
    log.append(decision_receipt(decision, rules="ff", source={}))
    (receipt,) = log
    assert (receipt["verdict"], receipt["release"], receipt["version"]) == ("unbacked", __version__, 1)
    assert {"line": 3, "type": "check", "what": "pytest --token REDACTED (failed)"} in receipt["claims"][0]["events"]
    assert "message" in receipt["withheld"]
    assert [word for word in ("hunter2", "private", "9.87") if word in json.dumps(receipt)] == []


def test_hashes_are_those_of_the_standard_tools(tmp_path):
    (file := tmp_path / "grown").write_bytes(b"x" * 300_000 + b"later")
    expected = "blake2b-256:" + hashlib.blake2b(b"x" * 300_000, digest_size=32).hexdigest()
    assert file_digest(str(file), 300_000) == digest("x" * 300_000) == expected


def test_only_the_owner_can_read_it(log):
    log.append({})
    assert [os.stat(path).st_mode & 0o777 for path in (log.path, os.path.dirname(log.path))] == [0o600, 0o700]
    os.chmod(log.path, 0o644)
    log.append({})
    assert os.stat(log.path).st_mode & 0o777 == 0o600


def test_concurrent_writers_lose_nothing(log):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: ReceiptLog(log.path).append({"n": n, "padding": "x" * 20_000}), range(200)))
    assert (sorted(receipt["n"] for receipt in log), log.damaged) == (list(range(200)), 0)


def test_a_write_cut_short_at_any_byte_costs_only_itself(tmp_path):
    path = tmp_path / "log"
    for cut in range(1, len(VERSION_1) - 1):
        # The second whole receipt is from a writer that looked at the file just before the other was killed.
        path.write_text(VERSION_1 + VERSION_1[:cut] + VERSION_1 + VERSION_1[:cut])
        log = ReceiptLog(path)
        new = log.append({})
        assert ([receipt["id"] for receipt in log], log.damaged) == (["00aa", "00aa", new["id"]], 2)
        assert json.loads(path.read_text().splitlines()[-1]) == new


def test_a_question_supersedes_its_own_gates_standing_block(log):
    asks = [("plan", "loop"), ("release", "human"), ("plan", "pass"), ("plan", "pass")]
    written = [log.append_question({"kind": "question", "gate": g, "directory": ".", "outcome": o}) for g, o in asks]
    assert [receipt["supersedes"] for receipt in log] == [None, None, written[0]["id"], None]


class TestCommand:
    @pytest.fixture
    def show(self, tmp_path, capsys):
        later = {"format": "evidence-rules/receipt", "version": 9, "id": "\x1b[2J", "verdict": "backed", "claims": 3}
        path = tmp_path / "log"
        path.write_text(VERSION_1 + "{half\n" + json.dumps(later) + "\n", encoding="utf-8-sig", newline="\r\n")

        def show(*arguments):
            assert main(["log", str(path), *arguments]) == 0
            return capsys.readouterr()

        return show

    def test_text_shows_the_decision_and_counts_the_damage(self, show):
        out, err = show()
        for part in ("unbacked, sent back", "supersedes 0099", "[latest-write]", "changed a.py", "Look out."):
            assert part in out
        assert "\x1b" not in out
        assert err.endswith("passed over: 1\n")

    def test_json_gives_every_release_s_receipts_whole(self, show):
        first, later = show("--format", "json").out.splitlines(keepends=True)
        assert (first, json.loads(later)["claims"]) == (VERSION_1, 3)

    @pytest.mark.parametrize(("arguments", "version"), [(["--blocked"], 1), (["--session", "s"], 1), (["-n", "1"], 9)])
    def test_filters(self, show, arguments, version):
        assert json.loads(show("--format", "json", *arguments).out)["version"] == version

    def test_no_log_yet_is_no_error_but_a_missing_named_one_is(self, tmp_path, monkeypatch, capsys):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
        assert main(["log"]) == 0
        assert "No receipts" in capsys.readouterr().out
        assert main(["log", str(tmp_path / "missing")]) == 2
