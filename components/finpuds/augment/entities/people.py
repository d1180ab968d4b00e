"""People's names: their parts, their gender, and new ones of the same shape."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from finpuds.augment.engine.base import RandomStream
from finpuds.augment.engine.tables import shipped_names, split_names
from finpuds.augment.entities.generated import ENGLISH, find_locale, generated_names
from finpuds.lexicon import repeat_by_frequency

MAN, WOMAN, EITHER = "man", "woman", "either"
FOREIGN_LOCALES = (ENGLISH, ENGLISH, "de_DE", "fr_FR", "it_IT", "sv_SE", "es_ES")
_FROM_ANYWHERE = 0.3  # the share of foreigners whose surname may be from any country
_INITIALS = "ABCEFGHJKLMNOPRSTV"
_PARTS = ("first", "first", "last", "full", "full")
# F is a first name, I an initial, and S a surname.
_SHAPES = {
    "first": ["F"],
    "last": ["S"],
    "full": ["F S"] * 14 + ["F S S"] * 2 + ["F F S", "F S-S", "F I. S", "I. I. S"],
}


class NameLists(NamedTuple):
    men: list[str]
    women: list[str]
    surnames: list[str]


@cache
def name_lists(locale: str) -> NameLists:
    """Return Faker's names of one word, and the shipped ones for the locale's language."""
    shipped = shipped_names(locale.split("_")[0]).get("people", {})
    providers = {"men": "first_name_male", "women": "first_name_female", "surnames": "last_name"}
    lists = (
        [*generated_names(locale, by), *split_names(shipped.get(key, ""))] for key, by in providers.items()
    )
    return NameLists(
        *([name for name in dict.fromkeys(names) if " " not in name] or names for names in lists)
    )


@cache
def _by_frequency(locale: str, lang: str) -> NameLists:
    """Return the locale's names, except those that in `lang` mostly mean something else, such as "French"."""
    shipped = shipped_names(lang)
    listed = [group["names"] for group in shipped.get("groups", {}).values()]
    others = set(split_names(",".join([*listed, shipped.get("people", {}).get("ambiguous", "")])))
    kept = ([name for name in names if name not in others] for names in name_lists(locale))
    return NameLists(*(repeat_by_frequency(names, lang) for names in kept))


@cache
def _world_surnames() -> list[str]:
    return split_names(shipped_names("en")["people"]["world"])


class People:
    """What is known of people's names in texts of one language."""

    def __init__(self, lang: str) -> None:
        self._lang, self.locale = lang, find_locale(lang) or ENGLISH
        self._gendered = frozenset(shipped_names(lang).get("people", {}).get("gendered", "").split())
        self._surnames = frozenset(map(str.lower, name_lists(self.locale).surnames))
        self._genders: dict[str, str] = {}
        for locales in (FOREIGN_LOCALES, [self.locale]):  # the language's own use of a name prevails
            men = {name.lower() for locale in locales for name in name_lists(locale).men}
            women = {name.lower() for locale in locales for name in name_lists(locale).women}
            self._genders |= dict.fromkeys(men, MAN) | dict.fromkeys(women, WOMAN)
            self._genders |= dict.fromkeys(men & women, EITHER)

    def gender(self, name: str) -> str | None:
        """Return the gender of the first word, or None if it is no known first name."""
        first = name.split()[0].lower()
        return self._genders.get(first) or self._genders.get(first.partition("-")[0])

    def is_surname(self, word: str) -> bool:
        return word.lower() in self._surnames

    def is_known(self, name: str) -> bool:
        """Say whether the name begins with a known first name, or ends in a known surname."""
        return self.gender(name) is not None or self.is_surname(name.split()[-1])

    def is_plain(self, word: str) -> bool:
        """Say whether a word is a known name just as it stands, so that its last s is no genitive."""
        return word.lower() in self._genders or self.is_surname(word)

    def shows_gender(self, words: list[str]) -> bool:
        """Say whether a text may call somebody "he" or "she". Without a list of such words, it always may."""
        return not self._gendered or not self._gendered.isdisjoint(map(str.lower, words))

    def any_name(self, foreign: float, rng: RandomStream, *, gender: str = EITHER, part: str = "") -> str:
        """Return somebody's "first", "last" or "full" name, or else any of them. Common names come more often.

        The share `foreign` are from other countries.
        """
        is_foreign = rng.random() < foreign
        men, women, surnames = _by_frequency(
            rng.pick(FOREIGN_LOCALES) if is_foreign else self.locale, self._lang
        )
        if is_foreign and rng.random() < _FROM_ANYWHERE:
            surnames = _world_surnames()
        firsts = {MAN: men, WOMAN: women}.get(gender) or rng.pick((men, women))
        choices: dict[str, Sequence[str]] = {"F": firsts, "S": surnames, "I": _INITIALS}
        shape = rng.pick(_SHAPES.get(part) or _SHAPES[rng.pick(_PARTS)])
        return "".join(rng.pick(choices.get(sign, sign)) for sign in shape)

    def new_name(self, old: str, locale: str, keep_unknown: bool, rng: RandomStream) -> str:
        """Return a name with the gender and the parts of `old`.

        With `keep_unknown`, a first name of unknown gender stays, since the text may tell the gender.
        """
        lists, gender, (first, *rest) = name_lists(locale), self.gender(old), old.split()
        if not rest and gender not in (MAN, WOMAN):
            return rng.pick(lists.surnames)
        if gender in (MAN, WOMAN):
            first = rng.pick(lists.men if gender == MAN else lists.women)
        elif not keep_unknown and not first.endswith("."):
            first = rng.pick(rng.pick(lists[:2]))
        return " ".join(
            [first, *(word if word.endswith(".") else rng.pick(lists.surnames) for word in rest[-2:])]
        )


people_of = cache(People)
