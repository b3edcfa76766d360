"""Pickling a dataclass without what it has cached."""

from dataclasses import fields
from typing import Any


def fields_only(instance: Any) -> dict[str, Any]:
    """A `__getstate__` that keeps the fields alone. The core's objects cannot be pickled."""
    return {field.name: getattr(instance, field.name) for field in fields(instance)}
