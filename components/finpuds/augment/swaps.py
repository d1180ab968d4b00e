"""Augmenters that put a word of like meaning in place of another, or beside it."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain

import spacy

from finpuds import lexicon
from finpuds.augment.base import Augmenter, Dice, Editor, check_count
from finpuds.augment.edits import Edit, insert, replace
from finpuds.augment.swaps_spots import Knowledge, Spot
from finpuds.augment.swaps_vetting import Finder, Vetter
from finpuds.augment.tokens import Tokens
from finpuds.errors import FinpudsError
from finpuds.lexicon.neighbours import Thresholds, WordVectors
from finpuds.lexicon.synonyms import Synonyms

CONTENT_WORDS = ("NOUN", "VERB", "ADJ", "ADV")
# The more senses a word has in a wordnet, the likelier it is that a synonym belongs to the wrong one.
WORDNET_THRESHOLDS = (0.5, 0.65, 0.7, 0.75)
MASKED_THRESHOLDS = Thresholds(0.6, 0.7)
_LEMMA_SLACK = 0.03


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
        least = min(table.thresholds) if threshold is None else threshold
        nearest = table.neighbours(keys, neighbours, least)
        floors = [table.thresholds.of(spot.pos) if threshold is None else least for spot in spots]
        fitting = [
            _fitting(known, spot, _alike(table, key, nearest[key], floor))
            for spot, key, floor in zip(spots, keys, floors, strict=True)
        ]
        # Some words are near everything. Asking the neighbour too, with half the count, weeds them out.
        theirs = table.neighbours(chain.from_iterable(fitting), neighbours, least)
        for spot, key, floor, words in zip(spots, keys, floors, fitting, strict=True):
            mutual = (lemma for word, lemma in words.items() if key in theirs[word][: (neighbours + 1) // 2])
            yield _confirmed(table, spot, mutual, floor)

    vetter = Vetter(
        find, pos=pos, tagger=tagger, entities=entities, negations=negations, keep_polarity=keep_polarity
    )
    return _swapper("embedding_swap", vetter, level, seed, limit)


@spacy.registry.augmenters("finpuds.synonym_swap.v1")
def synonym_swap(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    synonyms: str | None = None,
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
        trusted=lambda known: not _load(synonyms, known).is_wordnet,
    )
    return _swapper("synonym_swap", vetter, level, seed, limit)


@spacy.registry.augmenters("finpuds.masked_swap.v1")
def masked_swap(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    model: str = "FacebookAI/xlm-roberta-base",
    threshold: float | None = None,
    candidates: int = 100,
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

        guesses = guess_words(
            model, [(spot.source.words, spot.source.spaces, spot.i) for spot in spots], candidates
        )
        for spot, words in zip(spots, guesses, strict=True):
            floor = MASKED_THRESHOLDS.of(spot.pos) if threshold is None else threshold
            lemmas = _fitting(known, spot, _alike(known.vectors, spot.form, words, floor)).values()
            yield lemmas if known.vectors is None else _confirmed(known.vectors, spot, lemmas, floor)

    vetter = Vetter(
        find, pos=pos, tagger=tagger, entities=entities, negations=negations, keep_polarity=keep_polarity
    )
    return _swapper("masked_swap", vetter, level, seed, limit)


@spacy.registry.augmenters("finpuds.synonym_insert.v1")
def synonym_insert(
    *,
    level: float = 0.1,
    seed: int = 0,
    limit: int | None = None,
    synonyms: str | None = None,
    threshold: float | None = None,
    pos: Sequence[str] = ("ADJ", "VERB"),
    tagger: str | None = None,
    conjunction: str | None = None,
) -> Augmenter:
    """Put a synonym after a word, joined to it by `conjunction`: "en god og fin film"."""
    vetter = Vetter(
        _synonym_finder(synonyms, threshold),
        pos=pos,
        tagger=tagger,
        trusted=lambda known: not _load(synonyms, known).is_wordnet,
    )

    def propose(tokens: Tokens, dice: Dice) -> Iterator[Edit]:
        options = vetter.options(tokens)
        joiner = lexicon.word_lists(tokens.lang).conjunction if conjunction is None else conjunction
        for hit in dice.shuffled_hits(len(options), level):
            i, swaps = options[hit]
            phrase = f"{joiner} {dice.pick(swaps).form}"
            yield insert(i + 1, phrase.upper() if tokens.words[i].isupper() else phrase.lower())

    return Editor(propose, level=level, seed=seed, limit=limit, study=vetter.study)


def _swapper(name: str, vetter: Vetter, level: float, seed: int, limit: int | None) -> Augmenter:
    def propose(tokens: Tokens, dice: Dice) -> Iterator[Edit]:
        options = vetter.options(tokens)
        for hit in dice.shuffled_hits(len(options), level):
            i, swaps = options[hit]
            form, lemma = dice.pick(swaps)
            yield replace(i, form, lemma=lemma)

    return Editor(propose, level=level, seed=seed, limit=limit, study=vetter.study, name=name)


def _check_threshold(threshold: float | None) -> None:
    if threshold is not None and not -1 <= threshold <= 1:
        raise FinpudsError(f"threshold is {threshold!r}; it is a cosine, so give a number from -1 to 1")


def _load(synonyms: str | None, known: Knowledge) -> Synonyms:
    return lexicon.load_synonyms(synonyms or lexicon.shipped_synonyms(known.lang))


def _synonym_finder(synonyms: str | None, threshold: float | None) -> Finder:
    _check_threshold(threshold)

    def find(known: Knowledge, spots: Sequence[Spot]) -> Iterator[Iterable[str]]:
        source = _load(synonyms, known)
        for spot in spots:
            others: Sequence[str] = source.of(spot.lemma, spot.pos)
            least = -1.0
            if others and source.is_wordnet:
                others = [other for other in others if spot.lemma not in other]  # "forhold": "parforhold"
                least = WORDNET_THRESHOLDS[: len(source.synsets(spot.lemma, spot.pos))][-1]
            yield _alike(known.vectors, spot.lemma, others, least if threshold is None else threshold)

    return find


def _alike(table: WordVectors | None, word: str, others: Sequence[str], threshold: float) -> Sequence[str]:
    """Return those of `others` that are used as `word` is, which weeds out rare words and senses."""
    if table is None or threshold <= -1:
        return others
    return [other for other in others if (table.similarity(word, other) or -1) >= threshold]


def _confirmed(table: WordVectors, spot: Spot, lemmas: Iterable[str], threshold: float) -> list[str]:
    """Return the lemmas that are near the spot's lemma too: two inflected forms may be near by chance."""
    cosines = ((lemma, table.similarity(spot.lemma, lemma)) for lemma in lemmas)
    return [lemma for lemma, cosine in cosines if cosine is None or cosine >= threshold - _LEMMA_SLACK]


def _fitting(known: Knowledge, spot: Spot, words: Iterable[str]) -> dict[str, str]:
    """Return the guessed words that could take the spot, with their lemmas."""
    lemmas = ((word, _fitting_lemma(known, spot.form, spot.lemma, spot.pos, word)) for word in words)
    return {word: lemma for word, lemma in lemmas if lemma}


@lru_cache(maxsize=2**18)
def _fitting_lemma(known: Knowledge, form: str, lemma: str, pos: str, word: str) -> str | None:
    other = word if pos == "PROPN" else known.inflector.lemma(word.lower(), pos)
    if not other or (pos != "PROPN" and word.lower() not in known.inflector.like(form, lemma, other, pos)):
        return None
    return None if _are_kin(lemma.lower(), other.lower()) else other


def _are_kin(first: str, second: str) -> bool:
    """Say whether one word is a compound, a derivation or a misspelling of the other."""
    if first in second or second in first or first[:6] == second[:6]:
        return True
    return SequenceMatcher(None, first, second).ratio() >= 0.85
