"""The models and settings of Yamamoto and Inui's paper."""

from typing import Any

MODEL = "tohoku-nlp/bert-base-japanese-v3"
POSITIONS = ("concat", "infuse")
ENTITIES = {
    "mention": "MentionVec",
    "entity": "EntityVec",
    "converted_entity": "ConvertedEntityVec",
    "converted_bert": "ConvertedBERTVec",
}

# Table 6, for concat and infuse.
_RATES = {
    "mention": (1e-6, 1e-6),
    "entity": (5e-6, 2e-6),
    "converted_entity": (1e-5, 1e-6),
    "converted_bert": (5e-6, 1e-5),
}


def settings(entity: str | None, position: str) -> dict[str, Any]:
    """The arguments of `EntityTransformer` that the paper's Tables 4 to 6 give for one model."""
    shared = {"pooling": "first", "head_learning_rate": 5e-5, "max_length": 512, "patience": None}
    if entity is None:
        return shared | {"batch_size": 32, "epochs": 5, "learning_rate": (5e-6, 1e-5, 2e-5, 5e-5)}
    rate = _RATES[entity][POSITIONS.index(position)]
    return shared | {"batch_size": 16, "epochs": 4, "learning_rate": rate}
