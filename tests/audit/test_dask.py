import os

import dask.bag
import pytest
from distributed import Client, LocalCluster

from evidence_rules import Condition, Gate, Rule, RuleSet
from evidence_rules_adapters import audit, load

from .samples import BACKED, FIXTURES, STALE, no_pytest, process_and_verdict, write

pytestmark = pytest.mark.report


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        "local_directory": str(tmp_path_factory.mktemp("dask")),
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        yield client


def test_a_cluster_gives_the_same_results_in_the_same_order(client, tmp_path):
    paths = [FIXTURES, tmp_path / "gone"] * 20
    assert list(audit(paths, executor=client.get_executor(pure=False), in_flight=3)) == list(audit(paths))


@pytest.mark.parametrize("rule", [no_pytest, Rule("never", require=Condition(lambda case: False))], ids=lambda r: r.id)
def test_custom_rules_travel_to_the_workers(client, tmp_path, rule):
    paths = [write(tmp_path / "a.jsonl", BACKED)] * 300
    gate, executor = Gate(RuleSet.default().plus(rule)), client.get_executor(pure=False)
    processes, verdicts = zip(*audit(paths, gate=gate, executor=executor, then=process_and_verdict), strict=True)
    assert verdicts == ("unbacked",) * 300 and os.getpid() not in processes


def test_files_are_filtered_where_they_are_read(client, tmp_path):
    paths = [write(tmp_path / f"{at}.jsonl", STALE if at % 3 else BACKED) for at in range(200)]
    kept = audit(paths, executor=client.get_executor(pure=False), then=lambda result: result.clean and result.path)
    assert list(filter(None, kept)) == paths[::3]


def test_trajectories_in_a_bag(client):
    rows = [[{"role": "assistant", "content": words}] for words in ("All tests pass.", "Let me look.")] * 20
    gate = Gate(RuleSet.default().plus(no_pytest))
    kept = dask.bag.from_sequence(rows, npartitions=4).filter(lambda row: not gate.check(load(row)).blocked)
    assert kept.compute() == rows[1::2]
