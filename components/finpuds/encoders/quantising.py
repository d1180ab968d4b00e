"""From a pretrained model to `Weights`. That is done once for each model, and kept in the cache folder."""

import json
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from safetensors import SafetensorError

from finpuds.encoders.checkpoint import load_checkpoint
from finpuds.encoders.hub import Pretrained
from finpuds.encoders.weights import Weights, quantised, quantised_linear
from finpuds.runs.atomic import atomic
from finpuds.runs.hashing import fingerprint, package_versions
from finpuds.runs.jobs import torch_threads
from finpuds.runs.locations import cache_folder

if TYPE_CHECKING:
    from transformers import PreTrainedModel

VERSION = 3  # raise it with any change to the stored weights, or to the vectors that they give

# The layers' inputs are measured on this, never on anyone's data.
CALIBRATION_TEXT = (
    'The council of Paris met on 3 May, and Anna Berg (UN) said: "We have no time!" Det regnede i Aarhus i '
    "går, så vi blev hjemme med børnene. Die Firma verkauft seit 1998 Autos; ¿por qué no? lol :)"
)


def load_weights(pretrained: Pretrained, int8: bool = True) -> Weights:
    """Return all the model's layers."""
    if not int8:
        return _converted(pretrained, int8)
    key = fingerprint(pretrained.revision, VERSION, package_versions()["transformers"])
    path = cache_folder("encoders") / f"{key}.safetensors"
    with suppress(OSError, ValueError, KeyError, TypeError):  # absent or damaged
        return Weights.from_bytes(path.read_bytes())
    weights = _converted(pretrained, int8)
    with suppress(OSError, SafetensorError), atomic(path) as scratch:  # a read-only cache only costs time
        weights.to_disk(scratch)
    return weights


def _converted(pretrained: Pretrained, int8: bool) -> Weights:
    model, tokenizer = load_checkpoint(pretrained)
    config = model.config
    positions = getattr(config, "max_position_embeddings", 512) - 4  # RoBERTa counts from 2, and has marks
    tensors = {
        name: values.numpy() for name, values in model.state_dict().items() if not name.startswith("pooler")
    }
    if int8:
        with torch_threads(1) as thread:  # more threads would add up in another order
            inputs = thread.submit(_inputs, model, tokenizer(CALIBRATION_TEXT).input_ids[:positions]).result()
        for names, rows in inputs:
            shrink = _shrink(rows, [tensors[name] for name in names])
            for name in names:
                tensors |= quantised_linear(tensors, name, shrink, rows.mean(axis=0))
        table: Any = model.get_input_embeddings().weight
        name = next(name for name, values in model.named_parameters() if values is table)
        tensors |= quantised(name, tensors[name])
    # What is left of the model's own tensors would keep its whole file mapped into memory.
    tensors = {name: np.require(values, requirements=["C", "OWNDATA"]) for name, values in tensors.items()}
    described = json.loads(config.to_json_string(use_diff=False)) | {"_name_or_path": ""}
    vocabulary = tokenizer.backend_tokenizer.to_str()
    return Weights(pretrained.revision, described, config.num_hidden_layers, positions, vocabulary, tensors)


def _inputs(model: "PreTrainedModel", subwords: list[int]) -> list[tuple[list[str], np.ndarray]]:
    """Run the model, and return each input of its linear layers, with the matrices that it is multiplied by."""
    import torch

    seen: dict[str, torch.Tensor] = {}

    def note(name: str, layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        seen.setdefault(name, inputs[0])

    for name, layer in model.named_modules():
        if isinstance(layer, torch.nn.Linear) and not name.startswith("pooler"):
            layer.register_forward_pre_hook(partial(note, name))
    with torch.no_grad():
        model(input_ids=torch.tensor([subwords]))
    shared: dict[int, tuple[list[str], np.ndarray]] = {}
    for name, rows in seen.items():
        shared.setdefault(id(rows), ([], rows.detach().flatten(end_dim=-2).numpy()))[0].append(
            f"{name}.weight"
        )
    return list(shared.values())


def _shrink(rows: np.ndarray, matrices: list[np.ndarray]) -> np.ndarray:
    """Return a factor for each column of the input, by which the matrices' columns are then divided.

    As in SmoothQuant (Xiao et al. 2023), a column that is too large on one side shares that with the other.
    """

    def excess(values: np.ndarray) -> np.ndarray:
        peaks = np.abs(values).max(axis=0)
        return np.maximum(peaks / max(np.median(peaks), 1e-8), 1)

    return np.sqrt(excess(np.concatenate(matrices)) / excess(rows), dtype="float32")
