"""The registered swaps, and where each gets its candidates from."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import chain

import spacy

from finpuds import lexicon
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_count
from finpuds.augment.engine.edits import Edit, insert, replace
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.swaps.filtering import CandidateFilter, Finder
from finpuds.augment.swaps.targets import Resources, Target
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
    """Swap words for their nearest neighbours among word vectors, and inflect them to fit.

    Args:
        level: The chance for each word that has an acceptable replacement.
        seed: Seeds the random stream.
        limit: The most edits in one text.
        vectors: A pipeline, a file or one of danlp's names; by default the tagger's.
        threshold: The least cosine between a word and its replacement; by default one that suits the
            resource.
        neighbours: How many of the nearest words are tried.
        pos: The parts of speech to swap.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        keep_polarity: Refuse opposites, and words of another polarity.

    >>> embedding_swap(level=1.0).sample("Det var en fantastisk aften.")
    ['Det var en fremragende aften.']
    """
    check_count("neighbours", neighbours, 1)
    _check_threshold(threshold)

    def find(resources: Resources, targets: Sequence[Target]) -> Iterator[Iterable[str]]:
        table = lexicon.load_vectors(vectors or resources.pipeline)
        keys = [target.form if target.form in table.rows else target.form.lower() for target in targets]
        least = min(table.thresholds) if threshold is None else threshold
        nearest = table.neighbours(keys, neighbours, least)
        floors = [table.thresholds.of(target.pos) if threshold is None else least for target in targets]
        fitting = [
            _fitting(resources, target, _alike(table, key, nearest[key], floor))
            for target, key, floor in zip(targets, keys, floors, strict=True)
        ]
        # Some words are near everything. Asking the neighbour too, with half the count, weeds them out.
        theirs = table.neighbours(chain.from_iterable(fitting), neighbours, least)
        for target, key, floor, words in zip(targets, keys, floors, fitting, strict=True):
            mutual = (lemma for word, lemma in words.items() if key in theirs[word][: (neighbours + 1) // 2])
            yield _confirmed(table, target, mutual, floor)

    candidate_filter = CandidateFilter(
        find, pos=pos, tagger=tagger, entities=entities, negations=negations, keep_polarity=keep_polarity
    )
    return _swapper("embedding_swap", candidate_filter, level, seed, limit)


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
    """Swap words for synonyms, and inflect them to fit.

    Args:
        level: The chance for each word that has an acceptable replacement.
        seed: Seeds the random stream.
        limit: The most edits in one text.
        synonyms: A table, a WN-LMF file, "dannet", "danlp" or "wn:<lexicon>"; by default the shipped Danish
            table.
        threshold: The least cosine between a word and its replacement; by default one that suits the
            resource.
        pos: The parts of speech to swap.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        keep_polarity: Refuse opposites, and words of another polarity.

    >>> synonym_swap(level=1.0).sample("Beslutningen var svær.")
    ['Afgørelsen var vanskelig.']
    """
    candidate_filter = CandidateFilter(
        _synonym_finder(synonyms, threshold),
        pos=pos,
        tagger=tagger,
        entities=entities,
        negations=negations,
        keep_polarity=keep_polarity,
        trusted=lambda resources: not _load(synonyms, resources).is_wordnet,
    )
    return _swapper("synonym_swap", candidate_filter, level, seed, limit)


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
    """Swap words for a masked language model's guesses that are near them in the tagger's vectors.

    Args:
        level: The chance for each word that has an acceptable replacement.
        seed: Seeds the random stream.
        limit: The most edits in one text.
        model: A name on the Hugging Face hub, or a folder.
        threshold: The least cosine between a word and its replacement; by default one that suits the
            resource.
        candidates: How many of the model's best guesses are tried.
        pos: The parts of speech to swap.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        keep_polarity: Refuse opposites, and words of another polarity.

    >>> copies = masked_swap(level=1.0).sample("Det var en fantastisk aften.")  # doctest: +SKIP
    """
    check_count("candidates", candidates, 1)
    _check_threshold(threshold)

    def find(resources: Resources, targets: Sequence[Target]) -> Iterator[Iterable[str]]:
        from finpuds.lexicon.masked import guess_words

        guesses = guess_words(
            model, [(target.source.words, target.source.spaces, target.i) for target in targets], candidates
        )
        for target, words in zip(targets, guesses, strict=True):
            floor = MASKED_THRESHOLDS.of(target.pos) if threshold is None else threshold
            lemmas = _fitting(
                resources, target, _alike(resources.vectors, target.form, words, floor)
            ).values()
            yield (
                lemmas if resources.vectors is None else _confirmed(resources.vectors, target, lemmas, floor)
            )

    candidate_filter = CandidateFilter(
        find, pos=pos, tagger=tagger, entities=entities, negations=negations, keep_polarity=keep_polarity
    )
    return _swapper("masked_swap", candidate_filter, level, seed, limit)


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
    """Put a synonym after a word, joined to it by a conjunction.

    Args:
        level: The chance for each word that has an acceptable replacement.
        seed: Seeds the random stream.
        limit: The most edits in one text.
        synonyms: A table, a WN-LMF file, "dannet", "danlp" or "wn:<lexicon>"; by default the shipped Danish
            table.
        threshold: The least cosine between a word and its replacement; by default one that suits the
            resource.
        pos: The parts of speech to swap.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.
        conjunction: By default "og" in Danish and "and" in English.

    >>> synonym_insert(level=1.0).sample("Det var en god film.")
    ['Det var en god og fin film.']
    """
    candidate_filter = CandidateFilter(
        _synonym_finder(synonyms, threshold),
        pos=pos,
        tagger=tagger,
        trusted=lambda resources: not _load(synonyms, resources).is_wordnet,
    )

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        options = candidate_filter.options(tokens)
        joiner = lexicon.word_lists(tokens.lang).conjunction if conjunction is None else conjunction
        for hit in rng.shuffled_hits(len(options), level):
            i, swaps = options[hit]
            phrase = f"{joiner} {rng.pick(swaps).form}"
            yield insert(i + 1, phrase.upper() if tokens.words[i].isupper() else phrase.lower())

    return Editor(propose, level=level, seed=seed, limit=limit, study=candidate_filter.study)


def _swapper(
    name: str, candidate_filter: CandidateFilter, level: float, seed: int, limit: int | None
) -> Augmenter:
    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        options = candidate_filter.options(tokens)
        for hit in rng.shuffled_hits(len(options), level):
            i, swaps = options[hit]
            form, lemma = rng.pick(swaps)
            yield replace(i, form, lemma=lemma)

    return Editor(propose, level=level, seed=seed, limit=limit, study=candidate_filter.study, name=name)


def _check_threshold(threshold: float | None) -> None:
    if threshold is not None and not -1 <= threshold <= 1:
        raise FinpudsError(f"threshold is {threshold!r}; it is a cosine, so give a number from -1 to 1")


def _load(synonyms: str | None, resources: Resources) -> Synonyms:
    return lexicon.load_synonyms(synonyms or lexicon.shipped_synonyms(resources.lang))


def _synonym_finder(synonyms: str | None, threshold: float | None) -> Finder:
    _check_threshold(threshold)

    def find(resources: Resources, targets: Sequence[Target]) -> Iterator[Iterable[str]]:
        source = _load(synonyms, resources)
        for target in targets:
            others: Sequence[str] = source.of(target.lemma, target.pos)
            least = -1.0
            if others and source.is_wordnet:
                others = [other for other in others if target.lemma not in other]  # "forhold": "parforhold"
                least = WORDNET_THRESHOLDS[: len(source.synsets(target.lemma, target.pos))][-1]
            yield _alike(resources.vectors, target.lemma, others, least if threshold is None else threshold)

    return find


def _alike(table: WordVectors | None, word: str, others: Sequence[str], threshold: float) -> Sequence[str]:
    """Return those of `others` that are used as `word` is, which weeds out rare words and senses."""
    if table is None or threshold <= -1:
        return others
    return [other for other in others if (table.similarity(word, other) or -1) >= threshold]


def _confirmed(table: WordVectors, target: Target, lemmas: Iterable[str], threshold: float) -> list[str]:
    """Return the lemmas that are near the target's lemma too: two inflected forms may be near by chance."""
    cosines = ((lemma, table.similarity(target.lemma, lemma)) for lemma in lemmas)
    return [lemma for lemma, cosine in cosines if cosine is None or cosine >= threshold - _LEMMA_SLACK]


def _fitting(resources: Resources, target: Target, words: Iterable[str]) -> dict[str, str]:
    """Return the guessed words that could take the target, with their lemmas."""
    lemmas = (
        (word, _fitting_lemma(resources, target.form, target.lemma, target.pos, word)) for word in words
    )
    return {word: lemma for word, lemma in lemmas if lemma}


@lru_cache(maxsize=2**18)
def _fitting_lemma(resources: Resources, form: str, lemma: str, pos: str, word: str) -> str | None:
    other = word if pos == "PROPN" else resources.inflector.lemma(word.lower(), pos)
    if not other or (
        pos != "PROPN" and word.lower() not in resources.inflector.like(form, lemma, other, pos)
    ):
        return None
    return None if _are_kin(lemma.lower(), other.lower()) else other


def _are_kin(first: str, second: str) -> bool:
    """Say whether one word is a compound, a derivation or a misspelling of the other."""
    if first in second or second in first or first[:6] == second[:6]:
        return True
    return SequenceMatcher(None, first, second).ratio() >= 0.85
