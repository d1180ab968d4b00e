"""`finpuds check` on real data, how well near-duplicates are grouped, and its speed beside cleanlab's Datalab."""

import json
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from measuring import measure
from spacy.tokens import Doc

from finpuds import api, formats
from finpuds.augment import augment_docs, load_policy
from finpuds.checks.duplicates import near_duplicate_docs, near_duplicate_groups, text_key
from finpuds.tasks import TASKS

ASSETS = Path("assets")
# The language, the data, and its test file.
DATASETS = {
    "TwitterSent": ("da", "twitter_sent/train.jsonl", "twitter_sent/test.jsonl"),
    "Europarl": ("da", "europarl/train.jsonl", "europarl/test.jsonl"),
    "DaNE": ("da", "dane/train.jsonl", "dane/test.jsonl"),
    "CoNLL-2003": ("en", "conll2003/train.txt", "conll2003/test.txt"),
    "AG News": ("en", "noisy_categories/agnews.csv", None),
    "Weather": ("en", "noisy_categories/weather.csv", None),
    "YouTube": ("en", "noisy_categories/youtube.csv", None),
}
PLANTED = 0.01  # the share of the generated texts that are copies

app = typer.Typer()


def units_of(name: str) -> list[Doc]:
    lang, path, _ = DATASETS[name]
    dataset = formats.read(ASSETS / path, formats.blank(lang))
    return [piece for doc in dataset for piece in TASKS[dataset.task]().pieces(doc, 1)]


@app.command()
def findings(places: int = 0) -> None:
    """Print what is found in each dataset, with that many places of each finding."""
    for name, (lang, path, test) in DATASETS.items():
        result = api.check(ASSETS / path, lang=lang, test=test and ASSETS / test)
        print(f"{name}: {result.size:,} {result.unit}")
        for finding in result.findings:
            print(f"  {finding.kind}: {finding.count:,}{' (serious)' if finding.serious else ''}")
            for place in random.Random(0).sample(finding.places, min(places, finding.count)):
                print(f"    {place}")


@app.command()
def groups() -> None:
    """Print how large the groups get."""
    for name in DATASETS:
        docs = units_of(name)
        table = pd.DataFrame(
            {"group": near_duplicate_docs(docs), "key": [text_key(doc.text) for doc in docs]}
        )
        versions = table.groupby("group").key.transform("nunique")
        print(
            f"{name}: {np.mean(versions > 1):.1%} of {len(docs):,} are grouped with another text; "
            f"the largest group has {table.group.value_counts().max()}"
        )


@app.command()
def copies() -> None:
    """Print how many unmarked copies join their original. The policies' new sentences are no copies."""
    policies: list[tuple[str, str, dict[str, int]]] = [
        ("TwitterSent", "sentiment", {"vars.opinions": 0, "vars.negation": 0}),
        ("Europarl", "light", {}),
        ("DaNE", "ner", {"vars.sentences": 0}),
    ]
    for name, policy, overrides in policies:
        docs, nlp = units_of(name)[:1000], formats.blank("da")
        augmenter = load_policy(policy, overrides=overrides)
        augmenter.prepare(nlp, docs)
        copies = [
            (number, copy)
            for number, doc in enumerate(docs)
            for copy in augment_docs([doc], nlp, augmenter)
            if copy.text != doc.text
        ]
        everything, originals = [*docs, *(copy for _, copy in copies)], [number for number, _ in copies]
        for doc in everything:
            doc.user_data.clear()
        both = near_duplicate_groups([doc.text for doc in everything]), near_duplicate_docs(everything)
        by_text, by_doc = (np.mean(own[len(docs) :] == own[originals]) for own in both)
        print(f"{name}, {policy}: of {len(copies):,} copies {by_text:.1%} as texts, {by_doc:.1%} as Docs")


def generated(size: int) -> pd.DataFrame:
    """Return news-like texts from a chain of AG News's word pairs. The last are retweets or mistyped copies."""
    draw, following = random.Random(0), dict[str, list[str]]()
    words = " ".join(pd.read_csv(ASSETS / DATASETS["AG News"][1]).text).split()
    for word, after in zip(words, words[1:] + words[:1], strict=True):
        following.setdefault(word, []).append(after)
    copies, texts = round(PLANTED * size), []
    for _ in range(size - copies):
        chain = [draw.choice(words)]
        for _ in range(draw.randint(10, 40)):
            chain.append(draw.choice(following[chain[-1]]))
        texts.append(" ".join(chain))
    for number, text in enumerate(texts[:copies]):
        texts.append(f"RT @bo: {text}!" if number % 2 else "".join(c for c in text if draw.random() > 0.03))
    labels = draw.choices("abcd", k=size - copies)
    return pd.DataFrame({"text": texts, "label": labels + labels[:copies]})


@app.command()
def speed(size: int = 100_000, datalab: bool = True) -> None:
    """Time the command, start-up included. Datalab is timed in this process, and needs `cleanlab[datalab]`."""
    data, copies = generated(size), round(PLANTED * size)

    def report(name: str, cost: str, flagged: set[int]) -> None:
        planted = {*range(copies), *range(size - copies, size)}
        found = np.mean([row in flagged for row in range(size - copies, size)])
        print(f"{name}: {cost}; finds {found:.1%} of the copies, and {len(flagged - planted):,} other texts")

    with tempfile.TemporaryDirectory() as folder:
        data.to_csv(path := Path(folder, "data.csv"), index=False)
        cost = measure("check", path, "--lang", "en", "--json", out := Path(folder, "check.json"))
        repeats = [own for own in json.loads(out.read_bytes())["findings"] if "duplicates" in own["kind"]]
    report("finpuds check", cost, {place["line"] - 2 for own in repeats for place in own["places"]})
    if not datalab:
        return
    from cleanlab import Datalab
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    began = (
        time.process_time()
    )  # Datalab needs vectors. These are far cheaper than its tutorial's embeddings.
    features = TruncatedSVD(128, random_state=0).fit_transform(
        TfidfVectorizer(dtype=np.float32).fit_transform(data.text)
    )
    embedded = time.process_time()
    lab = Datalab(data, label_name="label", verbosity=0)
    lab.find_issues(features=features, issue_types={"near_duplicate": {}, "class_imbalance": {}})
    cost = f"{time.process_time() - embedded:.0f} CPU s, after {embedded - began:.0f} for the vectors"
    report(
        "Datalab",
        cost,
        set(np.flatnonzero(lab.get_issues("near_duplicate").is_near_duplicate_issue).tolist()),
    )


if __name__ == "__main__":
    app()
