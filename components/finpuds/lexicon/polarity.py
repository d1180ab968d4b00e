"""How positive or negative a word is, from the AFINN word lists by Finn Årup Nielsen."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files

from finpuds.lexicon.inflection import load_inflector

_LISTS = {"da": "AFINN-da-32.txt", "en": "AFINN-en-165.txt"}


@cache
def polarities(lang: str) -> Mapping[str, int]:
    """Return the listed words' polarity, from -5 to 5. It is empty for a language without a list."""
    if lang not in _LISTS:
        return {}
    lines = (files("afinn") / "data" / _LISTS[lang]).read_text(encoding="utf-8").splitlines()
    return {word: int(score) for word, score in (line.rsplit("\t", 1) for line in lines)}


def polarity(word: str, lang: str) -> int:
    """Return the polarity of a word, or else of another form of it; 0 if none is listed."""
    listed, inflector, word = polarities(lang), load_inflector(lang), word.lower()
    forms = [word, *inflector.forms(inflector.lemmas.get(word, word))]
    return next((listed[form] for form in forms if form in listed), 0)
