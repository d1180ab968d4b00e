"""Real Danish noise, what proofreading makes of it, and samples of the policies' copies to read."""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

from finpuds import formats
from finpuds.augment import Tokens, load_policy
from finpuds.lexicon import load_proofreader
from finpuds.tasks.docs import pieces

WEB = {"chat": "arto", "tweets": "twitter"}
SAMPLED = {
    "ner": ("da", ["dane/test.jsonl"]),
    "sentiment": ("da", ["twitter_sent/test.jsonl", "europarl/test.jsonl"]),
    "light": ("en", ["noisy_categories/weather.csv"]),
}
REWRITINGS = {"ae and a": ("ae", "a"), "ae and aa": ("ae", "aa"), "dropped": ("", "")}  # for æ and å


def spellings(data: Path, name: str) -> list[list[list[str]]]:
    """Return each sentence's words, as typed and as they should be spelt."""
    blocks = (data / "danplus_web" / f"{name}_dev.spelling.tsv").read_text("utf-8").strip().split("\n\n")
    return [[line.split("\t")[:2] for line in block.splitlines() if "\t" in line] for block in blocks]


def count_noise(data: Path) -> None:
    """Count the kinds of noise in every other sentence, the half that the policies' rates come from."""
    for title, name in WEB.items():
        counts: Counter[str] = Counter()
        for sentence in spellings(data, name)[::2]:
            kinds = {"sentences", *["sentences that begin in lower case"] * sentence[0][0][0].islower()}
            for typed, meant in ((a.lower(), b.lower()) for a, b in sentence if b.isalpha()):
                counts["words"] += 1
                if re.search("[æå]", meant):
                    kinds.add("sentences with æ or å")
                    for kind, (ae, aa) in REWRITINGS.items():
                        rewritten = meant.replace("æ", ae).replace("å", aa)
                        if re.sub("oe|[oø]", "", rewritten) == re.sub("oe|[oø]", "", typed):
                            kinds.add(f"sentences with æ and å as: {kind}")
                            break
                elif typed != meant and "ø" not in meant:
                    counts["clipped words" if meant.startswith(typed) else "other misspelt words"] += 1
            counts.update(kinds)
        print(title, dict(sorted(counts.items())))


def proofread(data: Path) -> None:
    proofreader = load_proofreader("da")
    for title, name in WEB.items():
        counts: Counter[str] = Counter()
        for sentence in spellings(data, name):
            for (typed, meant), new in zip(
                sentence, proofreader.words([a for a, _ in sentence]), strict=True
            ):
                if typed.lower() != meant.lower():
                    counts.update(["misspelt", *["mended"] * (new.lower() == meant.lower())])
                elif new.lower() != meant.lower():
                    counts["right words changed"] += 1
        print(title, dict(counts))


def print_sample(data: Path, policy: str, size: int) -> None:
    """Print one copy each of `size` random texts, and `size` of the sentences that the policy adds."""
    lang, files = SAMPLED[policy]
    nlp, augmenter, rng = formats.blank(lang), load_policy(policy), random.Random(0)
    read = (doc for file in files for doc in formats.read(data / file, nlp))
    docs = [piece for doc in read for piece in ([doc] if doc.cats else pieces(doc, 1))]
    augmenter.prepare(nlp, docs)
    copies, added = [], []
    for doc in docs:
        _, *variants = augmenter.variants(Tokens.from_doc(nlp, doc), augmenter.rng)
        copies += [variant.text for variant in variants if not variant.source.is_added][:1]
        added += [variant.text for variant in variants if variant.source.is_added]
    for title, texts in {"Copies": copies, "Added sentences": added}.items():
        print(title)
        for number, text in enumerate(rng.sample(texts, min(size, len(texts))), 1):
            print(number, " ".join(text.split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["rates", "proofreading", *SAMPLED])
    parser.add_argument("--data", type=Path, default=Path("assets"))
    parser.add_argument("--size", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.what in SAMPLED:
        print_sample(arguments.data, arguments.what, arguments.size)
    else:
        {"rates": count_noise, "proofreading": proofread}[arguments.what](arguments.data)


if __name__ == "__main__":
    main()
