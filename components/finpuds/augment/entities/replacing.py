"""Other names for entities. `level` is the chance for each name, however often the text mentions it."""

import logging
from collections.abc import Callable, Iterator, Sequence

from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_choice, check_level
from finpuds.augment.engine.edits import Edit, rename, replace, together
from finpuds.augment.engine.tables import load_list
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.gazetteers import PERSON
from finpuds.augment.entities.generated import check_locale
from finpuds.augment.entities.kinds import LabelKinds
from finpuds.augment.entities.mentions import NameMention, find_mentions, tag_possible_genitives
from finpuds.augment.entities.sources import CorpusNames, InventedNames, ListedNames, NameSource

CORPUS, GENERATED = "corpus", "generated"
_ATTEMPTS = 8
_NAMES_TO_JUDGE_BY = 30  # of a label, before a stream is said to get no new names for it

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
    """Put another name with the same label for an entity, throughout the text.

    The new name keeps the old one's gender, word class, casing and genitive.

    Args:
        level: The chance for each distinct name.
        seed: Seeds the random stream.
        names: "corpus", "generated", or for each label one of those, a list of names or a file of them.
        labels: Only entities with these labels.
        locale: Faker's locale for generated names; by default the language's.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.

    >>> from spacy import blank
    >>> from spacy.tokens import Doc
    >>> tags = ["B-PER", "I-PER", "O", "O", "B-LOC"]
    >>> doc = Doc(blank("da").vocab, "Anna Holm bor i Norge".split(), ents=tags)
    >>> entity_replace(level=1.0, names={"PER": ["Bo Berg", "Lise Lund"]}).sample(doc)
    ['Lise Lund bor i Norge']
    """
    shared: dict[str, NameSource] = {
        CORPUS: CorpusNames(),
        GENERATED: InventedNames(generated=True, locale=locale and check_locale(locale)),
    }
    if isinstance(names, str):
        check_choice("names", names, shared)
        return NameReplacer("entity_replace", lambda _: shared[names], level, seed, labels, tagger)
    sources = {
        label: shared[given]
        if given in (CORPUS, GENERATED)
        else ListedNames(load_list(f"names.{label}", given))
        for label, given in names.items()
    }
    labels = [label for label in sources if labels is None or label in labels]
    return NameReplacer("entity_replace", sources.__getitem__, level, seed, labels, tagger)


@registry.augmenters("finpuds.known_names.v1")
def known_names(
    *,
    level: float = 0.3,
    seed: int = 0,
    people: bool = False,
    unlisted: bool = True,
    foreign: float = 0.3,
    tagger: str | None = None,
) -> Augmenter:
    """Put a country for a country, a town for a town, a nationality for a nationality, and so on.

    Lists are shipped for Danish and English; other languages get Faker's. Labels may have any names.

    Args:
        level: The chance for each distinct name.
        seed: Seeds the random stream.
        people: Also replace people, by others of the same gender.
        unlisted: Also give any listed name of their kind to places and organisations that the shipped lists
            do not recognise, and any abbreviation to an abbreviation, which reads less naturally.
        foreign: The share of the new people that are from other countries.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.

    >>> from spacy import blank
    >>> from spacy.tokens import Doc
    >>> tags = ["B-PER", "I-PER", "O", "O", "B-LOC"]
    >>> doc = Doc(blank("da").vocab, "Anna Holm bor i Norge".split(), ents=tags)
    >>> known_names(level=1.0).sample(doc)
    ['Anna Holm bor i Ungarn']
    """
    check_level(foreign, "foreign")
    source = InventedNames(people=people, unlisted=unlisted, foreign=foreign)
    return NameReplacer("known_names", lambda _: source, level, seed, None, tagger)


@registry.augmenters("finpuds.name_format.v1")
def name_format(
    *,
    level: float = 0.3,
    seed: int = 0,
    formats: list[str] | None = None,
    labels: list[str] | None = None,
    tagger: str | None = None,
) -> Augmenter:
    """Shorten or reorder a person's name.

    Args:
        level: The chance for each distinct name.
        seed: Seeds the random stream.
        formats: Any of "first", "last", "initials" and "last_first"; by default all.
        labels: The labels of people; by default told from the labels' names and mentions.
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.

    >>> from spacy import blank
    >>> from spacy.tokens import Doc
    >>> tags = ["B-PER", "I-PER", "O", "O", "B-LOC"]
    >>> doc = Doc(blank("da").vocab, "Anna Holm bor i Norge".split(), ents=tags)
    >>> name_format(level=1.0, formats=["initials"]).sample(doc)
    ['A. Holm bor i Norge']
    """
    chosen = load_list("formats", list(_FORMATS) if formats is None else formats)
    for name in chosen:
        check_choice("formats", name, _FORMATS)
    return NameFormatter(chosen, level, seed, labels, tagger)


class _NameEditor(Editor):
    """An augmenter of names, which learns the kind of each label from the texts that pass through it."""

    def __init__(
        self, name: str, level: float, seed: int, labels: list[str] | None, tagger: str | None
    ) -> None:
        self.level, self.labels, self.tagger = level, labels, tagger
        self.kinds = LabelKinds()
        super().__init__(
            self.propose,
            level=level,
            seed=seed,
            study=self._learn_from,
            map_labels=self.kinds.map_labels,
            name=name,
        )
        self._last: tuple[Tokens | None, list[NameMention]] = None, []

    def propose(self, tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        raise NotImplementedError

    def mentions(self, tokens: Tokens) -> list[NameMention]:
        if self._last[0] is not tokens:  # each copy of a text asks for the same
            self._last = tokens, find_mentions(tokens, self.labels, self.tagger)
            for mention in self._last[1]:
                if not any(tokens.notes[mention.start : mention.end]):
                    self.learn(mention, tokens.lang)
        return self._last[1]

    def learn(self, mention: NameMention, lang: str) -> None:
        """Take note of one of the corpus's own names."""
        self.kinds.learn(mention.label, mention.name, lang)

    def _learn_from(self, texts: Sequence[Tokens]) -> None:
        tag_possible_genitives(texts, self.tagger)
        for tokens in texts:
            self.mentions(tokens)


class NameFormatter(_NameEditor):
    def __init__(
        self, formats: list[str], level: float, seed: int, labels: list[str] | None, tagger: str | None
    ) -> None:
        super().__init__("name_format", level, seed, labels, tagger)
        self._formats = formats

    def propose(self, tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        decided: dict[str, str | None] = {}
        for mention in self.mentions(tokens):
            words = mention.name.split()
            if len(words) < 2 or not (self.labels or self.kinds.of(mention.label) == PERSON):
                continue
            # "Ursula von der Leyen" and "H.C. Andersen" do not shorten by rule.
            if not all(word[0].isupper() and word[-1].isalpha() for word in words):
                continue
            if mention.name not in decided:
                decided[mention.name] = rng.pick(self._formats) if rng.random() < self.level else None
            style = decided[mention.name]
            if style and not (style == "last_first" and mention.genitive):
                yield replace(
                    mention.start, mention.inflect(_FORMATS[style](words), tokens.lang), end=mention.end
                )


class NameReplacer(_NameEditor):
    """Gives each name a new one from its label's source, the same throughout the text."""

    def __init__(
        self,
        name: str,
        source_of: Callable[[str], NameSource],
        level: float,
        seed: int,
        labels: list[str] | None,
        tagger: str | None,
    ) -> None:
        super().__init__(name, level, seed, labels, tagger)
        self._source_of = source_of
        self._reported: set[str] = set()

    def learn(self, mention: NameMention, lang: str) -> None:
        super().learn(mention, lang)
        if isinstance(source := self._source_of(mention.label), CorpusNames) and not mention.genitive:
            source.learn(mention, lang)
        if self.kinds.count(mention.label) == _NAMES_TO_JUDGE_BY:
            self._report([mention.label])

    def conclude(self) -> None:
        self._report(self.kinds.labels)

    def propose(self, tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        if not (mentions := self.mentions(tokens)):
            return
        taken = {mention.name.lower() for mention in mentions}
        decided: dict[tuple[str, str], tuple[str | None, str]] = {}  # the new name, and whose it is
        # Full names go first, so that "Møller" can follow "Søren Møller".
        for mention in sorted(mentions, key=lambda mention: " " not in mention.name):
            label, name = key = mention.label, mention.name.lower()
            if key not in decided:
                new = self._draw(mention, tokens, taken, rng) if rng.random() < self.level else None
                decided[key] = new, name
                if " " in name and self.kinds.of(label) == PERSON:
                    for part in (0, -1):
                        decided.setdefault((label, name.split()[part]), (new and new.split()[part], name))
            new, owner = decided[key]
            if new:
                text = _cased(mention.inflect(new, tokens.lang), mention, tokens)
                yield together(rename(mention.start, mention.end, text), owner)

    def _draw(self, mention: NameMention, tokens: Tokens, taken: set[str], rng: RandomStream) -> str | None:
        """Return another name: if one turns up, one that the text does not use for something else."""
        source, found = self._source_of(mention.label), None
        for _ in range(_ATTEMPTS):
            if (name := source.draw(mention, tokens, self.kinds, rng)) is None:
                break
            if name.lower() not in taken:
                taken.add(name.lower())
                return name
            if name.lower() != mention.name.lower():
                found = name
        return found

    def _report(self, labels: Sequence[str]) -> None:
        labels = [
            label
            for label in labels
            if label not in self._reported
            and self.kinds.is_unknown(label)
            and not self.kinds.is_mapped(label)
            and isinstance(self._source_of(label), InventedNames)
        ]
        self._reported.update(labels)
        if labels:
            logging.getLogger("finpuds").warning(
                "No new names for %s, whose mentions do not look like people, places or organisations. "
                "If they are, say so with --label-map or a policy's `label_map`, as in %s=PER (or LOC, ORG)",
                ", ".join(labels),
                labels[0],
            )


def _cased(name: str, mention: NameMention, tokens: Tokens) -> str:
    """Follow text in lower case and headlines in capitals, but not an abbreviation such as "EU"."""
    if mention.name.islower():
        return name.lower()
    around = tokens.words[max(mention.start - 2, 0) : mention.end + 2]
    is_headline = mention.name.isupper() and " ".join(around).isupper()
    return name.upper() if is_headline else name
