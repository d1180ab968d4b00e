"""The entities of a text as names: each one's plain form, and whether it stands in the genitive."""

import logging
import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from finpuds.augment.engine.edits import RENAME
from finpuds.augment.engine.tagging import get_tagger
from finpuds.augment.engine.tokens import Entity, Tokens, tag_ahead
from finpuds.augment.entities.gazetteers import gazetteer_of
from finpuds.augment.entities.people import people_of
from finpuds.errors import FinpudsError

# The genitive's ending after most names, after s, x or z, and after an abbreviation.
_ENDINGS = {
    "da": ("s", "'", "'s"),
    "nb": ("s", "'", "s"),
    "nn": ("s", "'", "s"),
    "sv": ("s", "", ":s"),
    "de": ("s", "'", "s"),
}
_APOSTROPHE_ENDINGS = ("'s", "'", "'s")
_MARKED = re.compile(r"(.+?) ?['’´:][sS]|(.+[sxzSXZ]) ?['’´]", re.DOTALL)
_MORPHS = 1


class NameMention(NamedTuple):
    start: int
    end: int
    label: str
    name: str
    genitive: bool

    def inflect(self, name: str, lang: str) -> str:
        """Return another name in this mention's case."""
        return genitive_of(name, lang) if self.genitive else name


def genitive_of(name: str, lang: str) -> str:
    plain, after_s, after_abbreviation = _ENDINGS.get(lang, _APOSTROPHE_ENDINGS)
    if name[-1] in "sxzSXZ":
        return name + after_s
    return name + (after_abbreviation if name[-1].isupper() or not name[-1].isalpha() else plain)


def find_mentions(tokens: Tokens, labels: Sequence[str] | None, tagger: str | None) -> list[NameMention]:
    """Return the entities with these labels, except those whose case cannot be told or carried over."""
    found = []
    entities = [entity for entity in tokens.entities() if labels is None or entity.label in labels]
    texts = [tokens.text_of(start, end) for start, end, _ in entities]
    morphs: Sequence[str] = ()
    for entity, text in zip(entities, texts, strict=True):
        note = tokens.notes[entity.start]
        if (note and note.kind is RENAME) or not text.strip():
            continue
        if text[-1] not in "sSxXzZ'’´":
            found.append(NameMention(*entity, text, False))
        elif marked := _MARKED.fullmatch(text):
            found.append(NameMention(*entity, marked[1] or marked[2], True))
        elif _is_followed_by_apostrophe(tokens, entity):
            continue
        elif not _may_be_genitive(tokens.lang, text) or _is_listed(tokens.lang, text):
            found.append(NameMention(*entity, text, False))
        elif text[:-1] in texts or _is_listed(tokens.lang, text[:-1]):
            found.append(NameMention(*entity, text[:-1], True))
        elif tokens.source.has_tags(_MORPHS) or _has_tagger(tokens.lang, tagger):
            # "Anders" and "Møllers" look alike, so it takes the context to tell them apart.
            morphs = morphs or tokens.morphs(tagger)
            genitive = "Case=Gen" in morphs[entity.end - 1]
            found.append(NameMention(*entity, text[:-1] if genitive else text, genitive))
    return found


def tag_possible_genitives(texts: Sequence[Tokens], tagger: str | None) -> None:
    """Tag, in batches, the texts for which `find_mentions` will ask the tagger."""
    unsure = [
        tokens
        for tokens in texts
        if tokens.lang in _ENDINGS
        and any(_needs_tagger(tokens.lang, tokens.text_of(start, end)) for start, end, _ in tokens.entities())
        and not tokens.source.has_tags(_MORPHS)
    ]
    if unsure and _has_tagger(unsure[0].lang, tagger):
        tag_ahead(unsure, tagger)


def _may_be_genitive(lang: str, text: str) -> bool:
    return lang in _ENDINGS and len(text) > 2 and text[-1] in "sS"


def _is_listed(lang: str, name: str) -> bool:
    """Say whether a name is known as it stands. In "Jon Peters", "Peter" is no surname, so the s may belong."""
    people, (*first, last) = people_of(lang), name.split()
    return name in gazetteer_of(lang) or (people.is_surname(last) if first else people.is_plain(last))


def _needs_tagger(lang: str, text: str) -> bool:
    return _may_be_genitive(lang, text) and not _is_listed(lang, text) and not _is_listed(lang, text[:-1])


def _is_followed_by_apostrophe(tokens: Tokens, entity: Entity) -> bool:
    return entity.end < len(tokens) and tokens.words[entity.end] in ("'", "’")


@cache
def _has_tagger(lang: str, tagger: str | None) -> bool:
    try:
        get_tagger(lang, tagger)
    except FinpudsError as error:
        if tagger is not None:
            raise
        logging.getLogger("finpuds").warning(
            "Names that end in s may be genitives, and are left alone: %s", error
        )
        return False
    return True
