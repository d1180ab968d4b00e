"""Well-known places, organisations and nationalities, which a small corpus has seen few of."""

import tomllib
from dataclasses import dataclass
from functools import cache

from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.tables import DATA
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.mentions import PERSON_LABELS, NameMention
from finpuds.augment.entities.replacing import CORPUS, Replacer


@registry.augmenters("finpuds.known_names.v1")
def known_names(*, level: float = 0.3, seed: int = 0, tagger: str | None = None) -> Augmenter:
    """Put a country for a country, a nationality for a nationality, and so on, from a shipped list.

    Other places and organisations get any listed one. People, and languages with no list, are left alone.
    """
    replacer = _KnownNames(level, CORPUS, None, None, tagger)
    return Editor(replacer, level=level, seed=seed, study=replacer.study)


@dataclass(frozen=True)
class _Groups:
    by_name: dict[str, list[str]]
    by_label: dict[str, list[str]]


@cache
def _groups(lang: str) -> _Groups:
    path = DATA / f"names_{lang}.toml"
    groups = _Groups({}, {})
    for group in tomllib.loads(path.read_text(encoding="utf-8")).values() if path.is_file() else ():
        names = [name.strip() for name in group["names"].split(",")]
        groups.by_name.update(dict.fromkeys(map(str.lower, names), names))
        for label in group.get("labels", ()):
            groups.by_label.setdefault(label, []).extend(names)
    return groups


class _KnownNames(Replacer):
    def _draw(self, mention: NameMention, tokens: Tokens, taken: set[str], rng: RandomStream) -> str | None:
        groups = _groups(tokens.lang)
        names = groups.by_name.get(mention.name.lower()) or groups.by_label.get(mention.label)
        if not names or mention.label in PERSON_LABELS or (name := rng.pick(names)).lower() in taken:
            return None
        taken.add(name.lower())
        return name[0].upper() + name[1:] if mention.name[0].isupper() else name
