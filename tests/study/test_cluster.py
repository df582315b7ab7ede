"""A real scheduler and workers on the loopback address."""

import sys

import pytest
from made_up_studies import DRIFT, transportnn

from transportnn.study import schedule

STUDY = ("--eps", "1e-1..1e-2", "--method", "paper", "--method", "auto")


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": "CRITICAL"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running:
        yield running


def test_the_record_is_the_same_from_one_process_from_two_and_from_a_cluster_that_loses_a_worker(
    cluster, tmp_path, monkeypatch
):
    spec, died = tmp_path / "drift.yaml", tmp_path / "died"
    spec.write_text(DRIFT)

    def record(name, *options):
        assert transportnn("rates", spec, *STUDY, "--out", tmp_path / name, *options).exit_code == 0
        return (tmp_path / name / "drift/rates.json").read_bytes()

    def die_once_midway(task):
        import os

        from transportnn.study.schedule import _do

        spec.unlink(missing_ok=True)  # A worker has no need of it.
        if getattr(task, "eps", None) == 0.1 and task.method == "paper" and not died.exists():
            died.touch()
            os._exit(1)
        return _do(task)

    alone, pooled = record("one", "--jobs", 1), record("two", "--jobs", 2)
    monkeypatch.setattr(schedule, "_do", die_once_midway)
    assert record("cluster", "--scheduler", cluster.scheduler_address) == alone == pooled
    assert died.exists()


def test_without_dask_the_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    result = transportnn("rates", "rotation", "--scheduler", "tcp://127.0.0.1:8786", "--out", tmp_path)
    assert result.exit_code == 2
    assert "pip install" in result.stderr
