"""A config's pretrained encoders, and filling their cache before training starts."""

from collections.abc import Iterable, Iterator

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_model_from_config, resolve_dot_names
from thinc.api import Config

from finpuds.encoders.hub import Pretrained, find_pretrained
from finpuds.pipeline.encoder_blocks import frozen_encoders
from finpuds.runs.jobs import Compute
from finpuds.training.config import blocks, config_errors
from finpuds.training.corpus import Corpus

HERE = Compute()


def blank_pipeline(config: Config, compute: Compute = HERE) -> Language:
    """Return the config's pipeline before any training, for its tokenizer and its frozen encoders."""
    compute.activate()
    with config_errors("the config"):
        return load_model_from_config(config, auto_fill=True)


def encode_ahead(nlp: Language, inputs: Iterable[Doc], compute: Compute) -> None:
    """Fill the cache of the pipeline's frozen encoders, in parallel, so that training only reads it."""
    encoders = list(frozen_encoders(nlp))
    docs = list(inputs) if len(encoders) > 1 else inputs
    for encoder in encoders:
        encoder.fill_cache(docs, compute)


def pretrained_in(config: Config) -> list[Pretrained]:
    return [
        find_pretrained(spacy.registry.resolve({"name": block})["name"])
        for block in blocks(config.interpolate())
        if block.get("@misc") == "finpuds.encoder_name.v1"
    ]


def known_inputs(nlp: Language) -> Iterator[Doc]:
    """Yield what the pipeline will read in training, as far as that is known in advance."""
    config = nlp.config.interpolate()
    for corpus in resolve_dot_names(
        config, [config["training"][key] for key in ("train_corpus", "dev_corpus")]
    ):
        if isinstance(corpus, Corpus):
            yield from (example.predicted for epoch in corpus.fixed_epochs(nlp) for example in epoch)
