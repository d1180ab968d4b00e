"""The text that a series of edits started from, and what can be read from its annotation."""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy
from spacy import attrs
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from finpuds.augment.engine.tagging import Tags, get_tagger, read_tags
from finpuds.tasks.tags import BEGIN, INSIDE

_NAMES = "ORTH NORM SENT_START ENT_IOB ENT_TYPE ENT_KB_ID ENT_ID LEMMA POS TAG MORPH HEAD DEP SPACY"
COLUMNS: list[int | str] = [int(attrs.IDS[name]) for name in _NAMES.split()]
ORTH, NORM, SENT_START, ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID = range(7)
LEMMA, POS, TAG, MORPH, HEAD, DEP, SPACY = range(7, 14)

_TAG_COLUMNS = (POS, MORPH, LEMMA)  # in the order of the fields of Tags
_SPACES = numpy.array(["", " "], dtype=object)

# A word's hash is the same in every vocabulary, and a dict finds it several times faster than `token.text`.
_WORDS: dict[int, str] = {}
_REMEMBERED_WORDS = 500_000


class Original:
    """A bare string's words, or a Doc's, with the Example that the Doc is the reference of."""

    __slots__ = (
        "_array",
        "_cover",
        "_sentences",
        "_tags",
        "doc",
        "example",
        "is_added",
        "nlp",
        "spaces",
        "words",
    )

    def __init__(
        self,
        nlp: Language,
        words: list[str],
        spaces: list[str],
        doc: Doc | None = None,
        example: Example | None = None,
        array: numpy.ndarray | None = None,
    ) -> None:
        self.nlp = nlp
        self.words = words
        self.spaces = spaces
        self.doc = doc
        self.example = example
        self.is_added = False  # whether an augmenter brought the text, and not the corpus
        self._array = array
        self._cover: list[tuple[int, ...]] | None = None
        self._sentences: list[int] | None = None
        self._tags: Tags | None = None

    @classmethod
    def from_doc(cls, nlp: Language, doc: Doc, example: Example | None) -> "Original":
        array = doc.to_array(COLUMNS)
        keys = array[:, ORTH].tolist()
        try:
            words = [_WORDS[key] for key in keys]
        except KeyError:
            if len(_WORDS) > _REMEMBERED_WORDS:
                _WORDS.clear()
            words = [_WORDS.get(key) or _WORDS.setdefault(key, doc.vocab.strings[key]) for key in keys]
        return cls(nlp, words, _SPACES.take(array[:, SPACY].view("int64")).tolist(), doc, example, array)

    @property
    def array(self) -> numpy.ndarray:
        """The annotation, shaped `(tokens, COLUMNS)`, with 0 where there is none."""
        if self._array is None:
            self._array = numpy.zeros((len(self.words), len(COLUMNS)), dtype=numpy.uint64)
        return self._array

    @property
    def cover(self) -> list[tuple[int, ...]]:
        """For each token, a number for each labelled span that holds it.

        An entity's number comes first, and is the index of its first token. Other spans' are negative.
        """
        if self._cover is None:
            cover: list[tuple[int, ...]] = [()] * len(self.words)
            self._cover = cover
            if self.doc is not None:
                entity: tuple[int, ...] = ()
                for i, iob in enumerate(self.array[:, ENT_IOB].tolist()):
                    if iob == BEGIN:
                        cover[i] = entity = (i,)
                    elif iob == INSIDE:
                        cover[i] = entity
                if self.doc.spans.data:
                    spans = (span for group in self.doc.spans.values() for span in group)
                    for number, span in enumerate(spans, 1):
                        for i in range(span.start, span.end):
                            cover[i] += (-number,)
        return self._cover

    @property
    def sentences(self) -> list[int]:
        """For each token, the number of its sentence. A text with no marked starts is one sentence."""
        if self._sentences is None:
            self._sentences = list(accumulate([start == 1 for start in self.array[:, SENT_START].tolist()]))
        return self._sentences

    def has_tags(self, field: int) -> bool:
        """Say whether the Doc itself gives that field of `Tags`."""
        return self.doc is not None and bool(self.array[:, _TAG_COLUMNS[field]].any())

    def tags(self, field: int, pipeline: str | None) -> Sequence[str]:
        """Return a field of `Tags`, from the Doc if it has it, and else from the tagger."""
        if self.doc is None or not self.has_tags(field):
            return get_tagger(self.nlp.lang or "xx", pipeline)([(self.words, self.spaces)])[0][field]
        if self._tags is None:
            self._tags = read_tags(self.doc)
        return self._tags[field]


def tag_ahead(sources: Iterable[Original], pipeline: str | None, fields: Sequence[int]) -> None:
    """Tag, in batches, all the texts that lack one of these fields of `Tags`."""
    untagged = [source for source in sources if not all(map(source.has_tags, fields))]
    if untagged:
        get_tagger(untagged[0].nlp.lang or "xx", pipeline)((each.words, each.spaces) for each in untagged)
