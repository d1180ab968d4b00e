"""Save a model that you trust as a folder of safetensors: `python -m finpuds.encoders.convert NAME FOLDER`."""

from pathlib import Path

import typer


def convert(name: str, folder: Path) -> None:
    from transformers import AutoModel, AutoTokenizer

    if folder.exists():
        raise typer.BadParameter(f"{folder} exists; name a new folder")
    for kind in (AutoModel, AutoTokenizer):
        kind.from_pretrained(name, trust_remote_code=False).save_pretrained(folder)


if __name__ == "__main__":
    typer.run(convert)
