"""Checks of the texts by themselves: empty ones, outsized ones, and those in another language."""

import statistics
from collections.abc import Iterator, Sequence
from functools import cache

import regex
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from finpuds.checks.findings import Finding, found
from finpuds.checks.passages import Passage

PLACEHOLDERS = {"nan", "null", "none", "n/a", "#n/a", "#name?", "#value!", "[deleted]", "[removed]"}
OUTSIZED_TIMES, OUTSIZED_CHARACTERS = 10, 1000  # both: times the median length, and characters

# A language is told from the beginning of a text, and only if that has enough ordinary words.
GLANCE_CHARACTERS, SAMPLE_CHARACTERS, FEWEST_WORDS = 80, 400, 4
NO_LANGUAGE = "zxx"
SURE = 0.75  # the probability of the language
ONE_LANGUAGE = {"nb": "no", "nn": "no", "bs": "hr", "sr": "hr", "ms": "id", "ary": "ar", "arz": "ar"}
ONE_LANGUAGE |= {"pcm": "en", "wuu": "zh", "yue": "zh"}  # too close to be told apart in a sentence

_BLANK = regex.compile(r"[\s\p{Cf}\p{Cc}.,_-]*")
# A word in lower case, or a character of a script with no spaces. Names, links and tags show no language.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|(?<![^\s\p{Pi}\p{Ps}\"])[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{M}']*+(?![\w:/@]\S|\.\w)"
)


def check_lengths(passages: Sequence[Passage], unit: str) -> Iterator[Finding]:
    whole = (passage for passage in passages if not passage.in_context)
    yield from found(
        "empty",
        "Empty texts",
        "There is nothing in them to learn from. Restore the text, or remove them.",
        (
            own.place()
            for own in whole
            if _BLANK.fullmatch(own.text) or own.text.strip().lower() in PLACEHOLDERS
        ),
    )
    median = statistics.median([len(passage.text) for passage in passages] or [0])
    longest = max(OUTSIZED_TIMES * median, OUTSIZED_CHARACTERS)
    outsized = sorted((own for own in passages if len(own.text) > longest), key=lambda own: -len(own.text))
    yield from found(
        "outsized",
        f"{unit.capitalize()} of over {OUTSIZED_TIMES} times the usual {median:,.0f} characters",
        "Often several were run together by a stray quotation mark or a lost line break. Split or remove them.",
        (own.place(f"{len(own.text):,} characters") for own in outsized),
    )


def check_language(passages: Sequence[Passage], lang: str) -> Iterator[Finding]:
    """Nothing is found for "xx", or for a language that the identifier does not know."""
    wanted = ONE_LANGUAGE.get(lang, lang)
    if wanted not in _identifier().nb_classes:
        return
    known = {text: _language_of(text, wanted) for text in {passage.text for passage in passages}}
    told = [(passage, known[passage.text]) for passage in passages if known[passage.text]]
    others = [(passage, language) for passage, language in told if language != wanted]
    places = (passage.place(f"looks like {language}") for passage, language in others)
    advice, mostly = (
        "Remove them, unless the model will meet such texts in use.",
        len(others) > max(len(told) / 2, 2),
    )
    if mostly:
        usual = statistics.mode(language for _, language in others)
        advice = f"Most of the data is. If that is as it should be, pass --lang {usual}, or xx for a mixture."
    yield from found(
        "other_language", f"Texts in another language than {lang}", advice, places, serious=mostly
    )


def _language_of(text: str, expected: str) -> str | None:
    """A glance settles most texts. The others are read further."""
    for characters in (GLANCE_CHARACTERS, SAMPLE_CHARACTERS):
        words = _WORD.findall(text[:1].lower() + text[1:characters])
        language = None
        if len({word for word in words if len(word.encode()) > 1}) >= FEWEST_WORDS:
            likeliest, probability = _identifier().classify(" ".join(words))
            language = ONE_LANGUAGE.get(likeliest, likeliest) if probability >= SURE else None
        if language == expected or len(text) <= characters:
            break
    return None if language == NO_LANGUAGE else language


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
