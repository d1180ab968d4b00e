import os
import signal
from types import SimpleNamespace

import pytest

from finpuds.errors import FinpudsError
from finpuds.runs.jobs import Compute, local_workers, run_jobs


def test_workers_leave_ctrl_c_to_their_parent():
    def interrupted(number):
        os.kill(os.getpid(), signal.SIGINT)
        return number, signal.getsignal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # or workers could inherit deafness
    try:
        results = run_jobs(interrupted, range(3), "Testing", Compute(workers=2))
    finally:
        signal.signal(signal.SIGINT, before)
    assert results == [(number, signal.SIG_IGN) for number in range(3)]


@pytest.mark.parametrize(("words", "workers"), [(50_000, 4), (3_000_000, 3), (10_000_000, 1)])
def test_larger_data_gets_fewer_workers_on_a_laptop(monkeypatch, words, workers):
    monkeypatch.setattr("loky.cpu_count", lambda only_physical_cores: 4)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=9 * 10**9))
    assert local_workers(Compute(), "processes", words) == workers


def test_with_a_cluster_only_its_workers_need_a_gpu():
    compute = Compute(gpu_id=99, scheduler="tcp://127.0.0.1:1")
    compute.activate()
    assert compute.local_gpu_id == -1
    with pytest.raises(FinpudsError, match="--gpu-id 99"):
        Compute(gpu_id=99).activate()
