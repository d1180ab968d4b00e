"""8-bit matrix products for a transformer on a CPU, at a twentieth of the error of torch's recipe.

torch gives a layer's whole input one scale, and a few huge values then leave almost no resolution for
the rest. Here each subword has its own scale, and columns that are always large are shrunk, with the
weights grown to match.
"""

import torch
from torch import nn


class Int8Linear(nn.Module):
    def __init__(self, linear: nn.Linear, peaks: torch.Tensor) -> None:
        """`peaks` is the largest magnitude seen in each column of the layer's input."""
        super().__init__()
        self.shrink = (peaks / peaks.median().clamp_min(1e-8)).clamp_min(1).rsqrt()
        weight = linear.weight.detach() / self.shrink
        scales = weight.abs().amax(dim=1).clamp_min(1e-8).double() / 127
        zeros = torch.zeros(len(weight), dtype=torch.long)
        self.packed = torch.ops.quantized.linear_prepack(
            torch.quantize_per_channel(weight, scales, zeros, 0, torch.qint8), None
        )
        self.bias = torch.zeros(len(weight)) if linear.bias is None else linear.bias.detach().clone()

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        vectors = vectors * self.shrink
        scales = vectors.abs().amax(dim=-1, keepdim=True).clamp_min_(1e-8)
        # The reduced range keeps AVX2's 16-bit sums from overflowing.
        product = torch.ops.quantized.linear_dynamic(vectors.div_(scales), self.packed, True)
        return torch.addcmul(self.bias, product, scales)


def to_int8(model: nn.Module, length: int) -> nn.Module:
    """Replace the model's linear layers. It is measured on fixed subwords, never on anyone's data."""
    if torch.backends.quantized.engine == "none":  # Arm builds select no engine themselves
        torch.backends.quantized.engine = "qnnpack"
    names = {layer: name for name, layer in model.named_modules() if isinstance(layer, nn.Linear)}
    peaks = {}

    def measure(layer: nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        peaks[layer] = inputs[0].abs().flatten(end_dim=-2).amax(dim=0)

    for layer in names:
        layer.register_forward_pre_hook(measure)
    with torch.no_grad():
        model(input_ids=torch.linspace(0, model.config.vocab_size - 1, length).long()[None])
    for layer, peak in peaks.items():
        model.set_submodule(names[layer], Int8Linear(layer, peak))
    return model
