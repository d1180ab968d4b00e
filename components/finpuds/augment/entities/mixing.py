"""Short new sentences with names in them.

A model that sees a new name only in the corpus's own sentences learns its label from the sentence, which it
soon knows by heart. Here most sentences suit a name of any kind, so it has to learn the names themselves.
"""

import re
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from spacy.tokens import Span
from spacy.util import registry

from finpuds.augment.combinators import SpacyAugmenter, adapt
from finpuds.augment.engine.base import Augmenter, RandomStream
from finpuds.augment.engine.mixing import Mixer
from finpuds.augment.engine.tables import DATA, split_names
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.gazetteers import ORGANISATION, PERSON, PLACE, gazetteer_of
from finpuds.augment.entities.kinds import LabelKinds
from finpuds.augment.entities.mentions import genitive_of
from finpuds.augment.entities.people import people_of
from finpuds.lexicon import load_inflector, ordinary_words

_KINDS_OF_SLOT = {
    "name": (PERSON, PLACE, ORGANISATION),
    "agent": (PERSON, ORGANISATION),
    **{kind: (kind,) for kind in (PERSON, PLACE, ORGANISATION)},
}
_SLOT = re.compile(r"\{([\w|]+):?(\w*)\}")
_FIRST_LETTER = re.compile(r"\w")
_FOREIGN = 0.3  # of the people


@registry.augmenters("finpuds.name_mix.v1")
def name_mix(
    *, level: float = 0.5, seed: int = 0, size: int = 6000, augmenter: SpacyAugmenter | None = None
) -> Augmenter:
    """Add short Danish or English sentences with listed names, under the data's own labels.

    Nothing is added if a label marks ordinary words, such as professions, which the sentences may also
    have.

    Args:
        level: The chance of a new sentence for each word of the corpus.
        seed: Seeds the random stream.
        size: The most sentences in one pass over the corpus.
        augmenter: Is run on each new sentence.

    >>> from spacy import blank
    >>> from spacy.tokens import Doc
    >>> tags = ["B-PER", "I-PER", "O", "O", "B-LOC"]
    >>> doc = Doc(blank("da").vocab, "Anna Holm bor i Norge".split(), ents=tags)
    >>> original, *added = name_mix(level=1.0).sample(doc)
    >>> 0 < len(added) <= len(doc)
    True
    """
    return NameMixer(level, seed, size, None if augmenter is None else adapt(augmenter))


class _Templates(NamedTuple):
    sentences: list[list[list[str]]]  # two lists; each sentence is text, and then slot, form and text in turn
    words: dict[str, list[str]]


@cache
def _templates(lang: str) -> _Templates | None:
    if not (path := DATA / f"sentences_{lang}.toml").is_file():
        return None
    shipped: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8"))
    sentences = [
        [_SLOT.split(line) for line in shipped[key].splitlines()] for key in ("templates", "word_templates")
    ]
    words = {slot: split_names(listed) for slot, listed in shipped["words"].items()}
    heads = {slot: split_names(listed) for slot, listed in shipped.get("compounds", {}).items()}
    first_parts = heads.pop("first_parts", [])
    for slot in heads:
        compounds = [first + head for first in first_parts for head in heads[slot]]
        words[slot] = words[slot] * (len(compounds) // len(words[slot])) + compounds
    gazetteer, people = gazetteer_of(lang), people_of(lang)
    words["word"] = [
        word for word in ordinary_words(lang) if word not in gazetteer and not people.is_plain(word)
    ]
    lemmas = load_inflector(lang).lemmas
    words["lemma"] = [word for word in words["word"] if lemmas.get(word, word) == word]
    return _Templates(sentences, words)


class NameMixer(Mixer):
    def __init__(self, level: float, seed: int, size: int, noise: Augmenter | None) -> None:
        super().__init__("name_mix", level, seed, size, noise)
        self._kinds = LabelKinds()

    def map_labels(self, names: Mapping[str, str]) -> None:
        self._kinds.map_labels(names)

    def study(self, texts: Sequence[Tokens]) -> None:
        super().study(texts)
        for tokens in texts:
            self._learn(tokens)

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        doc = tokens.source.doc
        if doc is None or doc.spans:  # a span categoriser would take the new sentences to have no spans
            return [tokens]
        self._learn(tokens)
        is_wanted = self.level and self._kinds.are_names() and _templates(tokens.lang)
        return super().variants(tokens, rng) if is_wanted else [tokens]

    def chances(self, tokens: Tokens) -> int:
        return len(tokens)

    def draw(self, like: Tokens, rng: RandomStream) -> list[Tokens]:
        templates, nlp = _templates(like.lang), like.source.nlp
        assert templates is not None
        text, *rest = rng.pick(rng.pick(templates.sentences))
        entities = []
        for slot, form, following in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            slot = rng.pick(slot.split("|"))
            if slot in templates.words:
                label, words = "", rng.pick(templates.words[slot])
            elif found := self._name(slot, text, like.lang, rng):
                label, words = found
            else:
                return []
            if words.lower() in text.lower():
                return []
            words = genitive_of(words, like.lang) if form == "genitive" else words
            words = words.upper() if form == "upper" else words
            if label:
                entities.append((len(text), len(text) + len(words), label))
            text += words + following
        doc = nlp.make_doc(_FIRST_LETTER.sub(lambda letter: letter[0].upper(), text, count=1))
        spans = [doc.char_span(*entity) for entity in entities]
        if not all(spans):
            return []  # the tokenizer has joined a name to its full stop
        doc.set_ents([span for span in spans if isinstance(span, Span)])
        return [Tokens.from_doc(nlp, doc)]

    def _name(self, slot: str, before: str, lang: str, rng: RandomStream) -> tuple[str, str] | None:
        """Return a label of the data and a name for it, unless the data has no label that suits the slot."""
        gazetteer = gazetteer_of(lang)
        if slot not in _KINDS_OF_SLOT:
            group = gazetteer.groups[slot]
            label = self._kinds.label_for(group)
            return (label, rng.pick(group.names)) if label else None
        kinds = [kind for kind in _KINDS_OF_SLOT[slot] if self._kinds.labels_of(kind)]
        if not kinds:
            return None
        if (kind := rng.pick(kinds)) == PERSON:
            labels = self._kinds.labels_of(PERSON)
            return (labels[0], people_of(lang).any_name(_FOREIGN, rng)) if len(labels) == 1 else None
        name = rng.pick(gazetteer.names_for(kind, "".join(before.lower().split()[-1:]), None))
        label = self._kinds.label_for(gazetteer.group_of(name))
        return (label, name) if label else None

    def _learn(self, tokens: Tokens) -> None:
        for start, end, label in tokens.entities():
            if (name := tokens.text_of(start, end).strip()) and not any(tokens.notes[start:end]):
                self._kinds.learn(label, name, tokens.lang)
