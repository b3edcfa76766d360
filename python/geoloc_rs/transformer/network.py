"""The encoder with our embeddings below it and a classifier above."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.transformer import hardware
from geoloc_rs.transformer.batches import Batch, by_length
from geoloc_rs.transformer.pretrained import Encoder, is_bert
from geoloc_rs.transformer.sequences import VECTOR, Encoded

_DROPOUT = 0.1
_INITIAL_SPREAD = 0.02


class Network(nn.Module):
    """Scores the classes for sequences of tokens, markers and entity vectors.

    The pretrained word table never changes. Training learns a shift for each token that it sees,
    which comes to the same as training the table, but touches only those rows.

    Args:
        encoder: A pretrained model of transformers.
        pooling: What the classifier reads: the "mean" of all tokens, or the "first" token.
        classes: The number of scores.
        seen: The sorted ids of the training set's tokens.
        vector_width: The length of entity vectors, or None if they are means of word embeddings.
    """

    seen: Tensor
    _shift_rows: Tensor

    def __init__(
        self, encoder: Encoder, pooling: str, classes: int, seen: Tensor, vector_width: int | None
    ) -> None:
        super().__init__()
        if pooling == "first" and not is_bert(encoder):
            raise ValueError('pooling="first" is for BERT and RoBERTa models; use pooling="mean"')
        self.encoder = encoder
        self._pooling = pooling
        vocabulary, width = self._words.requires_grad_(False).shape
        self.register_buffer("seen", seen)
        # Row 0 stays zero, and stands for every token that training did not see.
        self.shifts = nn.Embedding(len(seen) + 1, width, padding_idx=0)
        rows = torch.zeros(vocabulary, dtype=torch.long)
        rows[seen] = torch.arange(1, len(seen) + 1)
        self.register_buffer("_shift_rows", rows, persistent=False)
        self.markers = nn.Embedding(-VECTOR, width)
        self.projection = nn.Linear(vector_width or width, width)
        self.dropout = nn.Dropout(_DROPOUT)
        self.head = nn.Linear(encoder.config.hidden_size, classes)
        for zero in (self.shifts.weight, self.projection.bias, self.head.bias):
            nn.init.zeros_(zero)
        for small in (self.head.weight, self.markers.weight, self.projection.weight):
            nn.init.normal_(small, std=_INITIAL_SPREAD)
        if vector_width is None:
            nn.init.eye_(self.projection.weight)

    @property
    def device(self) -> torch.device:
        """Where the weights are."""
        return self.seen.device

    @property
    def _words(self) -> Tensor:
        words: Tensor = self.encoder.get_input_embeddings().weight
        return words

    def layers(self) -> nn.ModuleList:
        """The encoder's layers, lowest first."""
        count = self.encoder.config.num_hidden_layers
        lists = (module for module in self.encoder.modules() if isinstance(module, nn.ModuleList))
        for layers in lists:
            if len(layers) == count:
                return layers
        raise ValueError("this encoder has no separate layers; give one learning_rate for all")

    def forward(self, batch: Batch, *, in_bytes: bool = False) -> Tensor:
        """Each sequence's scores."""
        encoder = self._int8_encoder if in_bytes else self.encoder
        has_types = getattr(encoder.config, "type_vocab_size", 0) > 1
        output = encoder(
            inputs_embeds=self._embed(batch),
            attention_mask=batch.real.long(),
            **({"token_type_ids": batch.types} if has_types else {}),
        )
        if self._pooling == "first":
            pooled = output.pooler_output
        else:
            real = batch.real[..., None]
            pooled = (output.last_hidden_state * real).sum(1) / real.sum(1)
        scores: Tensor = self.head(self.dropout(pooled))
        return scores.float()

    def log_proba(
        self, sequences: Sequence[Encoded], batch_size: int, *, mixed: bool, in_bytes: bool = False
    ) -> Doubles:
        """Each sequence's log-probabilities. Ask for `in_bytes` only once training is over."""
        self.eval()
        in_bytes = in_bytes and is_bert(self.encoder) and hardware.prefers_int8(self.device)
        result = np.empty((len(sequences), self.head.out_features))
        with (
            torch.inference_mode(),
            hardware.mixed_precision(self.device, mixed),
            progress.task("Reading with the transformer", len(sequences)) as advance,
        ):
            for rows in by_length(sequences, batch_size):
                scores = self(Batch.of(sequences, rows, self.device), in_bytes=in_bytes)
                result[rows] = scores.cpu().double().log_softmax(1).numpy()
                advance(len(rows))
        return result

    def _embed(self, batch: Batch) -> Tensor:
        tokens = batch.ids.clamp(min=0)
        words = functional.embedding(tokens, self._words) + self.shifts(self._shift_rows[tokens])
        is_marker = batch.ids < 0  # Markers have the ids -1, -2 and so on.
        words[is_marker] = self.markers(-1 - batch.ids[is_marker])
        if batch.vectors is not None:
            words[batch.ids == VECTOR] = self.dropout(self.projection(batch.vectors)).float()
        embedded: Tensor = words
        return embedded

    @cached_property
    def _int8_encoder(self) -> Encoder:
        """Made on first use. A cached property is no submodule, so it is never saved."""
        return hardware.quantized(self.encoder)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_int8_encoder"}
