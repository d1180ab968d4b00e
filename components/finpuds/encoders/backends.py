"""What runs an encoder's layers: ONNX Runtime in 8 bits where it can, and otherwise transformers."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Protocol, TypeVar

import numpy as np

from finpuds.encoders.weights import Weights
from finpuds.runs.jobs import torch_threads

Item = TypeVar("Item")
Result = TypeVar("Result")
Layers = Sequence[Sequence[int]]  # for each band, the layers whose outputs are averaged, counted from 1

BATCH_SUBWORDS = 384  # a larger batch outgrows the processor's cache

_WORDS = "embeddings.word_embeddings.weight"
_KINDS = "embeddings.token_type_embeddings.weight"


class Backend(Protocol):
    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        """Take each text's subword numbers, and return a row for each subword of each text in turn.

        A text's rows must not depend on the other texts. Several threads may call this at once.
        """


def load_backend(weights: Weights, bands: Layers, device: str) -> Backend:
    if device == "cpu" and OnnxBackend.supports(weights):
        return OnnxBackend(weights, bands)
    return TorchBackend(weights, bands, device)


def in_batches(backend: Backend, inputs: Sequence[np.ndarray]) -> np.ndarray:
    """Return what the back end gives for one or more inputs, a few hundred subwords at a time."""
    batches: list[list[np.ndarray]] = []
    room = 0
    for text in inputs:
        if room < len(text) / 2:
            batches.append([])
            room = BATCH_SUBWORDS
        batches[-1].append(text)
        room -= len(text)
    first = backend(batches[0])
    if len(batches) == 1:
        return first
    vectors = np.empty((sum(map(len, inputs)), first.shape[1]), "float32")
    done = 0
    for rows in chain([first], map(backend, batches[1:])):
        vectors[done : done + len(rows)] = rows
        done += len(rows)
    return vectors


def in_threads(job: Callable[[Item], Result], items: Sequence[Item], device: str = "cpu") -> list[Result]:
    """Return `job(item)` for each item, on as many cores as torch would use, which OMP_NUM_THREADS sets."""
    import torch

    workers = min(torch.get_num_threads(), len(items))
    if workers < 2 or device != "cpu":
        return [job(item) for item in items]
    with torch_threads(workers) as pool:
        return list(pool.map(job, items))


class OnnxBackend:
    """With `first` above 0, the inputs are that layer's outputs, and only the layers above it are run."""

    def __init__(self, weights: Weights, bands: Layers, first: int = 0) -> None:
        import onnxruntime

        from finpuds.encoders.onnx_graph import Graph

        graph = Graph(weights, bands, first)
        self.weights, self.first = weights, first
        self.start = weights.config["pad_token_id"] + 1 if graph.names.counts_from_padding else 0
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a batch for each thread is faster than all threads on each batch
        options.enable_mem_pattern = False  # it would plan and keep memory for each number of subwords
        # The runtime would fuse each sum and normalisation into an operator that is ten times as slow.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 3
        matrices = [onnxruntime.OrtValue.ortvalue_from_numpy(matrix) for matrix in graph.matrices.values()]
        options.add_external_initializers(list(graph.matrices), matrices)
        self.session = onnxruntime.InferenceSession(graph.to_bytes(), options, ["CPUExecutionProvider"])

    @staticmethod
    def supports(weights: Weights) -> bool:
        from finpuds.encoders.onnx_graph import ARCHITECTURES

        names = ARCHITECTURES.get(weights.config["model_type"])
        return (
            names is not None
            and f"{_WORDS}.scale" in weights.tensors
            and weights.config[names.activation] == "gelu"
            and not weights.config.get("is_decoder")
        )

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        lengths = np.array([len(text) for text in inputs], "int64")
        rows = np.concatenate(inputs)
        if not self.first:
            places = np.concatenate([np.arange(length) for length in lengths]) + self.start
            rows = self.weights.floats(_WORDS, rows)
            rows += self.weights.floats("embeddings.position_embeddings.weight", places)
            if _KINDS in self.weights.tensors:
                rows += self.weights.tensors[_KINDS][0]
        return np.asarray(self.session.run(None, {"input": rows, "lengths": lengths})[0])


class TorchBackend:
    """For a GPU, for 32-bit weights, and for any other architecture. It runs each text by itself."""

    def __init__(self, weights: Weights, bands: Layers, device: str) -> None:
        import torch
        from transformers import MODEL_MAPPING, AutoConfig

        from finpuds.encoders.checkpoint import quietly

        depth = max(map(max, bands))
        state = {name: torch.from_numpy(values) for name, values in weights.up_to(depth).state_dict().items()}
        with quietly():
            config = AutoConfig.for_model(**weights.config)
            config.num_hidden_layers = depth
            kind = MODEL_MAPPING[type(config)]
            model = kind.from_pretrained(None, config=config, state_dict=state, dtype="float32")
        self.model, self.bands, self.device = model.eval().to(device), bands, device

    def __call__(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        return np.concatenate([self._forward(text) for text in inputs])

    def _forward(self, subwords: np.ndarray) -> np.ndarray:
        import torch

        batch = torch.as_tensor(subwords[None], device=self.device)
        with torch.inference_mode(), torch.autocast("cuda", enabled=self.device.startswith("cuda")):
            states = self.model(input_ids=batch, output_hidden_states=True).hidden_states
            means = [torch.cat([states[layer] for layer in band]).float().mean(0) for band in self.bands]
            return np.asarray(torch.cat(means, dim=1).cpu())
