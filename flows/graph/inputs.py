"""Tables and stages: the user's files and what was collected, as they stood at `as_of`."""

import pyarrow as pa

from flows.graph.declaration import DAY, FLAG, INSTANT, REAL, TEXT, TEXTS, Stage, Table

COMPANIES = Table("companies", {"ticker": TEXT, "name": TEXT, "industry": TEXT})
NEWS = Table(
    "news",
    {
        "article_id": TEXT,
        "published_at": INSTANT,
        "has_time": FLAG,
        "updated_at": INSTANT,
        "known_at": INSTANT,
        "headline": TEXT,
        "body": TEXT,
        "tickers": TEXTS,
        "keywords": TEXTS,
    },
)
NEWS_VERSIONS = Table("news_versions", NEWS.columns)
"""The earlier states of articles that changed, from which any past night can be replayed."""

PRICES = Table(
    "prices",
    {"date": DAY, "ticker": TEXT}
    | dict.fromkeys(["close", "adj_close", "trading_value", "open", "high", "low"], REAL),
)
INDEX = Table("index", {"date": DAY, "close": REAL, "trading_value": REAL})

COLLECTED_PAGES = Table(
    "collected_pages",
    {
        "kind": TEXT,
        "url": TEXT,
        "fetched_at": INSTANT,
        "content_type": TEXT,
        "content": pa.large_binary(),
        "tickers": TEXTS,
    },
)
COLLECTED_NEWS = Table(
    "collected_news",
    {name: kind for name, kind in NEWS.columns.items() if name not in ("has_time", "known_at")}
    | {"locked": FLAG, "source": TEXT, "digest": TEXT, "collected_at": INSTANT},
)
COLLECTED_PRICES = Table(
    "collected_prices",
    {"date": DAY, "ticker": TEXT}
    | dict.fromkeys(["open", "high", "low", "close", "volume", "trading_value"], REAL)
    | {"adjustment_factor": REAL, "collected_at": INSTANT},
)
COLLECTED_INDEX = Table("collected_index", {"date": DAY, "close": REAL, "collected_at": INSTANT})
COLLECTED_COMPANIES = Table(
    "collected_companies",
    {"date": DAY, **COMPANIES.columns, "source": TEXT, "collected_at": INSTANT},
)

ARTICLE_VERSION = ["article_id", "source", "collected_at"]
"""The key of collected news. A later row with the same key is a better parse of the same page."""

_READING = ("language", "exchange", "as_of")

STAGES = (
    Stage(
        "companies",
        outputs=(COMPANIES,),
        settings=("companies", *_READING),
        files=lambda config: config.companies.paths(),
        reads_record=(COLLECTED_COMPANIES,),
    ),
    Stage(
        "news",
        outputs=(NEWS, NEWS_VERSIONS),
        settings=("news", *_READING),
        files=lambda config: config.news.paths(),
        reads_record=(COLLECTED_NEWS,),
    ),
    Stage(
        "prices",
        outputs=(PRICES, INDEX),
        settings=("prices", *_READING),
        files=lambda config: [*config.prices.paths(), *config.prices.index_paths()],
        reads_record=(COLLECTED_PRICES, COLLECTED_INDEX),
    ),
)
