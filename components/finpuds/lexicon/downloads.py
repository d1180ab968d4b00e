"""Resources that are fetched once: DanNet, and what danlp offers by name."""

import hashlib
import logging
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from finpuds.errors import FinpudsError
from finpuds.lexicon.vector_files import fasttext_loader, read_vectors, write_vectors
from finpuds.runs.atomic import atomic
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
_ZIPPED = ("conll17.da.wv", "dslreddit.da.wv", "wiki.da.swv")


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
    """Return the file of one of danlp's word vectors, such as conll17.da.wv, in danlp's own cache.

    Only danlp's table of addresses and checksums is used, since its own unpacking needs gensim 3.
    """
    from danlp.download import MODELS

    if name not in MODELS:
        known = ", ".join(sorted(model for model in MODELS if model.endswith("wv")))
        raise FinpudsError(f'danlp has no word vectors "{name}"; it has {known}')
    path = _danlp_folder() / f"{name}.bin"
    if not path.is_file():
        if name.endswith(".swv") and name not in _ZIPPED:
            fasttext_loader()  # fail before a download of gigabytes, and not after
        suffix = ".zip" if name in _ZIPPED else ".gz" if MODELS[name]["url"].endswith(".gz") else ".download"
        with _downloaded(MODELS[name], name + suffix, "set `vectors` to the file's path") as download:
            table = read_vectors(download)
        with atomic(path) as scratch:
            write_vectors(table, scratch)
    return path


def danlp_dannet() -> Path:
    """Return the folder of danlp's copy of DanNet."""
    from danlp.download import DATASETS

    folder = _danlp_folder() / "dannet"
    if missing := [name for name in ("words.csv", "wordsenses.csv") if not (folder / name).is_file()]:
        remedy = f'unpack it in {folder}, or use "dannet"'
        with _downloaded(DATASETS["dannet"], "dannet.zip", remedy) as download, ZipFile(download) as archive:
            for member in archive.namelist():
                if (name := Path(member).name) in missing:
                    with atomic(folder / name) as scratch:
                        scratch.write_bytes(archive.read(member))
    return folder


def _danlp_folder() -> Path:
    return Path(os.environ.get("DANLP_CACHE_DIR") or Path.home() / ".danlp")


@contextmanager
def _downloaded(entry: Mapping[str, Any], name: str, remedy: str) -> Iterator[Path]:
    """Yield a temporary download. danlp's tables give each file's size and the MD5 of its first MiB."""
    import pooch

    _danlp_folder().mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=_danlp_folder()) as folder:
        path = Path(folder, name)
        logging.getLogger("finpuds").info("Downloading %s, %.0f MB", entry["url"], entry["size"] / 1e6)
        try:
            pooch.HTTPDownloader()(entry["url"], str(path), None)
            with path.open("rb") as file:
                checksum = hashlib.md5(file.read(2**20), usedforsecurity=False).hexdigest()
            if (path.stat().st_size, checksum) != (entry["size"], entry["md5_checksum"]):
                raise OSError("its size or checksum is not the one that danlp lists")
        except OSError as error:
            raise FinpudsError(
                f"could not download {entry['url']} ({error}); fetch it by other means and {remedy}"
            ) from error
        yield path
