import pytest
import spacy

from finpuds.formats import ReadOptions, read


@pytest.fixture(scope="session")
def danish():
    return spacy.blank("da")


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Return a function that saves text or bytes in a folder with a space and æøå in its name."""
    folder = tmp_path_factory.mktemp("blå bær")

    def save(name, content, encoding="utf-8"):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture(scope="session")
def load(saved, danish):
    return lambda name, content, **options: read(saved(name, content), danish, ReadOptions(**options))


@pytest.fixture(scope="session")
def labelled():
    """Return a function that gives each Doc's text with its categories or its entities."""

    def labels(doc):
        if doc.cats:
            return [label for label, score in doc.cats.items() if score]
        return [(entity.text, entity.label_) for entity in doc.ents]

    return lambda docs: [(doc.text, labels(doc)) for doc in docs]
