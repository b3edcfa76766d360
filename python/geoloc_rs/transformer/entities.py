"""The four kinds of information that a mention can add."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from geoloc_rs.transformer.sequences import VECTOR, Ids, Insert, tokenize

if TYPE_CHECKING:
    from geoloc_rs.results.mention import Mention
    from geoloc_rs.transformer.pretrained import Encoder, Tokenizer
    from geoloc_rs.transformer.vectors import EntityVectors, Vector

_LONGEST_NAME = 32  # tokens


@dataclass
class Entities:
    """Turns mentions into tokens or vectors.

    Without `vectors`, a name's vector is the mean of its tokens' pretrained embeddings.
    """

    kind: str
    encoder: Encoder
    tokenizer: Tokenizer
    vectors: EntityVectors | None

    def inserts(self, mentions: Sequence[Sequence[Mention]]) -> list[list[Insert]]:
        """What each text's mentions add, in their order. One with nothing to add is left out."""
        rows = [sorted(row, key=lambda mention: mention.start) for row in mentions]
        names = list({name for row in rows for mention in row for name in self._names(mention)})
        if self.kind == "converted_bert":
            tokens = self._tokens(names)
            found = [[_spelled(mention, tokens) for mention in row] for row in rows]
        else:
            vectors = self._vectors(names)
            found = [[_averaged(m, self._names(m), vectors) for m in row] for row in rows]
        return [[insert for insert in row if insert.ids] for row in found]

    def _names(self, mention: Mention) -> Mapping[str, float]:
        """The names that stand for a mention, with their weights."""
        if self.kind == "entity":
            return {mention.entity: 1.0}
        if self.kind == "mention":
            return dict.fromkeys(mention.candidates or [mention.entity], 1.0)
        return mention.regions

    def _tokens(self, names: list[str]) -> dict[str, Ids]:
        return dict(zip(names, tokenize(self.tokenizer, names, _LONGEST_NAME), strict=True))

    def _vectors(self, names: list[str]) -> dict[str, Vector]:
        if self.vectors is not None:
            return {name: v for name in names if (v := self.vectors.get(name)) is not None}
        words = self.encoder.get_input_embeddings().weight
        tokens = self._tokens(names).items()
        return {name: words[ids].mean(0).numpy(force=True) for name, ids in tokens if ids}


def _spelled(mention: Mention, tokens: Mapping[str, Ids]) -> Insert:
    return Insert(mention, [token for region in mention.regions for token in tokens[region]])


def _averaged(
    mention: Mention, names: Mapping[str, float], vectors: Mapping[str, Vector]
) -> Insert:
    known = [name for name, weight in names.items() if name in vectors and weight > 0]
    if not known:
        return Insert(mention, [])
    mean = np.average([vectors[name] for name in known], 0, [names[name] for name in known])
    return Insert(mention, [VECTOR], mean.astype(np.float32))
