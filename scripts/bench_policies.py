"""Compare the shipped policies with no augmentation, the tutorial's recipe and augmenty's, in Markdown.

Each setting is one `finpuds compare`, so a stopped run resumes.
The peer is needed only here: pip install --no-deps augmenty
"""

import argparse
import os
import random
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc
from thinc.api import Config

from finpuds import api, formats
from finpuds.experiment.results import Comparison, cells
from finpuds.tasks.docs import pieces

DANE_DEV = 564  # the last sentences of train.jsonl
SMALL = 500
MPNET = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
AUGMENTY = {"augmenty-noise": 0.0, "augmenty-names": 0.3}  # the chance that an entity is replaced
NER_STRESS, TEXT_STRESS = ("lowercase", "typos", "ocr"), ("typos", "ocr", "negation")


@dataclass(frozen=True)
class Setting:
    corpus: str
    policies: Sequence[str]
    stress: Sequence[str]
    config: str | None = None
    sentences: int | None = None
    encoder: str | None = None


SETTINGS = {
    "dane-500": Setting("dane", ["ner", *AUGMENTY], ["none"], "cnn", SMALL),
    "conll-500": Setting("conll2003", ["ner", *AUGMENTY], ["none"], "cnn", SMALL),
    "dane-cnn": Setting("dane", ["ner"], NER_STRESS, "cnn"),
    "dane-frozen": Setting("dane", ["ner"], NER_STRESS),
    "twitter": Setting("twitter_sent", ["sentiment"], TEXT_STRESS),
    "europarl": Setting("europarl", ["sentiment"], TEXT_STRESS),
    "twitter-danlp": Setting("twitter_sent", ["danlp"], TEXT_STRESS),
    "europarl-danlp": Setting("europarl", ["danlp"], TEXT_STRESS),
    "twitter-mpnet": Setting("twitter_sent", ["sentiment"], ["typos", "negation"], encoder=MPNET),
    "europarl-mpnet": Setting("europarl", ["sentiment"], ["typos", "negation"], encoder=MPNET),
}


@spacy.registry.augmenters("augmenty.recipe.v1")
def augmenty_recipe(train: str, lang: str, names: float) -> Callable:
    """The original and one copy, with typos and lower case, and perhaps with the corpus's other entities."""
    import augmenty

    steps = []
    if names:
        seen = defaultdict(list)
        for ent in (ent for doc in formats.read(train, spacy.blank(lang)) for ent in doc.ents):
            seen[ent.label_].append([token.text for token in ent])
        steps.append(augmenty.load("ents_replace_v1", level=names, ent_dict=dict(seen)))
    steps += [
        augmenty.load("keystroke_error_v1", level=0.02, keyboard=f"{lang}_qwerty_v1"),
        augmenty.load("char_swap_v1", level=0.02),
        augmenty.load("spacy.lower_case.v1", level=0.3),
    ]
    recipe: Callable = augmenty.yield_original(augmenty.combine(steps))
    return recipe


def entity_files(setting: Setting, data: Path, folder: Path, lang: str) -> tuple[Path, Path, Path]:
    """Return the training, dev and test files. A small setting has a fifth as many dev sentences."""

    def sentences(path: Path) -> list[Doc]:
        return [piece for doc in formats.read(path, spacy.blank(lang)) for piece in pieces(doc, 1)]

    if setting.corpus == "dane":
        both, test = sentences(data / "train.jsonl"), data / "test.jsonl"
        train, dev = both[:-DANE_DEV], both[-DANE_DEV:]
    else:
        train, dev, test = sentences(data / "train.txt"), sentences(data / "valid.txt"), data / "test.txt"
    if setting.sentences:
        train = random.Random(1).sample(train, setting.sentences)
        dev = random.Random(1).sample(dev, setting.sentences // 5)
    formats.write(train, folder / "train.conll")
    formats.write(dev, folder / "dev.conll")
    return folder / "train.conll", folder / "dev.conll", test


def policy_file(name: str, train: Path, lang: str, folder: Path) -> str:
    if name not in AUGMENTY:
        return name
    block = {"@augmenters": "augmenty.recipe.v1", "train": str(train), "lang": lang, "names": AUGMENTY[name]}
    Config({"augmenter": block}).to_disk(path := folder / f"{name}.cfg")
    return str(path)


def run(setting: Setting, data: Path, folder: Path, **options: Any) -> Comparison:
    lang = "en" if setting.corpus == "conll2003" else "da"
    folder.mkdir(parents=True, exist_ok=True)
    if setting.corpus in ("dane", "conll2003"):
        train, options["dev"], test = entity_files(setting, data / setting.corpus, folder, lang)
    else:
        train, test = (data / setting.corpus / f"{part}.jsonl" for part in ("train", "test"))
    return api.compare(
        train,
        test=test,
        lang=lang,
        out=folder / "comparison",
        policies=[policy_file(name, train, lang, folder) for name in setting.policies],
        negation="danlp" in setting.policies,
        stress=setting.stress,
        config=setting.config,
        encoder=setting.encoder,
        code=[__file__],
        **options,
    )


def print_rows(name: str, result: Comparison) -> None:
    print(f"\n{name}: {result.method}\n")
    print(
        "| Test set | Variant | Score | Difference | Interval | Verdict | Won back |",
        "|---" * 7 + "|",
        sep="\n",
    )
    for test in result.tests:
        for variant, own in result.variants.items():
            share = own.tests[test].won_back
            row = [test, variant, *cells(own.tests[test]), "" if share is None else f"{share:z.0%}"]
            print(f"| {' | '.join(row)} |", flush=True)


def time_baselines(data: Path, out: Path) -> None:
    """Time `finpuds train` on one core. These texts must not be in the feature cache yet."""
    for corpus in ("twitter_sent", "europarl"):
        began = time.process_time()
        api.train(data / corpus / "train.jsonl", lang="da", out=out / "baseline", workers=1)
        print(f"{corpus}: the baseline trains in {time.process_time() - began:.0f} CPU seconds", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("assets"))
    parser.add_argument("--out", type=Path, default=Path("output/bench_policies"))
    parser.add_argument("--only", action="append", choices=SETTINGS, help="run this setting, and not all")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    os.environ["FINPUDS_CACHE"] = str(out / "cache")
    if not (out / "cache" / "features").exists():
        time_baselines(arguments.data, out)
    for name in arguments.only or SETTINGS:
        result = run(
            SETTINGS[name], arguments.data, out / name, seeds=arguments.seeds, workers=arguments.workers
        )
        print_rows(name, result)


if __name__ == "__main__":
    main()
