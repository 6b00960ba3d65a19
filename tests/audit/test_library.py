import multiprocessing
import os
import pickle
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from itertools import islice, repeat
from pathlib import Path

import pytest

from evidence_rules import EvidenceRulesError, Gate, RuleSet
from evidence_rules_adapters import audit, load
from evidence_rules_adapters.auditing import Totals
from evidence_rules_adapters.auditing.running import workers_for

from .samples import BACKED, FIXTURES, ROOT, SILENT, STALE, Touchy, no_pytest, process_and_verdict, write


class Idle(Executor):
    """Does a task only when its result is asked for."""

    def __init__(self):
        self.futures = []

    def submit(self, function, *arguments):
        future = Future()
        future.result = lambda: (future.set_result(None), function(*arguments))[1]
        self.futures.append(future)
        return future


def test_it_gives_the_gates_own_decisions():
    [result] = audit(FIXTURES / "session.jsonl")
    assert result.decisions == tuple(Gate().audit(load(FIXTURES / "session.jsonl")))
    assert (result.adapter, result.error, result.events) == ("claude_code", None, ())
    assert pickle.loads(pickle.dumps(result)) == result


def test_it_can_judge_only_the_ends_of_turns():
    [result] = audit(write("a.jsonl", f"{STALE}\n{BACKED}"), final_only=True)
    assert [decision.verdict for decision in result.decisions] == ["backed"]


def test_only_what_was_read_and_never_blocked_is_clean():
    files = [write("a.jsonl", BACKED), write("b.jsonl", f"{STALE}\n{BACKED}"), "gone"]
    assert [result.clean for result in audit(files)] == [True, False, False]


def test_an_executor_keeps_the_order():
    paths = [FIXTURES, "gone"] * 12
    with ThreadPoolExecutor(3) as executor:
        assert list(audit(paths, executor=executor, in_flight=2)) == list(audit(paths))


def test_a_custom_rule_and_then_run_in_a_fresh_process(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    gate = Gate(RuleSet.default().plus(no_pytest))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        [(process, verdict)] = audit(write("a.jsonl", BACKED), gate=gate, executor=executor, then=process_and_verdict)
    assert process != os.getpid() and verdict == "unbacked"


def test_endless_paths_are_taken_a_few_at_a_time_and_the_rest_is_cancelled():
    executor = Idle()
    results = audit(repeat(write("a.jsonl", BACKED)), executor=executor, in_flight=3)
    assert [result.clean for result in islice(results, 5)] == [True] * 5
    results.close()
    assert [future.cancelled() for future in executor.futures] == [False, True, True]


def test_an_internal_error_costs_one_file():
    bad, good = audit([write("a.jsonl", SILENT), write("b.jsonl", BACKED)], gate=Gate(detector=Touchy()))
    assert (bad.error, good.clean) == ("internal error: RuntimeError: no looking at REDACTED", True)


def test_an_unknown_adapter_is_refused_at_once():
    with pytest.raises(EvidenceRulesError, match="no adapter is called 'nope'"):
        audit(FIXTURES, adapter="nope")


def test_every_blocked_message_is_counted():
    totals, results = Totals(), list(audit(FIXTURES))
    for result in results:
        totals += Totals.of(result)
    blocked = sum(decision.blocked for result in results for decision in result.decisions)
    assert blocked == totals.blocked == totals.overall.verdicts["unbacked"] + totals.overall.verdicts["unknown"] > 0
    assert set(totals.rules) == {rule.id for rule in Gate().rules}


def test_there_are_as_many_workers_as_cores_and_work(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    Path("big").write_bytes(b" " * 2_000_000)
    assert [workers_for(paths) for paths in ([FIXTURES], ["big"], ["big"] * 6, repeat("big"))] == [1, 1, 3, 8]
