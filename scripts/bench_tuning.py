"""Fine-tuning: its speed beside stock spacy-transformers, and its quality. See docs/benchmarks/tuning.md."""

import json
import os
import resource
import tempfile
import time
from itertools import islice
from pathlib import Path

import spacy
import typer
from bench_audit_sets import Data, read, wrong_rows
from sklearn.metrics import average_precision_score
from spacy.cli.init_config import init_config
from spacy.schemas import ConfigSchemaTraining
from spacy.training.initialize import init_nlp
from spacy.training.loop import train_while_improving
from spacy.util import resolve_dot_names
from thinc.api import Config

from finpuds import api, formats
from finpuds.runs.locations import find_config

app = typer.Typer()

DANE_TRAINING_SENTENCES = 4383  # the rest of its train.jsonl is the dev set


@app.command()
def speed(
    configs: list[str],
    data: Data = Path("assets"),
    encoder: str = "google-bert/bert-base-multilingual-cased",
    sentences: int = 256,
) -> None:
    """Time an epoch of each config on DaNE's first sentences. "stock" is that of `spacy init config --gpu`."""
    with tempfile.TemporaryDirectory() as scratch:
        lines = (data / "dane/train.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
        (part := Path(scratch, "part.jsonl")).write_text("".join(lines[:sentences]), encoding="utf-8")
        api.convert(part, corpus := Path(scratch, "part.spacy"), lang="da")
        os.environ["FINPUDS_CACHE"] = scratch
        for name in configs:
            if name == "stock":
                config = init_config(lang="da", pipeline=["ner"], gpu=True, silent=True)
                config["components"]["transformer"]["model"]["name"] = encoder
            else:
                config = Config().from_disk(
                    find_config(name, kind="config", folder="entities"), interpolate=False
                )
            config["paths"].update(train=str(corpus), dev=str(corpus), encoder=encoder)
            rates = _words_per_second(config, epochs=2 if name == "tuned" else 1)
            print(f"{name}: {', then '.join(f'{rate:.0f}' for rate in rates)} words per CPU s", flush=True)


def _words_per_second(config: Config, epochs: int) -> list[float]:
    """Use the config's own batches and optimizer. One small update warms up, and is not counted."""
    nlp = init_nlp(config)
    config = nlp.config.interpolate()
    settings = spacy.registry.resolve(config["training"], schema=ConfigSchemaTraining)
    (corpus,) = resolve_dot_names(config, ["corpora.train"])

    def timed(batches: list) -> float:
        began = time.process_time()
        *_, (_, info, _) = train_while_improving(
            nlp,
            settings["optimizer"],
            enumerate(batches),
            lambda: (0, {}),
            **{name: settings[name] for name in ("dropout", "accumulate_gradient", "eval_frequency")},
            patience=0,
            max_steps=0,
            exclude=[],
            annotating_components=[],
            before_update=None,
        )
        return float(info["words"] / (time.process_time() - began))

    timed([list(islice(corpus(nlp), 2))])
    return [timed(list(settings["batcher"](corpus(nlp)))) for _ in range(epochs)]


@app.command()
def dane(
    config: str,
    out: Path,
    data: Data = Path("assets"),
    encoder: str | None = None,
    epochs: float | None = None,
) -> None:
    """Train on DaNE's own training and dev sets. `finpuds evaluate OUT FILE` then scores a test set."""
    lines = (data / "dane/train.jsonl").read_text(encoding="utf-8").splitlines(keepends=True)
    with tempfile.TemporaryDirectory() as scratch:
        train, dev = Path(scratch, "train.jsonl"), Path(scratch, "dev.jsonl")
        train.write_text("".join(lines[:DANE_TRAINING_SENTENCES]), encoding="utf-8")
        dev.write_text("".join(lines[DANE_TRAINING_SENTENCES:]), encoding="utf-8")
        overrides = {"settings.epochs": epochs} if epochs else {}
        scores = api.train(
            train, dev=dev, lang="da", out=out, config=config, encoder=encoder, overrides=overrides
        )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6  # Linux counts in kilobytes
    print(f"dev F1 {scores['entity_f1']:.3f}, {time.process_time():.0f} CPU s, {peak:.1f} GB")


@app.command()
def conll(audits: list[Path], data: Data = Path("assets")) -> None:
    """Score the `ner` workflow's audits of CoNLL-2003 valid and test against their corrected labels."""
    for folder in audits:
        figures = [f"token F1 {json.loads((folder / 'scores.json').read_bytes())['token_f1']:.3f}"]
        rows = [row for _, row in formats.read_rows(folder / "sentences.csv")]
        for part, corrected in (("valid", "valid.cleanconll.txt"), ("test", "test.conllpp.txt")):
            units = read(data / f"conll2003/{part}.txt", "en")
            wrong = units.per_unit(wrong_rows(units, read(data / "conll2003_corrected" / corrected, "en")))
            scores = [float(row["score"]) for row in rows if part in Path(row["file"]).name]
            figures.append(
                f"AP on {part} {average_precision_score([own.any() for own in wrong], scores):.3f}"
            )
        print(f"{folder}: {', '.join(figures)}")


if __name__ == "__main__":
    app()
