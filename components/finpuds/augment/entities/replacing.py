"""Other names for entities. `level` is the chance for each name, however often the text mentions it."""

from collections.abc import Callable, Iterator, Sequence

from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_choice
from finpuds.augment.engine.edits import Edit, rename, replace, together
from finpuds.augment.engine.tables import load_list
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.mentions import (
    PERSON_LABELS,
    NameMention,
    find_mentions,
    tag_possible_genitives,
)
from finpuds.augment.entities.names import GENERATED_LABELS, find_locale, generate_name

CORPUS, GENERATED = "corpus", "generated"
_ATTEMPTS = 8

_FORMATS: dict[str, Callable[[list[str]], str]] = {
    "first": lambda words: words[0],
    "last": lambda words: words[-1],
    "initials": lambda words: " ".join([*(f"{word[0]}." for word in words[:-1]), words[-1]]),
    "last_first": lambda words: f"{words[-1]}, {' '.join(words[:-1])}",
}


@registry.augmenters("finpuds.entity_replace.v1")
def entity_replace(
    *,
    level: float = 0.3,
    seed: int = 0,
    names: str | dict[str, str | list[str]] = CORPUS,
    labels: list[str] | None = None,
    locale: str | None = None,
    tagger: str | None = None,
) -> Augmenter:
    """Put another name with the same label for an entity, throughout the text and in the same case.

    `names` is "corpus" or "generated", or gives each label one of those, a list of names, or a file of them.
    """
    replacer = Replacer(level, names, labels, locale and find_locale(locale, fallback=False), tagger)
    return Editor(replacer, level=level, seed=seed, study=replacer.study)


@registry.augmenters("finpuds.name_format.v1")
def name_format(
    *,
    level: float = 0.3,
    seed: int = 0,
    formats: list[str] | None = None,
    labels: list[str] | None = None,
    tagger: str | None = None,
) -> Augmenter:
    """Shorten or reorder a person's name: "Søren", "Møller", "S. Møller" or "Møller, Søren"."""
    chosen = load_list("formats", list(_FORMATS) if formats is None else formats)
    for name in chosen:
        check_choice("formats", name, _FORMATS)

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        decided: dict[str, str | None] = {}
        for mention in find_mentions(tokens, labels or PERSON_LABELS, tagger):
            words = mention.name.split()
            # "Ursula von der Leyen" and "H.C. Andersen" do not shorten by rule.
            if len(words) < 2 or not all(word[0].isupper() and word[-1].isalpha() for word in words):
                continue
            if mention.name not in decided:
                decided[mention.name] = rng.pick(chosen) if rng.random() < level else None
            style = decided[mention.name]
            if style and not (style == "last_first" and mention.genitive):
                yield replace(
                    mention.start, mention.inflect(_FORMATS[style](words), tokens.lang), end=mention.end
                )

    return Editor(propose, level=level, seed=seed, study=lambda texts: tag_possible_genitives(texts, tagger))


class Replacer:
    def __init__(
        self,
        level: float,
        names: str | dict[str, str | list[str]],
        labels: list[str] | None,
        locale: str | None,
        tagger: str | None,
    ) -> None:
        self.level, self.locale, self.tagger = level, locale, tagger
        self.labels = labels
        self.generated: set[str] = set()
        self.given: dict[str, list[str]] = {}
        self.seen: dict[str, list[str]] = {}
        self._is_seen: set[tuple[str, str]] = set()
        if isinstance(names, str):
            check_choice("names", names, (CORPUS, GENERATED))
            if names == CORPUS:
                return
            names = dict.fromkeys(labels or GENERATED_LABELS, GENERATED)
        self.labels = [label for label in names if labels is None or label in labels]
        for label, source in names.items():
            if source == GENERATED:
                check_choice("the label for generated names", label, GENERATED_LABELS)
                self.generated.add(label)
            elif source != CORPUS:
                self.given[label] = load_list(f"names.{label}", source)

    def study(self, texts: Sequence[Tokens]) -> None:
        tag_possible_genitives(texts, self.tagger)
        for tokens in texts:
            self._learn(tokens, find_mentions(tokens, self.labels, self.tagger))

    def __call__(self, tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        mentions = find_mentions(tokens, self.labels, self.tagger)
        if not mentions:
            return
        self._learn(tokens, mentions)
        taken = {mention.name.lower() for mention in mentions}
        decided: dict[tuple[str, str], tuple[str | None, str]] = {}  # the new name, and whose it is
        # Full names go first, so that "Møller" can follow "Søren Møller".
        for mention in sorted(mentions, key=lambda mention: " " not in mention.name):
            label, name = key = mention.label, mention.name.lower()
            if key not in decided:
                new = self._draw(mention, tokens, taken, rng) if rng.random() < self.level else None
                decided[key] = new, name
                if label in PERSON_LABELS and " " in name:
                    for part in (0, -1):
                        decided.setdefault((label, name.split()[part]), (new and new.split()[part], name))
            new, owner = decided[key]
            if new:
                text = _cased(mention.inflect(new, tokens.lang), mention, tokens)
                yield together(rename(mention.start, mention.end, text), owner)

    def _learn(self, tokens: Tokens, mentions: list[NameMention]) -> None:
        """Add to the corpus's names, as they pass, those that no earlier step has touched."""
        for start, end, label, name, genitive in mentions:
            if label in self.given or label in self.generated:
                continue
            if (label, name) not in self._is_seen and not genitive and not any(tokens.notes[start:end]):
                self._is_seen.add((label, name))
                self.seen.setdefault(label, []).append(name)

    def _draw(self, mention: NameMention, tokens: Tokens, taken: set[str], rng: RandomStream) -> str | None:
        """Return another name: if one turns up, one that the text does not use for something else."""
        label, found = mention.label, None
        for _ in range(_ATTEMPTS):
            if label in self.generated:
                name = generate_name(
                    label, mention.name, self.locale or find_locale(tokens.lang, fallback=True), rng
                )
            else:
                name = rng.pick(self.given.get(label) or self.seen.get(label) or [mention.name])
            if name.lower() not in taken:
                taken.add(name.lower())
                return name
            if name.lower() != mention.name.lower():
                found = name
        return found


def _cased(name: str, mention: NameMention, tokens: Tokens) -> str:
    """Follow text in lower case and headlines in capitals, but not an abbreviation such as "EU"."""
    if mention.name.islower():
        return name.lower()
    around = tokens.words[max(mention.start - 2, 0) : mention.end + 2]
    is_headline = mention.name.isupper() and " ".join(around).isupper()
    return name.upper() if is_headline else name
