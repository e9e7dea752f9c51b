"""Tables and stages: from news to tokens, and from tokens to a corpus."""

import pyarrow as pa

from flows.graph.declaration import (
    DAY,
    FLAG,
    INSTANT,
    INTEGER,
    INTEGERS,
    TEXT,
    TEXTS,
    Stage,
    Table,
)
from flows.graph.inputs import COMPANIES, NEWS, PRICES

TOKENS = Table(
    "tokens",
    {
        "article_id": TEXT,
        "tickers": TEXTS,
        "words": TEXTS,
        "reason": TEXT,
        "story": TEXT,
        "version": INTEGER,
        "body_hash": pa.int64(),
    },
)
"""Row for row with the news."""
USER_DICTIONARY = Table("user_dictionary", {"word": TEXT, "kind": TEXT}, published=True)
DICTIONARY = Table("dictionary", {"part": TEXT, "source": TEXT, "version": TEXT}, published=True)

ARTICLES = Table(
    "articles",
    {
        "article_id": TEXT,
        "published_at": INSTANT,
        "has_time": FLAG,
        "known_at": INSTANT,
        "date": DAY,
        "headline": TEXT,
        "tickers": TEXTS,
        "n_tokens": INTEGER,
    },
    published=True,
)
DROPPED = Table("dropped", {"article_id": TEXT, "reason": TEXT, "rewrite_of": TEXT}, published=True)
VOCABULARY = Table(
    "vocabulary", {"word": TEXT, "count": INTEGER, "n_articles": INTEGER}, published=True
)
"""A word's id is its row."""
COUNTS = Table("counts", {"words": INTEGERS, "counts": INTEGERS})
"""Row for row with the articles."""
STOCKS = Table(
    "stocks",
    {"ticker": TEXT, "name": TEXT, "industry": TEXT, "n_articles": INTEGER},
    published=True,
)
COVERAGE = Table("coverage", {"date": DAY, "n_articles": INTEGER, "covered": FLAG}, published=True)

STAGES = (
    Stage(
        "tokens",
        inputs=(NEWS, COMPANIES),
        outputs=(TOKENS, USER_DICTIONARY, DICTIONARY),
        settings=("language", "text"),
        files=lambda config: config.text.paths(),
        distributed=True,
    ),
    Stage(
        "corpus",
        inputs=(NEWS, TOKENS, PRICES, COMPANIES),
        outputs=(ARTICLES, DROPPED, VOCABULARY, COUNTS, STOCKS, COVERAGE),
        settings=("exchange", "corpus", "universe"),
    ),
)
