import os
import signal

from finpuds.runs.jobs import Compute, run_jobs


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
