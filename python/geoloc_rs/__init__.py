"""Tells where a Japanese text, or its author, is from."""

import lazy_loader

from geoloc_rs._core import VERSION as __version__  # noqa: F401

# Each name in __init__.pyi is imported when first used, so `locate` never waits for scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
