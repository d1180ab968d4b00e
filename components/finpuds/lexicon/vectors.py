"""Word vectors from a spaCy pipeline, a word2vec or fastText file, or danlp."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from thinc.api import NumpyOps, get_current_ops

from finpuds.errors import FinpudsError, input_error
from finpuds.lexicon.downloads import danlp_vectors
from finpuds.lexicon.neighbours import Thresholds, WordVectors
from finpuds.lexicon.pipelines import load_pipeline
from finpuds.lexicon.vector_files import VectorTable, read_vectors

if TYPE_CHECKING:
    from spacy.vocab import Vocab

THRESHOLDS = {"conll17.da.wv": Thresholds(0.8, 0.8), "da_core_news_md": Thresholds(0.68, 0.78)}


def load_vectors(source: str | Path) -> WordVectors:
    """Return the vectors of a pipeline (name or folder), a file, or a danlp name; loaded once."""
    return _load(str(source))


@cache
def _load(source: str) -> WordVectors:
    thresholds = THRESHOLDS.get(source, Thresholds())
    if not _is_pipeline(source):
        return WordVectors(*_read(source), thresholds)
    vocab = _vocab_with_vectors(source)
    on_cpu: Any = NumpyOps().asarray  # a pipeline that was loaded for a GPU keeps its vectors there
    if vocab.vectors.mode == "floret":
        words = [word for word in vocab.strings if word.isalpha()]
        return WordVectors(words, on_cpu(vocab.vectors.get_batch(words)), thresholds)
    # Pruned tables lend a row to many rarer words, related or not. It belongs to the first.
    owners: dict[int, int] = {}
    for key, row in vocab.vectors.key2row.items():
        owners.setdefault(row, key)
    table = on_cpu(vocab.vectors.data, "float32")[list(owners)]
    return WordVectors([vocab.strings[key] for key in owners.values()], table, thresholds)


def set_vectors(vocab: "Vocab", source: str | Path) -> None:
    """Give `vocab` its own copy of the vectors of any source that `load_vectors` takes."""
    from spacy.util import OOV_RANK
    from spacy.vectors import Vectors

    source = str(source)
    if _is_pipeline(source):
        theirs = _vocab_with_vectors(source).vectors
        vectors = Vectors(strings=vocab.strings, name=theirs.name)
        vectors.from_bytes(theirs.to_bytes(exclude=["strings"]))
        vectors.data = vectors.data.copy()
        for key in theirs.key2row:
            vocab.strings.add(theirs.strings[key])
    else:
        words, table = _read(source)
        keys = [vocab.strings.add(word) for word in words]
        vectors = Vectors(strings=vocab.strings, data=table, keys=keys, name=Path(source).name)
    vectors.to_ops(get_current_ops())
    vocab.vectors = vectors
    for lexeme in vocab:
        lexeme.rank = vectors.key2row.get(lexeme.orth, OOV_RANK)


def _is_pipeline(source: str) -> bool:
    return Path(source).is_dir() or (source.isidentifier() and not Path(source).is_file())


def _vocab_with_vectors(pipeline: str) -> Any:
    vocab = load_pipeline(pipeline).vocab
    if not vocab.vectors.size:
        raise FinpudsError(f'the pipeline "{pipeline}" has no word vectors; use an md or lg one, or a file')
    return vocab


def _read(source: str) -> VectorTable:
    path = Path(source)
    if not path.is_file():
        if not source.endswith((".da.wv", ".da.swv")):
            raise input_error(source, None, "there is no such file of word vectors")
        path = danlp_vectors(source)
    return read_vectors(path)
