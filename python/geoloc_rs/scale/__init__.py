"""Prediction and training over many files, on one machine or on a Dask cluster."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from geoloc_rs.scale.cluster import connect
    from geoloc_rs.scale.prediction import Outputs, predict_frame, predict_shards
    from geoloc_rs.scale.training import train_shards

__all__ = ["Outputs", "connect", "predict_frame", "predict_shards", "train_shards"]

_HOMES = {"connect": "cluster", "train_shards": "training"}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'prediction')}"), name)
