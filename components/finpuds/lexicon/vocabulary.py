"""A language's ordinary words, and how often it uses a name."""

from collections.abc import Sequence
from functools import cache

from spacy.util import get_lang_class

from finpuds.lexicon.inflection import load_inflector
from finpuds.lexicon.polarity import polarities
from finpuds.lexicon.wordlists import word_lists

_RANKS = slice(300, 25_000)  # by frequency; the commonest are function words
_MOST_REPEATS = 20
_OFFENSIVE = -3  # and below, in AFINN's polarity


@cache
def ordinary_words(lang: str) -> list[str]:
    """Return thousands of common words in lower case that inflect, and neither offend nor name a people."""
    import wordfreq

    lemmas, lists, polarity = load_inflector(lang).lemmas, word_lists(lang), polarities(lang)
    return [
        word
        for word in wordfreq.top_n_list(lang, _RANKS.stop)[_RANKS]
        if word in _inflecting(lang)
        and len(word) > 2
        and word.isalpha()
        and polarity.get(word, polarity.get(lemmas.get(word, ""), 0)) > _OFFENSIVE
        and not lists.groups.search(word)
        and not lists.vulgar.search(word)
    ]


def repeat_by_frequency(names: Sequence[str], lang: str) -> list[str]:
    """Return a list to draw from, with each name repeated by the square root of its frequency per million.

    Frequencies ignore case, so a name that is also an ordinary word, such as "Storm", counts as rare.
    """
    import wordfreq

    frequencies, ordinary = wordfreq.get_frequency_dict(lang), _inflecting(lang)
    function_words = get_lang_class(lang).Defaults.stop_words
    found = []
    for name in names:
        word = name.lower()
        is_ambiguous = word != name and (word in ordinary or word in function_words)
        per_million = 0 if is_ambiguous else 1e6 * frequencies.get(word, 0)
        found += [name] * min(max(round(per_million**0.5), 1), _MOST_REPEATS)
    return found


@cache
def _inflecting(lang: str) -> frozenset[str]:
    lemmas = load_inflector(lang).lemmas
    return frozenset((*lemmas, *lemmas.values()))
