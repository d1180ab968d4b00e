import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

import finpuds.augment  # noqa: F401


@pytest.fixture(scope="session")
def danish():
    return spacy.blank("da")


@pytest.fixture(scope="session")
def make():
    """Build a registered augmenter by its short name."""
    return lambda name, /, **settings: spacy.registry.augmenters.get(f"finpuds.{name}.v1")(**settings)


@pytest.fixture(scope="session")
def annotate(danish):
    """Make a Doc with entities, given in order as `(text, label)`."""

    def annotate(text, *entities, nlp=danish):
        doc, spans, at = nlp.make_doc(text), [], 0
        for mention, label in entities:
            start = text.index(mention, at)
            span = doc.char_span(start, at := start + len(mention))
            spans.append(Span(doc, span.start, span.end, label, kb_id=f"Q-{mention}"))
        doc.set_ents(spans)
        return doc

    return annotate


@pytest.fixture(scope="session")
def run(danish):
    """Return the reference Docs that an augmenter gives for a Doc or a text."""

    def run(augmenter, doc, nlp=danish):
        doc = nlp.make_doc(doc) if isinstance(doc, str) else doc
        return [example.reference for example in augmenter(nlp, Example(nlp.make_doc(doc.text), doc))]

    return run
