"""Real processes, really interrupted. Whatever happens, the same command then gives the same result."""

import os
import resource
import signal
import time

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster

from finpuds import api
from finpuds.errors import FinpudsError

STEPS = 120


@pytest.fixture(scope="module")
def audit(sample, encoder):
    def audit(out, **options):
        overrides = {"training.max_steps": STEPS}
        api.audit(sample / "ner.conll", lang="da", out=out, encoder=encoder, overrides=overrides, **options)
        return np.concatenate(api.load_audit(out).pred_probs), (out / "sentences.csv").read_bytes()

    return audit


@pytest.fixture(scope="module")
def expected(audit, tmp_path_factory):
    return audit(tmp_path_factory.mktemp("undisturbed"), workers=1)


@pytest.fixture
def launch(start, sample, encoder):
    def launch(out, *more, **options):
        settings = ["--encoder", encoder, "--set", f"training.max_steps={STEPS}"]
        return start("audit", sample / "ner.conll", "--lang", "da", "--out", out, *settings, *more, **options)

    return launch


def finished_jobs(out):
    return {path: path.stat().st_mtime_ns for path in out.glob(".finpuds/*.npz")}


def wait_for_a_job(process, out):
    while not finished_jobs(out):
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.01)


def assert_same(result, expected):
    np.testing.assert_array_equal(result[0], expected[0])
    assert result[1] == expected[1]


def kill_a_worker(process):
    children = psutil.Process(process.pid).children()
    next(child for child in children if "popen_loky" in " ".join(child.cmdline())).kill()


@pytest.mark.parametrize(
    ("workers", "accident", "message"),
    [
        (2, lambda process: os.killpg(process.pid, signal.SIGINT), ""),
        (1, lambda process: process.kill(), ""),
        (2, kill_a_worker, "run the same command again"),
    ],
    ids=["ctrl-c", "kill -9", "dead worker"],
)
def test_an_interrupted_audit_resumes(launch, audit, expected, tmp_path, workers, accident, message):
    process = launch(tmp_path, "--workers", workers)
    wait_for_a_job(process, tmp_path)
    os.killpg(process.pid, signal.SIGSTOP)
    with pytest.raises(FinpudsError, match="another run"):
        audit(tmp_path)
    accident(process)
    os.killpg(process.pid, signal.SIGCONT)
    output = process.communicate(timeout=120)[0]
    assert process.returncode != 0
    assert message in output
    assert "Traceback" not in output
    assert not (tmp_path / "sentences.csv").exists()
    done = finished_jobs(tmp_path)
    assert_same(audit(tmp_path, workers=1), expected)
    assert done.items() <= finished_jobs(tmp_path).items()


def test_a_full_disk_is_one_message_and_loses_nothing(launch, audit, expected, tmp_path):
    audit(tmp_path, workers=1)
    before = {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}
    process = launch(
        tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
    )
    output = process.communicate(timeout=120)[0]
    assert process.returncode == 1
    assert output.splitlines()[-1].startswith("Error: there is no room")
    assert "Traceback" not in output
    assert {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()} == before
    next(iter(finished_jobs(tmp_path))).write_bytes(b"PK torn")
    assert_same(audit(tmp_path, workers=1), expected)


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        yield cluster


def test_a_dask_cluster_gives_the_same_result_though_a_worker_dies(launch, expected, cluster, tmp_path):
    with Client(cluster) as client:
        victim = min(client.run(os.getpid).values())
    out, cold = tmp_path / "audit", {"FINPUDS_CACHE": str(tmp_path / "cache")}
    process = launch(out, "--scheduler", cluster.scheduler_address, env=cold)
    wait_for_a_job(process, out)
    os.kill(victim, signal.SIGKILL)
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 0, output
    assert_same(
        (np.concatenate(api.load_audit(out).pred_probs), (out / "sentences.csv").read_bytes()), expected
    )


def test_a_killed_comparison_resumes_on_a_cluster_with_the_same_result(
    start, sample, encoder, cluster, tmp_path
):
    train, test = sample / "sentiment_test.csv", sample / "sentiment_train.csv"
    options = {"test": test, "lang": "da", "encoder": encoder, "seeds": 3}
    api.compare(train, out=tmp_path / "whole", policies=["light"], stress=["none"], workers=1, **options)

    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    out = tmp_path / "killed"
    process = start(
        "compare", train, "--out", out, "--policy", "light", "--stress", "none", "--workers", 1, *flags
    )
    wait_for_a_job(process, out)
    process.kill()
    process.communicate()
    done = finished_jobs(out)
    api.compare(
        train, out=out, policies=["light"], stress=["none"], scheduler=cluster.scheduler_address, **options
    )
    assert done.items() < finished_jobs(out).items()
    assert (out / "comparison.json").read_bytes() == (tmp_path / "whole" / "comparison.json").read_bytes()
