"""Train stock spaCy configs with spaCy's own loop, changing only the augmenter block and the length of training."""

import io
import json
import random
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.cli.init_config import init_config
from spacy.tokens import Doc, DocBin, Span
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from thinc.api import Config, NumpyOps, set_current_ops

DANE_DEV = 564  # the last sentences of train.jsonl
EVALUATIONS = 4
VECTORS = {"da": "da_core_news_md", "en": "en_core_web_md"}

DANISH_LABELS = {"PER": "NAVN", "LOC": "STED", "ORG": "FIRMA", "MISC": "ANDET"}


@dataclass(frozen=True)
class Setting:
    corpus: str
    sentences: int | None = None  # None is the whole corpus
    vectors: bool = False
    optimize: str = "efficiency"
    updates: int | None = None  # None is the stock setting, which stops after 1,600 updates with no gain
    danish_labels: bool = False

    @property
    def lang(self) -> str:
        return "en" if self.corpus == "conll2003" else "da"

    @property
    def component(self) -> str:
        return "ner" if self.corpus in ("dane", "conll2003") else "textcat"


def read_conll(path: Path) -> list[Doc]:
    vocab, docs = spacy.blank("xx").vocab, []
    for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
        rows = [line.split() for line in block.splitlines() if line.strip() and "-DOCSTART-" not in line]
        if rows:
            docs.append(Doc(vocab, words=[row[0] for row in rows], ents=[row[-1] for row in rows]))
    return docs


def read_jsonl(path: Path) -> list[Doc]:
    nlp = spacy.blank("da")
    rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    if "tokens" in rows[0]:
        return [Doc(nlp.vocab, words=row["tokens"], ents=row["ner_tags"]) for row in rows]
    labels = sorted({row["label"] for row in rows})
    docs = list(nlp.pipe(row["text"] for row in rows))
    for doc, row in zip(docs, rows, strict=True):
        doc.cats = {label: float(label == row["label"]) for label in labels}
    return docs


def write_splits(setting: Setting, data: Path, folder: Path) -> None:
    """Write train.spacy, dev.spacy and test.spacy."""
    source = data / setting.corpus
    if setting.corpus == "conll2003":
        training, dev, test = (read_conll(source / f"{part}.txt") for part in ("train", "valid", "test"))
        dev = random.Random(1).sample(dev, DANE_DEV)
    else:
        both, test = read_jsonl(source / "train.jsonl"), read_jsonl(source / "test.jsonl")
        if setting.corpus != "dane":
            random.Random(1).shuffle(both)
        held_out = DANE_DEV if setting.corpus == "dane" else len(both) // 5
        training, dev = both[:-held_out], both[-held_out:]
    if setting.sentences:
        training = random.Random(1).sample(training, setting.sentences)
    folder.mkdir(parents=True, exist_ok=True)
    for part, docs in {"train": training, "dev": dev, "test": test}.items():
        for doc in docs if setting.danish_labels else ():
            doc.set_ents([Span(doc, ent.start, ent.end, DANISH_LABELS[ent.label_]) for ent in doc.ents])
        DocBin(docs=docs).to_disk(folder / f"{part}.spacy")


def stock_config(setting: Setting, folder: Path, augmenter: dict[str, Any] | None, seed: int) -> Config:
    config = init_config(lang=setting.lang, pipeline=[setting.component], optimize=setting.optimize)
    config["paths"].update(train=str(folder / "train.spacy"), dev=str(folder / "dev.spacy"))
    if setting.vectors:
        config["paths"]["vectors"] = VECTORS[setting.lang]
        config["components"]["tok2vec"]["model"]["embed"]["include_static_vectors"] = True
    config["system"]["seed"] = seed
    if setting.updates:
        config["training"].update(max_steps=setting.updates, eval_frequency=setting.updates // EVALUATIONS)
    config["corpora"]["train"]["augmenter"] = augmenter
    return config


def train_stock(config: Config, out: Path) -> None:
    """Do what `spacy train` does. `log.txt` is written last, and marks the run as finished."""
    set_current_ops(NumpyOps(use_blis=False))  # the same products from NumPy, in half the time
    out.mkdir(parents=True, exist_ok=True)
    began, log = time.process_time(), io.StringIO()
    train(init_nlp(config), out, stdout=log, stderr=log)
    (out / "log.txt").write_text(f"{log.getvalue()}\n{time.process_time() - began:.0f} CPU seconds\n")
