"""Time the augmenters beside augmenty, nlpaug and textnoisr, and print Markdown tables.

Each of our levels is first scaled until it changes as many words as the peer does at its level.
The peers are needed only here: pip install --no-deps augmenty nlpaug gdown textnoisr
"""

import argparse
import gc
import random
import time
from collections.abc import Callable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment import Augmenter, augment_docs, augment_texts, load_policy
from finpuds.formats import read

Ours = Callable[[float], Augmenter]

HEADER = "| Augmenter | Words changed, ours / peer | Ours, {}/s | {} | Ratio |\n|---|---|---|---|---|"
CHAIN = "chain of four"
NAMES = {"PER": ["Anne Berg", "Bo"], "LOC": ["Odense", "New York"], "ORG": ["Nordlys", "Acme Bank"]}
COMMON = ["the", "of", "in", "to", "and", "og", "i", "at", "er", "en"]
TABLE = {form: ["x" + word] for word in COMMON for form in (word, word.title(), word.upper())}
LETTERS = {"a": ["aa"], "o": ["oe"]}
FILLERS = ["well", "so", "then"]


def ours(name: str, **settings: Any) -> Ours:
    return lambda level: spacy.registry.augmenters.get(f"finpuds.{name}.v1")(level=level, **settings)


def augmenty_pairs(lang: str) -> dict[str, tuple[Ours, Any]]:
    import augmenty

    def peer(name: str, level: float = 0.1, **settings: Any) -> Any:
        return augmenty.load(f"{name}_v1", level=level, **settings)

    def whole_text(name: str, **settings: Any) -> Ours:
        return lambda level: ours("sometimes", augmenter=ours(name, **settings)(1.0))(level)

    keyboard = f"{lang}_qwerty_v1"
    split_names = {label: [name.split() for name in names] for label, names in NAMES.items()}
    initials = {
        "reordering": [None],
        "formatter": [lambda token: token.text[0] + ".", None],
        "ent_types": ["PER"],
    }
    pairs = {
        "char_replace": (ours("char_replace"), peer("char_replace_random", 0.02, keyboard=keyboard)),
        "keyboard": (ours("keyboard"), peer("keystroke_error", 0.02, keyboard=keyboard)),
        "char_swap": (ours("char_swap"), peer("char_swap", 0.02)),
        "char_table": (ours("char_table", table=LETTERS), peer("char_replace", replace=LETTERS)),
        "case, random": (ours("case", style="random"), peer("random_casing", 0.04)),
        "case, title": (ours("case", style="title"), peer("random_starting_case")),
        "case, upper": (whole_text("case", style="upper"), peer("upper_case", 0.5)),
        "word_split": (ours("word_split"), peer("spacing_insertion", 0.02)),
        "word_join": (ours("word_join"), peer("remove_spacing", 0.05)),
        "spaced_letters": (ours("spaced_letters"), peer("letter_spacing_augmenter")),
        "word_swap": (ours("word_swap"), peer("token_swap")),
        "word_duplicate": (ours("word_duplicate"), peer("duplicate_token")),
        "word_insert": (ours("word_insert", words=FILLERS), peer("token_insert_random", insert=FILLERS)),
        "word_replace": (ours("word_replace", table=TABLE), peer("token_dict_replace", 0.5, replace=TABLE)),
        "entity_replace": (
            ours("entity_replace", names=NAMES),
            peer("ents_replace", 0.5, ent_dict=split_names),
        ),
        "name_format": (ours("name_format", formats=["initials"]), peer("ents_format", 0.5, **initials)),
    }
    steps = ["keyboard", "char_swap", "word_swap", "word_duplicate"]
    shares = [0.2, 0.2, 1.0, 1.0]  # of the level; a word has about five letters

    def chain(level: float) -> Augmenter:
        parts = [pairs[step][0](level * share) for step, share in zip(steps, shares, strict=True)]
        return spacy.registry.augmenters.get("finpuds.chain.v1")(parts, keep_original=False)

    def peer_chain(level: float) -> Any:
        typos = [peer("keystroke_error", level / 5, keyboard=keyboard), peer("char_swap", level / 5)]
        return augmenty.combine([*typos, peer("token_swap", level), peer("duplicate_token", level)])

    levels = {"light": 0.025, "medium": 0.055, "heavy": 0.1}
    return pairs | {f"{CHAIN}, {name}": (chain, peer_chain(level)) for name, level in levels.items()}


def string_peers() -> dict[str, dict[str, Callable[[str], str]]]:
    from nlpaug.augmenter.char import KeyboardAug, RandomCharAug
    from nlpaug.augmenter.word import RandomWordAug, SplitAug
    from textnoisr.noise import CharNoiseAugmenter

    def nlpaug(augmenter: Any) -> Callable[[str], str]:
        return lambda text: augmenter.augment(text)[0]

    # With its own tokenizer nlpaug respaces all punctuation, which would count as change, and is slower.
    spacing = {"tokenizer": str.split, "reverse_tokenizer": " ".join}
    letters = {"aug_word_p": 0.1, "aug_word_max": None, "aug_char_max": 1, **spacing}
    words = {"aug_p": 0.1, "aug_max": None, **spacing}
    actions = {
        "char_delete": "delete",
        "char_insert": "insert",
        "char_replace": "substitute",
        "char_swap": "swap",
    }
    peers = {
        name: {
            "nlpaug": nlpaug(RandomCharAug(action, **letters)),
            "textnoisr": CharNoiseAugmenter(0.02, (action,), seed=0).add_noise,
        }
        for name, action in actions.items()
    }
    return peers | {
        "keyboard": {"nlpaug": nlpaug(KeyboardAug(**letters))},
        "word_delete": {"nlpaug": nlpaug(RandomWordAug("delete", **words))},
        "word_swap": {"nlpaug": nlpaug(RandomWordAug("swap", **words))},
        "word_split": {"nlpaug": nlpaug(SplitAug(**words))},
    }


def seconds(jobs: Sequence[Callable[[], Iterable[object]]], repeats: int) -> list[float]:
    """Return each job's best CPU time, running them in turn so that they meet the same load."""
    best = [float("inf")] * len(jobs)
    for _ in range(repeats):
        for n, job in enumerate(jobs):
            start = time.process_time()
            for _ in job():
                pass
            best[n] = min(best[n], time.process_time() - start)
    return best


def change_rate(texts: Sequence[str], change: Callable[[int], str]) -> float:
    """Return the share of the words that were changed, moved, added or removed."""
    changed = 0
    for n, text in enumerate(texts):
        matcher = SequenceMatcher(None, text.split(), change(n).split(), autojunk=False)
        changed += sum(max(b - a, d - c) for kind, a, b, c, d in matcher.get_opcodes() if kind != "equal")
    return changed / sum(len(text.split()) for text in texts)


def calibrate(make: Ours, target: float, rate: Callable[[Augmenter], float]) -> tuple[float, float]:
    """Return the level at which we change the share `target` of the words, and the share that came out."""
    level = 0.1
    for _ in range(3):
        level = min(level * target / max(rate(make(level)), 1e-3), 1.0)
    return level, rate(make(level))


def row(name: str, got: float, target: float, mine: str, theirs: str, ratio: float) -> str:
    return f"| {name} | {got:.1%} / {target:.1%} | {mine} | {theirs} | {ratio:.1f} |"


def take(docs: Iterable[Doc], words: int) -> list[Doc]:
    taken, total = [], 0
    for doc in docs:
        if (total := total + len(doc)) > words:
            break
        taken.append(doc)
    return taken


def run_examples(augmenter: Any, nlp: Language, examples: Sequence[Example]) -> Iterable[Example]:
    return (copy for example in examples for copy in augmenter(nlp, example))


def compare_examples(title: str, nlp: Language, docs: list[Doc], repeats: int) -> None:
    examples = [
        Example(Doc(nlp.vocab, [t.text for t in doc], [bool(t.whitespace_) for t in doc]), doc)
        for doc in docs
    ]
    words = sum(map(len, docs))
    texts = [doc.text for doc in docs]

    def rate(augmenter: Any) -> float:
        return change_rate(texts, lambda n: next(iter(augmenter(nlp, examples[n]))).reference.text)

    print(f"\n{title}: {len(docs):,} Docs, {words:,} tokens\n")
    print(HEADER.format("tokens", "augmenty"))
    ratios = []
    for name, (make, peer) in augmenty_pairs(str(nlp.lang)).items():
        target = rate(peer)
        if not target:
            continue  # these Docs have no entities
        level, got = calibrate(make, target, rate)
        mine, theirs = seconds(
            [partial(run_examples, each, nlp, examples) for each in (make(level), peer)], repeats
        )
        print(row(name, got, target, f"{words / mine:,.0f}", f"{words / theirs:,.0f}", theirs / mine))
        ratios += [theirs / mine] * (CHAIN not in name)
    print(f"\nWithout the chains: geometric mean {geometric_mean(ratios):.1f}, lowest {min(ratios):.1f}")


def compare_strings(title: str, nlp: Language, texts: list[str], repeats: int) -> None:
    words = sum(len(text.split()) for text in texts)

    def rate(augmenter: Augmenter) -> float:
        return change_rate(texts, lambda n: list(augment_texts([texts[n]], nlp, augmenter))[-1])

    print(f"\n{title}: {len(texts):,} strings, {words:,} words\n")
    print(HEADER.format("words", "Faster peer"))
    for name, peers in string_peers().items():
        jobs = {peer: partial(map, function, texts) for peer, function in peers.items()}
        _, peer = min(zip(seconds(list(jobs.values()), 1), jobs, strict=True))
        target = change_rate(texts, list(jobs[peer]()).__getitem__)
        level, got = calibrate(ours(name), target, rate)
        mine, theirs = seconds([partial(augment_texts, texts, nlp, ours(name)(level)), jobs[peer]], repeats)
        print(
            row(name, got, target, f"{words / mine:,.0f}", f"{words / theirs:,.0f} ({peer})", theirs / mine)
        )


def time_danlp(data: Path) -> None:
    nlp = spacy.blank("da")
    docs = list(read(data / "twitter_sent/train.jsonl", nlp))
    start = time.process_time()
    augmenter = load_policy("danlp", overrides={"vars.synonyms": str(data / "dannet")})
    list(augment_docs([nlp("Det er en god bil, som kører hurtigt.")], nlp, augmenter))
    loaded = time.process_time()
    copies = sum(1 for _ in augment_docs(docs, nlp, augmenter)) - len(docs)
    took = time.process_time() - loaded
    print(f"\ndanlp: {copies:,} distinct copies of {len(docs):,} tweets in {took:.1f} s")
    print(f"Loading took {loaded - start:.1f} s before that")


def main() -> None:
    parts = ["sentences", "documents", "parsed", "strings", "danlp"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("assets"))
    parser.add_argument("--words", type=int, default=12_000, help="tokens in each sample")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    random.seed(0)  # the peers draw on it
    english, danish = spacy.blank("en"), spacy.blank("da")
    documents = take(read(options.data / "conll2003/valid.txt", english), options.words)
    sentences = [sentence.as_doc() for doc in documents for sentence in doc.sents]
    gc.freeze()  # else the collector's passes over the loaded modules land on whoever happens to be running
    if "sentences" in options.only:
        compare_examples("CoNLL-2003 sentences", english, sentences, options.repeats)
    if "documents" in options.only:
        compare_examples("CoNLL-2003 documents", english, documents, options.repeats)
    if "parsed" in options.only:
        parsed = read(options.data / "ud_danish/da_ddt-ud-dev.conllu", danish)
        sample = take((sentence.as_doc() for doc in parsed for sentence in doc.sents), options.words)
        compare_examples("Danish sentences with tags and parses", danish, sample, options.repeats)
    if "strings" in options.only:
        compare_strings("CoNLL-2003 sentences", english, [doc.text for doc in sentences], options.repeats)
        compare_strings("CoNLL-2003 documents", english, [doc.text for doc in documents], options.repeats)
    if "danlp" in options.only:
        time_danlp(options.data)


if __name__ == "__main__":
    main()
