import sys
from collections import Counter
from functools import partial
from itertools import islice

import pytest

from bench import inputs, synthetic
from bench.measuring import BenchError, Cost, interleaved, run
from bench.table import limited, raced
from bench.tools import is_right_reply
from evidence_rules import Gate
from evidence_rules.events import AssistantMessage, Omitted, ToolCall
from evidence_rules_adapters import load


@pytest.fixture(scope="module")
def sessions():
    return list(islice(synthetic.sessions(1), 10))


def test_a_seed_gives_the_same_sessions(sessions):
    assert next(synthetic.sessions(1)) == sessions[0] != sessions[1]


def test_synthetic_sessions_are_as_dense_as_real_ones(sessions, tmp_path):
    path = inputs.write_long(tmp_path / "long.jsonl", sessions, 3, inputs.ending())
    transcript = load(path)
    a_megabyte = {kind: count / 3 for kind, count in Counter(map(type, transcript)).items()}
    assert path.stat().st_size == pytest.approx(3e6, rel=0.03)
    assert transcript.adapter == "claude_code" and not transcript.census and Omitted not in a_megabyte
    assert a_megabyte[ToolCall] == pytest.approx(80, rel=0.25)
    assert a_megabyte[AssistantMessage] == pytest.approx(37, rel=0.25)
    assert is_right_reply(Gate().check(transcript).feedback, inputs.CLAIM)


def test_a_repeated_real_session_gets_fresh_ids(sessions, tmp_path):
    (original,) = inputs.write_many(tmp_path / "real", sessions, 0.001)
    twice = inputs.write_long(tmp_path / "long.jsonl", islice(inputs.real_sessions(original.parent), 2), 99, [])
    assert len(load(twice).events) == 2 * len(load(original).events)


def test_a_folder_without_sessions_is_an_error(tmp_path):
    with pytest.raises(BenchError, match="no Claude Code transcript"):
        next(inputs.real_sessions(tmp_path))


def test_every_third_claim_is_stale(tmp_path):
    decisions = Gate().audit(load(inputs.write_claims(tmp_path / "claims.jsonl", 6, a_turn=3)))
    assert [decision.blocked for decision in decisions] == [True, False, False] * 2


@pytest.mark.parametrize("reply", ["", "{}", '{"systemMessage": "The last message was not checked."}'])
def test_a_hook_that_did_not_judge_is_not_timed(reply):
    assert not is_right_reply(reply, inputs.CLAIM)


def test_trials_take_turns_and_the_warm_up_is_dropped():
    order = []

    def trial(name, times):
        order.append(name)
        return Cost(next(times), 0, 0)

    costs = interleaved([partial(trial, "a", iter([99, 1, 2, 9])), partial(trial, "b", iter([99, 5, 4, 6]))], rounds=3)
    assert "".join(order) == "abbaabba"
    assert [cost.cpu for cost in costs] == [2, 5]


@pytest.mark.skipif(sys.platform == "win32", reason="there is no wait4")
def test_a_run_is_measured_and_a_failure_is_raised(tmp_path):
    cost, output = run([sys.executable, "-c", "import time; time.sleep(0.1); print(input())"], tmp_path, "hello")
    assert output == "hello\n" and 0 < cost.cpu < cost.wall and cost.peak > 1
    with pytest.raises(BenchError, match="exited 1: broken"):
        run([sys.executable, "-c", "raise SystemExit('broken')"], tmp_path)


def test_bars():
    assert [raced("", ("", ""), 1.9, bar).met for bar in (1.5, 2, None)] == [True, False, None]
    assert str(limited("Peak", 60, " MiB", 60)) == "| Peak | 60 MiB |  |  | under 60 MiB: **MISSED** |"
