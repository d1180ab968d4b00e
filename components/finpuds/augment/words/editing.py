"""Deleting, moving, adding and replacing whole words. Entities and negations are left alone."""

from collections.abc import Callable, Iterator

from spacy.util import registry

from finpuds.augment.characters.casing import match_case
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_count, check_pos
from finpuds.augment.engine.edits import Edit, delete, insert, replace, respell, swap
from finpuds.augment.engine.tables import Table, load_list, load_table
from finpuds.augment.engine.tokens import Tokens, tag_ahead
from finpuds.errors import FinpudsError


@registry.augmenters("finpuds.word_delete.v1")
def word_delete(*, level: float = 0.05, seed: int = 0, negations: bool = False) -> Augmenter:
    """Leave out words outside entities, but never the last one left.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        negations: Whether words such as "ikke" may change.

    >>> word_delete(level=1.0).sample("Det er ikke godt")
    ['ikke']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        hits = _draw(tokens, rng, level, negations)
        if hits:
            doomed = set(hits)
            for i in range(len(tokens.words)):
                if i not in doomed and tokens.is_word(i):
                    break
            else:
                hits.remove(rng.pick(hits))
        return map(delete, hits)

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.word_swap.v1")
def word_swap(*, level: float = 0.05, seed: int = 0, distance: int = 1, negations: bool = False) -> Augmenter:
    """Let a word change places with another of its sentence, outside entities.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        distance: The most tokens between their places.
        negations: Whether words such as "ikke" may change.

    >>> word_swap(level=1.0).sample("god mad")
    ['mad god']
    """
    check_count("distance", distance, least=1)

    def propose(tokens: Tokens, rng: RandomStream) -> list[Edit]:
        size = len(tokens.words)
        if not (hits := rng.hits(size, level)):
            return []
        pairs = {i: j for i in hits if (j := i + 1 + int(rng.random() * distance)) < size}
        free = set(_free(tokens, [*pairs, *pairs.values()], negations))
        return [swap(i, j) for i, j in pairs.items() if i in free and j in free]

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.word_duplicate.v1")
def word_duplicate(*, level: float = 0.02, seed: int = 0, negations: bool = False) -> Augmenter:
    """Write a word twice, outside entities.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        negations: Whether words such as "ikke" may change.

    >>> word_duplicate(level=1.0).sample("ikke godt")
    ['ikke godt godt']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        for i in _draw(tokens, rng, level, negations):
            yield respell(i, f"{tokens.words[i]} {tokens.words[i]}")

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.word_insert.v1")
def word_insert(*, level: float = 0.02, seed: int = 0, words: list[str] | str | None = None) -> Augmenter:
    """Put a word before another.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        words: A list or a file to draw from; by default the text's own.

    >>> word_insert(level=1.0, words=["altså"]).sample("god mad")
    ['altså god altså mad']
    """
    given = None if words is None else load_list("words", words)

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        hits = [i for i in rng.hits(len(tokens.words), level) if tokens.is_word(i)]
        if hits and (pool := given or [tokens.words[i] for i in _draw(tokens, rng, 1, False)]):
            for i in hits:
                yield insert(i, rng.pick(pool))

    return Editor(propose, level=level, seed=seed)


@registry.augmenters("finpuds.word_replace.v1")
def word_replace(
    *,
    level: float = 0.1,
    seed: int = 0,
    table: Table | None = None,
    function: Callable[[str], str | None] | None = None,
    limit: int | None = None,
    entities: bool = False,
    negations: bool = False,
    pos: list[str] | None = None,
    tagger: str | None = None,
) -> Augmenter:
    """Replace words by a table or a function. The casing is kept, and nothing is inflected.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        table: A mapping or a file from words to their replacements. It ignores case.
        function: Takes a word and returns another or None, in place of a table.
        limit: The most edits in one text.
        entities: Whether words in entities and spans may change.
        negations: Whether words such as "ikke" may change.
        pos: Only words with these parts of speech, such as "NOUN".
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.

    >>> word_replace(level=1.0, table={"bil": "vogn"}).sample("Bil til salg")
    ['Vogn til salg']
    """
    if (table is None) == (function is None):
        raise FinpudsError("finpuds.word_replace.v1 needs either `table` or `function`")
    check_pos(pos)
    entries: dict[str, list[str]] = {}
    for key, replacements in ({} if table is None else load_table(table)).items():
        if len(key.split()) != 1:
            raise FinpudsError(f'the table has the key "{key}"; a key is one word')
        entries.setdefault(key.lower(), []).extend(replacements)

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        words = tokens.words
        hits = (rng.hits if limit is None else rng.shuffled_hits)(len(words), level)
        # A word that the table lists has been asked for, whatever kind of word it is.
        if function is None:
            hits = [i for i in hits if words[i].lower() in entries and not tokens.is_tag(i)]
        else:
            hits = _free(tokens, hits, negations, entities)
        tags = tokens.pos(tagger) if pos is not None and hits else ()
        for i in hits:
            if (entities or not tokens.in_span(i)) and (pos is None or tags[i] in pos):
                new = rng.pick(entries[words[i].lower()]) if function is None else function(words[i])
                if new and (new := match_case(new, words[i])) != words[i]:
                    yield replace(i, new)

    study = None if pos is None else lambda texts: tag_ahead(texts, tagger, pos_only=True)
    return Editor(propose, level=level, seed=seed, limit=limit, study=study)


def _draw(tokens: Tokens, rng: RandomStream, level: float, negations: bool) -> list[int]:
    return _free(tokens, rng.hits(len(tokens.words), level), negations)


def _free(tokens: Tokens, places: list[int], negations: bool, entities: bool = False) -> list[int]:
    """Return those of the places that hold a word that may be touched."""
    places = [i for i in places if tokens.is_word(i) and (negations or not tokens.is_negation(i))]
    return places if entities or tokens.source.doc is None else [i for i in places if not tokens.cover(i)]
