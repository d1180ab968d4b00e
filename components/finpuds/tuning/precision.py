"""The kind of number that matrices are multiplied in."""

import torch


def product_type(device: torch.device) -> torch.dtype:
    """Return bfloat16 where the hardware multiplies in it. Elsewhere it is emulated, far more slowly."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        native = bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32
