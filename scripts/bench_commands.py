"""What each command costs, on the sample and on public data. The cache starts empty."""

import os
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from measuring import measure

SAMPLE = Path("corpus/sample")


def commands(texts: Path, test: Path, entities: Path, out: Path) -> list[list[object]]:
    return [
        ["--help"],
        ["convert", entities, out / "ner.spacy", "--lang", "da"],
        ["augment", entities, out / "more.conll", "--lang", "da"],
        ["train", texts, "--lang", "da", "--out", out / "model"],
        ["evaluate", out / "model", texts],
        ["predict", out / "model", texts, out / "predictions.csv"],
        ["audit", entities, "--lang", "da", "--out", out / "audit"],
        ["apply", entities, out / "audit" / "issues.csv", out / f"fixed{entities.suffix}"],
        ["compare", texts, "--test", test, "--lang", "da", "--out", out / "comparison"],
    ]


def main(
    data: Annotated[Path | None, typer.Option(help="Use TwitterSent and DaNE from this folder.")] = None,
) -> None:
    if data is None:
        texts, test, entities = (
            SAMPLE / n for n in ("sentiment_train.csv", "sentiment_test.csv", "ner.conll")
        )
    else:
        texts, test = (data / "twitter_sent" / f"{part}.jsonl" for part in ("train", "test"))
        entities = data / "dane" / "train.jsonl"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        os.environ["FINPUDS_CACHE"] = str(out / "cache")
        for arguments in commands(texts, test, entities, out):
            print(f"{arguments[0]}: {measure(*arguments)}", flush=True)


if __name__ == "__main__":
    typer.run(main)
