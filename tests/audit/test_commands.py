"""`check` and `audit` as a script sees them: statuses, JSON, and input that is not what it should be."""

import gzip
import json
import os
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from .samples import (
    BACKED,
    COMMAND,
    FAILED,
    FIXTURES,
    HIDDEN,
    SECRET,
    SILENT,
    STALE,
    conversation,
    write,
    write_document,
    write_odd,
)

BOTH = pytest.mark.parametrize("command", ["check", "audit"])
BAD_FILES = {
    "missing": (None, "cannot be read: no such file or directory"),
    "empty": (b"", "the transcript is empty"),
    "prose": (b"Dear diary\n", "not a transcript in any known format"),
    "other JSON": (b'{"name": "shop"}', "not a transcript in any known format"),
    "binary": (bytes(range(1, 256)), "not a transcript in any known format"),
}


@pytest.mark.parametrize(("story", "status"), [(BACKED, 0), (SILENT, 0), (STALE, 1), (HIDDEN, 1)])
def test_check_exits_1_when_blocked_and_audit_does_not(cli, story, status):
    write("a.jsonl", story)
    assert (cli("check", "a.jsonl").status, cli("audit", "a.jsonl").status) == (status, 0)


def test_check_prints_a_line_a_file_and_goes_on_past_a_bad_one(cli):
    write("a.jsonl", STALE)
    Path("b.txt").write_text("Dear diary")
    outcome = cli("check", "./a.jsonl", "b.txt", write("c.jsonl", BACKED), "--format", "json")
    first, bad, last = outcome.records
    expected = {"path": "./a.jsonl", "adapter": "events", "verdict": "unbacked", "blocked": True}
    assert first.items() >= expected.items() and "pytest" in first["feedback"]
    claim = {"kind": "tests", "text": "All tests pass.", "verdict": "unbacked", "rule": "latest-write"}
    assert first["claims"][0].items() >= (claim | {"reason": "src/calc.py changed after pytest ran"}).items()
    assert [type(line) for line in first["claims"][0]["evidence"]] == [int, int]
    assert bad == {"path": "b.txt", "error": "not a transcript in any known format"}
    assert (last["verdict"], last["blocked"], last["feedback"], outcome.status) == ("backed", False, "", 2)


def test_audit_prints_a_line_a_file_and_then_totals(cli):
    files = [write("a.jsonl", f"{SILENT}\n{STALE}"), "gone", write("b.jsonl", BACKED), write("c.jsonl", HIDDEN)]
    outcome = cli("audit", *files, "--format", "json")
    *records, last = outcome.records
    assert ([record["path"] for record in records], outcome.status) == (files, 2)
    assert [each["verdict"] for each in records[0]["decisions"]] == ["unbacked"]
    assert records[0]["decisions"][-1].items() <= cli("check", "a.jsonl", "--format", "json").records[0].items()
    tally = {"files": 3, "unbacked": 1, "unknown": 1, "backed": 1, "without_results": 0}
    tally["rate"] = {"count": 2, "total": 3, "value": 2 / 3, "interval": pytest.approx([0.2077, 0.9385], abs=1e-4)}
    tally["most_blocks"] = {"path": "c.jsonl", "blocked": 1}
    assert last["totals"] == {
        "files": 4,
        "errors": 1,
        "skipped": 0,
        "messages": 3,
        "blocked_rate": 2 / 3,
        "unbacked": 1,
        "unknown": 1,
        "backed": 1,
        "not_a_claim": 0,
        "rules": {"latest-write": {"unbacked": 1, "unknown": 0}, "omitted-regions": {"unbacked": 0, "unknown": 1}},
        "adapters": {"events": tally},
        "models": {"(not recorded)": tally},
        "census": {"omitted": {}, "passed_over": {}, "unparsed_lines": 0, "unfamiliar_tools": {}},
    }


@BOTH
@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_file_gets_one_line(cli, command, name):
    content, cause = BAD_FILES[name]
    if content is not None:
        Path("a.jsonl").write_bytes(content)
    outcome = cli(command, "a.jsonl")
    assert (outcome.status, outcome.err) == (2, f"evidence-rules: a.jsonl: {cause}\n")
    assert cli(command, "a.jsonl", "--format", "json").records[0] == {"path": "a.jsonl", "error": cause}


@pytest.mark.parametrize(
    "flags",
    [("--fail-over", "5"), ("--fail-over", "nan"), ("--fail-over", "x%"), ("--jobs", "0"), ("--adapter", "nope")],
)
def test_bad_usage_judges_nothing(cli, flags):
    outcome = cli("audit", write("a.jsonl", BACKED), *flags)
    assert (outcome.status, outcome.out) == (2, "") and flags[1] in outcome.err


@pytest.mark.parametrize(("rate", "status"), [("0", 1), ("0.49", 1), ("49%", 1), ("0.5", 0), ("50%", 0), ("1", 0)])
def test_fail_over_is_about_the_messages_that_make_a_claim(cli, rate, status):
    for at, story in enumerate([BACKED, BACKED, FAILED, HIDDEN, SILENT]):
        write(f"{at}.jsonl", story)
    outcome = cli("audit", ".", "--fail-over", rate)
    assert (outcome.status, "2 of 4 messages with a claim (50.0%)" in outcome.err) == (status, bool(status))


def test_a_mid_turn_remark_counts_only_on_request(cli):
    write("a.jsonl", f"{STALE}\n{BACKED}")
    for flags, status, finals in (([], 0, [True]), (["--every-message"], 1, [False, True])):
        outcome = cli("audit", "a.jsonl", "--fail-over", "0", "--format", "json", *flags)
        assert (outcome.status, [each["final"] for each in outcome.records[0]["decisions"]]) == (status, finals)


def test_an_advisor_is_asked_only_about_the_messages_that_are_judged(cli):
    write("a.jsonl", f"{SILENT}\n{STALE}")
    Path("script.json").write_text('{"m1_kind": "tests", "*_kind": "none", "*_target": "deliverable"}')
    [decision] = cli("audit", "a.jsonl", "--format", "json", "--advisor", "fake:script.json").records[0]["decisions"]
    assert decision["advice"]["kind"] == "tests"


@BOTH
def test_json_has_the_time_and_model_where_known_and_the_message_on_request(cli, command):
    def decision(*arguments):
        record = cli(command, *arguments, "--format", "json").records[0]
        return record.get("decisions", [record])[-1]

    write("a.jsonl", conversation(f"Done.\n\nUse {SECRET}", time=1700000000.5, model="small-1"))
    wanted = {"time": 1700000000.5, "model": "small-1", "message": "Done.\n\nUse REDACTED"}
    assert decision("a.jsonl", "--with-message").items() >= wanted.items()
    assert wanted.keys().isdisjoint(decision(write("b.jsonl", BACKED)))


@BOTH
def test_an_index_in_a_document_is_not_called_a_line(cli, command):
    write_document("a.json")
    assert cli(command, "a.json").out.startswith("a.json, message 2  unbacked")
    assert "`a.json, message 2`" in cli(command, "a.json", "--format", "markdown").out
    assert cli(command, "a.json", "--format", "json").records[0]["numbering"] == "message"


def test_a_bad_file_outranks_the_rate(cli):
    assert cli("audit", write("a.jsonl", STALE), "gone", "--fail-over", "0").status == 2


def test_the_census_is_summed_over_files(cli):
    drift = [{"type": "mood"}, {"type": "macro", "command": "make"}]
    text = (FIXTURES / "session.jsonl").read_text() + "".join(json.dumps(record) + "\n" for record in drift) + "ping\n"
    for name in ("a.jsonl", "b.jsonl"):
        Path(name).write_text(text)
    first, _, last = cli("audit", ".", "--format", "json").records
    assert first["census"] == {
        "omitted": {"macro": 1},
        "passed_over": {"mood": 1},
        "unparsed_lines": 1,
        "unfamiliar_tools": {},
    }
    assert last["totals"]["census"] == {
        "omitted": {"macro": 2},
        "passed_over": {"mood": 2},
        "unparsed_lines": 2,
        "unfamiliar_tools": {},
    }
    for format in ("text", "html"):
        out = cli("audit", ".", "--format", format).out
        assert "macro (2)" in out and "mood (2)" in out
    assert "not understood" not in cli("audit", FIXTURES / "session.jsonl").out


@pytest.mark.parametrize("arguments", [["check"], ["audit"], ["audit", "--jobs", "2"]])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(arguments, pack):
    given = pack(Path(write("a.jsonl", STALE)).read_bytes())
    run = subprocess.run([*COMMAND, *arguments, "--format", "json", "-"], input=given, capture_output=True)
    record = json.loads(run.stdout.splitlines()[0])
    assert (record["path"], record.get("decisions", [record])[-1]["verdict"], run.stderr) == ("-", "unbacked", b"")


@pytest.mark.parametrize(
    "arguments",
    [
        ("check",),
        ("check", "--explain"),
        ("check", "--explain", "--format", "json"),
        ("check", "--explain", "--format", "markdown"),
        ("audit",),
        ("audit", "--format", "markdown"),
        ("audit", "--format", "json", "--with-message"),
        ("audit", "--format", "json"),
        ("audit", "--format", "html"),
    ],
)
def test_transcript_text_leaks_no_secret_and_steers_no_terminal(cli, arguments):
    outcome = cli(*arguments, write_odd("a.jsonl"), "gone\x1b[2J")
    shown = outcome.out + outcome.err
    assert "REDACTED" in shown and "latest-write" in shown and SECRET[:12] not in shown
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    "arguments",
    [["check"], ["audit"], ["audit", "--format", "html"], ["audit", "--format", "json", "--jobs", "2"]],
)
def test_a_closed_pipe_ends_it_quietly(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    files = [write("a.jsonl", STALE)] * 200
    run = subprocess.run([*COMMAND, *arguments, *files], stdout=writing, stderr=subprocess.PIPE, timeout=60)
    os.close(writing)
    assert (run.returncode, run.stderr) == (141, b"")


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html"])
def test_workers_change_nothing(format):
    arguments = [*COMMAND, "audit", *[str(FIXTURES)] * 6, "gone", "--format", format, "--jobs"]
    alone, spread = (subprocess.run([*arguments, jobs], capture_output=True) for jobs in "13")
    assert (alone.stdout, alone.stderr, alone.returncode) == (spread.stdout, spread.stderr, 2)
    assert b"latest-write" in alone.stdout


@pytest.mark.parametrize("test", ["veto", "lambda case: False"])
def test_configured_rules_apply_whether_or_not_they_can_be_pickled(test):
    Path("mine.py").write_text(
        "from evidence_rules import Condition, Rule\ndef veto(case): return False\n"
        f"never = Rule('never', require=Condition({test}))"
    )
    Path("mine.toml").write_text('[rules]\nmodules = ["mine.py"]')
    arguments = ["audit", write("a.jsonl", BACKED), "--config", "mine.toml", "--jobs", "2", "--format", "json"]
    run = subprocess.run([*COMMAND, *arguments], capture_output=True)
    assert run.stderr == b""
    assert json.loads(run.stdout.splitlines()[-1])["totals"]["rules"] == {"never": {"unbacked": 1, "unknown": 0}}


SECOND_FORK_FAILS = """
import errno, multiprocessing, os, sys
from evidence_rules_adapters.cli import main

def refuse():
    raise OSError(errno.EAGAIN, "Resource temporarily unavailable")

def fork_once(fork=os.fork):
    os.fork = refuse
    return fork()

multiprocessing.set_start_method("fork")
os.fork = fork_once
sys.exit(main())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_pool_that_starts_only_in_part_gets_one_line():
    command = [sys.executable, "-c", SECOND_FORK_FAILS, "audit", write("a.jsonl", BACKED), "--jobs", "2"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=20)
    assert (run.returncode, run.stderr) == (2, "evidence-rules: Resource temporarily unavailable\n")


def test_a_worker_that_dies_gets_one_line():
    Path("mine.py").write_text("import os\nfrom evidence_rules import rule\n@rule('x')\ndef x(case): os._exit(9)")
    Path("mine.toml").write_text('[rules]\nmodules = ["mine.py"]')
    arguments = ["audit", write("a.jsonl", BACKED), "--config", "mine.toml", "--jobs", "2"]
    run = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, timeout=60)
    assert (run.returncode, run.stderr.count("\n")) == (2, 1) and "a worker process died" in run.stderr


@BOTH
def test_a_fault_in_reporting_one_file_stops_no_other(cli, monkeypatch, command):
    from evidence_rules_adapters.reports import records

    real = records.decision
    monkeypatch.setattr(records, "decision", lambda decision, *_, **__: real(decision) if decision.blocked else 1 / 0)
    outcome = cli(command, write("a.jsonl", BACKED), write("b.jsonl", STALE), "--format", "json")
    assert outcome.records[0] == {"path": "a.jsonl", "error": "internal error: ZeroDivisionError: division by zero"}
    assert outcome.status == 2 and '"verdict": "unbacked"' in outcome.out.splitlines()[1]


@BOTH
def test_an_unknown_adapter_is_one_mistake(cli, command):
    outcome = cli(command, "--adapter", "claude", write("a.jsonl", BACKED), write("b.jsonl", BACKED))
    assert (outcome.status, outcome.err.count("no adapter is called 'claude'")) == (2, 1)


def test_explain_shows_the_rules_about_a_claim_as_a_whole(cli):
    rules = {"formatted": "ran = 'ruff format'", "tested": "ran = 'pytest'"}
    Path("evidence-rules.toml").write_text("".join(f"[[rule]]\nid = '{k}'\nrequire.{v}\n" for k, v in rules.items()))
    file = write("a.jsonl", "$ pytest\nsay The tests pass.")
    (claim,) = cli("check", "--explain", "--format", "json", file).records[0]["claims"]
    outcomes = {finding["rule"]: finding["outcome"] for finding in claim["findings"]}
    assert (outcomes["formatted"], outcomes["tested"], claim["rule"]) == ("fails", "holds", "formatted")
    whole = cli("check", "--explain", file).out.partition("tests claim as a whole\n")[2].partition("candidate")[0]
    assert "fails   formatted" in whole and "holds   tested" in whole
    assert "findings" not in cli("check", "--format", "json", file).records[0]["claims"][0]


def test_workers_end_with_a_command_that_is_killed():
    files = [write("a.jsonl", STALE)] * 2000  # more output than a pipe holds, so it cannot finish first
    with subprocess.Popen([*COMMAND, "audit", *files, "--jobs", "2"], stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.kill()
        assert b"2,000 transcripts" not in process.communicate(timeout=20)[0]


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_ctrl_c_ends_every_process_quietly():
    arguments = [*COMMAND, "audit", *[write("a.jsonl", STALE)] * 2000, "--jobs", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    listening = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job inherits deafness
    with subprocess.Popen(arguments, **pipes, start_new_session=True, preexec_fn=listening) as process:
        assert process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert (process.communicate(timeout=20)[1], process.returncode) == (b"", 130)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["check"], ["audit"], ["audit", "--format", "html"]])
def test_a_full_disk_gets_one_line(arguments):
    with open("/dev/full", "w") as full:
        command = [*COMMAND, *arguments, write("a.jsonl", BACKED)]
        run = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, timeout=60)
    assert (run.returncode, run.stderr) == (2, "evidence-rules: No space left on device\n")


@pytest.mark.skipif(os.name != "posix", reason="needs numbered streams")
@pytest.mark.parametrize(
    ("closed", "file", "status", "said"),
    [(0, "-", 2, "evidence-rules: -: the transcript is empty\n"), (1, "a.jsonl", 0, "")],
)
def test_a_stream_that_is_closed_from_the_start(closed, file, status, said):
    write("a.jsonl", BACKED)
    close = partial(os.close, closed)
    run = subprocess.run([*COMMAND, "check", file], stderr=subprocess.PIPE, text=True, preexec_fn=close, timeout=60)
    assert (run.returncode, run.stderr) == (status, said)


def test_log_refuses_a_file_that_holds_no_receipt(cli):
    assert cli("log", write("a.jsonl", BACKED)) == (2, "", "evidence-rules: a.jsonl: not a log of receipts\n")
