from .cluster import connect as connect
from .prediction import Outputs as Outputs
from .prediction import predict_frame as predict_frame
from .prediction import predict_shards as predict_shards
from .training import train_shards as train_shards
