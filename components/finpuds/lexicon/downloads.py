"""Resources that are fetched once: DanNet, and what danlp offers by name."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from finpuds.errors import FinpudsError
from finpuds.runs.locations import cache_folder

DANNET_URL = (
    "https://raw.githubusercontent.com/jeppebundsgaard/DanNet2HunspellThesaurus/"
    "cf71630dd197228e588107c8c19e1acbc2ff7af2/DanNet-2.2/"
)
DANNET_FILES = {
    "words.csv": "sha256:4830d9604ff118d222afbc061181d374e9765c88cf39c26d073ff97b093c212a",
    "wordsenses.csv": "sha256:e0726cad394441ff57f65ecf6cbb824fe0f5685d686aa1a858833ec02005a0a3",
    "LICENSE.txt": "sha256:f5eeda7abb9a5984bf417daae9895464da82c0e2d9c684368252a4817c92c6d7",
}


def fetch_dannet() -> Path:
    """Return the folder of DanNet 2.2 and its licence, downloading what is missing or damaged."""
    import pooch

    folder = cache_folder("dannet")
    for name, checksum in DANNET_FILES.items():
        try:
            pooch.retrieve(DANNET_URL + name, checksum, fname=name, path=folder)
        except (OSError, ValueError) as error:
            cause = "its checksum is wrong" if "hash" in str(error) else type(error).__name__
            raise FinpudsError(
                f"could not download DanNet's {name} ({cause}); fetch {', '.join(DANNET_FILES)} from "
                f"{DANNET_URL} and put them in {folder}, or set `synonyms` to a table of your own"
            ) from error
    return folder


def danlp_vectors(name: str) -> Path:
    """Return the file of one of danlp's word vectors, such as conll17.da.wv."""
    from danlp.download import MODELS, download_model

    if name not in MODELS:
        known = ", ".join(sorted(model for model in MODELS if model.endswith("wv")))
        raise FinpudsError(f'danlp has no word vectors "{name}"; it has {known}')
    path = _danlp_folder() / f"{name}.bin"
    if not path.is_file():
        from danlp.models.embeddings import _process_downloaded_embeddings

        with _explained(name, f"put the vectors in binary word2vec or fastText format at {path}"):
            download_model(name, str(path.parent), _process_downloaded_embeddings)
    return path


def danlp_dannet() -> Path:
    """Return the folder of danlp's copy of DanNet."""
    from danlp.download import _unzip_process_func, download_dataset

    folder = _danlp_folder() / "dannet"
    with _explained("DanNet", f'put words.csv and wordsenses.csv in {folder}, or use "dannet"'):
        return Path(download_dataset("dannet", str(folder.parent), _unzip_process_func))


def _danlp_folder() -> Path:
    return Path(os.environ.get("DANLP_CACHE_DIR") or Path.home() / ".danlp")


@contextmanager
def _explained(resource: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except (OSError, AssertionError) as error:  # danlp asserts its checksums
        raise FinpudsError(f"danlp could not download {resource} ({error}); {remedy}") from error
