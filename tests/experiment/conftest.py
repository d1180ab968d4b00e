import csv

import pytest

BAG_OF_WORDS = """
[paths]
train = null
dev = null
[nlp]
lang = "da"
pipeline = ["textcat"]
[components]
[components.textcat]
factory = "textcat"
[components.textcat.model]
@architectures = "spacy.TextCatBOW.v3"
exclusive_classes = true
length = 4096
ngram_size = 1
no_output_layer = false
[corpora]
[corpora.train]
@readers = "spacy.Corpus.v1"
path = ${paths.train}
[corpora.dev]
@readers = "spacy.Corpus.v1"
path = ${paths.dev}
[training]
seed = 0
gpu_allocator = null
max_epochs = 3
eval_frequency = 9
[training.batcher]
@batchers = "spacy.batch_by_sequence.v1"
size = 16
get_length = null
[training.optimizer]
@optimizers = "Adam.v1"
learn_rate = 0.1
"""


@pytest.fixture(scope="session")
def bag_of_words(tmp_path_factory):
    """A stranger's config: spaCy's own reader and model, and a budget in epochs."""
    (path := tmp_path_factory.mktemp("config") / "bag.cfg").write_text(BAG_OF_WORDS)
    return path


@pytest.fixture
def table(tmp_path):
    def table(name, rows):
        with (path := tmp_path / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("text", "label"), *rows])
        return path

    return table


@pytest.fixture
def reviews():
    """Different texts, whose one telling word gives their label."""

    def reviews(start, end, labels=("god", "skidt"), words=("herlig", "elendig")):
        return [(f"Vare {n} er {words[n % 2]}", labels[n % 2]) for n in range(start, end)]

    return reviews
