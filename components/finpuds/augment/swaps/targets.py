"""The words of a text that could be swapped, and what is known about them."""

import logging
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from finpuds import lexicon
from finpuds.augment.engine.original import Original
from finpuds.augment.engine.tagging import Tags, get_tagger
from finpuds.lexicon.meaning import Meaning
from finpuds.lexicon.neighbours import WordVectors
from finpuds.lexicon.wordlists import word_lists

_BEFORE_A_FREE_NOUN = ("DET", "ADJ", "PRON", "NUM", "CCONJ")


class Target(NamedTuple):
    """A word that may be swapped. `form` and `lemma` are lower-case, except in a proper noun."""

    source: Original
    i: int
    form: str
    lemma: str
    pos: str
    morph: str


class Resources:
    """What is known about the words of a language, given the pipeline that tags it."""

    def __init__(self, lang: str, tagger: str | None) -> None:
        self.lang = lang
        self.pipeline = tagger or lexicon.default_pipeline(lang)
        self.tag = get_tagger(lang, tagger)
        has_vectors = lexicon.load_pipeline(self.pipeline).vocab.vectors.size
        self.vectors: WordVectors | None = lexicon.load_vectors(self.pipeline) if has_vectors else None
        self.lists = word_lists(lang)
        self.inflector = lexicon.load_inflector(lang)
        self.meaning = Meaning(lang, self.vectors)
        if not self.lists.exist:
            logging.getLogger("finpuds").warning(
                'there are no lists of negations, polarity or groups for "%s", so swaps cannot spare them',
                lang,
            )

    def without_shouting(self, words: Sequence[str]) -> list[str]:
        """Put words that are written in capitals in lower case, since taggers take them for names."""
        shortest = 1 if " ".join(words).isupper() else 4  # short ones are mostly abbreviations
        return [
            word.lower()
            if word.isupper() and len(word) >= shortest and word.lower() in self.inflector.lemmas
            else word
            for word in words
        ]

    def read(self, sources: Sequence[Original]) -> list[Tags]:
        """Return the tags of each text: the Doc's own where it has them, and else the tagger's."""
        untagged = [source for source in sources if not all(map(source.has_tags, range(3)))]
        tagged = dict(
            zip(
                untagged,
                self.tag((self.without_shouting(each.words), each.spaces) for each in untagged),
                strict=True,
            )
        )
        return [
            Tags(*(source.tags(n, None) if source.has_tags(n) else tagged[source][n] for n in range(3)))
            for source in sources
        ]


load_resources = cache(Resources)


def is_attached(source: Original, i: int) -> bool:
    """Say whether a word is part of something longer that the tokenizer split: "og/eller", "EU-lande"."""
    joiners = ("-", "/", "'", "’", "_")
    words, spaces = source.words, source.spaces
    after = not spaces[i] and i + 1 < len(words) and words[i + 1] in joiners
    return after or (i > 0 and not spaces[i - 1] and words[i - 1] in joiners)


def is_name(lang: str, words: Sequence[str], i: int) -> bool:
    """Say whether a capital inside a sentence marks a name that has no annotation: "Rådet"."""
    word = words[i]
    if word.islower() or word.isupper():
        return False
    inside = i > 0 and (words[i - 1][-1].isalnum() or words[i - 1] == ",")
    return not word.istitle() or (inside and lang not in ("de", "lb"))


def is_bound(resources: Resources, target: Target, tags: Sequence[str]) -> bool:
    """Say whether the word is part of a set phrase or governs a preposition, as in "tage højde for"."""
    words, governed = target.source.words, resources.lists.governed
    around = [word.lower() for word in words[max(target.i - 1, 0) : target.i + 2]]
    if not resources.lists.phrases.isdisjoint(pairwise(around)):
        return True
    following = [(words[i].lower(), tags[i]) for i in range(target.i + 1, min(target.i + 5, len(words)))]
    if target.pos == "VERB":  # a subject, an object or an adverb may come between
        following = [(word, tag) for word, tag in following if word in governed or tag not in ("PRON", "ADV")]
    following = [(word, tag) for word, tag in following if word != ","]
    if target.pos == "VERB" and following and following[0][1] == "ADP":
        return True
    if target.pos != "ADV" and following and following[0][0] in governed:
        return target.pos != "NOUN" or "Definite=Def" not in target.morph
    is_bare = target.pos == "NOUN" and "Definite=Ind" in target.morph and "Number=Sing" in target.morph
    if is_bare and target.i + 1 < len(words) and tags[target.i + 1] in ("PROPN", "NUM"):  # "artikel 5"
        return True
    if not is_bare or not target.i:
        return False
    is_owned = tags[target.i - 1] in ("NOUN", "PROPN") and words[target.i - 1].endswith("s")
    return not (is_owned or words[target.i - 1] == "," or tags[target.i - 1] in _BEFORE_A_FREE_NOUN)
