"""Negate a plain judgement, or take its negation away, and turn its label round."""

from collections.abc import Iterator, Sequence

import spacy

from finpuds import lexicon
from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.edits import Edit, delete, insert, relabel
from finpuds.augment.engine.tokens import Tokens, tag_ahead
from finpuds.augment.sentiment.polarities import Polarities
from finpuds.errors import FinpudsError

_LONGEST = 14  # tokens
_NOMINAL = {"NOUN", "PROPN", "PRON"}
_IN_A_SUBJECT = _NOMINAL | {"DET", "ADJ", "ADP"}


@spacy.registry.augmenters("finpuds.negate.v1")
def negate(
    *, level: float = 0.5, seed: int = 0, labels: dict[str, str] | None = None, tagger: str | None = None
) -> Augmenter:
    """Turn "Filmen er god" into "Filmen er ikke god" or back, and exchange positive and negative.

    Args:
        level: The chance for each text that is one plain judgement.
        seed: Seeds the random stream.
        labels: The data's labels for "positive", "negative" and perhaps "neutral", unless their names are
            obvious.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.

    >>> from spacy import blank
    >>> doc = blank("da")("Filmen er god")
    >>> doc.cats = {"positiv": 1.0, "negativ": 0.0}
    >>> negate(level=1.0).sample(doc)
    ['Filmen er ikke god']
    """
    polarities = Polarities(labels, required=True)

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        if not lexicon.word_lists(tokens.lang).negator:
            raise FinpudsError(f'negate knows Danish and English, and not the language "{tokens.lang}"')
        if not (cats := tokens.cats):
            return
        names = polarities.among(cats)
        if names is None:
            return
        positive, negative = names["positive"], names["negative"]
        given = (cats[positive] > 0.5) - (cats[negative] > 0.5)
        if given and rng.random() < level and (edit := _negation(tokens, given, tagger)):
            yield relabel(edit, {**cats, positive: cats[negative], negative: cats[positive]})

    def study(texts: Sequence[Tokens]) -> None:
        tag_ahead((tokens for tokens in texts if len(tokens) <= _LONGEST), tagger, pos_only=True)

    return Editor(propose, level=level, seed=seed, study=study, map_labels=polarities.map_labels)


def _negation(tokens: Tokens, given: int, tagger: str | None) -> Edit | None:
    """Return the edit if the whole text is one judgement, and that judgement explains the `given` sign."""
    if len(tokens) > _LONGEST:
        return None
    lang, lists = tokens.lang, lexicon.word_lists(tokens.lang)
    words = [word.lower() for word in tokens.words]
    while words and not words[-1].strip().strip(".!"):
        words.pop()
    verb = next((i for i, word in enumerate(words) if word in lists.copulas), 0)
    if not verb:
        return None
    is_negated = words[verb + 1 : verb + 2] == [lists.negator]
    start = verb + 1 + is_negated
    has_noun = len(words) == start + 3 and words[start] in lists.articles
    if not has_noun and len(words) != start + 1:
        return None

    adjective = start + has_noun
    if lexicon.polarity(words[adjective], lang) * (-1 if is_negated else 1) * given <= 0:
        return None
    # An earlier step may have misspelt the other words, so they are read as they were, too.
    places = [*range(verb), *range(adjective + 1, len(words))]
    others = {word for i in places for word in (words[i], tokens.source.words[tokens.origins[i]].lower())}
    if others & (lists.negations | lists.quantifiers) or any(lexicon.polarity(word, lang) for word in others):
        return None
    tags = tokens.pos(tagger)
    is_subject = _IN_A_SUBJECT.issuperset(tags[:verb]) and tags[verb - 1] in _NOMINAL and tags[0] != "ADP"
    if (
        not is_subject
        or tags[adjective] not in ("ADJ", "ADV", "VERB")
        or (has_noun and tags[start + 2] != "NOUN")
    ):
        return None
    if is_negated:
        return delete(verb + 1)
    negator = lists.negator.upper() if tokens.words[verb].isupper() else lists.negator
    return insert(verb + 1, negator, lemma=lists.negator, pos="ADV")
