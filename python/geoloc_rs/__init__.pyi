from .linear.dsmpa import DSMPA as DSMPA
from .linear.search import search as search
from .locator import Locator as Locator
from .locator import NoEvidenceWarning as NoEvidenceWarning
from .locator import load as load
from .model.location import Location as Location
from .model.metrics import Metrics as Metrics
from .model.metrics import evaluate as evaluate
from .model.predictor import locate as locate
from .model.results import Locations as Locations
from .places.gazetteer import Gazetteer as Gazetteer
from .places.mention import Mention as Mention
from .regions import RegionSet as RegionSet
from .regions import costs as costs
from .regions import prefectures as prefectures
from .regions import read_regions as read_regions
from .text.vectorizer import Vectorizer as Vectorizer
from .training.labels import labels_from_names as labels_from_names
from .training.labels import labels_from_points as labels_from_points
from .training.labels import labels_from_profiles as labels_from_profiles

__version__: str
