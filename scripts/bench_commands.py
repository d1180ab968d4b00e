"""What each command costs on the sample, where start-up is most of it."""

import os
import tempfile
from pathlib import Path

from bench_audit import measure

SAMPLE = Path("corpus/sample")


def main() -> None:
    texts, entities = SAMPLE / "sentiment_train.csv", SAMPLE / "ner.conll"
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        os.environ["FINPUDS_CACHE"] = str(out / "cache")
        for arguments in (
            ["--help"],
            ["convert", entities, out / "ner.spacy", "--lang", "da"],
            ["augment", entities, out / "more.conll", "--lang", "da"],
            ["train", texts, "--lang", "da", "--out", out / "model"],
            ["evaluate", out / "model", texts],
            ["predict", out / "model", texts, out / "predictions.csv"],
            ["audit", entities, "--lang", "da", "--out", out / "audit"],
            ["apply", entities, out / "audit" / "issues.csv", out / "fixed.conll"],
        ):
            print(f"{arguments[0]}: {measure(*arguments)}", flush=True)


if __name__ == "__main__":
    main()
