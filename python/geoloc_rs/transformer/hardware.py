"""Choosing a device, and the number formats that are fast on it."""

import torch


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
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def mixed_precision(device: torch.device, wanted: bool) -> torch.autocast:
    """A context that computes in bfloat16, if that is wanted and fast."""
    return torch.autocast(device.type, torch.bfloat16, enabled=wanted and has_bfloat16(device))
