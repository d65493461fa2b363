"""A real scheduler and real worker processes, on loopback."""

import os
from functools import partial

import pandas as pd
import psutil
import pytest
from distributed import LocalCluster
from dying import score_or_die
from tiny import talk

import infotalk
from infotalk.analyses.information import step as score
from infotalk.engine.cluster import connect, map_on_workers
from infotalk.errors import ModelError
from infotalk.models.neural.loading import find_model
from infotalk.options.running import WorkerOptions


@pytest.fixture(scope="module")
def scheduler():
    quiet = {"dashboard_address": "127.0.0.1:0", "silence_logs": 50, "scheduler_kwargs": {"dashboard": False}}
    before = dict(os.environ)
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", **quiet) as cluster:
        yield cluster.scheduler_address
    os.environ.clear()
    os.environ.update(before)


@pytest.mark.slow
def test_tables_equal_one_processs_even_if_a_worker_dies(scheduler, tiny_model, tmp_path, monkeypatch):
    cut, marker = score.dialogue_chunks, tmp_path / "died"
    monkeypatch.setattr(score, "dialogue_chunks", lambda table, sizes, limit: cut(table, sizes, 1))
    table, model = talk(8), tiny_model()[0]
    alone = infotalk.score(table, model=model)
    monkeypatch.setattr(score, "_score_chunk", partial(score_or_die, marker))
    shared = infotalk.score(table, model=model, scheduler=scheduler)
    assert marker.exists()
    for name in ("utterances", "words", "speakers"):
        pd.testing.assert_frame_equal(shared.tables[name], alone.tables[name], atol=1e-4)


def test_a_users_error_on_a_worker_stays_a_users_error(scheduler):
    with pytest.raises(ModelError, match="was not found"):
        list(map_on_workers(find_model, {0: "no such/model!"}, WorkerOptions(scheduler=scheduler)))


def test_a_local_cluster_listens_on_loopback_only():
    before = dict(os.environ)
    with connect(WorkerOptions(workers=2)) as client:
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        listening = {
            one.laddr.ip for process in processes for one in process.net_connections() if one.status == "LISTEN"
        }
        assert listening == {"127.0.0.1"}
        assert client.scheduler.address.startswith("tls://")
    assert dict(os.environ) == before
