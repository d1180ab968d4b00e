"""Part of speech, morphology and lemmas from a spaCy pipeline, computed once for each distinct text."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from spacy.tokens import Doc

from finpuds import lexicon

Text = tuple[Sequence[str], Sequence[str]]  # the words, and the space after each

_UNUSED_PIPES = ["parser", "ner", "senter"]
_REMEMBERED_TEXTS = 500_000


class Tags(NamedTuple):
    """One string per token in each field; morphology is in spaCy's form, `Gender=Com|Number=Sing`."""

    pos: Sequence[str]
    morphs: Sequence[str]
    lemmas: Sequence[str]


def read_tags(doc: Doc) -> Tags:
    """Return the tags that a Doc carries, with "" where it has none."""
    return Tags(
        [token.pos_ for token in doc],
        [sys.intern(str(token.morph)) for token in doc],
        [sys.intern(token.lemma_) for token in doc],
    )


class Tagger:
    """A pipeline that tags given words, and remembers its answers."""

    def __init__(self, pipeline: str) -> None:
        self._nlp = lexicon.load_pipeline(pipeline)
        self._known: dict[str, Tags] = {}

    def __call__(self, texts: Iterable[Text]) -> list[Tags]:
        """Return the tags of each text. Those not seen before are tagged together."""
        keyed = [("\0".join(text[0]), text) for text in texts]
        new = {key: text for key, text in keyed if key not in self._known}
        if new:
            docs = (
                Doc(self._nlp.vocab, list(words), list(map(bool, spaces))) for words, spaces in new.values()
            )
            tagged = self._nlp.pipe(docs, disable=_UNUSED_PIPES, batch_size=64)
            self._known.update(zip(new, map(read_tags, tagged), strict=True))
        tags = [self._known[key] for key, _ in keyed]
        if len(self._known) > _REMEMBERED_TEXTS:
            self._known = dict(islice(self._known.items(), len(self._known) - _REMEMBERED_TEXTS // 2, None))
        return tags


_load = cache(Tagger)


def get_tagger(lang: str, pipeline: str | None = None) -> Tagger:
    """Return the shared tagger for a pipeline's name or folder, or for the language's default pipeline."""
    return _load(pipeline or lexicon.default_pipeline(lang))
