from .classifier import EntityTransformer as EntityTransformer
from .examples import Examples as Examples
