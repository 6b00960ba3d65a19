"""What is left undecoded for speed never changes the events."""

import json

import pytest

from evidence_rules_adapters.transcripts import source
from evidence_rules_adapters.transcripts.source import QuickDecoder
from tests.transcripts.reading import gaps, read

FILE = {"filePath": "a.py", "originalFile": "x = 1\n" * 1_000}


def line(role, block, **more):
    record = {"type": role, "sessionId": "s", "message": {"role": role, "content": [block]}, **more}
    return json.dumps(record, separators=(",", ":"))


def call(arguments, id="c"):
    return line("assistant", {"type": "tool_use", "id": id, "name": "Bash", "input": arguments})


def result(details=FILE, **more):
    block = {"type": "tool_result", "tool_use_id": "c", "content": "ok"}
    return line("user", block, toolUseResult=details, sourceToolAssistantUUID="u", **more)


def after_detection(*lines):
    return read("\n".join([*[line("user", {"type": "text", "text": "Go."})] * 16, *lines, ""]))


@pytest.mark.parametrize("command", [*map(json.dumps, ["rm é.py", "rm \ud800.py"]), '"rm\ta.py"', "NaN", str(2**70)])
def test_the_quick_decoder_changes_nothing(command, monkeypatch):
    def events(bytes_seen):
        monkeypatch.setattr(source, "QUICK", quick := QuickDecoder())
        quick.record(b" " * bytes_seen)
        return list(after_detection(call({"command": "?"}).replace('"?"', command), result()))

    assert events(0) == events(4_000_000)


@pytest.mark.parametrize(
    "broken", [result()[:3_000], '{"type":"file-history-snapshot","snapshot":{"messageId":"m","tracked']
)
@pytest.mark.parametrize("glued", [call({"command": "rm a.py"}, "d"), result()])
def test_a_record_glued_to_one_that_was_cut_short_is_a_gap(broken, glued):
    assert gaps(after_detection(call({"command": "ls"}), broken + glued)) == [18]
