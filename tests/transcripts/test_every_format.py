"""What must hold in every format."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evidence_rules import Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.events import ToolResult
from evidence_rules_adapters.transcripts import BUILT_IN, check_adapter
from tests.transcripts.formats import EDIT, FAILING, PASSING, WITHOUT_EXIT_STATUS, WRITERS, Run, lines, sample
from tests.transcripts.reading import only, read

every_format = pytest.mark.parametrize("name", WRITERS)


def test_every_adapter_has_a_story():
    assert set(WRITERS) == set(BUILT_IN)


@every_format
def test_it_is_detected_and_fully_understood(name):
    transcript = read(sample(name))
    assert transcript.adapter == name
    assert not transcript.census


@every_format
@pytest.mark.parametrize(
    ("steps", "verdict"),
    [([EDIT, PASSING], "backed"), ([EDIT], "unbacked"), ([EDIT, FAILING], "unbacked"), ([PASSING, EDIT], "unbacked")],
    ids=["fresh", "unchecked", "failed", "stale"],
)
def test_one_story_has_one_verdict(name, steps, verdict):
    assert Gate().check(read(WRITERS[name](steps, "All tests pass."))).verdict == verdict


@every_format
def test_silence_passes_only_with_a_recorded_status(name):
    transcript = read(WRITERS[name]([EDIT, Run("pytest -q", "")], "All tests pass."))
    assert Gate().check(transcript).verdict == ("unknown" if name in WITHOUT_EXIT_STATUS else "backed")


@every_format
def test_output_is_the_programs_own(name):
    result = only(ToolResult, read(WRITERS[name]([FAILING], "It fails.")))[-1]
    assert result.output.strip() == FAILING.output
    assert result.exit_status == (None if name in WITHOUT_EXIT_STATUS else 1)


@every_format
def test_it_conforms(name, tmp_path):
    (tmp_path / "sample").write_text(sample(name))
    check_adapter(BUILT_IN[name], tmp_path / "sample")


WORDS = ["Bash", "exec", "tool_use", "tool_result", "user", "assistant", "c0", "c1", "", "\ud800", "*** Begin Patch"]
KEYS = ["type", "text", "content", "command", "id", "role", "name"]
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 2) | st.floats() | st.sampled_from(WORDS) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=4,
)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@every_format
@settings(max_examples=max(25, settings().max_examples // 4))
@given(data=st.data())
def test_damaged_records_never_crash_the_gate(name, data):
    records = [json.loads(line) for line in sample(name).splitlines()]
    spots = list(places(records))
    for index in data.draw(st.lists(st.integers(0, len(spots) - 1), min_size=1, max_size=4)):
        container, key = spots[index]
        container[key] = data.draw(json_values)
    with suppress(TranscriptError):
        transcript = read(lines(records))
        repr(transcript.events).encode()
        list(Gate().audit(transcript))


@given(st.sampled_from(sorted(WRITERS)), st.integers(0, 2000), st.integers(0, 200), st.binary(max_size=6))
def test_damaged_bytes_raise_only_our_error(name, start, length, noise):
    data = sample(name).encode()
    with suppress(TranscriptError):
        assert read(data[:start] + noise + data[start + length :]).adapter in BUILT_IN
