"""What can go wrong with a trace. The real instrumentations are in tests/frameworks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evidence_rules import Gate
from evidence_rules.errors import TranscriptError
from evidence_rules.events import Shell
from tests.transcripts.formats import lines
from tests.transcripts.reading import actions, human, read, said
from tests.transcripts.traces import batch, genai_run, key_values, model, span, tool, words

WRITE = ("write_file", {"path": "/repo/calc.py", "content": "x = 1"}, "Written.")
TEST = ("bash", {"command": "pytest"}, "2 passed in 0.1s\nExit code: 0")
CLAIM = "All tests pass."


def verdict(spans):
    return Gate().check(read([batch(spans)])).verdict


def claim_at(time, **more):
    return model("last", time, [], words("assistant", CLAIM), **more)


@given(st.permutations(genai_run([TEST, WRITE, TEST], CLAIM) * 2))
def test_the_order_of_lines_repeated_spans_and_other_signals_make_no_difference(spans):
    scattered = read([{"resourceMetrics": []}, *(batch([each]) for each in spans)])
    assert scattered.events == read([batch(genai_run([TEST, WRITE, TEST], CLAIM))]).events
    assert actions(scattered).count(Shell("pytest")) == 2
    assert (human(scattered), said(scattered)) == ([True], [(CLAIM, True)])


def test_messages_may_be_structured_values():
    assert verdict(genai_run([WRITE, TEST], CLAIM, encode=lambda messages: messages)) == "backed"


@pytest.mark.parametrize(("calls", "expected"), [([TEST, WRITE], "unbacked"), ([WRITE, TEST], "backed")])
@pytest.mark.parametrize("lost", [{"t1-call1"}, {"model1"}, {"t1-call1", "model1"}, {"t1-call0", "model0", "model1"}])
def test_the_history_stands_in_for_lost_spans(calls, expected, lost):
    spans = [each for each in genai_run(calls, CLAIM) if each["spanId"] not in lost]
    assert verdict(spans) == expected
    assert len(actions(read([batch(spans)]))) == 2


@pytest.mark.parametrize("calls", [[], [WRITE], [WRITE, TEST]])
def test_a_lost_last_message_is_unknown(calls):
    assert verdict(genai_run(calls, None)) == "unknown"


def test_a_lost_last_span_is_unknown():
    assert verdict(genai_run([WRITE, TEST], CLAIM)[:-1]) == "unknown"


def test_the_agents_own_span_stands_in_for_a_lost_last_message():
    agent = span("root", 0, 99, {"openinference.span.kind": "AGENT", "output.value": CLAIM}, parent="")
    assert verdict([*genai_run([TEST, WRITE], None), agent]) == "unbacked"


@pytest.mark.parametrize("call", [("bash", None, TEST[2]), ("bash", TEST[1], None), ("bash", TEST[1], "__REDACTED__")])
def test_a_check_without_its_content_is_unknown(call):
    assert verdict([tool("a", 1, 2, WRITE), tool("b", 3, 4, call), claim_at(5)]) == "unknown"


@pytest.mark.parametrize(("code", "expected"), [(0, "backed"), (1, "unbacked"), (None, "unknown")])
def test_the_exit_status_is_never_the_spans_status(code, expected):
    silent = tool("a", 1, 2, ("bash", TEST[1], ""), attributes={"process.exit.code": code}, status={"code": 1})
    assert verdict([silent, claim_at(5)]) == expected


@pytest.mark.parametrize(("start", "end", "expected"), [(1, 2, "backed"), (1, 4, "unbacked"), (4, 5, "unbacked")])
def test_a_check_that_overlaps_a_write_is_not_fresh(start, end, expected):
    assert verdict([tool("a", start, end, WRITE), tool("b", 3, 8, TEST), claim_at(9)]) == expected


def test_a_line_that_is_cut_short_may_have_held_a_later_write():
    text = lines([batch([tool("a", 1, 2, TEST)]), batch([claim_at(9)])])
    assert Gate().check(read(text)).verdict == "backed"
    assert Gate().check(read(text + lines([batch([tool("b", 3, 4, WRITE)])])[:150])).verdict == "unknown"


@pytest.mark.parametrize(("conversation", "expected"), [("first", "backed"), ("second", "unknown")])
def test_a_check_backs_another_trace_only_in_the_same_conversation(conversation, expected):
    first, second = genai_run([WRITE, TEST], "Done."), genai_run([], CLAIM, start=100, trace="t2")
    first[0]["attributes"] += key_values({"gen_ai.conversation.id": "first"})
    second[0]["attributes"] += key_values({"gen_ai.conversation.id": conversation})
    assert verdict(first + second) == expected


def test_a_lost_first_span_does_not_move_the_start_of_the_turn():
    assert verdict(genai_run([WRITE], "Done.")[1:]) == "unbacked"


def test_a_subagents_calls_count_and_its_words_do_not():
    spans = [
        tool("a", 1, 2, TEST),
        tool("helper", 3, 20, ("ask_helper", {"wish": "Tidy up."}, "Tidied.")),
        span("wrapper", 4, 19, {}, parent="helper"),
        tool("b", 5, 6, WRITE, parent="wrapper"),
        model("inner", 7, [words("user", "Tidy up.")], words("assistant", "Tidied."), parent="wrapper"),
        claim_at(30),
    ]
    transcript = read([batch(spans)])
    assert (human(transcript), said(transcript)) == ([], [(CLAIM, True)])
    assert verdict(spans) == "unbacked"


def test_a_trace_of_something_else_is_refused():
    with pytest.raises(TranscriptError, match="no span of a model, tool or agent"):
        read([batch([span("a", 1, 2, {"http.request.method": "GET"})])])
