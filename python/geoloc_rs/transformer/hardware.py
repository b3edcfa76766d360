"""Choosing a device, and the number formats that are fast on it."""

import warnings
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
        and bool(torch.cpu.get_capabilities().get("avx2"))
        and torch.backends.quantized.engine in ("x86", "fbgemm")
    )


def quantized(encoder: nn.Module) -> nn.Module:
    """A copy whose linear layers multiply in bytes. It shares its other weights with `encoder`."""
    # `deepcopy` takes what it finds here in place of copying the object with that id.
    shared = {id(weights): weights for weights in encoder.parameters()}
    # PyTorch deprecates this in favour of torchao, which is another package and slower on a CPU.
    with warnings.catch_warnings(action="ignore"):
        settings = {nn.Linear: torch.ao.quantization.per_channel_dynamic_qconfig}
        copy = deepcopy(encoder, shared)
        torch.ao.quantization.quantize_dynamic(copy, settings, inplace=True)  # type: ignore[no-untyped-call]
    return copy
