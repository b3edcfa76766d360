from .linear.dsmpa import DSMPA as DSMPA
from .linear.search import search as search
from .locator import Locator as Locator
from .locator import NoEvidenceWarning as NoEvidenceWarning
from .locator import load as load
from .model.predictor import locate as locate
from .places.gazetteer import Gazetteer as Gazetteer
from .regions import RegionSet as RegionSet
from .regions import costs as costs
from .regions import prefectures as prefectures
from .regions import read_regions as read_regions
from .results.location import Location as Location
from .results.locations import Locations as Locations
from .results.mention import Mention as Mention
from .results.metrics import Metrics as Metrics
from .results.metrics import evaluate as evaluate
from .text.vectorizer import Vectorizer as Vectorizer
from .training.labels import labels_from_names as labels_from_names
from .training.labels import labels_from_points as labels_from_points
from .training.labels import labels_from_profiles as labels_from_profiles

__version__: str
