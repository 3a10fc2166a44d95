import socket
import sys

import numpy as np
import psutil
import pytest
from distributed import LocalCluster

from signtrellis.app.extraction import cluster, load_recording, load_recordings
from signtrellis.app.extraction.cache import entry_for
from signtrellis.features.errors import SigntrellisError


def test_a_cluster_survives_a_killed_worker_and_a_second_run_resumes_from_the_cache(
    clips, long_video, tmp_path
):
    (tmp_path / "empty.mp4").touch()
    paths = [*clips, long_video, tmp_path / "empty.mp4"]
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, local_directory=tmp_path, **options) as local:
        address = local.scheduler_address
        results = load_recordings(paths, scheduler=address)
        found = [next(results)]
        busy = next(worker for worker in local.scheduler.workers.values() if worker.processing)
        psutil.Process(local.workers[busy.name].pid).kill()
        found += results
    assert "is empty" in str(found.pop())
    assert [len(recording) for recording in found] == [15, 15, 15, 600]
    entry_for(clips[2]).unlink()
    locally = load_recording(clips[2])
    assert np.array_equal(found[2].hands, locally.hands, equal_nan=True)
    # The cluster is gone by now, and is not needed.
    assert [len(recording) for recording in load_recordings(paths[:4], scheduler=address)] == [
        15,
        15,
        15,
        600,
    ]
    assert load_recording(long_video).shows_hand


def test_a_scheduler_that_does_not_answer_gives_one_line(clips, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", "nonsense://"):
            with pytest.raises(SigntrellisError, match="no Dask scheduler answers"):
                list(load_recordings(clips, scheduler=address))


def test_without_dask_the_message_says_how_to_get_it(clips, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(SigntrellisError, match="pip install"):
        list(load_recordings(clips, scheduler="nonsense://"))
