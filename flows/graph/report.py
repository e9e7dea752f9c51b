"""The report, and the tables that it reads."""

from flows.graph import inference, market, model, text, topic_models
from flows.graph.declaration import File, Stage, Table
from flows.graph.evaluation import EVALUATION
from flows.graph.nightly import WATCH_LIST
from flows.graph.stock_models import CLUSTER_TABLES, DIRECTION_TABLES

REPORT = File("report.html", published=True)

OPTIONAL_TABLES: tuple[Table, ...] = (
    WATCH_LIST,
    EVALUATION,
    *(
        table
        for stage in topic_models.STAGES
        for table in stage.outputs
        if isinstance(table, Table)
    ),
    *CLUSTER_TABLES,
    *DIRECTION_TABLES,
)
"""What the optional sections read."""

STAGES = (
    Stage(
        "report",
        inputs=(
            text.ARTICLES,
            text.DROPPED,
            text.STOCKS,
            text.COVERAGE,
            text.DICTIONARY,
            market.RESPONSES,
            market.PRICE_PROBLEMS,
            model.TOPICS,
            model.TOPIC_WORDS,
            model.ARTICLE_TOPICS,
            model.TYPICAL_ARTICLES,
            model.TOPIC_CORRELATIONS,
            model.FIT_TRACE,
            model.INDUSTRY_EFFECTS,
            inference.SENSITIVITIES,
            inference.IMPULSE_RESPONSES,
            inference.VERDICTS,
        ),
        optional_inputs=OPTIONAL_TABLES,
        outputs=(REPORT,),
        settings=("config",),
    ),
)
