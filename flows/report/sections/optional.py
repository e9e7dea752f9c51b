"""The sections that appear when their stage has run, in the order of their tabs."""

from collections.abc import Callable

from flows.graph.declaration import Table
from flows.graph.evaluation import EVALUATION
from flows.graph.stock_models import CLUSTERS, DIRECTION
from flows.graph.topic_models import DYNAMIC_TOPICS, HEADLINE_TOPICS, TRACKING_CHANGES
from flows.report.blocks import Section
from flows.report.sections import clusters, direction, dynamics, evaluation, headlines, tracking
from flows.stages.interface import Inputs

OPTIONAL_SECTIONS: dict[Table, Callable[[Inputs], Section]] = {
    EVALUATION: evaluation.section,
    DYNAMIC_TOPICS: dynamics.section,
    TRACKING_CHANGES: tracking.section,
    HEADLINE_TOPICS: headlines.section,
    CLUSTERS: clusters.section,
    DIRECTION: direction.section,
}
