"""How many words proofreading mends and spoils, and how fast, on the sentiment training sets."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import spacy

from finpuds import formats
from finpuds.experiment.stress import stressed, stresses
from finpuds.lexicon import proofread_text


def unchanged(originals: Sequence[str], texts: Sequence[str]) -> float:
    pairs = zip(" ".join(originals).split(), " ".join(texts).split(), strict=True)
    return fmean(original == word for original, word in pairs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("assets"))
    data, nlp = parser.parse_args().data, spacy.blank("da")
    proofread_text("", "da")  # loads the lists
    for corpus in ("twitter_sent", "europarl"):
        docs = list(formats.read(data / corpus / "train.jsonl", nlp))
        versions = {"clean": docs} | {
            name: stressed(docs, nlp, stress.make()) or docs
            for name, stress in stresses("categories", ["typos", "aeoeaa"]).items()
            if stress.make
        }
        originals = [doc.text for doc in docs]
        for name, version in versions.items():
            typed, began = [doc.text for doc in version], time.process_time()
            mended = [proofread_text(text, "da") for text in typed]
            rate = len(" ".join(typed).split()) / (time.process_time() - began)
            before, after = unchanged(originals, typed), unchanged(originals, mended)
            print(f"{corpus}, {name}: {before:.1%} to {after:.1%} of the words; {rate:,.0f} words a second")


if __name__ == "__main__":
    main()
