import gzip
import io
import json
import subprocess
import sys
from importlib import metadata
from types import SimpleNamespace

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import events as model
from evidence_rules.errors import TranscriptError
from evidence_rules_adapters import load, write_events
from evidence_rules_adapters.transcripts import check_adapter, source
from tests.transcripts.formats import WRITERS, Run, lines, sample
from tests.transcripts.reading import actions, gaps, only, read, said


def pretty(text):
    return "\n".join(json.dumps(json.loads(line), indent=2) for line in text.splitlines())


SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "\n\n"),
    "no final newline": str.rstrip,
    "log lines": lambda text: f"[INFO] starting\n{text}\nexited with 0\n",
    "pretty": pretty,
    "pretty after a log line": lambda text: f"Exporting...\n{pretty(text)}\n[done]",
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("name", ["claude_code", "codex", "openai_chat", "opencode"])
@pytest.mark.parametrize("form", SAVED_AS)
def test_files_as_people_save_them(name, form):
    def unnumbered(transcript):
        return [evolve(event, line=0) for event in transcript]

    assert unnumbered(read(SAVED_AS[form](sample(name)))) == unnumbered(read(sample(name)))


def test_lines_are_lines_or_indexes():
    assert [event.line for event in read("\n" + sample("claude_code"))] == [2, 3, 4, 5, 6, 7]
    assert [event.line for event in read(pretty(sample("anthropic_messages")))] == [1, 2, 3, 4, 5, 6]


def test_paths_streams_and_standard_input(tmp_path, monkeypatch):
    path = tmp_path / "misleading.gz"
    path.write_text(sample("codex"))
    stream = io.BytesIO(path.read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert load(path) == load(str(path)) == load(stream) == load("-")
    assert not stream.closed


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"[]", "empty"),
        (b"Dear reader,\nuser:\n  name: x\n", "not a transcript in any known format"),
        (b'{"name": "demo"}', "not a transcript in any known format"),
        (b"[1, 2]", "not a transcript in any known format"),
        (bytes(range(256)), "not a transcript in any known format"),
        (b"[" * 100_000, "not a transcript in any known format"),
        (pretty(sample("opencode")).encode()[:-40], r"cut short at line \d\d"),
        (gzip.compress(sample("codex").encode())[:-20], "gzip"),
        (b'{"format": "evidence-rules/events", "version": 3}', "versions 1 to 2"),
    ],
    ids=range(11),
)
def test_bad_input_is_named(content, message):
    with pytest.raises(TranscriptError, match=message):
        read(content)


def test_a_missing_file_a_folder_and_a_wrong_adapter(tmp_path):
    with pytest.raises(TranscriptError, match="no such file"):
        load(tmp_path / "absent")
    with pytest.raises(TranscriptError, match="cannot be read"):
        load(tmp_path)
    with pytest.raises(TranscriptError, match="holds a null character"):
        load("a\0")
    with pytest.raises(TranscriptError, match="not a transcript in the pi format"):
        read(sample("codex"), adapter="pi")
    with pytest.raises(TranscriptError, match=r"choose from .*claude_code"):
        read(sample("codex"), adapter="claude")


@pytest.mark.parametrize("at", [0, 3, 5])
def test_a_record_cut_short_is_a_gap(at):
    records = sample("claude_code").splitlines()
    records[at] = records[at][:20]
    transcript = read("\n".join(records))
    assert at + 1 in gaps(transcript)
    assert transcript.census.unparsed_lines == 1


def test_a_call_glued_to_broken_bookkeeping_is_a_gap():
    noise = '{"type":"progress","data":{"type":"hook_progress","command":"x"}}'
    records = sample("claude_code").splitlines() * 4
    assert gaps(read("\n".join([*records, noise, noise[:-9] + records[1], noise[:-9], ""]))) == [26, 27]


def test_drift_is_counted_and_fails_closed():
    future = [{"type": "mood", "usage": {"input": 3}}, {"type": "job", "detail": {"command": "make"}}]
    transcript = read(sample("claude_code") + lines(future))
    assert (transcript.census.passed_over, transcript.census.omitted) == ({"mood": 1}, {"job": 1})
    assert gaps(transcript) == [8]


def test_a_message_of_an_unknown_type_is_a_gap():
    assert gaps(read(sample("claude_code").replace('"type": "user"', '"type": "person"', 1))) == [1]


def test_lone_surrogates_become_printable():
    assert said(read(WRITERS["claude_code"]([], "Done \ud83d"))) == [("Done ?", True)]


@pytest.mark.parametrize("content", [sample("claude_code"), pretty(sample("atif"))], ids=["line", "document"])
def test_the_size_limit(content, monkeypatch):
    monkeypatch.setattr(source, "LIMIT", 256)
    with pytest.raises(TranscriptError, match="larger than the limit"):
        read(content.replace("Fix", "x" * 300))


def test_long_output_keeps_its_ends_in_whole_lines():
    output = "first\n" + "a line of output\n" * 100_000 + "3 passed"
    [result] = only(model.ToolResult, read(WRITERS["claude_code"]([Run("pytest", output)], "Done.")))
    assert not result.cut
    assert len(result.output) <= 18_000
    assert set(result.output.splitlines()) == {"first", "a line of output", "[...]", "3 passed"}


def test_only_the_adapter_that_is_needed_is_imported(tmp_path):
    (tmp_path / "t").write_text(sample("claude_code"))
    code = "import sys, evidence_rules_adapters as a; a.load(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, tmp_path / "t"], text=True).split()
    assert "cattrs" not in modules
    assert not [module for module in modules if module.endswith((".codex", ".chat", ".marks", ".mapping"))]


texts, numbers = st.text(max_size=8), st.integers(-(2**63), 2**63 - 1)
edits = st.builds(model.Edit, texts, old=st.none() | texts, kind=st.sampled_from(["create", "update", "delete"]))
any_action = st.one_of(
    edits,
    st.lists(edits, max_size=2).map(tuple),
    *(st.builds(kind, **dict.fromkeys(kind.__match_args__, ...)) for kind in (model.Shell, model.View, model.Delegate)),
    st.builds(model.Other, texts),
)
any_event = st.one_of(
    st.builds(model.ToolCall, any_action, id=..., cwd=..., parent=..., line=numbers),
    *(
        st.builds(
            kind,
            line=numbers,
            **{name: st.none() | numbers if name == "exit_status" else ... for name in kind.__match_args__},
        )
        for kind in (model.UserMessage, model.AssistantMessage, model.ToolResult, model.Omitted)
    ),
)


@given(st.lists(any_event, max_size=5))
def test_events_round_trip(events):
    write_events(events, written := io.StringIO())
    assert list(read(written.getvalue())) == events


def test_a_false_exit_status_is_not_zero():
    assert gaps(read(sample("events").replace('"exit_status": 0', '"exit_status": false'))) == [6]


class Journal:
    def recognises(self, record):
        return "journal" in record

    def reader(self, out):
        def feed(record):
            if record.get("journal") == "ran":
                out.call("bash", {"command": record["command"]}, out.line)
                out.result(out.line, exit_status=record["status"])
            elif record.get("journal") == "said":
                out.say(record["text"])
            else:
                self.unknown(out, record)

        return feed

    def unknown(self, out, record):
        out.unknown(record.get("journal"), record)


JOURNAL = [{"journal": "ran", "command": "make", "status": 0}, {"journal": "said", "text": "Built."}]


def test_another_package_registers_an_adapter(monkeypatch):
    entry = SimpleNamespace(name="journal", load=Journal)
    monkeypatch.setattr(metadata, "entry_points", lambda group: [entry] * (group == "evidence_rules.adapters"))
    assert read(JOURNAL) == read(JOURNAL, adapter="journal")
    assert actions(read(JOURNAL)) == [model.Shell("make")]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"recognises": lambda self, record: True}, "no transcript"),
        ({"recognises": lambda self, record: False}, "its own sample"),
        ({"unknown": lambda self, out, record: None}, "must become an omitted region"),
    ],
)
def test_the_conformance_test_finds_faults(fault, message, tmp_path):
    (tmp_path / "sample").write_text(lines(JOURNAL))
    check_adapter(Journal(), tmp_path / "sample")
    with pytest.raises(AssertionError, match=message):
        check_adapter(type("Faulty", (Journal,), fault)(), tmp_path / "sample")
