"""From texts to a network's input."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from geoloc_rs.places.selection import AnyLinker, restore_linker
from geoloc_rs.transformer import pretrained
from geoloc_rs.transformer.entities import Entities
from geoloc_rs.transformer.examples import MentionLists, MentionSource
from geoloc_rs.transformer.sequences import Encoded, Insert, SequenceBuilder
from geoloc_rs.transformer.vectors import EntityVectors


@dataclass
class Reader:
    """Links texts, and lays each out with its entities. Without a linker it needs mentions."""

    encoder: pretrained.Encoder
    tokenizer: pretrained.Tokenizer
    entity: str | None
    position: str
    max_length: int
    vectors: EntityVectors | None
    linker: MentionSource | None

    def read(
        self, texts: list[str], locations: list[str] | None, mentions: MentionLists | None
    ) -> list[Encoded]:
        """One sequence for each text."""
        builder = SequenceBuilder(self.tokenizer, self.position, self.max_length)
        return builder.encode(texts, self._inserts(texts, mentions), locations or [""] * len(texts))

    def _inserts(self, texts: list[str], mentions: MentionLists | None) -> list[list[Insert]]:
        if self.entity is None:
            return [[] for _ in texts]
        if mentions is None:
            if self.linker is None:
                raise ValueError("this model was saved without its linker; pass mentions")
            mentions = self.linker.mentions(texts)
        return Entities(self.entity, self.encoder, self.tokenizer, self.vectors).inserts(mentions)

    def to_state(self, *, linker: bool) -> dict[str, Any]:
        """Everything but the encoder's weights."""
        kept = self.linker if linker and self.entity else None
        if not isinstance(kept, AnyLinker | None):
            raise TypeError(
                f"a {type(kept).__name__} of your own cannot be saved; pass linker=False"
            )
        return {
            "layout": [self.entity, self.position, self.max_length],
            "files": pretrained.pack(self.encoder, self.tokenizer),
            "vectors": self.vectors and self.vectors.to_state(),
            "linker": kept and kept.to_state(),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        entity, position, max_length = state["layout"]
        vectors = state["vectors"] and EntityVectors.from_state(state["vectors"])
        linker = state["linker"] and restore_linker(state["linker"])
        return cls(
            *pretrained.unpack(state["files"]), entity, position, max_length, vectors, linker
        )
