"""Measure the swaps: their speed, and samples of them for someone to judge. See docs/benchmarks/swaps.md."""

import json
import random
from collections.abc import Callable
from pathlib import Path
from time import process_time
from typing import Annotated

import numpy as np
import spacy
import typer
from gensim.models import KeyedVectors

from finpuds import lexicon
from finpuds.augment import RandomStream, Tokens, augment_docs, load_policy, swaps
from finpuds.lexicon.neighbours import WordVectors

app = typer.Typer(add_completion=False)
Data = Annotated[Path, typer.Option(help="The folder of the public datasets.")]

PIPELINE = "da_core_news_md"
KINDS = {
    "table": lambda: swaps.synonym_swap(level=1),
    "dannet": lambda: swaps.synonym_swap(level=1, synonyms="dannet"),
    "embedding": lambda: swaps.embedding_swap(level=1),
    "masked": lambda: swaps.masked_swap(level=1),
}
POLICY_POS = ({"NOUN", "ADJ", "ADV"}, {"VERB", "PROPN", "ADV"})


def read_texts(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines()]


def seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


@app.command()
def sample(kinds: list[str], data: Data = Path("assets"), split: str = "test", size: int = 200) -> None:
    """Print the share of Europarl sentences that get a swap, and a random sample of the swaps in context."""
    nlp = spacy.blank("da")
    texts = [Tokens.from_doc(nlp, nlp(text)) for text in read_texts(data / "europarl" / f"{split}.jsonl")]
    for kind in kinds:
        augmenter, rng = KINDS[kind](), RandomStream(0)
        augmenter.study(texts)
        pairs = [(old, new) for old in texts if (new := augmenter.variants(old, rng)[0]) is not old]
        made = [
            " ".join([*old.words[:i][-7:], f"[{word} > {new.words[i]}]", *old.words[i + 1 : i + 7]])
            for old, new in pairs
            for i, word in enumerate(old.words)
            if new.notes[i]
        ]
        print(f"{kind}: {len(made)} swaps in {len(pairs)} of {len(texts)} sentences")
        for number, line in enumerate(random.Random(0).sample(made, min(size, len(made))), 1):
            print(number, line)


@app.command()
def policy(data: Data = Path("assets")) -> None:
    """Time the `danlp` policy on TwitterSent's training set."""
    nlp = spacy.blank("da")
    docs = list(nlp.pipe(read_texts(data / "twitter_sent" / "train.jsonl")))
    augmenter = load_policy("danlp", seed=0)
    start_up = seconds(lambda: list(augment_docs([nlp("Bilen er god.")], nlp, augmenter)))
    print(f"start-up: {start_up:.1f} s")
    for run in ("first", "second"):
        start = process_time()
        made = len(list(augment_docs(docs, nlp, augmenter))) - len(docs)
        print(f"{run} pass: {made} copies of {len(docs)} texts in {process_time() - start:.1f} s")


def policy_look_ups(data: Path, known: WordVectors) -> list[int]:
    """Return the rows that the `danlp` recipe asks about when it looks up each word as it swaps it."""
    rng = random.Random(0)
    asked: list[int] = []
    texts = read_texts(data / "twitter_sent" / "train.jsonl")
    for doc in lexicon.load_pipeline(PIPELINE).pipe(texts, disable=["parser", "ner", "lemmatizer"]):
        for pos in POLICY_POS * 4:
            rows = [known.rows[word.lower_] for word in doc if word.pos_ in pos and word.lower_ in known.rows]
            asked += rng.sample(rows, min(5, len(rows)))
    return asked


def compare(name: str, vectors: WordVectors, rows: list[int], timed: int) -> None:
    asked = [vectors.words[row] for row in rows]
    keyed = KeyedVectors(vectors.table.shape[1])
    keyed.add_vectors(list(vectors.words), vectors.table)
    keyed.fill_norms()
    checked = random.Random(0).sample(asked, timed)
    theirs: list[list[tuple[str, float]]] = []
    per_call = seconds(lambda: theirs.extend(keyed.most_similar(word, topn=10) for word in checked)) / timed
    ours = seconds(lambda: vectors.neighbours(asked, 10, -1))
    found = vectors.neighbours(checked, 10, -1)
    same = sum(found[word] == tuple(dict(best)) for word, best in zip(checked, theirs, strict=True))
    distinct = len(set(asked))
    print(
        f"{name}: gensim {per_call * 1000:.2f} ms a call; finpuds {ours:.2f} s for {len(asked)} look-ups of "
        f"{distinct} words; {per_call * len(asked) / ours:.0f}x, or {per_call * distinct / ours:.1f}x per "
        f"distinct word; the same ten neighbours for {same} of {timed}"
    )


@app.command()
def neighbours(data: Data = Path("assets"), rows: int = 1_000_000, width: int = 100) -> None:
    """Time the neighbour search against one call of gensim's `most_similar` per word."""
    real = lexicon.load_vectors(PIPELINE)
    asked = policy_look_ups(data, real)
    compare(PIPELINE, real, asked, timed=1000)
    table = np.random.default_rng(0).standard_normal((rows, width), np.float32)
    compare(
        f"{rows} random rows",
        WordVectors(list(map(str, range(rows))), table, real.thresholds),
        asked,
        timed=200,
    )


if __name__ == "__main__":
    app()
