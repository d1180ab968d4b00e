"""Finding a pretrained model's files, by name or folder. Only safetensors weights and no code are used."""

import json
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from finpuds.errors import FinpudsError
from finpuds.runs.hashing import file_hash, fingerprint

SHARD_INDEX = "model.safetensors.index.json"
VOCABULARIES = ["tokenizer.json", "vocab.*", "*.model"]  # the last is SentencePiece's
FILES = [
    "config.json",
    "model*.safetensors",
    SHARD_INDEX,
    *VOCABULARIES,
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
    "merges.txt",
]


@dataclass(frozen=True)
class Pretrained:
    name: str = field(compare=False)  # as the user gave it
    folder: Path
    revision: str  # the hub's commit, or a hash of a folder's files


def find_pretrained(name: str) -> Pretrained:
    """Return a model folder, or a model of the Hugging Face hub, which is downloaded the first time."""
    is_folder = Path(name).is_dir()
    folder = Path(name).resolve() if is_folder else _snapshot(name)
    if lack := _lack(folder):
        raise FinpudsError(f'the encoder "{name}" {lack}')
    if not is_folder:
        return Pretrained(name, folder, folder.name)
    stamps = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in _files(folder, FILES))
    return Pretrained(name, folder, _content_hash(stamps))


def _lack(folder: Path) -> str | None:
    """Say what keeps the folder from being a whole model."""
    if not (folder / "config.json").is_file():
        return "has no config.json; give a Hugging Face model or its folder"
    if missing := [shard for shard in _shards(folder) if not (folder / shard).is_file()]:
        return f"lacks the file {missing[0]}; download it again"
    if not _files(folder, ["model*.safetensors"]):
        return (
            "has no safetensors weights, and finpuds unpickles nothing. If you trust it, convert it to a "
            "folder: python -m finpuds.encoders.convert NAME FOLDER"
        )
    if not _files(folder, VOCABULARIES):
        return (
            "has no tokenizer files, so every word would be unknown; it needs the model's own "
            "tokenizer.json, vocab.txt or SentencePiece model"
        )
    return None


def _shards(folder: Path) -> list[str]:
    """Return the files of a model that is saved in several, and the index of them."""
    if (folder / "model.safetensors").is_file() or not any(folder.glob("model*.safetensors*")):
        return []
    try:
        return sorted(set(json.loads((folder / SHARD_INDEX).read_bytes())["weight_map"].values()))
    except FileNotFoundError:
        return ["model.safetensors" if not any(folder.glob("model-*-of-*")) else SHARD_INDEX]
    except (ValueError, KeyError):  # a damaged index, which transformers reports
        return []


def _files(folder: Path, patterns: list[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


@cache
def _content_hash(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    return fingerprint([(path.name, file_hash(path)) for path, _, _ in stamps])


@cache
def _snapshot(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        # A model that is already here stays at its revision, and needs no network.
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and not _lack(Path(config).parent):
            return Path(config).parent
        return Path(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # the hub's errors share no narrower base class
        reason = str(error).strip().splitlines()[0]
        raise FinpudsError(
            f'the encoder "{name}" is no folder and could not be downloaded ({reason}). '
            f"Check the name; with a network, this fetches it: hf download {name}"
        ) from None
