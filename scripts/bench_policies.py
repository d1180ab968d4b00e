"""Measure the policies in stock spaCy configs, against no augmenter and against augmenty, in Markdown.

Each training is saved, so a stopped run resumes. The peer is needed only here: pip install --no-deps augmenty
"""

import argparse
import json
import random
import shutil
import statistics
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from stock_training import Setting, read_conll, stock_config, train_stock, write_splits

from finpuds.augment import RandomStream, negation_docs
from finpuds.augment.entities.gazetteers import ORGANISATION, PLACE, gazetteer_of
from finpuds.augment.entities.people import people_of

NER, SENTIMENT = ("none", "ner", "augmenty"), ("none", "sentiment", "danlp", "augmenty")
GRID = {
    "dane-500": (Setting("dane", 500), NER),
    "dane-500-vectors": (Setting("dane", 500, vectors=True), NER),
    "conll-500": (Setting("conll2003", 500, updates=1600), NER),
    "conll-500-vectors": (Setting("conll2003", 500, vectors=True, updates=1600), NER),
    "dane-700-danish-labels": (Setting("dane", 700, updates=2400, danish_labels=True), NER[:2]),
    "dane": (Setting("dane", updates=2400), NER[:2]),
    "conll": (Setting("conll2003", updates=2400), NER[:2]),
    "twitter": (Setting("twitter_sent", updates=3200), SENTIMENT),
    "europarl": (Setting("europarl", updates=3200), SENTIMENT),
    "twitter-accuracy": (
        Setting("twitter_sent", vectors=True, optimize="accuracy", updates=1200),
        SENTIMENT[:3],
    ),
    "europarl-accuracy": (
        Setting("europarl", vectors=True, optimize="accuracy", updates=1200),
        SENTIMENT[:3],
    ),
}
STRESS: dict[str, tuple[str, dict[str, Any]]] = {
    "lower case": ("finpuds.case.v1", {"level": 1.0}),
    "phone case": ("finpuds.case.v1", {"level": 1.0, "style": "sentence"}),
    "5% typos": ("finpuds.keyboard.v1", {"level": 0.05, "negations": True}),
}
STRESSED_TEXTS = 600
POLARITIES = {"positive": "positiv", "negative": "negativ", "neutral": "neutral"}


@spacy.registry.augmenters("augmenty.recipe.v1")
def augmenty_recipe(lang: str, names: bool) -> Callable:
    """The nearest that augmenty comes to the policies: our name lists, and as many copies with light noise."""
    import augmenty

    noise = [
        augmenty.load("keystroke_error_v1", level=0.006, keyboard=f"{lang}_qwerty_v1"),
        augmenty.load("spacy.lower_case.v1", level=0.5),
    ]
    if lang == "da":
        noise.append(augmenty.set_doc_level(augmenty.load("da_æøå_replace_v1", level=1.0), 0.4))
    recipe = augmenty.combine(noise)
    if names:
        rng, gazetteer = RandomStream(0), gazetteer_of(lang)
        lists = {
            "PER": [people_of(lang).any_name(0.3, rng) for _ in range(5000)],
            "LOC": [
                name for group in gazetteer.groups.values() if group.kind == PLACE for name in group.names
            ],
            "ORG": [
                name
                for group in gazetteer.groups.values()
                if group.kind == ORGANISATION
                for name in group.names
            ],
        }
        words = {label: [name.split() for name in listed] for label, listed in lists.items()}
        replace = augmenty.load("ents_replace_v1", level=0.6, ent_dict=words, resolve_dependencies=False)
        recipe = augmenty.repeat(augmenty.combine([replace, augmenty.set_doc_level(recipe, 0.05)]), 4)
    with_original: Callable = augmenty.yield_original(recipe)
    return with_original


def augmenter_block(arm: str, setting: Setting, seed: int, data: Path) -> dict[str, Any] | None:
    if arm == "augmenty":
        return {
            "@augmenters": "augmenty.recipe.v1",
            "lang": setting.lang,
            "names": setting.component == "ner",
        }
    variables = {"synonyms": str(data / "dannet")} if arm == "danlp" else {}
    return (
        None
        if arm == "none"
        else {"@augmenters": "finpuds.policy.v1", "name": arm, "seed": seed, "vars": variables}
    )


def score(nlp: Language, docs: Sequence[Doc], *, without: str = "") -> float:
    """Return entity F1 on the given tokens, ignoring the label `without`, or else macro-F1."""
    inputs = (
        Doc(nlp.vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])
        for doc in docs
    )
    examples = [Example(predicted, doc) for predicted, doc in zip(nlp.pipe(inputs), docs, strict=True)]
    for example in examples:
        example.predicted.ents = tuple(ent for ent in example.predicted.ents if ent.label_ != without)
    scores = nlp.get_pipe(nlp.pipe_names[-1]).score(examples)  # type: ignore[attr-defined]
    return 100 * float(scores.get("ents_f") or scores.get("cats_macro_f") or 0)


def evaluate(nlp: Language, setting: Setting, folder: Path, data: Path) -> dict[str, float]:
    test = list(DocBin().from_disk(folder / "test.spacy").get_docs(nlp.vocab))
    scores = {"test": score(nlp, test)}
    if setting.corpus == "dane" and not setting.danish_labels:
        for name, file in {"tweets": "twitter", "chat": "arto"}.items():
            web = read_conll(data / "danplus_web" / f"{file}_dev.conll")
            scores[name] = score(nlp, web, without="MISC")
            scores[f"{name}, unseen half"] = score(nlp, web[1::2], without="MISC")
    some = random.Random(1).sample(test, min(len(test), STRESSED_TEXTS))
    for name, (augmenter, settings) in STRESS.items():
        noise = spacy.registry.augmenters.get(augmenter)(seed=1, **settings)
        scores[name] = score(nlp, [next(noise(nlp, Example(doc, doc))).reference for doc in some])
    if setting.component == "textcat":
        sentences = negation_docs(nlp, "test", labels=POLARITIES)
        predicted = nlp.pipe(doc.text for doc in sentences)
        right = [
            doc.cats[max(new.cats, key=new.cats.__getitem__)]
            for doc, new in zip(sentences, predicted, strict=True)
        ]
        scores["negation"] = 100 * statistics.mean(right)
    return scores


def run(name: str, arm: str, seed: int, data: Path, out: Path) -> None:
    setting, folder = GRID[name][0], out / name
    result = folder / arm / str(seed)
    if not (folder / "test.spacy").exists():
        write_splits(setting, data, folder)
    if not (result / "log.txt").exists():
        train_stock(stock_config(setting, folder, augmenter_block(arm, setting, seed, data), seed), result)
        shutil.rmtree(result / "model-last")
    if not (result / "scores.json").exists():
        scores = evaluate(spacy.load(result / "model-best"), setting, folder, data)
        (result / "scores.json").write_text(json.dumps(scores))
        print(name, arm, seed, {test: round(value, 1) for test, value in scores.items()}, flush=True)


def print_table(name: str, out: Path) -> None:
    """Print the mean over the seeds, the gain over no augmenter, and each seed's score on the test set."""
    found = {arm: sorted((out / name / arm).glob("*/scores.json")) for arm in GRID[name][1]}
    runs = {arm: [json.loads(path.read_text()) for path in paths] for arm, paths in found.items() if paths}
    if "none" not in runs:
        return
    tests = list(runs["none"][0])
    means = {arm: [statistics.mean(run[test] for run in own) for test in tests] for arm, own in runs.items()}
    print(f"\n| {name} | {' | '.join(tests)} | test, by seed |\n{'|---' * (len(tests) + 2)}|")
    for arm, own in means.items():
        gains = [
            "" if arm == "none" else f" ({mean - base:+.1f})"
            for mean, base in zip(own, means["none"], strict=True)
        ]
        cells = [f"{mean:.1f}{gain}" for mean, gain in zip(own, gains, strict=True)]
        print(
            f"| {arm} | {' | '.join(cells)} | {', '.join(format(run['test'], '.1f') for run in runs[arm])} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", help="a setting, or SETTING:ARM; by default all")
    parser.add_argument("--data", type=Path, default=Path("assets"))
    parser.add_argument("--out", type=Path, default=Path("output/bench_policies"))
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    for cell in arguments.cells or GRID:
        name, _, arm = cell.partition(":")
        for each in [arm] if arm else GRID[name][1]:
            for seed in range(arguments.seeds):
                run(name, each, seed, arguments.data.resolve(), arguments.out.resolve())
    for name in GRID:
        print_table(name, arguments.out)


if __name__ == "__main__":
    main()
