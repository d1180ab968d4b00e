"""People's names: their parts, their gender, and new ones of the same shape."""

from functools import cache
from typing import NamedTuple

from finpuds.augment.engine.base import RandomStream
from finpuds.augment.engine.tables import shipped_names, split_names
from finpuds.augment.entities.generated import ENGLISH, find_locale, generated_names

MAN, WOMAN, EITHER = "man", "woman", "either"
FOREIGN_LOCALES = (ENGLISH, ENGLISH, "de_DE", "fr_FR", "it_IT", "sv_SE", "es_ES")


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


class People:
    """What is known of people's names in texts of one language."""

    def __init__(self, lang: str) -> None:
        self.locale = find_locale(lang) or ENGLISH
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

    def any_name(self, foreign: float, rng: RandomStream) -> str:
        """Return a first name, a surname or both. The share `foreign` are from other countries."""
        lists = name_lists(rng.pick(FOREIGN_LOCALES) if rng.random() < foreign else self.locale)
        first, surname = rng.pick(rng.pick(lists[:2])), rng.pick(lists.surnames)
        return rng.pick((first, first, surname, f"{first} {surname}", f"{first} {surname}"))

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
