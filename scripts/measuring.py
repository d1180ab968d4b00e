"""What a command costs, for the benchmarks."""

import os
import subprocess
import sys
import time
from pathlib import Path

import psutil


def measure(*arguments: object, cache: Path | None = None, program: str = "finpuds") -> str:
    """Run the command, and say how long it took and the peak memory of all its processes together."""
    env = os.environ | ({"FINPUDS_CACHE": str(cache)} if cache else {})
    began, cpu, peak = time.perf_counter(), _children_seconds(), 0
    process = psutil.Popen(
        [sys.executable, "-m", program, *map(str, arguments)], env=env, stdout=subprocess.DEVNULL
    )
    while process.poll() is None:
        try:
            peak = max(
                peak, sum(one.memory_info().rss for one in [process, *process.children(recursive=True)])
            )
        except psutil.Error:
            continue
        time.sleep(0.05)
    if process.returncode:
        raise SystemExit(process.returncode)
    seconds, cpu = time.perf_counter() - began, _children_seconds() - cpu
    return f"{seconds:.1f} s, {cpu:.1f} CPU s, {peak / 1e9:.2f} GB"


def _children_seconds() -> float:
    return os.times().children_user + os.times().children_system
