"""A language's ordinary words."""

from functools import cache

from finpuds.lexicon.inflection import load_inflector
from finpuds.lexicon.polarity import polarities
from finpuds.lexicon.wordlists import word_lists

_RANKS = slice(300, 25_000)  # by frequency; the commonest are function words
_OFFENSIVE = -3  # and below, in AFINN's polarity


@cache
def ordinary_words(lang: str) -> list[str]:
    """Return thousands of common words in lower case that inflect, and neither offend nor name a people."""
    import wordfreq

    lemmas, lists, polarity = load_inflector(lang).lemmas, word_lists(lang), polarities(lang)
    inflecting = {*lemmas, *lemmas.values()}
    return [
        word
        for word in wordfreq.top_n_list(lang, _RANKS.stop)[_RANKS]
        if word in inflecting
        and len(word) > 2
        and word.isalpha()
        and polarity.get(word, polarity.get(lemmas.get(word, ""), 0)) > _OFFENSIVE
        and not lists.groups.search(word)
        and not lists.vulgar.search(word)
    ]
