"""Running spaCy's own training loop on a config."""

import io
import tempfile
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, train
from thinc.api import Config

from finpuds.pipeline.encoder_files import FACTORY as ENCODER_FILES
from finpuds.runs.jobs import Compute, Sharing
from finpuds.training.config import blocks, config_errors
from finpuds.training.encoding import HERE, encode_ahead, known_inputs, pretrained_in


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
        pretrained_in(config)  # spacy-transformers would take pickled weights, or fail with a traceback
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


def sharing(config: Config) -> Sharing:
    """Say how jobs that each train this config should share a machine."""
    tunes_transformer = any("spacy-transformers" in str(b.get("@architectures")) for b in blocks(config))
    return "in turn" if tunes_transformer else "processes"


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
        for block in blocks(config):
            if "mixed_precision" in block:
                block["mixed_precision"] = True
    return config
