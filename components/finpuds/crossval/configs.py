"""Making any spaCy config fit for cross-validation, which needs probabilities and has no dev data."""

from typing import Any

from thinc.api import Config

from finpuds.tasks import Task
from finpuds.training.config import blocks, set_labels

READER = "finpuds.Corpus.v1"
WINDOW = 32  # words per example, for a config that has a reader of its own
# A config that stops by its dev score gets as many epochs as show it this many words, within these bounds.
WORDS_SEEN, FEWEST_EPOCHS, MOST_EPOCHS = 200_000, 4, 15
_ENCODER_FACTORIES = (None, "tok2vec", "transformer", "curated_transformer")  # a sourced one has no factory


def for_folds(config: Config, task: Task, words: int) -> Config:
    """Return a copy that trains only what `task` needs, on about that many words, and that ends by itself.

    The shipped configs need little of this. It is there for those of `spacy init config`.
    """
    config = config.copy()
    components, training = config["components"], config.setdefault("training", {})
    name = next(name for name, block in components.items() if block.get("factory") in task.factories)
    if components[name]["factory"] in ("ner", "beam_ner"):
        components[name] = _as_tagger(components[name])
    _keep_only(config, name)
    initialize = config.setdefault("initialize", {})
    # A class can be absent from the training part, and must keep its column all the same.
    set_labels(config, name, task)
    reader = config.setdefault("corpora", {}).get("train", {})
    if reader.get("@readers") != READER:  # spaCy's own reader tokenises anew, and refuses soft labels
        config["corpora"]["train"] = {
            "@readers": READER,
            "path": "${paths.train}",
            "window": WINDOW,
            "seed": "${system.seed}",
            "augmenter": reader.get("augmenter"),
        }
        config.setdefault("paths", {}).setdefault("train", None)
        training.update(train_corpus="corpora.train", dev_corpus="corpora.dev")
        initialize["after_init"] = initialize.get("after_init") or {"@callbacks": "finpuds.numpy_products.v1"}
    if not training.get("max_epochs") and training.get("patience") != 0:
        training["max_epochs"] = min(max(WORDS_SEEN // max(words, 1), FEWEST_EPOCHS), MOST_EPOCHS)
    return config


def _as_tagger(ner: dict[str, Any]) -> dict[str, Any]:
    """spaCy's `ner` gives no probabilities, so a tagger takes its place on the same word vectors."""
    if "model" not in ner:
        return {"factory": "finpuds_ner"}
    model = {"@architectures": "spacy.Tagger.v2", "normalize": True, "tok2vec": ner["model"]["tok2vec"]}
    return {"factory": "finpuds_ner", "model": model}


def _keep_only(config: Config, name: str) -> None:
    """Leave out the components that the named one does not listen to. The data has no labels for them."""
    components = config["components"]
    listens = any("Listener" in str(block.get("@architectures")) for block in blocks(components[name]))
    before = config["nlp"]["pipeline"][: config["nlp"]["pipeline"].index(name)]
    encoders = [other for other in before if components[other].get("factory") in _ENCODER_FACTORIES]
    kept = config["nlp"]["pipeline"] = [*encoders, name] if listens else [name]
    for key in ("frozen_components", "annotating_components"):
        config["training"][key] = [other for other in config["training"].get(key, []) if other in kept]
    config["training"]["score_weights"] = {}
    initialized = config.get("initialize", {}).get("components", {})
    for other in set(initialized).difference(kept):
        del initialized[other]
