from . import diagnostics as diagnostics
from .errors import ModelInputError as ModelInputError
from .matching import match_topics as match_topics
from .mlstm.model import MLSTM as MLSTM
from .mlstm.result import MLSTMFit as MLSTMFit
from .mlstm.simulate import simulate as simulate
