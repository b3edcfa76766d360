"""Choosing a device, and the number formats that are fast on it."""

from copy import deepcopy

import torch
from torch import nn


def pick_device(name: str | None) -> torch.device:
    """The named device, or else CUDA, MPS or the CPU, whichever is there first."""
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if name is None:
        return best
    if name.partition(":")[0] not in ("cpu", best.type):
        raise ValueError(f"this machine has no device {name!r}; leave it out to use {best.type}")
    return torch.device(name)


def has_bfloat16(device: torch.device) -> bool:
    """Whether the device has instructions for bfloat16, without which it is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """A context that computes in bfloat16, if that is wanted and fast."""
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bfloat16(device))


def prefers_int8(device: torch.device) -> bool:
    """Whether to predict in bytes. bfloat16 is about as fast and more precise, so it goes first."""
    return (
        device.type == "cpu"
        and not has_bfloat16(device)
        and bool(torch.cpu.get_capabilities().get("avx512_vnni"))
    )


def quantized(encoder: nn.Module) -> nn.Module:
    """A copy whose linear layers multiply in bytes. It shares its other weights with `encoder`."""
    # Imported late, since it takes over a second and most processors never need it.
    from torchao.quantization import Int8DynamicActivationInt8WeightConfig, quantize_

    # `deepcopy` takes what it finds here in place of copying the object with that id.
    shared = {id(weights): weights for weights in encoder.parameters()}
    copy = deepcopy(encoder, shared)
    # Each token gets its own scale, so a text's answer does not depend on the others in its batch.
    quantize_(copy, Int8DynamicActivationInt8WeightConfig(set_inductor_config=False))
    return copy
