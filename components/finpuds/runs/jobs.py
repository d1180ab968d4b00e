"""Independent jobs, run on this machine's cores or on a Dask cluster."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal, TypeVar

from finpuds.errors import FinpudsError
from finpuds.runs.locations import cache_folder
from finpuds.runs.process import start_worker
from finpuds.runs.progress import progress

Item = TypeVar("Item")
Result = TypeVar("Result")

# How jobs share one machine: a process each, a thread each (for work that releases the GIL), or one
# job after the other with all the cores (for work too big to hold twice, or too small to be worth a process).
Sharing = Literal["processes", "threads", "in turn"]

# What a worker process needs: its imports and a model, and then the words that it trains on.
WORKER_BYTES, WORD_BYTES = 1_500_000_000, 400
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
) | {"TOKENIZERS_PARALLELISM": "false"}


@dataclass(frozen=True)
class Compute:
    """Where work runs. On the CPU, the results do not depend on it."""

    workers: int | None = None  # local jobs at once; by default one per core, as memory allows
    gpu_id: int = -1
    scheduler: str | None = None  # the address of a Dask scheduler
    code: tuple[Path, ...] = ()  # Python files that register functions, as in `spacy train --code`

    @property
    def local_gpu_id(self) -> int:
        """The GPU that this process may use. With a cluster, only its workers need to have one."""
        return -1 if self.scheduler else self.gpu_id

    def activate(self) -> None:
        """Prepare this process: import the user's code, and select the device unless a cluster has it."""
        for path in self.code:
            _import_code(path.resolve())
        if self.local_gpu_id >= 0:
            from thinc.api import require_gpu

            try:
                require_gpu(self.gpu_id)
            except (ValueError, RuntimeError) as error:
                raise FinpudsError(f"--gpu-id {self.gpu_id}: {error}") from None


@cache
def _import_code(path: Path) -> None:
    from spacy.util import import_file

    if not path.is_file():
        raise FinpudsError(f"--code: there is no file {path}")
    import_file(path.stem, path)


def run_jobs(
    job: Callable[[Item], Result],
    items: Sequence[Item],
    description: str,
    compute: Compute,
    sharing: Sharing = "processes",
    words: int = 0,
) -> list[Result]:
    """Return `job(item)` for each item, in order. Each holds about that many `words` in memory.

    A job may run in another process, twice, or on another machine with the same file system. So it is a
    module-level function, gets absolute paths, and writes its files atomically.
    """
    if not items:
        return []
    results: dict[int, Result] = {}
    with progress(description, len(items)) as advance:
        for index, result in _finished(job, items, compute, sharing, local_workers(compute, sharing, words)):
            results[index] = result
            advance(1)
    return [results[index] for index in range(len(items))]


def _run(job: Callable[[Item], Result], item: Item, compute: Compute, shared: Path | None = None) -> Result:
    if shared is not None:  # a cluster's workers were started with an environment of their own
        os.environ["FINPUDS_CACHE"] = str(shared)
    replace(compute, scheduler=None).activate()
    return job(item)


def _finished(
    job: Callable[[Item], Result], items: Sequence[Item], compute: Compute, sharing: Sharing, workers: int
) -> Iterator[tuple[int, Result]]:
    if compute.scheduler is None and min(workers, len(items)) == 1:
        yield from enumerate(_run(job, item, compute) for item in items)
        return
    if compute.scheduler is not None:
        pool = _cluster(compute.scheduler)
    else:
        pool = torch_threads(workers) if sharing == "threads" else _processes(min(workers, len(items)))
    shared = cache_folder("").resolve() if compute.scheduler else None
    with pool as executor:
        futures = {
            executor.submit(_run, job, item, compute, shared): index for index, item in enumerate(items)
        }
        for future in as_completed(futures):
            yield futures[future], future.result()


def local_workers(compute: Compute, sharing: Sharing, words: int) -> int:
    from loky import cpu_count
    from psutil import virtual_memory

    if sharing == "in turn" or compute.gpu_id >= 0:
        return 1
    if compute.workers is not None:
        return compute.workers
    cores = cpu_count(only_physical_cores=True)
    room = virtual_memory().available // (WORKER_BYTES + WORD_BYTES * words)
    return cores if sharing == "threads" else max(1, min(cores, room))


@contextmanager
def torch_threads(workers: int) -> Iterator[Executor]:
    """Yield a pool of threads, in each of which torch uses one core."""
    import torch

    threads = torch.get_num_threads()
    executor = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(1,))
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)
        torch.set_num_threads(threads)


@contextmanager
def _processes(workers: int) -> Iterator[Executor]:
    from loky import get_reusable_executor

    # Workers are kept between rounds of jobs, since each spends seconds on its imports. A change of
    # the environment, such as another cache folder, starts new ones.
    env = dict(os.environ) | ONE_THREAD
    executor = get_reusable_executor(workers, env=env, timeout=30, initializer=start_worker)
    # An idle worker ends, so that none outlives a killed run for long. Its restart is no news.
    warnings.filterwarnings("ignore", "A worker (was restarted|stopped)", module="loky")
    try:
        yield executor
    except BaseException as error:
        executor.shutdown(kill_workers=True)
        if isinstance(error, BrokenExecutor):
            raise FinpudsError(
                "a worker process died, perhaps for lack of memory; run the same command again to "
                "resume, with --workers 1 to use less"
            ) from error
        raise


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise FinpudsError('--scheduler needs Dask: pip install "dask[distributed]"') from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise FinpudsError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
