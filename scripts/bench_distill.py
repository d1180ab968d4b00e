"""Students of `finpuds distill`, beside their teachers and stock spaCy, on public Danish data."""

import random
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import srsly
import typer
from spacy.cli.init_config import init_config

from finpuds import api
from finpuds.cli.options import for_api

GOLD_SENTENCES, DANE_TRAINING_SENTENCES = 500, 4383


class Corpus(StrEnum):
    DANE = "dane"
    TWITTER = "twitter_sent"
    EUROPARL = "europarl"


def prepare(corpus: Corpus, data: Path, out: Path) -> None:
    """Write gold.jsonl, the unlabelled texts.jsonl, and dev.jsonl, which is for choosing between designs."""
    rows = list(srsly.read_jsonl(data / corpus / "train.jsonl"))
    if corpus == Corpus.DANE:
        rows, dev = rows[:DANE_TRAINING_SENTENCES], rows[DANE_TRAINING_SENTENCES:]
        random.Random(0).shuffle(rows)
        gold, texts = rows[:GOLD_SENTENCES], [{"tokens": row["tokens"]} for row in rows[GOLD_SENTENCES:]]
        srsly.write_jsonl(out / "dev.jsonl", dev)
    else:
        # All other Danish text at hand: DaNE's sentences, and the other sentiment corpus without its labels.
        other = Corpus.EUROPARL if corpus == Corpus.TWITTER else Corpus.TWITTER
        sentences = [" ".join(row["tokens"]) for row in srsly.read_jsonl(data / "dane" / "train.jsonl")]
        sentences += [row["text"] for row in srsly.read_jsonl(data / other / "train.jsonl")]
        gold, texts = rows, [{"text": text} for text in sentences]
    srsly.write_jsonl(out / "gold.jsonl", gold)
    srsly.write_jsonl(out / "texts.jsonl", texts)


def main(
    corpus: Corpus,
    data: Path = Path("assets"),
    out: Path = Path("output/bench-distill"),
    texts: Annotated[bool, typer.Option(help="Without them, the student has only copies.")] = True,
    copies: int | None = None,
    policy: str | None = None,
    teacher_policy: str | None = None,
    seed: int = 0,
    stock: Annotated[bool, typer.Option(help="Train spaCy's stock config on the gold data instead.")] = False,
    test: Annotated[bool, typer.Option(help="Score on the test set, and not on dev data.")] = False,
    overrides: Annotated[list[str] | None, typer.Option("--set")] = None,
) -> None:
    (out := out / corpus).mkdir(parents=True, exist_ok=True)
    prepare(corpus, data, out)
    gold, settings = out / "gold.jsonl", for_api({"overrides": overrides, "policy": policy})
    if stock:
        pipe = "ner" if corpus == Corpus.DANE else "textcat"
        init_config(lang="da", pipeline=[pipe], silent=True).to_disk(out / "stock.cfg")
        print(api.train(gold, lang="da", out=out / "stock", config=out / "stock.cfg", seed=seed, **settings))
        models = ["stock"]
    else:
        teacher = f"teacher-{teacher_policy}" if teacher_policy else "teacher"
        if not (out / teacher / "model-best").exists():
            api.train(gold, lang="da", out=out / teacher, policy=teacher_policy)
        unlabelled = out / "texts.jsonl" if texts else None
        result = api.distill(
            out / teacher, unlabelled, gold=gold, out=out / "student", copies=copies, seed=seed, **settings
        )
        print(result.counts, result.to_frame().to_string(), sep="\n")
        models = [teacher, "student"]
    if (scored := data / corpus / "test.jsonl" if test else out / "dev.jsonl").exists():
        for model in models:
            scores = api.evaluate(out / model, scored)
            print(f"{model} on {scored.name}: {scores.get('entity_f1') or scores['macro_f1']:.3f}")


if __name__ == "__main__":
    typer.run(main)
