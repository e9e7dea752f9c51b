from . import diagnostics as diagnostics
from .dynamic.model import DynamicTopicModel as DynamicTopicModel
from .dynamic.result import DynamicTopicFit as DynamicTopicFit
from .errors import ModelInputError as ModelInputError
from .matching import match_topics as match_topics
from .mlstm.model import MLSTM as MLSTM
from .mlstm.result import MLSTMFit as MLSTMFit
from .mlstm.simulate import simulate as simulate
