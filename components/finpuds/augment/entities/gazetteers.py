"""Lists of places, organisations and nationalities, in groups whose names can stand for each other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from random import Random
from string import Formatter

from finpuds.augment.engine.tables import shipped_names, split_names
from finpuds.augment.entities.generated import find_locale, generated_names
from finpuds.augment.entities.people import name_lists
from finpuds.lexicon import repeat_by_frequency

PERSON, PLACE, ORGANISATION = "person", "place", "organisation"

_NAMES_PER_TEMPLATE = 8
_NEVER = re.compile("(?!)")


@dataclass(frozen=True, eq=False)
class NameGroup:
    """See data/names_da.toml for the fields. A group with no `kind` is a word class, such as nationalities."""

    names: list[str]
    kind: str | None = None
    after: frozenset[str] = frozenset()
    pattern: re.Pattern[str] = _NEVER
    shape: re.Pattern[str] = _NEVER
    mixed: bool = False
    typical: bool = True
    miscellaneous: bool = False


class Gazetteer:
    def __init__(self, named: dict[str, NameGroup], endings: Sequence[str] = (), lang: str = "xx") -> None:
        self.groups, self.endings, self._lang = named, endings, lang
        self._miscellaneous = [group for group in named.values() if group.miscellaneous]
        self._swappable = groups = [group for group in named.values() if not group.miscellaneous]
        self._listed = {name.lower(): group for group in groups[::-1] for name in group.names}
        self.group_of = lru_cache(maxsize=2**16)(self._group_of)
        self.groups_for = lru_cache(maxsize=2**12)(self._groups_for)
        self.names_for = lru_cache(maxsize=2**12)(self._names_for)
        self.by_frequency = cache(self._by_frequency)
        self.prepositions = frozenset().union(*(group.after for group in groups))
        self.usual_after = groups[0].after if groups else None  # the first group is the countries

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._listed

    def _group_of(self, name: str, kind: str | None = None) -> NameGroup | None:
        """Return the group that lists the name or has its pattern, or its shape if the `kind` is known."""
        if name in self:
            return self._listed[name.lower()]
        matching = (
            group
            for group in self._swappable
            if group.pattern.search(name) or (group.kind == kind and group.shape.search(name))
        )
        return next(matching, None)

    def miscellany_of(self, name: str) -> NameGroup | None:
        """Return the miscellaneous group that a name may belong to. `group_of` never gives one of those."""
        matching = (
            group for group in self._miscellaneous if name in group.names or group.pattern.search(name)
        )
        return next(matching, None)

    def _groups_for(self, kind: str, after: str, among: frozenset[NameGroup] | None) -> list[NameGroup]:
        """Return the groups of a kind that suit the preposition `after`, if possible from those `among`."""
        groups = [group for group in self._swappable if group.kind == kind]
        groups = [group for group in groups if among and group in among] or [g for g in groups if g.typical]
        suited = [group for group in groups if after in group.after] or [g for g in groups if not g.after]
        return suited or groups

    def _names_for(self, kind: str, after: str, among: frozenset[NameGroup] | None) -> list[str]:
        return [name for group in self.groups_for(kind, after, among) for name in group.names]

    def _by_frequency(self, *groups: NameGroup) -> list[str]:
        return repeat_by_frequency([name for group in groups for name in group.names], self._lang)


@cache
def gazetteer_of(lang: str) -> Gazetteer:
    """Return the shipped lists, or else Faker's, which are empty for a language that it lacks."""
    shipped, locale = shipped_names(lang), find_locale(lang)
    if not shipped or not locale:
        return generated_gazetteer(locale) if locale else Gazetteer({})
    listed = {key: split_names(group["names"]) for key, group in shipped["groups"].items()}
    parts = listed | {key: split_names(words) for key, words in shipped["parts"].items()}
    parts["surname"] = [name for name in name_lists(locale).surnames if name[-1] not in "sxz"]
    rng = Random(0)
    groups = {
        key: NameGroup(
            listed[key]
            + [
                name for each in split_names(group.get("templates", "")) for name in _filled(each, parts, rng)
            ],
            group.get("kind"),
            frozenset(group.get("after", ())),
            re.compile(group.get("pattern", _NEVER)),
            re.compile(group.get("shape", _NEVER)),
            group.get("mixed", False),
            group.get("typical", True),
            group.get("miscellaneous", False),
        )
        for key, group in shipped["groups"].items()
    }
    return Gazetteer(groups, shipped["endings"], lang)


@cache
def generated_gazetteer(locale: str) -> Gazetteer:
    kinds = {"country": PLACE, "city": PLACE, "company": ORGANISATION}
    return Gazetteer({by: NameGroup(generated_names(locale, by), kind) for by, kind in kinds.items()})


def _filled(template: str, parts: dict[str, list[str]], rng: Random) -> list[str]:
    slots = [slot for _, slot, _, _ in Formatter().parse(template) if slot]
    draws = ({slot: rng.choice(parts[slot]) for slot in slots} for _ in range(_NAMES_PER_TEMPLATE))
    return [template.format_map(draw) for draw in draws]
