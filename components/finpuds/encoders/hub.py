"""Finding a pretrained model's files, by name or folder. Only safetensors weights and no code are used."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from finpuds.errors import FinpudsError
from finpuds.runs.hashing import file_hash, fingerprint

FILES = [
    "config.json",
    "model*.safetensors",
    "model.safetensors.index.json",
    "tokenizer*",
    "special_tokens_map.json",
    "added_tokens.json",
    "vocab.*",
    "merges.txt",
    "s*piece*.model",
]


@dataclass(frozen=True)
class Pretrained:
    folder: Path
    revision: str  # the hub's commit, or a hash of a folder's files

    @property
    def files(self) -> list[Path]:
        return _model_files(self.folder)


def find_pretrained(name: str) -> Pretrained:
    """Return a model folder, or a model of the Hugging Face hub, which is downloaded the first time."""
    is_folder = Path(name).is_dir()
    folder = Path(name).resolve() if is_folder else _snapshot(name)
    if not (folder / "config.json").is_file():
        raise FinpudsError(
            f'the encoder "{name}" has no config.json; give a Hugging Face model or its folder'
        )
    if not _has_weights(folder):
        raise FinpudsError(
            f'the encoder "{name}" has no safetensors weights, and finpuds unpickles nothing. If you trust '
            "it, convert it to a folder: python -m finpuds.encoders.convert NAME FOLDER"
        )
    if not is_folder:
        return Pretrained(folder, folder.name)
    stamps = tuple((path, path.stat().st_mtime_ns, path.stat().st_size) for path in _model_files(folder))
    return Pretrained(folder, _content_hash(stamps))


def _model_files(folder: Path) -> list[Path]:
    return sorted({path for pattern in FILES for path in folder.glob(pattern) if path.is_file()})


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("model*.safetensors"))


@cache
def _content_hash(stamps: tuple[tuple[Path, int, int], ...]) -> str:
    return fingerprint([(path.name, file_hash(path)) for path, _, _ in stamps])


@cache
def _snapshot(name: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        # A model that is already here stays at its revision, and needs no network.
        config = try_to_load_from_cache(name, "config.json")
        if isinstance(config, str) and _is_whole(Path(config).parent):
            return Path(config).parent
        return Path(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # the hub's errors share no narrower base class
        reason = str(error).strip().splitlines()[0]
        raise FinpudsError(
            f'the encoder "{name}" is no folder and could not be downloaded ({reason}). '
            f"Check the name; with a network, this fetches it: hf download {name}"
        ) from None


def _is_whole(folder: Path) -> bool:
    return _has_weights(folder) and any((folder / name).is_file() for name in ("tokenizer.json", "vocab.txt"))
