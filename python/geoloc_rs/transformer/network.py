"""The encoder with our embeddings below it and a classifier above."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.transformer import bert, hardware
from geoloc_rs.transformer.batches import Batch, by_length
from geoloc_rs.transformer.pretrained import Encoder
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
        if pooling == "first" and not bert.is_bert(encoder):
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
        self._quantized: dict[nn.Linear, hardware.Linear] = {}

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

    def forward(self, batch: Batch, apply: bert.Apply = bert.plain) -> Tensor:
        """Each sequence's scores."""
        encoder, words, real = self.encoder, self._embed(batch), batch.real
        typed = getattr(encoder.config, "type_vocab_size", 0) > 1
        if self._pooling == "first":
            pooled = bert.first_token(encoder, words, batch.types * typed, real, apply)
        else:
            if bert.is_bert(encoder):
                states = bert.states(encoder, words, batch.types * typed, real, apply)
            else:
                types = {"token_type_ids": batch.types} if typed else {}
                states = encoder(inputs_embeds=words, attention_mask=real.long(), **types)[0]
            pooled = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        return bert.plain(self.head, self.dropout(pooled)).float()

    def log_proba(
        self, sequences: Sequence[Encoded], batch_size: int, *, mixed: bool, int8: bool = False
    ) -> Doubles:
        """Each sequence's log-probabilities. Ask for `int8` only once training is over."""
        self.eval()
        int8 = int8 and bert.is_bert(self.encoder) and hardware.has_int8(self.device)
        result = np.empty((len(sequences), self.head.out_features))
        with (
            torch.inference_mode(),
            hardware.mixed_precision(self.device, mixed and not int8),
            progress.task("Reading with the transformer", len(sequences)) as advance,
        ):
            for rows in by_length(sequences, batch_size):
                batch = Batch.of(sequences, rows, self.device)
                scores = self(batch, self._in_int8 if int8 else bert.plain)
                result[rows] = scores.cpu().double().log_softmax(1).numpy()
                advance(len(rows))
        return result

    def _embed(self, batch: Batch) -> Tensor:
        tokens = batch.ids.clamp(min=0)
        words = functional.embedding(tokens, self._words) + self.shifts(self._shift_rows[tokens])
        ours = batch.ids < 0
        words[ours] = self.markers(-1 - batch.ids[ours])
        if batch.vectors is not None:
            words[batch.ids == VECTOR] = self.dropout(self.projection(batch.vectors)).float()
        embedded: Tensor = words
        return embedded

    def _in_int8(self, layer: nn.Linear, x: Tensor) -> Tensor:
        if layer not in self._quantized:
            self._quantized[layer] = hardware.quantize(layer)
        return self._quantized[layer](x)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_quantized": {}}
