"""Augmenters that put a word of like meaning in place of another, or beside it."""

from collections.abc import Iterable, Iterator, Sequence

import spacy

from finpuds import lexicon
from finpuds.augment.base import Augmenter, Dice, Editor, check_count
from finpuds.augment.edits import Edit, insert, replace
from finpuds.augment.swaps_vetting import Finder, Knowledge, Spot, Vetter
from finpuds.augment.tokens import Tokens
from finpuds.errors import FinpudsError

CONTENT_WORDS = ("NOUN", "VERB", "ADJ", "ADV")
WORDNET_THRESHOLD = 0.55


@spacy.registry.augmenters("finpuds.embedding_swap.v1")
def embedding_swap(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    vectors: str | None = None,
    threshold: float | None = None,
    neighbours: int = 10,
    pos: Sequence[str] = CONTENT_WORDS,
    tagger: str | None = None,
    entities: bool = False,
    negations: bool = False,
    keep_polarity: bool = True,
) -> Augmenter:
    """Swap words for their nearest `neighbours` in `vectors`, by default those of the tagger."""
    check_count("neighbours", neighbours, 1)
    _check_threshold(threshold)

    def find(known: Knowledge, spots: Sequence[Spot]) -> Iterator[Iterable[str]]:
        table = lexicon.load_vectors(vectors or known.pipeline)
        keys = [spot.form if spot.form in table.rows else spot.form.lower() for spot in spots]
        nearest = table.neighbours(keys, neighbours, table.threshold if threshold is None else threshold)
        for spot, key in zip(spots, keys, strict=True):
            yield _lemmas(known, spot, nearest[key])

    vetter = Vetter(
        find, pos=pos, tagger=tagger, entities=entities, negations=negations, keep_polarity=keep_polarity
    )
    return _swapper(vetter, level, seed, limit)


@spacy.registry.augmenters("finpuds.synonym_swap.v1")
def synonym_swap(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    synonyms: str = "dannet",
    threshold: float | None = None,
    pos: Sequence[str] = CONTENT_WORDS,
    tagger: str | None = None,
    entities: bool = False,
    negations: bool = False,
    keep_polarity: bool = True,
) -> Augmenter:
    """Swap words for `synonyms`. A wordnet's must reach `threshold` in the tagger's vectors."""
    vetter = Vetter(
        _synonym_finder(synonyms, threshold),
        pos=pos,
        tagger=tagger,
        entities=entities,
        negations=negations,
        keep_polarity=keep_polarity,
        trusted=lambda: not lexicon.load_synonyms(synonyms).is_wordnet,
    )
    return _swapper(vetter, level, seed, limit)


@spacy.registry.augmenters("finpuds.masked_swap.v1")
def masked_swap(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    model: str = "FacebookAI/xlm-roberta-base",
    threshold: float = 0.6,
    candidates: int = 50,
    pos: Sequence[str] = CONTENT_WORDS,
    tagger: str | None = None,
    entities: bool = False,
    negations: bool = False,
    keep_polarity: bool = True,
) -> Augmenter:
    """Swap words for a masked language model's guesses that reach `threshold` in the tagger's vectors."""
    check_count("candidates", candidates, 1)
    _check_threshold(threshold)

    def find(known: Knowledge, spots: Sequence[Spot]) -> Iterator[Iterable[str]]:
        from finpuds.lexicon.masked import guess_words

        guesses = guess_words(model, [(spot.source.words, spot.source.spaces, spot.i) for spot in spots], candidates)
        for spot, words in zip(spots, guesses, strict=True):
            yield _lemmas(known, spot, _alike(known, spot.form, words, threshold))

    vetter = Vetter(
        find, pos=pos, tagger=tagger, entities=entities, negations=negations, keep_polarity=keep_polarity
    )
    return _swapper(vetter, level, seed, limit)


@spacy.registry.augmenters("finpuds.synonym_insert.v1")
def synonym_insert(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    synonyms: str = "dannet",
    threshold: float | None = None,
    pos: Sequence[str] = CONTENT_WORDS,
    tagger: str | None = None,
    conjunction: str | None = None,
) -> Augmenter:
    """Put a synonym after a word, joined to it by `conjunction`: "en god og fin film"."""
    vetter = Vetter(
        _synonym_finder(synonyms, threshold),
        pos=pos,
        tagger=tagger,
        trusted=lambda: not lexicon.load_synonyms(synonyms).is_wordnet,
    )

    def propose(tokens: Tokens, dice: Dice) -> Iterator[Edit]:
        options = vetter.options(tokens)
        joiner = lexicon.word_lists(tokens.lang).conjunction if conjunction is None else conjunction
        for hit in dice.shuffled_hits(len(options), level):
            i, swaps = options[hit]
            phrase = f"{joiner} {dice.choice(swaps).form}"
            yield insert(i + 1, phrase.upper() if tokens.words[i].isupper() else phrase.lower())

    return Editor(propose, level=level, seed=seed, limit=limit, study=vetter.study)


def _swapper(vetter: Vetter, level: float, seed: int, limit: int | None) -> Augmenter:
    def propose(tokens: Tokens, dice: Dice) -> Iterator[Edit]:
        options = vetter.options(tokens)
        for hit in dice.shuffled_hits(len(options), level):
            i, swaps = options[hit]
            form, lemma = dice.choice(swaps)
            yield replace(i, form, lemma=lemma)

    return Editor(propose, level=level, seed=seed, limit=limit, study=vetter.study)


def _check_threshold(threshold: float | None) -> None:
    if threshold is not None and not -1 <= threshold <= 1:
        raise FinpudsError(f"threshold is {threshold!r}; it is a cosine, so give a number from -1 to 1")


def _synonym_finder(synonyms: str, threshold: float | None) -> Finder:
    _check_threshold(threshold)

    def find(known: Knowledge, spots: Sequence[Spot]) -> Iterator[Iterable[str]]:
        source = lexicon.load_synonyms(synonyms)
        least = threshold if threshold is not None else WORDNET_THRESHOLD if source.is_wordnet else -1
        for spot in spots:
            yield _alike(known, spot.lemma, source.of(spot.lemma, spot.pos), least)

    return find


def _alike(known: Knowledge, word: str, others: Sequence[str], threshold: float) -> Sequence[str]:
    """Return those of `others` that are used as `word` is, which weeds out rare words and senses."""
    if known.vectors is None or threshold <= -1:
        return others
    return [other for other in others if (known.vectors.similarity(word, other) or -1) >= threshold]


def _lemmas(known: Knowledge, spot: Spot, words: Iterable[str]) -> Iterator[str]:
    """Return the lemmas of guessed words, but not of those that only narrow the word: "blogindlæg"."""
    for word in words:
        lemma = word if spot.pos == "PROPN" else known.inflector.lemma(word.lower(), spot.pos)
        if lemma and spot.lemma.lower() not in lemma.lower():
            yield lemma
