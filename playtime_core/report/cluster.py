"""Where parallel work runs: on this machine's threads, or on a Dask cluster."""

import warnings
from collections.abc import Callable
from typing import Any

import joblib

from playtime_core.errors import InputError

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60


class _DaskBackend(joblib.ParallelBackendBase):
    """Hands each task to Dask together with its arguments.

    joblib's own Dask back end keeps large arguments on the workers alone, so a call fails when a
    worker dies. These tasks are whole, and the scheduler runs them again elsewhere.
    """

    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        # At 1, joblib would run the tasks in this process.
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, func: Callable, callback: Callable) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            future = self.client.submit(func, pure=False)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()


def use_workers(workers: int, scheduler: str | None) -> None:
    """Set joblib's back end for all later work that this thread starts.

    With no `scheduler` that is `workers` threads (0 or less: one for each core). With the address
    of a Dask scheduler it is all of that cluster's workers.
    """
    if not scheduler:
        joblib.parallel_config(backend="threading", n_jobs=workers if workers > 0 else -1)
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "scheduler is set, but Dask is not installed. Install playtime-core[cluster], "
            "or leave scheduler unset to work on this machine."
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler!r}. Give the address that `dask scheduler` "
            "printed, such as tcp://host:8786, or leave scheduler unset to work on this machine."
        ) from error
    try:
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    except TimeoutError as error:
        client.close()
        raise InputError(
            f"The Dask scheduler at {scheduler!r} has no workers. Start some with "
            f"`dask worker {scheduler}`."
        ) from error
    joblib.parallel_config(backend=_DaskBackend(client), n_jobs=-1)
