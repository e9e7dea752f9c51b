"""What the prices alone give: responses, returns and the list of problems."""

from flows.graph.declaration import DAY, REAL, TEXT, Stage, Table
from flows.graph.inputs import INDEX, PRICES

RESPONSES = Table(
    "responses",
    {
        "ticker": TEXT,
        "date": DAY,
        "response": REAL,
        "abnormal": REAL,
        "log_response": REAL,
        "change": REAL,
        "abnormal_as_of": REAL,
        "response_as_of": REAL,
    },
    published=True,
)
RETURNS = Table("returns", {"ticker": TEXT, "date": DAY, "return": REAL, "move": REAL})
PRICE_PROBLEMS = Table(
    "price_problems",
    {"ticker": TEXT, "date": DAY, "problem": TEXT, "detail": TEXT},
    published=True,
)

STAGES = (
    Stage(
        "responses",
        inputs=(PRICES, INDEX),
        outputs=(RESPONSES, RETURNS, PRICE_PROBLEMS),
        settings=("exchange", "response"),
    ),
)
