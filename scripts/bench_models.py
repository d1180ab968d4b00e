"""What the shipped configs score on Danish data, and what they cost: docs/benchmarks/models.md."""

import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import spacy
import srsly
import typer
from sklearn.metrics import f1_score
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from spacy.util import load_config_from_str

from finpuds import api, formats
from finpuds.tasks.docs import bare, pieces

DANE_TRAINING_SENTENCES = 4383  # the rest of train.jsonl is DaNE's dev set
WEB = {"tweets": "danplus_web/twitter_dev.conll", "chat": "danplus_web/arto_dev.conll"}
WEB_LABELS = {"PER", "LOC", "ORG"}
SENTIMENT = ["twitter_sent", "europarl"]

Data = Annotated[Path, typer.Option(help="The folder of public datasets.")]
Test = Annotated[bool, typer.Option(help="Also score on the held-out data. Choose nothing by it.")]
Settings = Annotated[list[str] | None, typer.Option("--set", help="KEY=VALUE, as for finpuds train.")]
app = typer.Typer(pretty_exceptions_enable=False)


def trained(source: Path, out: Path, settings: list[str] | None, **options: Any) -> str:
    """Train on one core, and say what it cost."""
    lines = "\n".join(["[all]", *(settings or [])])
    began = time.process_time()
    api.train(source, lang="da", out=out, overrides=load_config_from_str(lines)["all"], workers=1, **options)
    size = sum(path.stat().st_size for path in (out / "model-best").rglob("*") if path.is_file())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return f"{time.process_time() - began:.0f} CPU s, peak {peak / 1e6:.1f} GB, saved {size / 1e6:.0f} MB"


def sentences(path: Path, nlp: Language) -> list[Doc]:
    return [sentence for doc in formats.read(path, nlp) for sentence in pieces(doc, 1)]


def recased(docs: list[Doc], case: Callable[[int, str], str]) -> Iterator[Doc]:
    for doc in docs:
        copy = Doc(doc.vocab, words=[case(token.i, token.text) for token in doc])
        copy.set_ents([Span(copy, ent.start, ent.end, ent.label) for ent in doc.ents])
        yield copy


def tagged(nlp: Language, gold: list[Doc], labels: set[str] | None = None) -> list[Example]:
    examples = []
    for predicted, reference in zip(nlp.pipe(map(bare, gold)), gold, strict=True):
        predicted.set_ents([ent for ent in predicted.ents if not labels or ent.label_ in labels])
        examples.append(Example(predicted, reference))
    return examples


@app.command()
def entities(
    data: Data = Path("assets"),
    config: str = "frozen",
    seed: int = 0,
    settings: Settings = None,
    test: Test = False,
    out: Path = Path("output/bench/dane"),
) -> None:
    """Train on DaNE. The web sets' even sentences are dev data, and their odd ones are held out."""
    rows = list(srsly.read_jsonl(data / "dane/train.jsonl"))
    with tempfile.TemporaryDirectory() as scratch:
        train, dev = Path(scratch, "train.jsonl"), Path(scratch, "dev.jsonl")
        srsly.write_jsonl(train, rows[:DANE_TRAINING_SENTENCES])
        srsly.write_jsonl(dev, rows[DANE_TRAINING_SENTENCES:])
        print(config, settings or "", trained(train, out, settings, dev=dev, config=config, seed=seed))
        nlp = spacy.load(out / "model-best")
        clean = sentences(dev, nlp)
    sets = {
        "dev": tagged(nlp, clean),
        "dev, no capitals": tagged(nlp, list(recased(clean, lambda _, word: word.lower()))),
        "dev, one capital": tagged(nlp, list(recased(clean, lambda i, word: word.lower() if i else word))),
    }
    halves = {"even": slice(0, None, 2)} | ({"odd": slice(1, None, 2)} if test else {})
    for half, chosen in halves.items():
        for name, path in WEB.items():
            sets[f"{name}, {half}"] = tagged(nlp, sentences(data / path, nlp)[chosen], WEB_LABELS)
        sets[f"web, {half}"] = sets[f"tweets, {half}"] + sets[f"chat, {half}"]
    if test:
        sets |= {name: sets[f"{name}, even"] + sets[f"{name}, odd"] for name in [*WEB, "web"]}
        sets["test"] = tagged(nlp, sentences(data / "dane/test.jsonl", nlp))
    print("; ".join(f"{name}: {100 * get_ner_prf(own)['ents_f']:.1f}" for name, own in sets.items()))


@app.command()
def categories(
    data: Data = Path("assets"),
    config: str = "frozen",
    seeds: int = 3,
    settings: Settings = None,
    out: Path = Path("output/bench/sentiment"),
) -> None:
    """Macro-F1 on each test set. The first seed's cost includes the encoding, if the cache is empty."""
    for name in SENTIMENT:
        scores = []
        for seed in range(seeds):
            cost = trained(data / name / "train.jsonl", out, settings, config=config, seed=seed)
            scores.append(api.evaluate(out / "model-best", data / name / "test.jsonl")["macro_f1"])
            print(f"{name}, seed {seed}: {scores[-1]:.3f}; {cost}", flush=True)
        print(f"{name}: mean {np.mean(scores):.3f}")


@app.command()
def setfit(
    data: Data = Path("assets"),
    name: str = "europarl",
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    steps: int = 40,
) -> None:
    """SetFit, with its own defaults but for the number of updates. Needs `pip install setfit`."""
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    train, test = (list(srsly.read_jsonl(data / name / f"{part}.jsonl")) for part in ("train", "test"))
    began = time.process_time()
    model = SetFitModel.from_pretrained(encoder)
    with tempfile.TemporaryDirectory() as scratch:
        options = TrainingArguments(scratch, max_steps=steps, save_strategy="no", report_to="none")
        Trainer(model, options, train_dataset=Dataset.from_list(train)).train()
    cost = f"{time.process_time() - began:.0f} CPU s"
    predicted = model.predict([row["text"] for row in test])
    score = f1_score([row["label"] for row in test], predicted, average="macro")
    print(f"SetFit on {name}, {steps} updates: {score:.3f}; {cost}")


if __name__ == "__main__":
    app()
