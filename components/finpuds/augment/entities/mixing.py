"""New sentences with names in them.

A model that sees a new name only in the corpus's own sentences learns its label from the sentence, which it
soon knows by heart. So two thirds of the sentences are short, and most of those suit a name of any kind: the model
has to learn the names themselves. The rest are prose, which shows where names begin and end in real text, and
how much of it is no name.
"""

import re
from collections.abc import Mapping, Sequence

from spacy.tokens import Span
from spacy.util import registry

from finpuds.augment.combinators import SpacyAugmenter, adapt
from finpuds.augment.engine.base import Augmenter, RandomStream
from finpuds.augment.engine.mixing import Mixer
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.gazetteers import ORGANISATION, PERSON, PLACE, gazetteer_of
from finpuds.augment.entities.kinds import LabelKinds
from finpuds.augment.entities.mentions import genitive_of
from finpuds.augment.entities.people import MAN, WOMAN, people_of
from finpuds.augment.entities.templates import templates_of

_KINDS_OF_SLOT = {
    "name": (PERSON, PLACE, ORGANISATION),
    "agent": (PERSON, ORGANISATION),
    **{kind: (kind,) for kind in (PERSON, PLACE, ORGANISATION)},
    **dict.fromkeys((MAN, WOMAN), (PERSON,)),
}
_FIRST_LETTER = re.compile(r"\w")
_FOREIGN = 0.3  # of the people


@registry.augmenters("finpuds.name_mix.v1")
def name_mix(
    *, level: float = 0.5, seed: int = 0, size: int = 6000, augmenter: SpacyAugmenter | None = None
) -> Augmenter:
    """Add Danish or English sentences with listed names, under the data's own labels.

    Nothing is added if a label marks ordinary words, such as professions, which the sentences may also
    have. If a label marks dates or amounts, only short sentences with none of those are added.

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
        is_wanted = self.level and self._kinds.are_names() and templates_of(tokens.lang)
        return super().variants(tokens, rng) if is_wanted else [tokens]

    def chances(self, tokens: Tokens) -> int:
        return len(tokens)

    def draw(self, like: Tokens, rng: RandomStream) -> list[Tokens]:
        templates, nlp = templates_of(like.lang), like.source.nlp
        assert templates is not None
        lists = [templates.for_names, templates.for_words]
        if not self._kinds.marks_numbers():
            lists.append(templates.prose)
        text, slots = rng.pick(rng.pick(lists))
        entities, used = [], set()
        for choices, forms, following in slots:
            slot = rng.pick(choices)
            if slot in templates.words:
                label, words = "", templates.word(slot, rng)
            elif found := self._name(slot, forms, text, like.lang, rng):
                label, words = found
            else:
                return []
            if words in used:
                return []
            used.add(words)
            words = genitive_of(words, like.lang) if "genitive" in forms else words
            words = words.upper() if "upper" in forms else words
            if label:
                entities.append((len(text), len(text) + len(words), label))
            text += words + following
        doc = nlp.make_doc(_FIRST_LETTER.sub(lambda letter: letter[0].upper(), text, count=1))
        spans = [doc.char_span(*entity) for entity in entities]
        if not all(spans):
            return []  # the tokenizer has joined a name to its full stop
        doc.set_ents([span for span in spans if isinstance(span, Span)])
        return [Tokens.from_doc(nlp, doc)]

    def _name(
        self, slot: str, forms: list[str], before: str, lang: str, rng: RandomStream
    ) -> tuple[str, str] | None:
        """Return a label of the data and a name for it, unless the data has no label that suits the slot."""
        gazetteer = gazetteer_of(lang)
        if slot not in _KINDS_OF_SLOT:
            group = gazetteer.groups[slot]
            label = self._kinds.label_for(group)
            return (label, rng.pick(gazetteer.by_frequency(group))) if label else None
        kinds = [kind for kind in _KINDS_OF_SLOT[slot] if self._kinds.labels_of(kind)]
        if not kinds:
            return None
        if (kind := rng.pick(kinds)) == PERSON:
            labels = self._kinds.labels_of(PERSON)
            name = people_of(lang).any_name(_FOREIGN, rng, gender=slot, part=forms[0])
            return (labels[0], name) if len(labels) == 1 else None
        groups = gazetteer.groups_for(kind, "".join(before.lower().split()[-1:]), None)
        name = rng.pick(gazetteer.by_frequency(*groups))
        label = self._kinds.label_for(gazetteer.group_of(name))
        return (label, name) if label else None

    def _learn(self, tokens: Tokens) -> None:
        for start, end, label in tokens.entities():
            if (name := tokens.text_of(start, end).strip()) and not any(tokens.notes[start:end]):
                self._kinds.learn(label, name, tokens.lang)
