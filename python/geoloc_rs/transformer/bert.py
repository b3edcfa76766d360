"""BERT's layers, with the weights and results of transformers' own, but no work on padding."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from geoloc_rs.transformer.pretrained import Encoder

# How to apply a linear layer to all tokens: as it is, or quantised.
Apply = Callable[[nn.Linear, Tensor], Tensor]

_FAMILY = ("bert", "camembert", "roberta", "xlm-roberta")


def is_bert(encoder: Encoder) -> bool:
    """Whether the encoder's layers are the ones written here."""
    config = encoder.config
    absolute = getattr(config, "position_embedding_type", "absolute") == "absolute"
    return config.model_type in _FAMILY and absolute and not config.is_decoder


def plain(layer: nn.Linear, x: Tensor) -> Tensor:
    """Apply a layer as it is."""
    return functional.linear(x, layer.weight, layer.bias)


class _Packing:
    """Moves between padded sequences and one matrix that has a row for each real token."""

    def __init__(self, real: Tensor) -> None:
        self.real = real
        self.lengths: list[int] = real.sum(1).tolist()
        self._places = real.flatten().nonzero().squeeze(1)

    def pack(self, x: Tensor) -> Tensor:
        return x.flatten(0, 1).index_select(0, self._places)

    def pad(self, x: Tensor) -> Tensor:
        padded = x.new_zeros(self.real.numel(), *x.shape[1:]).index_copy_(0, self._places, x)
        return padded.view(*self.real.shape, *x.shape[1:])


def states(encoder: Encoder, words: Tensor, types: Tensor, real: Tensor, apply: Apply) -> Tensor:
    """Each token's final state, from padded word embeddings. Padding comes back as zeros."""
    embedded = encoder.embeddings(inputs_embeds=words, token_type_ids=types)
    return _through(encoder.encoder.layer, embedded, real, apply)


def first_token(
    encoder: Encoder, words: Tensor, types: Tensor, real: Tensor, apply: Apply
) -> Tensor:
    """The pooler's output, for which the last layer needs to run for only one token."""
    *lower, last = encoder.encoder.layer
    x = _through(lower, encoder.embeddings(inputs_embeds=words, token_type_ids=types), real, apply)
    x = _finish(last, x[:, 0], _attend_from_first(last.attention.self, x, real), plain)
    return torch.tanh(plain(encoder.pooler.dense, x))


def _through(layers: Iterable[Any], embedded: Tensor, real: Tensor, apply: Apply) -> Tensor:
    packing = _Packing(real)
    attend = _attend_each if real.is_cpu else _attend_padded
    x = packing.pack(embedded)
    for layer in layers:
        own = layer.attention.self
        projected = [
            apply(linear, x).view(len(x), own.num_attention_heads, -1)
            for linear in (own.query, own.key, own.value)
        ]
        x = _finish(layer, x, attend(projected, packing, own.dropout).flatten(1), apply)
    return packing.pad(x)


def _attend_each(projected: list[Tensor], packing: _Packing, drop: nn.Dropout) -> Tensor:
    """For a CPU: one sequence at a time needs no padding, and stays in the cache."""
    contexts = []
    for sequence in zip(*(torch.split(x, packing.lengths) for x in projected), strict=True):
        query, key, value = (x.transpose(0, 1) for x in sequence)
        scores = torch.bmm(query * query.shape[-1] ** -0.5, key.mT)
        contexts.append(torch.bmm(dropout(scores.softmax(-1), drop), value).transpose(0, 1))
    return torch.cat(contexts)


def _attend_padded(projected: list[Tensor], packing: _Packing, drop: nn.Dropout) -> Tensor:
    """For a GPU: all sequences in one fused kernel."""
    query, key, value = (packing.pad(x).transpose(1, 2) for x in projected)
    context = functional.scaled_dot_product_attention(
        query, key, value, packing.real[:, None, None], drop.p if drop.training else 0.0
    )
    return packing.pack(context.transpose(1, 2))


def _attend_from_first(own: Any, x: Tensor, real: Tensor) -> Tensor:
    """With one query, projecting it and its result is far cheaper than projecting every token."""
    heads = own.num_attention_heads, own.attention_head_size
    query = plain(own.query, x[:, 0]).view(-1, *heads) * heads[1] ** -0.5
    # The key's bias adds the same to every score, which softmax ignores.
    probe = torch.einsum("bhd,hdw->bhw", query, own.key.weight.unflatten(0, heads))
    scores = (probe @ x.mT).masked_fill(~real[:, None], -torch.inf)
    shares = dropout(scores.softmax(-1), own.dropout)
    context = torch.einsum("bhw,hdw->bhd", shares @ x, own.value.weight.unflatten(0, heads))
    bias: Tensor = own.value.bias.view(heads)
    return (context + shares.sum(-1, keepdim=True) * bias).flatten(1)


def _finish(layer: Any, x: Tensor, context: Tensor, apply: Apply) -> Tensor:
    """The rest of a layer after attention, which treats each token alone."""

    def add(block: Any, change: Tensor, x: Tensor) -> Tensor:
        total: Tensor = block.LayerNorm(x + dropout(apply(block.dense, change), block.dropout))
        return total

    x = add(layer.attention.output, context, x)
    middle = layer.intermediate
    return add(layer.output, middle.intermediate_act_fn(apply(middle.dense, x)), x)


def dropout(x: Tensor, drop: nn.Dropout) -> Tensor:
    """Dropout that on a CPU draws a byte for each value, where PyTorch's draws eight.

    So its rate is the nearest multiple of 1/256.
    """
    lowest = min(round(drop.p * 256), 255)
    if not (drop.training and x.is_cpu and lowest):
        return functional.dropout(x, drop.p, drop.training)
    noise = torch.empty(x.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
    kept = noise.view(torch.uint8)[: x.numel()].clamp_(lowest - 1, lowest).sub_(lowest - 1)
    return x * kept.view(x.shape).to(x.dtype).mul_(256 / (256 - lowest))
