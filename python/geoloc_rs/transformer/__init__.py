"""A transformer that reads each text together with the places it mentions (an extra)."""

from typing import TYPE_CHECKING, Any

from geoloc_rs.support.extras import needs
from geoloc_rs.transformer.examples import Examples

if TYPE_CHECKING:
    from geoloc_rs.transformer.classifier import EntityTransformer

__all__ = ["EntityTransformer", "Examples"]


def __getattr__(name: str) -> Any:
    if name != "EntityTransformer":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needs("transformer"):
        from geoloc_rs.transformer.classifier import EntityTransformer
    return EntityTransformer
