"""The short lists of words, one file per language, that a swap must respect."""

import re
import tomllib
from collections import defaultdict
from functools import cache
from pathlib import Path


class LanguageLists:
    """The lists of `data/<lang>.toml`, which explains them. They are empty for a language with no file."""

    def __init__(self, lang: str) -> None:
        path = Path(__file__).with_name("data") / f"{lang}.toml"
        self.exist = path.is_file()
        lists = defaultdict(str, tomllib.loads(path.read_text(encoding="utf-8")) if self.exist else {})
        self.conjunction = lists["conjunction"]
        self.negator = lists["negator"]
        self.copulas = frozenset(lists["copulas"].split())
        self.articles = frozenset(lists["articles"].split())
        self.quantifiers = frozenset(lists["quantifiers"].split())
        self.negations = frozenset(lists["negations"].split())
        self.fixed = frozenset(lists["fixed"].split())
        self.governed = frozenset(lists["governed"].split())
        self.phrases = frozenset(tuple(phrase.split("+")) for phrase in lists["phrases"].split())
        self.groups = re.compile("|".join(lists["groups"].split()) or "(?!)")
        self.vulgar = re.compile("|".join(lists["vulgar"].split()) or "(?!)")
        self.negating_prefixes = tuple(lists["negating_prefixes"].split())
        self.negating_suffixes = tuple(lists["negating_suffixes"].split())
        sides = (entry.split("/") for entry in lists["opposites"].split())
        self.opposites = [(re.compile(first), re.compile(second)) for first, second in sides]
        self.articles_by_sound = frozenset(lists["articles_by_sound"].split())


word_lists = cache(LanguageLists)


@cache
def negation_words(lang: str) -> frozenset[str]:
    """Return the lower-case words that negate a clause. A language with no list gets those of all others."""
    listed = tomllib.loads(Path(__file__).with_name("data").joinpath("negations.toml").read_text("utf-8"))
    if lang in listed:
        return word_lists(lang).negations.union(listed[lang].split())
    return frozenset().union(*map(negation_words, listed))
