"""Where new names come from. Each source keeps a name's gender and word class, or offers none."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol

from finpuds.augment.engine.base import RandomStream
from finpuds.augment.engine.tables import shipped_names
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.gazetteers import PERSON, PLACE, Gazetteer, gazetteer_of, generated_gazetteer
from finpuds.augment.entities.kinds import LabelKinds
from finpuds.augment.entities.mentions import NameMention
from finpuds.augment.entities.people import FOREIGN_LOCALES, MAN, WOMAN, people_of


class NameSource(Protocol):
    def draw(self, mention: NameMention, tokens: Tokens, kinds: LabelKinds, rng: RandomStream) -> str | None:
        """Return a name that could stand in the mention's place, in its plain form."""


class ListedNames:
    """The user's own list. A person gets a name of the same gender, if the list has any."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._by_gender: dict[str, list[str]] = {}

    def draw(self, mention: NameMention, tokens: Tokens, kinds: LabelKinds, rng: RandomStream) -> str | None:
        if kinds.of(mention.label) != PERSON:
            return rng.pick(self._names)
        gender_of = people_of(tokens.lang).gender
        if (gender := gender_of(mention.name)) not in (MAN, WOMAN):
            return rng.pick(self._names)
        if gender not in self._by_gender:
            opposite = WOMAN if gender == MAN else MAN
            self._by_gender[gender] = [name for name in self._names if gender_of(name) != opposite]
        return rng.pick(self._by_gender[gender] or self._names)


class CorpusNames:
    """Other names of the corpus, with the same label and of the same form."""

    def __init__(self) -> None:
        self._seen: set[tuple[str, str]] = set()
        self._by_form: dict[tuple[str, object], list[str]] = defaultdict(list)

    def learn(self, mention: NameMention, lang: str) -> None:
        if (key := (mention.label, mention.name)) not in self._seen:
            self._seen.add(key)
            self._by_form[mention.label, _form(mention.name, lang)].append(mention.name)

    def draw(self, mention: NameMention, tokens: Tokens, kinds: LabelKinds, rng: RandomStream) -> str | None:
        names = self._by_form[mention.label, _form(mention.name, tokens.lang)]
        return rng.pick(names) if names else None


class InventedNames:
    """People from name lists, and other names from the shipped lists or, with `generated`, from Faker's."""

    def __init__(
        self,
        *,
        generated: bool = False,
        people: bool = True,
        unlisted: bool = True,
        foreign: float = 0,
        locale: str | None = None,
    ) -> None:
        self._generated, self._people, self._unlisted = generated, people, unlisted
        self._foreign, self._locale = foreign, locale

    def draw(self, mention: NameMention, tokens: Tokens, kinds: LabelKinds, rng: RandomStream) -> str | None:
        if (kind := kinds.of(mention.label)) == PERSON:
            return self._person(mention, tokens, rng) if self._people else None
        if _is_compound(mention.name) or mention.name.endswith("-"):
            return None
        return self._other(mention, kind, tokens, kinds, rng)

    def _person(self, mention: NameMention, tokens: Tokens, rng: RandomStream) -> str | None:
        people = people_of(tokens.lang)
        if not (_is_proper(mention, tokens) or people.is_known(mention.name)):
            return None
        is_foreign = self._foreign and rng.random() < self._foreign
        locale = rng.pick(FOREIGN_LOCALES) if is_foreign else self._locale or people.locale
        return people.new_name(mention.name, locale, people.shows_gender(tokens.words), rng)

    def _other(
        self, mention: NameMention, kind: str | None, tokens: Tokens, kinds: LabelKinds, rng: RandomStream
    ) -> str | None:
        """Return a name of the mention's own group if that suits the preposition, or else one of its kind."""
        name, locale = mention.name, self._locale or people_of(tokens.lang).locale
        source = generated_gazetteer(locale) if self._generated else gazetteer_of(tokens.lang)
        before = tokens.words[mention.start - 1].lower() if mention.start else ""
        before = before if before in source.prepositions else ""
        group = source.group_of(name, kind)
        if group and group.kind not in (None, kind):
            return None  # a town's name for its team: other towns would be taught as organisations
        takes_unlisted = self._unlisted or not shipped_names(tokens.lang)
        if group and (not before or not group.after or before in group.after):
            if group.mixed and not takes_unlisted:
                return None
            return _with_capital_like(rng.pick(group.names), name)
        is_address = kind == PLACE and any(map(str.isdigit, name))
        if takes_unlisted and kind and not is_address and (group or _is_proper(mention, tokens)):
            names = source.names_for(kind, before, kinds.groups(mention.label))
            return rng.pick(names) if names else None
        return None


@lru_cache(maxsize=2**16)
def _form(name: str, lang: str) -> object:
    """Return what two names must share to stand for each other in a sentence."""
    gazetteer, people = gazetteer_of(lang), people_of(lang)
    if (group := gazetteer.group_of(name)) and not group.kind:
        return group, name[0].isupper()
    if group is None and (gender := people.gender(name)) in (MAN, WOMAN):
        return gender, " " in name
    if _is_compound(name) or name.split()[-1].islower():
        return _ending(name, gazetteer), name[0].isupper()
    # A place that takes another preposition than countries do, as in "på Fyn".
    return group.after if group and group.after and group.after != gazetteer.usual_after else None


def _ending(name: str, gazetteer: Gazetteer) -> str:
    return next((ending for ending in gazetteer.endings if name.endswith(ending)), "")


def _is_compound(name: str) -> bool:
    """Say whether a name is joined to an ordinary word, as in "EU-landene"."""
    head, _, tail = name.rpartition("-")
    return bool(head) and tail.islower() and not head.islower()


def _is_proper(mention: NameMention, tokens: Tokens) -> bool:
    """Say whether a mention is a name, unlike "regeringen" in a text that gives names their capitals."""
    return not mention.name.islower() or "".join(tokens.words).islower()


def _with_capital_like(new: str, old: str) -> str:
    return new[0].upper() + new[1:] if old[0].isupper() else new
