"""How well and how fast `finpuds audit` finds real errors in entities."""

import json
import random
import tempfile
import time
from itertools import chain, islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import typer
from bench_audit_sets import ASSETS, ENTITY_SETS, OUT, Data, TrustedSet, read, report, wrong_rows
from measuring import measure
from sklearn.metrics import average_precision_score
from spacy.cli.init_config import init_config

from finpuds import api, formats
from finpuds.audit.detect.entities import doubt, noise
from finpuds.audit.detect.entities.views import NEIGHBOURS
from finpuds.audit.export.arrays import probs_file
from finpuds.audit.methods import METHODS
from finpuds.audit.own_probs import read_probabilities
from finpuds.audit.running import with_decisions
from finpuds.audit.sentences import describe
from finpuds.tasks.tags import merge_tags

ENCODER = "distilbert-base-cased"
TINY_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
CONLL = ["conll2003/train.txt", "conll2003/valid.txt", "conll2003/test.txt"]
CONLL_TEST = TrustedSet("CoNLL++", CONLL[2], "conll2003_corrected/test.conllpp.txt", "en")

app = typer.Typer(pretty_exceptions_enable=False)


def agreement(folder: Path) -> str:
    scores = json.loads((folder / "scores.json").read_bytes())
    return "{words:,} words, token F1 {token_f1:.3f}, entity F1 {entity_f1:.3f}, {issues}".format(**scores)


@app.command()
def entities(data: Data = ASSETS, config: str = "frozen", out: Path = OUT) -> None:
    """Audit each of NoiseBench's labellings, and CoNLL-2003 valid, by itself."""
    for known in ENTITY_SETS:
        report(
            known,
            data,
            api.audit(data / known.given, lang="en", config=config, out=known.folder(out, config)),
        )


@app.command()
def ablations(data: Data = ASSETS, config: str = "frozen", out: Path = OUT) -> None:
    """After `entities`: the average precision without each part of the ranking."""
    for known in ENTITY_SETS:
        units, method = read(data / known.given, "en"), METHODS["entities"]
        wrong = np.add.reduceat(wrong_rows(units, read(data / known.trusted, "en")), units.starts) > 0
        labelling = with_decisions(units, describe(units, method.to_mentions), [])
        evidence = read_probabilities(probs_file(known.folder(out, config)), units, method.layout, None)
        figures = []
        parts: dict[str, Any] = {
            "kind of noise": patch.object(noise, "UNSEEN_ERRORS", 1e9),
            "neighbours": patch.dict(evidence.views, {NEIGHBOURS: merge_tags(evidence.probs)}),
            "other occurrences": patch.object(doubt, "group_sums", lambda values, groups: values),
            "shape": patch.object(doubt, "SHAPE_WEIGHT", 0),
            "class means": patch.object(doubt, "MEANS_WEIGHT", 0),
        }
        for part, change in parts.items():
            with change:
                scores = doubt.doubt_words(labelling, evidence).sentences
            figures.append(f"{part} {average_precision_score(wrong, scores):.3f}")
        print(f"{known.name}, without:", ", ".join(figures), flush=True)


@app.command()
def conll(data: Data = ASSETS, config: str = "frozen", out: Path = OUT, again: bool = False) -> None:
    """A cold audit of all of CoNLL-2003. With --again, another after 1% of the sentences' ORG became LOC."""
    paths, folder = [data / name for name in CONLL], out / f"conll-{config}"
    with tempfile.TemporaryDirectory() as scratch:
        cache, options = Path(scratch, "cache"), ["--lang", "en", "--config", config, "--out"]
        print("cold:", measure("audit", *paths, *options, folder, cache=cache), agreement(folder), flush=True)
        audit = api.audit(paths, lang="en", out=Path(scratch, "read"), probs=folder)
        for known in (ENTITY_SETS[-1], CONLL_TEST):
            report(known, data, audit)
        if again:
            draw, changed = random.Random(0), [Path(scratch, path.name) for path in paths]
            for path, copy in zip(paths, changed, strict=True):
                blocks = path.read_text(encoding="utf-8").split("\n\n")
                copy.write_text(
                    "\n\n".join(b.replace("-ORG", "-LOC") if draw.random() < 0.01 else b for b in blocks)
                )
            print("again:", measure("audit", *changed, *options, Path(scratch, "again"), cache=cache))


@app.command()
def opinions(data: Data = ASSETS, config: str = "frozen", out: Path = OUT) -> None:
    """After `entities`: the language model's labels as an opinion on the others, alone and with our evidence."""
    llm, *others, _ = ENTITY_SETS
    for known in others:
        for probs in (None, known.folder(out, config)):
            with tempfile.TemporaryDirectory() as scratch:
                print("with our evidence" if probs else "alone", end=", ")
                audit = api.audit(
                    data / known.given, lang="en", out=scratch, opinion=data / llm.given, probs=probs
                )
                report(known, data, audit)


@app.command()
def danish(data: Data = ASSETS, config: str = "frozen", sentences: int = 800, out: Path = OUT) -> None:
    """How many issues are raised on DaNE's carefully labelled sentences. --config stock is `spacy init config`."""
    out.mkdir(parents=True, exist_ok=True)
    docs = formats.read(data / "dane/train.jsonl", formats.BareLanguage("da"))
    formats.write(islice(docs, sentences), path := out / f"dane-{sentences}.conll")
    folder = out / f"dane-{sentences}-{config}"
    if config == "stock":
        init_config(lang="da", pipeline=["ner"], silent=True).to_disk(config := str(out / "stock.cfg"))
    print(measure("audit", path, "--lang", "da", "--config", config, "--out", folder), agreement(folder))


@app.command()
def forward(data: Data = ASSETS, every: int = 1) -> None:
    """One plain fp32 pass over CoNLL-2003, in batches of like length. Loading the model is not counted."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    texts = [
        " ".join(words) for words in chain.from_iterable(read(data / name, "en").words for name in CONLL)
    ]
    began = time.process_time()
    encoded = sorted(tokenizer(texts[::every])["input_ids"], key=len)
    with torch.inference_mode():
        for start in range(0, len(encoded), 32):
            model(**tokenizer.pad({"input_ids": encoded[start : start + 32]}, return_tensors="pt"))
    print(f"forward pass: {(time.process_time() - began) * every:.0f} CPU s" + ", extrapolated" * (every > 1))


@app.command()
def scale(data: Data = ASSETS, encoder: str = TINY_ENCODER) -> None:
    """Convert, augment and audit CoNLL-2003, and ten copies of it. Each copy has a word of its own in every
    sentence, so that no vectors are shared and no sentence is held out for equalling another copy's."""
    text = "".join((data / name).read_text(encoding="utf-8") + "\n" for name in CONLL)
    blocks = [block for block in text.split("\n\n") if block.strip()]
    with tempfile.TemporaryDirectory() as scratch:
        for times in (1, 10):
            marked = (
                block if "-DOCSTART-" in block else f"{block}\n{copy} CD O O"
                for copy in range(times)
                for block in blocks
            )
            (path := Path(scratch, f"{times}.conll")).write_text("\n\n".join(marked), encoding="utf-8")
            for command, *more in (
                ("convert", path.with_suffix(".spacy")),
                ("augment", path.with_suffix(".more.spacy"), "--policy", "light", "--copies", 1),
                ("audit", "--out", path.with_suffix(""), "--encoder", encoder, "--set", "settings.epochs=1"),
            ):
                cost = measure(command, path, "--lang", "en", *more, cache=Path(scratch, f"cache{times}"))
                print(f"{times}x {command}: {cost}", flush=True)


if __name__ == "__main__":
    app()
