"""The shipped sentences with slots for names, and the words for their other slots."""

import re
import tomllib
from functools import cache
from typing import Any, NamedTuple

from finpuds.augment.engine.base import RandomStream
from finpuds.augment.engine.tables import DATA, read_rows, split_names
from finpuds.augment.entities.gazetteers import gazetteer_of
from finpuds.augment.entities.people import people_of
from finpuds.lexicon import load_inflector, ordinary_words

_SLOT = re.compile(r"\{([\w|]+):?([\w:]*)\}")
_NOUN_SLOTS = {"definite": "definite", "definite plural": "definite", "plural": "plural"}  # after the gender
_COMPOUNDED = 0.5  # the share of a slot's words, where it has compounds
_HYPHENATED = 0.2  # of the compounds


class Slot(NamedTuple):
    """One `{...}` of a template, and the text after it. data/sentences_da.toml lists the choices and forms."""

    choices: list[str]
    forms: list[str]
    following: str


class Template(NamedTuple):
    opening: str
    slots: list[Slot]


class Templates(NamedTuple):
    """A language's three lists of templates."""

    for_names: list[Template]  # short; most suit a name of any kind
    for_words: list[Template]  # short; they suit an ordinary word as well as a name
    prose: list[Template]  # as the language is written, with dates and amounts
    words: dict[str, list[str]]
    first_parts: list[str]
    heads: dict[str, list[str]]

    def word(self, slot: str, rng: RandomStream) -> str:
        """Return an ordinary word for a slot. Compounds stand in for the rare words of real text."""
        if slot not in self.heads or rng.random() >= _COMPOUNDED:
            return rng.pick(self.words[slot])
        return rng.pick(self.first_parts) + "-" * (rng.random() < _HYPHENATED) + rng.pick(self.heads[slot])


@cache
def templates_of(lang: str) -> Templates | None:
    if not (path := DATA / f"sentences_{lang}.toml").is_file():
        return None
    shipped: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8"))
    words = {slot: split_names(listed) for slot, listed in shipped["words"].items()}
    heads = {slot: split_names(listed) for slot, listed in shipped.get("compounds", {}).items()}
    gazetteer, people, inflector = gazetteer_of(lang), people_of(lang), load_inflector(lang)
    words["word"] = [
        word for word in ordinary_words(lang) if word not in gazetteer and not people.is_plain(word)
    ]
    words["lemma"] = [word for word in words["word"] if inflector.lemmas.get(word, word) == word]
    for word in words["word"]:
        for slot in inflector.slots(word, "NOUN"):
            if name := _NOUN_SLOTS.get(slot.partition(" ")[2]):
                words.setdefault(name, []).append(word)
    return Templates(
        for_names=list(map(_parse, shipped["templates"].splitlines())),
        for_words=list(map(_parse, shipped["word_templates"].splitlines())),
        prose=[_parse(line) for (line,) in read_rows(DATA / f"prose_{lang}.txt")],
        words=words,
        first_parts=heads.pop("first_parts", []),
        heads=heads,
    )


def _parse(line: str) -> Template:
    opening, *rest = _SLOT.split(line)
    slots = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return Template(
        opening, [Slot(names.split("|"), forms.split(":"), after) for names, forms, after in slots]
    )
