"""Made-up names of people, organisations and places, from Faker."""

from functools import cache

from finpuds.augment.engine.base import RandomStream
from finpuds.augment.entities.mentions import PERSON_LABELS
from finpuds.errors import FinpudsError

_PROVIDERS = {"ORG": ("company",), "LOC": ("city", "country"), "GPE": ("city", "country")}
_LOCALES = {
    "en": "en_US",
    "nb": "no_NO",
    "nn": "no_NO",
    "de": "de_DE",
    "fr": "fr_FR",
    "es": "es_ES",
    "nl": "nl_NL",
}
_DRAWS = 3000

GENERATED_LABELS = (*PERSON_LABELS, *_PROVIDERS)


def generate_name(label: str, old: str, locale: str, rng: RandomStream) -> str:
    """Return a name for an entity with one of `GENERATED_LABELS`. A person's has as many words as `old`."""
    if label not in PERSON_LABELS:
        return rng.pick(_pool(locale, rng.pick(_PROVIDERS[label])))
    first, last = _pool(locale, "first_name"), _pool(locale, "last_name")
    words = min(len(old.split()), 3)
    if words == 1:
        return rng.pick(rng.pick((first, last)))
    return " ".join([rng.pick(first), *(rng.pick(last) for _ in range(words - 1))])


@cache
def find_locale(name: str, *, fallback: bool) -> str:
    """Return Faker's locale for a locale or a language; with `fallback`, English if it has none."""
    from faker.config import AVAILABLE_LOCALES

    name = _LOCALES.get(name, name)
    found = [locale for locale in AVAILABLE_LOCALES if name in (locale, locale.split("_")[0])]
    if not found and not fallback:
        raise FinpudsError(f'locale is "{name}"; give one of: {", ".join(AVAILABLE_LOCALES)}')
    return found[0] if found else _LOCALES["en"]


@cache
def _pool(locale: str, provider: str) -> list[str]:
    """Draw the names once: Faker takes longer over one name than we take over a whole example."""
    from faker import Faker

    faker = Faker(locale, use_weighting=False)
    faker.seed_instance(0)
    draw = getattr(faker, provider)
    return sorted({draw() for _ in range(_DRAWS)})
