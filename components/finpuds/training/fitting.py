"""Running spaCy's own training loop on a config."""

import io
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, train
from spacy.util import load_model_from_config, resolve_dot_names
from thinc.api import Config

from finpuds import formats
from finpuds.encoders.hub import Pretrained, find_pretrained
from finpuds.pipeline.encoder_blocks import frozen_encoders
from finpuds.pipeline.encoder_files import FACTORY as ENCODER_FILES
from finpuds.runs.hashing import file_hash, fingerprint, package_versions
from finpuds.runs.jobs import Compute, Sharing
from finpuds.training.config import config_errors
from finpuds.training.corpus import Corpus

HERE = Compute()


def fit(
    config: Config, train_path: Path, dev_path: Path | None, compute: Compute = HERE, *, encoded: bool = False
) -> Language:
    """Return the checkpoint that is best on dev or, with no dev data, the last one.

    `encoded` says that the feature cache is known to have the data, which saves a pass over it.
    """
    compute.activate()
    with tempfile.TemporaryDirectory(prefix="finpuds-") as scratch, config_errors("the config"):
        output = Path(scratch)
        config = _for_run(config, compute)
        if dev_path is None:
            config["training"]["patience"] = 0
            config["corpora"]["dev"] = {"@readers": "finpuds.no_examples.v1"}
        config["paths"].update(train=str(train_path), dev=dev_path and str(dev_path))
        _pretrained_in(config)  # spacy-transformers would take pickled weights, or fail with a traceback
        nlp = init_nlp(config, use_gpu=compute.gpu_id)
        if not encoded:
            encode_ahead(nlp, known_inputs(nlp), compute)
        quiet = io.StringIO()
        train(nlp, output if dev_path else None, use_gpu=compute.gpu_id, stdout=quiet, stderr=quiet)
        if dev_path:
            nlp.from_disk(output / DIR_MODEL_BEST)
    return nlp


@spacy.registry.readers("finpuds.no_examples.v1")
def no_examples() -> Any:
    return lambda nlp: []


def save(nlp: Language, config: Config, folder: Path) -> None:
    """Write a pipeline that `fit` gave for `config`, with its encoder's files if the config asks for them."""
    for name, block in config["components"].items():
        if block.get("factory") == ENCODER_FILES and name not in nlp.component_names:
            nlp.add_pipe(ENCODER_FILES, name=name)
    nlp.config["paths"].update(train=None, dev=None)
    nlp.to_disk(folder)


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


def sharing(config: Config) -> Sharing:
    """Say how jobs that each train this config should share a machine."""
    tunes_transformer = any("spacy-transformers" in str(b.get("@architectures")) for b in _blocks(config))
    return "in turn" if tunes_transformer else "processes"


def config_fingerprint(config: Config) -> str:
    """Hash all that decides what a config learns: its text, its encoders, the files it names, the code."""
    resolved = config.interpolate()
    revisions = [pretrained.revision for pretrained in _pretrained_in(config)]
    return fingerprint(resolved, revisions, sorted(_named_files(resolved)), package_versions())


def _pretrained_in(config: Config) -> list[Pretrained]:
    return [
        find_pretrained(spacy.registry.resolve({"name": block})["name"])
        for block in _blocks(config.interpolate())
        if block.get("@misc") == "finpuds.encoder_name.v1"
    ]


def _named_files(config: dict[str, Any]) -> set[str]:
    """Return the hashes of the files and folders that a config names, and of those that a named policy does."""
    hashes = set()
    for value in (value for block in _blocks(config) for value in block.values()):
        if not isinstance(value, str) or not value or not os.path.exists(value):  # noqa: PTH110 (never raises)
            continue
        for path in filter(Path.is_file, [Path(value), *Path(value).glob("*")]):
            hashes.add(file_hash(path))
        if value.endswith(".cfg"):
            hashes |= _named_files(Config().from_str(formats.read_text(value)))
    return hashes


def _blocks(block: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield block
    for value in block.values():
        if isinstance(value, dict):
            yield from _blocks(value)


def _for_run(config: Config, compute: Compute) -> Config:
    config = config.copy()
    # Copying the encoder into every checkpoint would take longer than the training; `save` adds it.
    for name, block in list(config["components"].items()):
        if block.get("factory") == ENCODER_FILES:
            del config["components"][name]
            config["nlp"]["pipeline"].remove(name)
    steps = "${training.max_steps}" if "max_steps" in config["training"] else 0
    config["training"]["logger"] = {"@loggers": "finpuds.ProgressLogger.v1", "steps": steps}
    if compute.gpu_id >= 0:
        for block in _blocks(config):
            if "mixed_precision" in block:
                block["mixed_precision"] = True
    return config


def known_inputs(nlp: Language) -> Iterator[Doc]:
    """Yield what the pipeline will read in training, as far as that is known in advance."""
    config = nlp.config.interpolate()
    for corpus in resolve_dot_names(
        config, [config["training"][key] for key in ("train_corpus", "dev_corpus")]
    ):
        if isinstance(corpus, Corpus):
            yield from (example.predicted for epoch in corpus.fixed_epochs(nlp) for example in epoch)
