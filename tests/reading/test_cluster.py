"""A loopback Dask cluster of separate processes gives what one machine gives."""

import os
import socket
import sys
from contextlib import suppress

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster, WorkerPlugin

from playtime_core.errors import InputError
from playtime_core.log import read_events
from playtime_core.reading import read_playtime
from playtime_core.report import cluster as cluster_module
from playtime_core.report.cluster import use_workers
from tests.reading.samples import assert_same, event_rows, playtime_rows, save
from tools.compare_tables import differences


class Saboteur(WorkerPlugin):
    """Log each task that starts, and end the worker's process as the chosen ones do."""

    def __init__(self, folder, fatal_tasks):
        self.folder, self.fatal_tasks = folder, fatal_tasks

    def transition(self, key, start, finish, **kwargs):
        if finish != "executing":
            return
        number = len(list(self.folder.glob("task-*")))
        (self.folder / f"task-{key}").touch()
        for fatal in (n for n in self.fatal_tasks if n <= number):
            with suppress(FileExistsError):
                (self.folder / f"killed-{fatal}").touch(exist_ok=False)
                os._exit(1)


@pytest.fixture(autouse=True)
def restore_back_end():
    with joblib.parallel_config():
        yield


@pytest.fixture
def client():
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_threads_are_the_default():
    use_workers(2, None)
    assert joblib.effective_n_jobs(None) == 2
    assert joblib.Parallel()([joblib.delayed(os.getpid)()] * 2) == [os.getpid()] * 2


def test_an_unreachable_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster_module, "CONNECT_SECONDS", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at '{address}'"):
            use_workers(0, address)


def test_missing_dask_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"playtime-core\[cluster\]"):
        use_workers(0, "tcp://127.0.0.1:0")


@pytest.mark.slow
def test_tasks_that_share_a_large_argument_outlive_the_workers(client, tmp_path):
    client.register_plugin(Saboteur(tmp_path, [0, 4]))
    use_workers(0, client.scheduler.address)
    shared = np.arange(100_000)
    tasks = (joblib.delayed(np.take)(shared, i) for i in range(20))
    assert joblib.Parallel(prefer="threads", timeout=60)(tasks) == list(range(20))
    assert len(list(tmp_path.glob("killed-*"))) == 2


@pytest.mark.slow
def test_files_are_read_on_the_workers(client, tmp_path):
    for name, rows in [("playtime", playtime_rows(0)), ("events", event_rows(0))]:
        for i, suffix in enumerate(["csv", "csv", "jsonl", "parquet"]):
            save(rows[i::4], tmp_path / name / f"{i}.{suffix}")
    with (tmp_path / "events" / "0.csv").open("a") as file:
        file.write("ragged\n1,13/04/2021,start,1,1\n")

    def read():
        options = {"period": "9d", "session_gap_minutes": 1440, "group": "count"}
        playtimes = read_playtime(tmp_path / "playtime", repeated="sum")
        return playtimes, read_events(tmp_path / "events", **options)

    expected = read()
    client.register_plugin(Saboteur(tmp_path, [1]))
    use_workers(0, client.scheduler.address)
    for result, alone in zip(read(), expected, strict=True):
        assert_same(result, alone)
    assert len(list(tmp_path.glob("task-*"))) >= 8
    assert (tmp_path / "killed-1").exists()
    with pytest.raises(InputError, match="no column 'nobody'"):
        read_events(tmp_path / "events", player="nobody")


@pytest.mark.slow
def test_a_manifest_repeats_its_run_on_a_cluster_that_loses_workers(
    own, playtime, client, tmp_path
):
    client.register_plugin(Saboteur(tmp_path, [2, 40]))
    options = ["-p", "scheduler", client.scheduler.address, "-p", "memory_limit", "400MB"]
    options += ["--params", own / "manifest.json", "--out", tmp_path / "again"]
    done = playtime("report", *options, cwd=own.parent, PLAYTIME_CACHE=str(tmp_path / "cache"))

    assert done.returncode == 0 and all("distributed." in x for x in done.stderr.splitlines())
    assert len(list(tmp_path.glob("killed-*"))) == 2
    assert differences(own, tmp_path / "again", tolerance=1e-12) == {}
