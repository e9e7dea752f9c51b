"""Tables and stages: topics over time, each stock's news mix, and topics of headlines.

A `period` is given by its first calendar day.
"""

from flows.graph.declaration import DAY, INTEGER, REAL, TEXT, Stage, Table
from flows.graph.model import MODEL
from flows.graph.text import ARTICLES, COUNTS, VOCABULARY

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

DYNAMICS = Stage(
    "dynamics",
    inputs=(ARTICLES, COUNTS, VOCABULARY, MODEL),
    outputs=(DYNAMIC_TOPICS, DYNAMIC_PREVALENCE, DYNAMIC_WORDS, DYNAMIC_TRENDS),
    settings=("dynamics",),
    switch="dynamics",
)

STAGES = (DYNAMICS,)
