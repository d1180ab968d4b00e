"""How fast encoders and saved pipelines are, beside other back ends: docs/benchmarks/encoders.md.

Run it with OMP_NUM_THREADS=1. All speeds are words per CPU second.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import onnxruntime
import spacy
import srsly
import torch
import typer
from onnxruntime.quantization import quantize_dynamic

from finpuds.encoders.backends import OnnxBackend, in_batches
from finpuds.encoders.checkpoint import load_checkpoint
from finpuds.encoders.hub import find_pretrained
from finpuds.encoders.quantising import load_weights
from finpuds.pipeline.encoder_blocks import frozen_encoders

BATCH, LONG_BATCH, LONG_SENTENCES, MAX_LENGTH = 16, 2, 32, 256
INPUTS = ["input_ids", "attention_mask"]
LOADING = """
import resource, sys, time, spacy
began = time.process_time()
nlp = spacy.load(sys.argv[1])
loaded = time.process_time()
nlp("Mette Hansen bor i Aarhus.")
done = time.process_time()
print(f"import spacy {began:.2f}, spacy.load {loaded - began:.2f}, first text {done - loaded:.3f} CPU s")
print(f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")
"""

Batch = dict[str, np.ndarray]
Forward = Callable[[Batch], np.ndarray]
Data = Annotated[Path, typer.Option(help="The folder of public datasets.")]
app = typer.Typer(pretty_exceptions_enable=False)


class LastLayer(torch.nn.Module):
    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> Any:
        return self.model(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state

    def on_arrays(self, batch: Batch) -> np.ndarray:
        with torch.inference_mode():
            return np.asarray(self(*(torch.tensor(batch[name]) for name in INPUTS)))


def sentences(data: Path, count: int) -> list[str]:
    return [" ".join(row["tokens"]) for row in srsly.read_jsonl(data / "dane/test.jsonl")][:count]


def batches(tokenizer: Any, texts: list[str], size: int) -> list[Batch]:
    """Give the peers the least padding: long texts are cut with no overlap, and all are sorted by length."""
    options = {"truncation": True, "max_length": MAX_LENGTH, "return_overflowing_tokens": True}
    rows = sorted(tokenizer(texts, **options).input_ids, key=len)
    padded = (tokenizer.pad({"input_ids": rows[i : i + size]}) for i in range(0, len(rows), size))
    return [{name: np.array(batch[name]) for name in INPUTS} for batch in padded]


def speed(work: Callable[[], object], texts: list[str]) -> float:
    began = time.process_time()
    work()
    return sum(len(text.split()) for text in texts) / (time.process_time() - began)


def exported(model: LastLayer, example: Batch, folder: Path) -> Path:
    axes = {name: {0: "texts", 1: "subwords"} for name in INPUTS}
    inputs = tuple(torch.tensor(example[name]) for name in INPUTS)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model, inputs, folder / "fp32.onnx", input_names=INPUTS, dynamic_axes=axes, dynamo=False
        )
    return folder / "fp32.onnx"


def bare_runtime(path: Path) -> Forward:
    """ONNX Runtime as it is usually used: `quantize_dynamic`, and all graph optimisations."""
    quantize_dynamic(path, path.with_name("int8.onnx"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path.with_name("int8.onnx"), options)
    return lambda batch: session.run(None, batch)[0]


def peers(model: LastLayer, path: Path, examples: list[Batch]) -> Iterator[tuple[str, Forward]]:
    yield "ONNX Runtime, dynamic int8", bare_runtime(path)
    if find_spec("openvino") and find_spec("nncf"):
        import nncf
        import openvino

        def compiled(graph: Any, **settings: object) -> Forward:
            network = openvino.Core().compile_model(graph, "CPU", {"INFERENCE_NUM_THREADS": 1} | settings)
            return lambda batch: network(batch)[0]

        read = openvino.Core().read_model
        yield "OpenVINO, its default precision", compiled(read(path))
        dynamic = {"INFERENCE_PRECISION_HINT": "f32", "DYNAMIC_QUANTIZATION_GROUP_SIZE": 128}
        yield "OpenVINO, dynamic int8", compiled(nncf.compress_weights(read(path)), **dynamic)
        static = nncf.quantize(read(path), nncf.Dataset(examples), model_type=nncf.ModelType.TRANSFORMER)
        yield "OpenVINO, static int8", compiled(static)
    if find_spec("torchao"):
        from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

        quantize_(model, Int8DynamicActivationInt8WeightConfig())
        yield "torchao, dynamic int8", model.on_arrays


@app.command()
def backends(data: Data = Path("assets"), encoder: str = "distilbert-base-multilingual-cased") -> None:
    """Time each back end that is installed, with its error and how far a batch changes a text's vectors."""
    pretrained, texts = find_pretrained(encoder), sentences(data, 192)
    network, tokenizer = load_checkpoint(pretrained)
    model, all_batches = LastLayer(network).eval(), batches(tokenizer, texts, BATCH)
    example = all_batches[len(all_batches) // 2]
    real = example["attention_mask"] > 0
    alone = {name: rows[:1, : real[0].sum()] for name, rows in example.items()}
    exact = model.on_arrays(example)[real]

    def report(name: str, vectors: np.ndarray, single: np.ndarray, work: Callable[[], object]) -> None:
        error = np.linalg.norm(vectors - exact) / np.linalg.norm(exact)
        change = np.linalg.norm(vectors[: len(single)] - single) / np.linalg.norm(single)
        print(f"| {name} | {speed(work, texts):,.0f} | {error:.1%} | {change:.1%} |", flush=True)

    weights = load_weights(pretrained)
    ours = OnnxBackend(weights, [[weights.depth]])
    rows = [row[mask] for row, mask in zip(example["input_ids"], real, strict=True)]
    unsorted = [np.array(numbers) for numbers in tokenizer(texts).input_ids]
    report("finpuds", ours(rows), ours(rows[:1]), lambda: in_batches(ours, unsorted))
    with tempfile.TemporaryDirectory() as scratch:
        for name, forward in peers(model, exported(model, example, Path(scratch)), all_batches[::3]):
            report(name, forward(example)[real], forward(alone)[0], lambda: [*map(forward, all_batches)])  # noqa: B023


@app.command()
def pipeline(folder: Path, data: Data = Path("assets"), count: int = 192) -> None:
    """Time a saved pipeline beside ONNX Runtime's bare pass over the same layers."""
    nlp = spacy.load(folder)
    (encoder,) = frozen_encoders(nlp)
    network, tokenizer = load_checkpoint(find_pretrained(encoder.name))
    stack: Any = getattr(network, "encoder", None) or network.transformer
    stack.layer = stack.layer[: encoder.depth]
    short = sentences(data, count)
    long = [" ".join(short[i : i + LONG_SENTENCES]) for i in range(0, len(short), LONG_SENTENCES)]
    with tempfile.TemporaryDirectory() as scratch:
        bare = bare_runtime(
            exported(LastLayer(network).eval(), batches(tokenizer, short, BATCH)[0], Path(scratch))
        )
    for name, texts, size in (("short", short, BATCH), ("long", long, LONG_BATCH)):
        inputs = batches(tokenizer, texts, size)
        works = [lambda: [*map(bare, inputs)], lambda: [*nlp.pipe(texts)], lambda: [*map(nlp, texts)]]  # noqa: B023
        peer, piped, single = np.max([[speed(work, texts) for work in works] for _ in range(2)], axis=0)
        print(
            f"{name}: bare {peer:,.0f}; nlp.pipe {piped:,.0f} ({piped / peer:.2f} times); nlp(text) {single:,.0f}"
        )


@app.command()
def loading(folder: Path, python: str = sys.executable) -> None:
    """Time loading a pipeline, and its first text, in a new process."""
    subprocess.run([python, "-c", LOADING, folder], check=True)


if __name__ == "__main__":
    app()
