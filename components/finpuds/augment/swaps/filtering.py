"""Replacements that fit their sentence and keep its label. Each text is worked out once, in batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from spacy.morphology import Morphology

from finpuds.augment.characters.casing import match_case
from finpuds.augment.engine.base import check_choice
from finpuds.augment.engine.original import Original
from finpuds.augment.engine.tagging import Tags
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.swaps.targets import Resources, Target, is_attached, is_bound, is_name, load_resources
from finpuds.runs.progress import progress

SWAPPABLE = ("NOUN", "VERB", "ADJ", "ADV", "PROPN", "INTJ")

_BATCH = 2000  # texts
_REMEMBERED_TEXTS = 500_000
_WINDOW = 3  # words on each side that the tagger sees when it checks a replacement
_TRIED = 3  # replacements checked for one word, best first
_AGREEING = ("Case", "Definite", "Degree", "Gender", "Number", "Person", "Tense", "VerbForm", "Voice")


class Candidate(NamedTuple):
    form: str
    lemma: str


# Gives, for each target, the lemmas that might replace its own, best first.
Finder = Callable[[Resources, Sequence[Target]], Iterable[Iterable[str]]]


class CandidateFilter:
    """Turns what `find` suggests into replacements that fit the sentence and keep its label.

    `trusted` suggestions come from a table that someone chose, and are spared the checks that only guess.
    """

    def __init__(
        self,
        find: Finder,
        *,
        pos: Sequence[str],
        tagger: str | None,
        entities: bool = False,
        negations: bool = False,
        keep_polarity: bool = True,
        trusted: Callable[[Resources], bool] = lambda _: False,
    ) -> None:
        for tag in pos:
            check_choice("a part of speech in pos", tag, SWAPPABLE)
        self._find, self._pos, self._tagger, self._trusted = find, frozenset(pos), tagger, cache(trusted)
        self._entities, self._negations, self._keep_polarity = entities, negations, keep_polarity
        self._known: dict[tuple[str, str], dict[int, list[Candidate]]] = {}
        self._forms = cache(self._find_forms)

    def options(self, tokens: Tokens) -> list[tuple[int, list[Candidate]]]:
        """Return the positions that can be swapped, each with its replacements in the word's own casing."""
        if (key := _key(tokens)) not in self._known:
            self._study_batch([tokens])
        known, original = self._known[key], tokens.source.words
        return [
            (i, [Candidate(match_case(swap.form, word), swap.lemma) for swap in known[origin]])
            for i, origin in enumerate(tokens.origins)
            if origin in known
            and (word := tokens.words[i]).lower() == original[origin].lower()
            and (self._entities or not tokens.in_span(i))
        ]

    def study(self, texts: Sequence[Tokens]) -> None:
        new = list({key: tokens for tokens in texts if (key := _key(tokens)) not in self._known}.values())
        if new:
            with progress("Finding swaps", len(new)) as advance:
                for start in range(0, len(new), _BATCH):
                    self._study_batch(batch := new[start : start + _BATCH])
                    advance(len(batch))

    def _study_batch(self, texts: Sequence[Tokens]) -> None:
        resources = load_resources(texts[0].lang, self._tagger)
        sources = [tokens.source for tokens in texts]
        targets = [
            target
            for each in zip(sources, resources.read(sources), strict=True)
            for target in self._targets(resources, *each)
        ]
        trials = [
            (target, lemma, forms)
            for target, lemmas in zip(targets, self._find(resources, targets), strict=True)
            for lemma, forms in islice(self._inflected(resources, target, lemmas), _TRIED)
        ]
        tagged = iter(
            resources.tag(_window(resources, target, form) for target, _, forms in trials for form in forms)
        )
        found: dict[Original, dict[int, list[Candidate]]] = {source: {} for source in sources}
        for target, lemma, forms in trials:
            fitting = [form for form in forms if _fits(resources, target, next(tagged))]
            if len(fitting) == 1:  # if several forms pass, such as "children" and "childs", some are wrong
                found[target.source].setdefault(target.i, []).append(Candidate(fitting[0], lemma))
        if len(self._known) > _REMEMBERED_TEXTS:
            self._known.clear()
        self._known.update((_key(tokens), found[tokens.source]) for tokens in texts)

    def _targets(self, resources: Resources, source: Original, reading: Tags) -> Iterator[Target]:
        words = source.words
        original = Tokens(source, words, source.spaces, range(len(words)), [None] * len(words), {})
        tags, morphs, lemmas = reading
        for i, (word, pos) in enumerate(zip(words, tags, strict=True)):
            if pos not in self._pos or len(word) < 2 or not original.is_word(i) or is_attached(source, i):
                continue
            if pos != "PROPN" and not self._entities and is_name(resources.lang, words, i):
                continue
            form = word if pos == "PROPN" else word.lower()
            lemma = form if pos == "PROPN" else resources.inflector.lemma(form, pos, lemmas[i].lower())
            if lemma and self._is_free(resources, form, lemma):
                target = Target(source, i, form, lemma, pos, morphs[i])
                if not is_bound(resources, target, tags):
                    yield target

    def _is_free(self, resources: Resources, form: str, lemma: str) -> bool:
        if form in resources.lists.negations:
            return self._negations
        if not self._trusted(resources) and not resources.lists.fixed.isdisjoint((form, lemma)):
            return False
        return not resources.meaning.is_group(lemma.lower())

    def _inflected(
        self, resources: Resources, target: Target, lemmas: Iterable[str]
    ) -> Iterator[tuple[str, list[str]]]:
        words = target.source.words
        near = {word.lower() for word in words[max(target.i - _WINDOW, 0) : target.i + _WINDOW + 1]}
        by_sound = target.i > 0 and words[target.i - 1].lower() in resources.lists.articles_by_sound
        for lemma in dict.fromkeys(lemmas):
            forms = [
                form
                for form in self._forms(resources, target.form, target.lemma, target.pos, lemma)
                if form.lower() not in near
                and not (by_sound and _has_vowel_first(form) != _has_vowel_first(target.form))
            ]
            if forms:
                yield lemma, forms

    def _find_forms(self, resources: Resources, form: str, lemma: str, pos: str, other: str) -> list[str]:
        if other.lower() == lemma.lower() or not other.replace("-", "").isalpha():
            return []
        if pos == "PROPN":
            forms = [other] if (other.isupper(), other.islower()) == (form.isupper(), form.islower()) else []
        else:
            forms = resources.inflector.like(form, lemma, other, pos)
        negations = resources.lists.negations
        forms = [
            new
            for new in forms
            if new != form
            and self._is_free(resources, new, other)
            and (new in negations) == (form in negations)
        ]
        if forms and self._keep_polarity:
            return (
                forms
                if resources.meaning.keeps_polarity(lemma, other, estimate=not self._trusted(resources))
                else []
            )
        return forms


def _key(tokens: Tokens) -> tuple[str, str]:
    return tokens.lang, "\0".join(tokens.source.words)


def _has_vowel_first(word: str) -> bool:
    return word[0].lower() in "aeiou"


def _window(resources: Resources, target: Target, form: str) -> tuple[list[str], list[str]]:
    start, end = max(target.i - _WINDOW, 0), target.i + _WINDOW + 1
    words = resources.without_shouting(target.source.words[start:end])
    # The form is tagged in lower case where the table vouches for it: a capital makes "Fine" a name.
    words[target.i - start] = form if resources.inflector.exact else match_case(form, words[target.i - start])
    return words, target.source.spaces[start:end]


def _fits(resources: Resources, target: Target, window: Tags) -> bool:
    """Say whether the tagger reads the new word as it read the old one."""
    at = min(target.i, _WINDOW)
    if window.pos[at] != target.pos:
        return False
    if resources.inflector.exact and target.pos != "PROPN":
        # The inflection table has chosen the form, and is more reliable than the tagger. It only cannot tell
        # the number of a noun such as "fejl", whose plural equals its singular.
        is_bare_plural = (
            target.pos == "NOUN" and target.form == target.lemma and "Number=Plur" in target.morph
        )
        return not is_bare_plural or "Number=Plur" in window.morphs[at]
    old, new = Morphology.feats_to_dict(target.morph), Morphology.feats_to_dict(window.morphs[at])
    return all(old.get(name) == new.get(name) for name in _AGREEING)
