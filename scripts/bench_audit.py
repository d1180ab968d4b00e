"""How well and how fast `finpuds audit` finds real label errors.

Corrected labels are only ever read here, after an audit has finished, to score it.
"""

import json
import random
import tempfile
import time
from itertools import islice, product
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from measuring import measure
from sklearn.metrics import average_precision_score

from finpuds import formats
from finpuds.crossval.units import Units, read_units
from finpuds.formats import BareLanguage
from finpuds.tasks import Entities
from finpuds.tasks.tags import type_of
from finpuds.training.config import Recipe, load_config

ENCODER = "distilbert-base-cased"
TINY_ENCODER = "google/bert_uncased_L-2_H-128_A-2"
CONLL = ["conll2003/train.txt", "conll2003/valid.txt", "conll2003/test.txt"]
CORRECTED = {
    "valid": "conll2003_corrected/valid.cleanconll.txt",
    "test": "conll2003_corrected/test.conllpp.txt",
}
NOISE = ["expert", "crowd_best", "distant"]
PLANTED = 0.15  # the chance that a text's label is changed, where it can be

Data = Annotated[Path, typer.Option(help="The folder of public datasets.")]
app = typer.Typer(pretty_exceptions_enable=False)


def read(*paths: Path) -> Units:
    return read_units(paths, BareLanguage("en"), formats.ReadOptions())


def report(name: str, folder: Path, given: Path, corrected: Path, payoff: bool = False) -> None:
    """A sentence is wrong if any word's entity type is. An error is a run of such words."""
    units = read(given)
    differs = type_of(units.given) != type_of(read(corrected).given)
    errors = np.array([(np.diff(own.astype(int), prepend=0) > 0).sum() for own in units.per_unit(differs)])
    rows = formats.read_rows(folder / "sentences.csv")
    scores = np.array([float(row["score"]) for _, row in rows if row["file"] == str(given)])
    order = np.argsort(-scores, kind="stable")
    precision = average_precision_score(errors > 0, scores)
    print(f"{name}: AP {precision:.3f}, {(errors[order[:100]] > 0).sum()} right in the top 100", flush=True)
    for share in (0.05, 0.1, 0.2) if payoff else ():
        count, shuffled = round(share * len(order)), np.random.default_rng(0).permutation(len(order))
        ours, chance = (errors[first[:count]].sum() / errors.sum() for first in (order, shuffled))
        print(
            f"  reviewing {share:.0%} of the sentences removes {ours:.1%} of the errors; at random, {chance:.1%}"
        )


def agreement(folder: Path) -> str:
    scores = json.loads((folder / "scores.json").read_bytes())
    return "{words:,} words, token F1 {token_f1:.3f}, entity F1 {entity_f1:.3f}".format(**scores)


def report_conll(data: Path, folder: Path) -> None:
    print(agreement(folder))
    for part, corrected in CORRECTED.items():
        report(Path(corrected).stem, folder, data / f"conll2003/{part}.txt", data / corrected)


@app.command()
def conll(data: Data = Path("assets"), config: str = "frozen", out: Path = Path("output/bench")) -> None:
    """A cold audit of CoNLL-2003, and another after 1% of the entities' types have changed."""
    paths, folder = [data / name for name in CONLL], out / f"conll-{config}"
    with tempfile.TemporaryDirectory() as scratch:
        cache, options = Path(scratch, "cache"), ["--lang", "en", "--config", config, "--out"]
        print("cold:", measure("audit", *paths, *options, folder, cache=cache))
        report_conll(data, folder)
        if config != "frozen":
            return
        dice, changed = random.Random(0), [Path(scratch, path.name) for path in paths]
        for path, copy in zip(paths, changed, strict=True):
            blocks = path.read_text(encoding="utf-8").split("\n\n")
            copy.write_text(
                "\n\n".join(b.replace("-ORG", "-LOC") if dice.random() < 0.01 else b for b in blocks)
            )
        again = measure("audit", *changed, *options, Path(scratch, "again"), cache=cache)
        print("after labels changed:", again)


@app.command()
def noisebench(data: Data = Path("assets"), config: str = "frozen", out: Path = Path("output/bench")) -> None:
    """An audit of each kind of noise, and the payoff of reviewing the crowd's labels."""
    for name in NOISE:
        given, folder = data / f"noisebench/{name}.txt", out / f"{name}-{config}"
        measure("audit", given, "--lang", "en", "--config", config, "--out", folder)
        report(name, folder, given, data / "noisebench/clean.txt", payoff=name == "crowd_best")


@app.command()
def danish(encoders: list[str], data: Data = Path("assets"), out: Path = Path("output/bench")) -> None:
    """Audit DaNE's training file with each encoder. It has no corrected labels, so agreement is the measure."""
    for encoder in encoders:
        folder = out / f"dane-{Path(encoder).name}"
        cost = measure(
            "audit", data / "dane/train.jsonl", "--lang", "da", "--encoder", encoder, "--out", folder
        )
        print(f"{encoder}: {cost}; {agreement(folder)}", flush=True)


@app.command()
def categories(data: Data = Path("assets"), out: Path = Path("output/bench")) -> None:
    """Audit the sentiment training sets with planted errors. Their own errors count as false alarms."""
    for corpus, noise in product(("twitter_sent", "europarl"), ("any other label", "neutral")):
        docs = list(formats.read(data / corpus / "train.jsonl", BareLanguage("da")))
        dice, planted = random.Random(0), np.zeros(len(docs), dtype=bool)
        for i, doc in enumerate(docs):
            others = [label for label in sorted(doc.cats) if not doc.cats[label]]
            choices = [label for label in others if noise in (label, "any other label")]
            if choices and dice.random() < PLANTED:
                planted[i], wrong = True, dice.choice(choices)
                doc.cats = {label: float(label == wrong) for label in doc.cats}
        formats.write(docs, path := out / f"{corpus}-{noise}.spacy")
        measure("audit", path, "--lang", "da", "--out", folder := path.with_suffix(""))
        scores = [float(row["score"]) for _, row in formats.read_rows(folder / "sentences.csv")]
        precision = average_precision_score(planted, scores)
        print(
            f"{corpus}, changed to {noise}: AP {precision:.2f}; at random, {planted.mean():.2f}", flush=True
        )


@app.command()
def forward(data: Data = Path("assets"), every: int = 1) -> None:
    """One plain fp32 pass over CoNLL-2003, in batches of like length. Loading the model is not counted."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER).eval()
    texts = [" ".join(words) for words in read(*(data / name for name in CONLL)).words]
    began = time.perf_counter()
    encoded = sorted(tokenizer(texts[::every])["input_ids"], key=len)
    with torch.inference_mode():
        for start in range(0, len(encoded), 32):
            model(**tokenizer.pad({"input_ids": encoded[start : start + 32]}, return_tensors="pt"))
    print(f"forward pass: {(time.perf_counter() - began) * every:.0f} s" + ", extrapolated" * (every > 1))


@app.command()
def tuning(data: Data = Path("assets"), steps: int = 5) -> None:
    """Time a few updates of each kind of fine-tuning, and extrapolate to 5 folds of 3 epochs."""
    from spacy.cli.init_config import init_config
    from spacy.training import Example
    from spacy.util import load_model_from_config, minibatch

    from finpuds.tasks.docs import bare, pieces

    units = read(*(data / name for name in CONLL))
    sentences = [piece for doc in units.docs for piece in pieces(doc, 1)]
    sample = random.Random(0).sample(sentences, 16 * (steps + 1))
    ours = load_config(Recipe("en", "transformer", ENCODER), Entities())
    stock = init_config(lang="en", pipeline=["ner"], gpu=True, silent=True)
    stock["components"]["transformer"]["model"]["name"] = ENCODER
    with tempfile.TemporaryDirectory() as scratch:
        formats.write(sample, path := Path(scratch, "sample.spacy"))
        for name, config in (("our transformer config", ours), ("stock spacy-transformers NER", stock)):
            config["paths"].update(train=str(path), dev=str(path))
            nlp = load_model_from_config(config.interpolate(), auto_fill=True)
            examples = [Example(bare(doc), doc) for doc in formats.read(path, nlp)]
            optimizer = nlp.initialize(examples.__iter__)
            nlp.update(examples[:16], sgd=optimizer)
            began = time.process_time()
            for batch in minibatch(examples[16:], 16):
                nlp.update(batch, sgd=optimizer)
            rate = sum(map(len, examples[16:])) / (time.process_time() - began)
            print(
                f"{name}: {rate:.0f} words per CPU s; {4 * 3 * len(units.given) / rate:.0f} CPU s in all, extrapolated"
            )


@app.command()
def subset(data: Data = Path("assets"), documents: int = 4, encoder: str = ENCODER) -> None:
    """Cross-validate the CNN and the fine-tuned config on the first documents of CoNLL-2003 valid."""
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "subset.conll")
        formats.write(islice(formats.read(data / CONLL[1], BareLanguage("en")), documents), path)
        tuned = ["--encoder", encoder, "--folds", 2]
        for config, more in (("cnn", []), ("transformer", tuned)):
            folder = Path(scratch, config)
            cost = measure("audit", path, "--lang", "en", "--config", config, "--out", folder, *more)
            print(f"{config}: {cost}; {agreement(folder)}", flush=True)


@app.command()
def scale(data: Data = Path("assets"), encoder: str = TINY_ENCODER) -> None:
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
