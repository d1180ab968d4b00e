"""The state of a training run as arrays, from which a stopped run goes on.

Only what training changes is kept, so a frozen encoder adds nothing to a checkpoint.
"""

import json
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from thinc.api import Model, Optimizer, get_current_ops, to_numpy

from finpuds.runs.results import load_result, save_result

Arrays = dict[str, np.ndarray]


@dataclass
class Checkpoint:
    steps: int = 0  # the updates that are done
    scores: list[float] = field(default_factory=list)  # on dev, at each evaluation so far
    performance: dict[str, Any] = field(default_factory=dict)  # the best evaluation, as meta.json has it
    best: Arrays = field(default_factory=dict)  # the weights that gave it
    stopped: dict[str, Arrays] = field(default_factory=dict)  # what `resume` puts back

    def save(self, path: Path, nlp: Language, optimizer: Optimizer) -> None:
        """Write the checkpoint with the present weights, the optimizer's state and that of dropout."""
        run = json.dumps([self.steps, self.scores, self.performance], default=float)
        parts: dict[str, Mapping[Any, Any]] = {
            "run": {"json": run},
            "best": self.best,
            "weights": trained_weights(nlp),
            "numpy": dict(enumerate(np.random.get_state())),
            "torch": {"state": torch.get_rng_state().numpy()},
        }
        owners = _owners(nlp)
        for part, table in _tables(optimizer).items():
            parts[part] = {
                f"{owners.get((owner, name)) or owners[owner, '']}/{name}": to_numpy(values)
                for (owner, name), values in table.items()
            }
        save_result(path, {f"{part}/{name}": own[name] for part, own in parts.items() for name in own})

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """Return the start of a run if the file is absent or damaged."""
        parts: dict[str, Arrays] = defaultdict(dict)
        for key, values in load_result(path).items():
            part, name = key.split("/", 1)
            parts[part][name] = values
        if not parts:
            return cls()
        steps, scores, performance = json.loads(parts["run"]["json"].item())
        return cls(steps, scores, performance, parts.pop("best", {}), parts)

    def resume(self, nlp: Language, optimizer: Optimizer) -> None:
        """Put the pipeline, the optimizer and dropout back as they were when this checkpoint was saved."""
        parts: dict[str, dict[str, Any]] = self.stopped
        self.stopped = {}
        set_trained_weights(nlp, parts["weights"])
        ids = {place: owner for (owner, _), place in _owners(nlp).items()}
        for part, table in _tables(optimizer).items():
            for key, values in parts[part].items():
                place, name = key.split("/", 1)
                table[ids[place], name] = get_current_ops().asarray(values) if values.ndim else values.item()
        state: Any = tuple(values if values.ndim else values.item() for values in parts["numpy"].values())
        np.random.set_state(state)
        torch.set_rng_state(torch.from_numpy(parts["torch"]["state"]))


def trained_weights(nlp: Language) -> Arrays:
    """Return all that training changes in the pipeline's models. The arrays are not copies."""
    arrays = {}
    for place, layer in enumerate(_layers(nlp)):
        for name in filter(layer.has_param, layer.param_names):
            arrays[f"{place}/param/{name}"] = to_numpy(layer.get_param(name))
        for name, value in layer.attrs.items():
            if isinstance(value, int | float):  # such as a count of the rows that a layer has seen
                arrays[f"{place}/attr/{name}"] = np.array(value)
        for name, tensor in _transformer_parameters(layer).items():
            arrays[f"{place}/torch/{name}"] = tensor.numpy(force=True)
        if layer.name != "hf-pytorch":  # the layer above it has given its parameters, less the frozen ones
            for number, shim in enumerate(layer.shims):
                arrays[f"{place}/shim/{number}"] = np.frombuffer(shim.to_bytes(), "uint8")
    return arrays


def set_trained_weights(nlp: Language, arrays: Mapping[str, Any]) -> None:
    layers = _layers(nlp)
    for key, values in arrays.items():
        place, kind, name = key.split("/", 2)
        layer = layers[int(place)]
        if kind == "param":
            layer.set_param(name, layer.ops.asarray_f(values))
        elif kind == "attr":
            layer.attrs[name] = values.item()
        elif kind == "torch":
            _transformer_parameters(layer)[name].data.copy_(torch.from_numpy(values))
        else:
            layer.shims[int(name)].from_bytes(values.tobytes())


def _layers(nlp: Language) -> list[Model]:
    models = (getattr(pipe, "model", None) for _, pipe in nlp.components)
    return [layer for model in models if isinstance(model, Model) for layer in model.walk()]


def _transformer_parameters(layer: Model) -> dict[str, torch.nn.Parameter]:
    """Return the trainable parameters of a layer from spacy-transformers, and nothing for any other."""
    module = getattr(layer, "transformer", None)
    return {name: own for name, own in module.named_parameters() if own.requires_grad} if module else {}


def _tables(optimizer: Optimizer) -> dict[str, dict[tuple[int, str], Any]]:
    names = ("mom1", "mom2", "averages", "nr_update")
    return {name: table for name in names if (table := getattr(optimizer, name)) is not None}


def _owners(nlp: Language) -> dict[tuple[int, str], str]:
    """Name each layer and shim by its place, since the ids in an optimizer's keys differ between runs.

    A layer is listed with each of its parameters. A shim, which may have the id of a layer, has "".
    """
    owners: dict[tuple[int, str], str] = {}
    for place, layer in enumerate(_layers(nlp)):
        owners |= {(layer.id, name): str(place) for name in layer.param_names}
        owners |= {(shim.id, ""): f"{place}.{number}" for number, shim in enumerate(layer.shims)}
    return owners
