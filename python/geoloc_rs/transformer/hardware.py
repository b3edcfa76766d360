"""Choosing a device, and the number formats that are fast on it."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

Linear = Callable[[Tensor], Tensor]

# Without VNNI, pairs of byte products are summed in 16 bits, which 8-bit weights would overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS = 127
_ZERO = 128


def pick_device(name: str | None) -> torch.device:
    """The named device, or else CUDA, MPS or the CPU, whichever is there first."""
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name is None:
        return best
    if name.partition(":")[0] not in ("cpu", best.type):
        raise ValueError(f"this machine has no device {name!r}; leave it out to use {best.type}")
    return torch.device(name)


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """A context that computes in bfloat16 if the device has instructions for it."""
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        fast = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and fast)


def has_int8(device: torch.device) -> bool:
    """Whether `quantize` works, and pays, on this device."""
    return (
        device.type == "cpu"
        and "onednn" in torch.backends.quantized.supported_engines
        and bool(torch.cpu.get_capabilities().get("avx2"))
    )


def quantize(layer: nn.Linear) -> Linear:
    """The layer in bytes, for prediction.

    Each token gets a scale of its own, so that an answer does not depend on the rest of its batch.
    """
    weight, bias = layer.weight.detach(), layer.bias.detach()
    scales = _row_scales(weight, _WEIGHT_LEVELS)
    packed = torch.ops.onednn.qlinear_prepack((weight / scales).round().to(torch.int8), None)
    weights = packed, scales.flatten(), torch.zeros(len(weight), dtype=torch.long)

    def apply(x: Tensor) -> Tensor:
        scale = _row_scales(x, _INPUT_LEVELS)
        levels = torch.addcdiv(torch.tensor(_ZERO + 0.5), x, scale).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(bias, y, scale, out=y)

    return apply


def _row_scales(x: Tensor, levels: int) -> Tensor:
    largest = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True))
    return largest.clamp_(min=1e-12) / levels
