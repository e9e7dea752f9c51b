"""Each stock's sensitivity to each topic, with the model's own coefficient beside it."""

from flows.config.market import SensitivitySettings
from flows.graph.inference import SENSITIVITIES
from flows.graph.market import RESPONSES
from flows.graph.model import MODEL_COEFFICIENTS
from flows.stages.interface import Inputs, Outputs, Progress
from flows.stages.news_days import read_news_days
from market.arrays import Floats
from market.sensitivities.table import MEASURES, estimate_sensitivities
from mlstm_core.hierarchy import GroupMoments, HierarchyFit, fit_hierarchy


def run(inputs: Inputs, progress: Progress, *, sensitivities: SensitivitySettings) -> Outputs:
    table = estimate_sensitivities(
        read_news_days(inputs),
        inputs.read(RESPONSES, ["ticker", "date", *MEASURES]),
        hierarchy,
        false_discovery_rate=sensitivities.false_discovery_rate,
    )
    coefficients = inputs.read(MODEL_COEFFICIENTS, ["ticker", "topic", "estimate"])
    coefficients = coefficients.rename(columns={"estimate": "model_estimate"})
    yield SENSITIVITIES, table.merge(coefficients, how="left", on=["ticker", "topic"])


def hierarchy(gram: Floats, cross: Floats, square: Floats, count: Floats) -> HierarchyFit:
    """The topic model's hierarchical regression, in the form that `market` calls."""
    return fit_hierarchy(GroupMoments(gram, cross, square, count))
