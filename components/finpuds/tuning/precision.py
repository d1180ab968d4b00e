"""The kind of number that matrices are multiplied in."""

import os

import torch

_KEPT_KERNELS = 16


def product_type(device: torch.device) -> torch.dtype:
    """Return bfloat16 where the hardware multiplies in it. Elsewhere it is emulated, far more slowly."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has = torch.cpu.get_capabilities() if device.type == "cpu" else {}
        native = bool(has.get("avx512_bf16") or has.get("amx_bf16"))
    return torch.bfloat16 if native else torch.float32


def keep_few_kernels() -> None:
    """Limit the bfloat16 products that torch keeps compiled, for batches that seldom repeat a shape.

    It would keep a thousand, which also stop the memory between them from being reused. torch reads these
    settings before its first product, and has no function for them.
    """
    for name in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(_KEPT_KERNELS))
