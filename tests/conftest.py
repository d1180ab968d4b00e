import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINPUDS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def sample():
    return ROOT / "corpus" / "sample"


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """The folder of a real pretrained model, cut to its first two layers."""
    from transformers import AutoModel, AutoTokenizer

    name, folder = "sentence-transformers/all-MiniLM-L6-v2", tmp_path_factory.mktemp("encoder")
    AutoModel.from_pretrained(name, num_hidden_layers=2).save_pretrained(folder)
    AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def start():
    """Start the command in a process group of its own."""

    def hear_ctrl_c():  # background jobs inherit deafness to it
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def start(*arguments, env=None, **options):
        return subprocess.Popen(
            [sys.executable, "-m", "finpuds", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            env=os.environ | (env or {}),
            **({"preexec_fn": hear_ctrl_c} | options),
        )

    return start
