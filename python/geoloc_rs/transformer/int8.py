"""Linear layers in bytes, for prediction on a CPU. The rest of the encoder is transformers' own.

This layer is written here because neither of the library's two quantisations can stand in for it
(`benches/test_transformer.py` measures both). torchao's does the same arithmetic, and takes over
1.5 times as long. `torch.ao`'s is as fast as this one, but it is deprecated, and it gives a whole
batch one scale, so its error is four times as large and an answer depends on the other texts.
"""

from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from geoloc_rs.transformer.pretrained import Encoder, is_bert

# Without VNNI, pairs of byte products are summed in 16 bits, which 8-bit weights would overflow.
_WEIGHT_LEVELS = 63
_INPUT_LEVELS = 127
_ZERO = 128


class Int8Linear(nn.Module):
    """A linear layer with a scale for each token, so that no answer depends on its batch."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, self._bias = layer.weight.detach(), layer.bias.detach()
        scales = _row_scales(weight, _WEIGHT_LEVELS)
        packed = torch.ops.onednn.qlinear_prepack((weight / scales).round().to(torch.int8), None)
        self._weights = packed, scales.flatten(), torch.zeros(len(weight), dtype=torch.long)

    def forward(self, x: Tensor) -> Tensor:
        """The layer's output for each token."""
        tokens = x.flatten(end_dim=-2)
        scales = _row_scales(tokens, _INPUT_LEVELS)
        levels = torch.addcdiv(torch.tensor(_ZERO + 0.5), tokens, scales).to(torch.uint8)
        y = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, _ZERO, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, y, scales, out=y).view(*x.shape[:-1], -1)


def pays(encoder: Encoder, device: torch.device) -> bool:
    """Whether `quantized` works, and saves time, for this encoder on this device."""
    return (
        is_bert(encoder)
        and device.type == "cpu"
        and "onednn" in torch.backends.quantized.supported_engines
        and bool(torch.cpu.get_capabilities().get("avx2"))
    )


def quantized(encoder: Encoder) -> Encoder:
    """A copy whose layers multiply in bytes. It shares all its other weights with `encoder`."""
    # `deepcopy` takes what it finds here in place of copying the object with that id.
    replacements: dict[int, Any] = {id(weights): weights for weights in encoder.parameters()}
    for module in encoder.encoder.layer.modules():
        if isinstance(module, nn.Linear):
            replacements[id(module)] = Int8Linear(module)
    return deepcopy(encoder, replacements)


def _row_scales(x: Tensor, levels: int) -> Tensor:
    largest = torch.maximum(x.amax(1, keepdim=True), -x.amin(1, keepdim=True))
    return largest.clamp_(min=1e-12) / levels
