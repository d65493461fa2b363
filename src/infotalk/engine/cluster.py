"""Chunks of work on Dask: in processes on this machine, or on a scheduler's workers."""

import logging
import os
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import Any

from infotalk.errors import InfotalkError, OptionError, import_extra
from infotalk.options.running import WorkerOptions

_CONNECT_SECONDS = 10


def _local_settings(workers: int) -> dict[str, Any]:
    cores = str(max(import_extra("dask.system", "cluster").CPU_COUNT // workers, 1))
    threads = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), cores)
    return {
        # Dask's own default here also makes the allocator return memory at once, which slows every tensor.
        "distributed.nanny.pre-spawn-environ": threads,
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
    }


@contextmanager
def connect(options: WorkerOptions) -> Iterator[Any]:
    """A Dask client. A local cluster listens on loopback only, behind a key made for this run."""
    distributed, dask = import_extra("distributed", "cluster"), import_extra("dask", "cluster")
    with ExitStack() as stack:
        target = options.scheduler
        if target is None:
            import_extra("cryptography", "cluster")
            stack.enter_context(dask.config.set(_local_settings(options.workers)))
            stack.callback(_restore_environment, dict(os.environ))
            cluster = distributed.LocalCluster(
                n_workers=options.workers,
                threads_per_worker=1,
                host="127.0.0.1",
                security=True,  # whoever can reach a scheduler can run code on it, other users of this machine too
                dashboard_address=None,
                scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
                worker_dashboard_address=None,
                memory_limit=0,  # so that no transcript is ever spilt to a scratch folder
                silence_logs=logging.CRITICAL,
            )
            target = stack.enter_context(cluster)
        try:
            client = distributed.Client(target, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise OptionError(f"--scheduler {options.scheduler}: no Dask scheduler answers there ({error})") from None
        yield stack.enter_context(client)


def _restore_environment(before: Mapping[str, str]) -> None:
    """Dask sets its workers' variables in this process."""
    for name in set(os.environ) - set(before):
        del os.environ[name]
    os.environ.update(before)


def _apply(work: Callable[[Any], Any], chunk: Any) -> Any:
    try:
        return work(chunk)
    except InfotalkError as error:
        return error  # raised by the caller, so that no worker logs a traceback for a user's mistake


def map_on_workers(
    work: Callable[[Any], Any], chunks: Mapping[int, Any], options: WorkerOptions
) -> Iterator[tuple[int, Any]]:
    """Each chunk's number and result, as they finish. A dead worker's chunks go to the others."""
    distributed = import_extra("distributed", "cluster")
    with connect(options) as client, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        # A task rather than scattered data, so that the scheduler can make it again for a new worker.
        shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)
        waiting = iter(chunks.items())
        numbers: dict[str, int] = {}
        running = distributed.as_completed(loop=client.loop)

        def top_up() -> None:
            for number, chunk in islice(waiting, max(2 * sum(client.nthreads().values()) + 2 - len(numbers), 0)):
                future = client.submit(_apply, shared, chunk, pure=False)
                numbers[future.key] = number
                running.add(future)

        top_up()
        for future in running:
            try:
                result = future.result()
            except distributed.KilledWorker:
                raise InfotalkError("workers keep dying, most likely for lack of memory. Use fewer --workers") from None
            if isinstance(result, InfotalkError):
                raise result
            yield numbers.pop(future.key), result
            top_up()
