"""Made-up names, from Faker."""

from functools import cache
from typing import Any

from finpuds.errors import FinpudsError

ENGLISH = "en_US"

_LOCALES = {
    "en": ENGLISH,
    "nb": "no_NO",
    "nn": "no_NO",
    "de": "de_DE",
    "fr": "fr_FR",
    "es": "es_ES",
    "nl": "nl_NL",
}
_DRAWS = 3000


@cache
def find_locale(name: str) -> str | None:
    """Return Faker's locale for a locale or a language, if it has one."""
    from faker.config import AVAILABLE_LOCALES

    name = _LOCALES.get(name, name)
    return next((locale for locale in AVAILABLE_LOCALES if name in (locale, locale.split("_")[0])), None)


def check_locale(name: str) -> str:
    from faker.config import AVAILABLE_LOCALES

    if (locale := find_locale(name)) is None:
        raise FinpudsError(f'locale is "{name}"; give one of: {", ".join(AVAILABLE_LOCALES)}')
    return locale


@cache
def generated_names(locale: str, provider: str) -> list[str]:
    """Return many names from one of Faker's methods, which is too slow to call for each entity."""
    faker = _faker(locale)
    faker.seed_instance(0)
    draw = getattr(faker, provider)
    return sorted({draw() for _ in range(_DRAWS)})


@cache
def _faker(locale: str) -> Any:
    from faker import Faker

    return Faker(locale, use_weighting=False)
