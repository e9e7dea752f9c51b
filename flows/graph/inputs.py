"""Tables and stages: the user's files and what was collected, as they stood at `as_of`."""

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
PRICES = Table(
    "prices",
    {"date": DAY, "ticker": TEXT}
    | dict.fromkeys(["close", "adj_close", "trading_value", "open", "high", "low"], REAL),
)
INDEX = Table("index", {"date": DAY, "close": REAL, "trading_value": REAL})

_READING = ("language", "exchange", "as_of")

STAGES = (
    Stage(
        "companies",
        outputs=(COMPANIES,),
        settings=("companies", *_READING),
        files=lambda config: config.companies.paths(),
    ),
    Stage(
        "news",
        outputs=(NEWS,),
        settings=("news", *_READING),
        files=lambda config: config.news.paths(),
    ),
    Stage(
        "prices",
        outputs=(PRICES, INDEX),
        settings=("prices", *_READING),
        files=lambda config: [*config.prices.paths(), *config.prices.index_paths()],
    ),
)
