"""A transformer that reads each text together with the places it mentions (an extra)."""

import lazy_loader

from geoloc_rs.support.extras import needs

# Each name in __init__.pyi is imported when first used, so `Examples` needs no PyTorch.
_import_name, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = needs("transformer")(_import_name)
