"""Tables and stages: topics over time, each stock's news mix, and topics of headlines.

A `period` is given by its first calendar day.
"""

from flows.graph.declaration import DAY, FLAG, INTEGER, REAL, TEXT, Stage, Table
from flows.graph.inputs import COMPANIES
from flows.graph.model import MODEL, MODEL_AXES, TOPIC_WORDS, TYPICAL_ARTICLES
from flows.graph.text import ARTICLES, COUNTS, USER_DICTIONARY, VOCABULARY

DYNAMIC_TOPICS = Table(
    "dynamic_topics",
    {
        "topic": INTEGER,
        "early_share": REAL,
        "late_share": REAL,
        "wording_change": REAL,
        "word_drift": REAL,
    },
    published=True,
)
DYNAMIC_PREVALENCE = Table(
    "dynamic_prevalence",
    {"period": DAY, "topic": INTEGER, "prevalence": REAL, "n_articles": INTEGER},
    published=True,
)
DYNAMIC_WORDS = Table(
    "dynamic_words",
    {"period": DAY, "topic": INTEGER, "rank": INTEGER, "word": TEXT, "probability": REAL},
    published=True,
)
DYNAMIC_TRENDS = Table(
    "dynamic_trends",
    {
        "topic": INTEGER,
        "trend": TEXT,
        "rank": INTEGER,
        "word": TEXT,
        "period": DAY,
        "probability": REAL,
    },
    published=True,
)
"""The path of each rising and each falling word."""

TRACKING_MIX = Table(
    "tracking_mix",
    {"period": DAY, "ticker": TEXT, "n_articles": INTEGER, "persistency": REAL},
    published=True,
    other_columns=REAL,
)
TRACKING_CHANGES = Table(
    "tracking_changes",
    {
        "period": DAY,
        "rank": INTEGER,
        "ticker": TEXT,
        "n_articles": INTEGER,
        "change": REAL,
        "topic": INTEGER,
        "expected_share": REAL,
        "observed_share": REAL,
        "surprise": REAL,
        "flagged": FLAG,
    },
    published=True,
)
TRACKING_TOPICS = Table(
    "tracking_topics",
    {"period": DAY, "topic": INTEGER, "share": REAL, "persistency": REAL},
    published=True,
)
TRACKING_WORDS = Table("tracking_words", DYNAMIC_WORDS.columns, published=True)

HEADLINE_TOPICS = Table(
    "headline_topics",
    {"topic": INTEGER, "label": TEXT, "share": REAL, "coherence": REAL},
    published=True,
)
HEADLINE_WORDS = Table("headline_words", TOPIC_WORDS.columns, published=True)
HEADLINE_SHARES = Table("headline_shares", {"article_id": TEXT}, published=True, other_columns=REAL)
TYPICAL_HEADLINES = Table("typical_headlines", TYPICAL_ARTICLES.columns, published=True)

DYNAMICS = Stage(
    "dynamics",
    inputs=(ARTICLES, COUNTS, VOCABULARY, MODEL),
    outputs=(DYNAMIC_TOPICS, DYNAMIC_PREVALENCE, DYNAMIC_WORDS, DYNAMIC_TRENDS),
    settings=("dynamics",),
    switch="dynamics",
)
TRACKING = Stage(
    "tracking",
    inputs=(ARTICLES, COUNTS, VOCABULARY, MODEL, MODEL_AXES),
    outputs=(TRACKING_MIX, TRACKING_CHANGES, TRACKING_TOPICS, TRACKING_WORDS),
    settings=("tracking",),
    switch="tracking",
)
HEADLINES = Stage(
    "headlines",
    inputs=(ARTICLES, VOCABULARY, COMPANIES, USER_DICTIONARY),
    outputs=(HEADLINE_TOPICS, HEADLINE_WORDS, HEADLINE_SHARES, TYPICAL_HEADLINES),
    settings=("language", "text", "headlines"),
    files=lambda config: config.text.paths(),
    switch="headlines",
)

STAGES = (DYNAMICS, TRACKING, HEADLINES)
