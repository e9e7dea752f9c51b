"""Tables and stages: the topic model, industry effects and the choice of K."""

from flows.graph.declaration import DAY, FLAG, INTEGER, REAL, TEXT, File, Stage, Table
from flows.graph.market import RESPONSES
from flows.graph.text import ARTICLES, COUNTS, STOCKS, VOCABULARY

MODEL = File("model.parquet")
MODEL_AXES = Table("model_axes", {"axis": TEXT, "label": TEXT})
"""What the model's columns stand for, in order. The axes are word, stock and industry."""

TOPICS = Table(
    "topics",
    {
        "topic": INTEGER,
        "label": TEXT,
        "share": REAL,
        "residual_variance": REAL,
        "coherence": REAL,
        "exclusivity": REAL,
        "change": REAL,
    },
    published=True,
)
TOPIC_WORDS = Table(
    "topic_words",
    {
        "topic": INTEGER,
        "rank": INTEGER,
        "word": TEXT,
        "probability": REAL,
        "frex_rank": INTEGER,
        "frex": REAL,
    },
    published=True,
)
ARTICLE_TOPICS = Table("article_topics", {"article_id": TEXT}, published=True, other_columns=REAL)
TYPICAL_ARTICLES = Table(
    "typical_articles",
    {
        "topic": INTEGER,
        "rank": INTEGER,
        "article_id": TEXT,
        "date": DAY,
        "headline": TEXT,
        "share": REAL,
    },
    published=True,
)
TOPIC_CORRELATIONS = Table(
    "topic_correlations",
    {"topic_a": INTEGER, "topic_b": INTEGER, "correlation": REAL},
    published=True,
)
MODEL_COEFFICIENTS = Table(
    "model_coefficients", {"ticker": TEXT, "topic": INTEGER, "estimate": REAL, "std_error": REAL}
)
"""η. A null ticker stands for μ, the mean over stocks."""
FIT_TRACE = Table(
    "fit_trace", {"iteration": INTEGER, "objective": REAL, "converged": FLAG}, published=True
)
INDUSTRY_EFFECTS = Table(
    "industry_effects",
    {
        "industry": TEXT,
        "topic": INTEGER,
        "estimate": REAL,
        "std_error": REAL,
        "t_value": REAL,
        "p_value": REAL,
        "q_value": REAL,
        "adjusted_r2": REAL,
        "n_stocks": INTEGER,
        "n_articles": INTEGER,
    },
    published=True,
)
TOPIC_NUMBERS = Table(
    "topic_numbers",
    {
        "n_topics": INTEGER,
        "held_out": REAL,
        "coherence": REAL,
        "exclusivity": REAL,
        "stability": REAL,
        "recommended": FLAG,
    },
    published=True,
)
TOPIC_NUMBERS_PLOT = File("topic_numbers_plot.png", published=True)

STAGES = (
    Stage(
        "fit",
        inputs=(ARTICLES, COUNTS, VOCABULARY, STOCKS, RESPONSES),
        outputs=(
            MODEL,
            MODEL_AXES,
            TOPICS,
            TOPIC_WORDS,
            ARTICLE_TOPICS,
            TYPICAL_ARTICLES,
            TOPIC_CORRELATIONS,
            MODEL_COEFFICIENTS,
            FIT_TRACE,
        ),
        settings=("model",),
        remembers=(MODEL, MODEL_AXES),
        distributed=True,
    ),
    Stage(
        "industries",
        inputs=(ARTICLES, STOCKS, MODEL, ARTICLE_TOPICS),
        outputs=(INDUSTRY_EFFECTS,),
    ),
    Stage(
        "select_k",
        inputs=(ARTICLES, COUNTS, VOCABULARY, STOCKS),
        outputs=(TOPIC_NUMBERS, TOPIC_NUMBERS_PLOT),
        settings=("select_k", "model.seed", "model.word_prior"),
        on_demand=True,
    ),
)
