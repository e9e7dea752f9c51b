"""What the topics do: sensitivities of trading, and impulse responses of prices."""

from flows.graph.declaration import DAY, FLAG, INTEGER, REAL, TEXT, Stage, Table
from flows.graph.market import RESPONSES, RETURNS
from flows.graph.model import ARTICLE_TOPICS, MODEL_COEFFICIENTS
from flows.graph.text import ARTICLES, COVERAGE

SENSITIVITIES = Table(
    "sensitivities",
    {
        "ticker": TEXT,
        "topic": INTEGER,
        "estimate": REAL,
        "std_error": REAL,
        "lower": REAL,
        "upper": REAL,
        "p_value": REAL,
        "q_value": REAL,
        "n_days": INTEGER,
        "model_estimate": REAL,
        "contrast": REAL,
        "contrast_lower": REAL,
        "contrast_upper": REAL,
        "contrast_q_value": REAL,
        "log_estimate": REAL,
        "log_lower": REAL,
        "log_upper": REAL,
        "log_q_value": REAL,
        "finding": FLAG,
        "holds_under_both": FLAG,
    },
    published=True,
)
SCORES = Table(
    "scores", {"ticker": TEXT, "date": DAY, "topic": INTEGER, "score": REAL}, published=True
)
IMPULSE_RESPONSES = Table(
    "impulse_responses",
    {
        "ticker": TEXT,
        "topic": INTEGER,
        "kind": TEXT,
        "horizon": INTEGER,
        "estimate": REAL,
        "std_error": REAL,
        "lower": REAL,
        "upper": REAL,
        "p_value": REAL,
        "n_events": INTEGER,
        "lags": INTEGER,
        "placebo_mean": REAL,
        "placebo_lower": REAL,
        "placebo_upper": REAL,
    },
    published=True,
)
VERDICTS = Table(
    "verdicts",
    {
        "topic": INTEGER,
        "verdict": TEXT,
        "p_value": REAL,
        "q_value": REAL,
        "horizon": INTEGER,
        "estimate": REAL,
        "n_events": INTEGER,
        "summary": TEXT,
    },
    published=True,
)

_NEWS_DAYS = (ARTICLES, ARTICLE_TOPICS, COVERAGE)

STAGES = (
    Stage(
        "effects",
        inputs=(*_NEWS_DAYS, RESPONSES, MODEL_COEFFICIENTS),
        outputs=(SENSITIVITIES,),
        settings=("sensitivities",),
    ),
    Stage(
        "projections",
        inputs=(*_NEWS_DAYS, RETURNS),
        outputs=(SCORES, IMPULSE_RESPONSES, VERDICTS),
        settings=("projections",),
        distributed=True,
    ),
)
