"""Optional stages: groups of stocks that behave alike, and next-day direction."""

from flows.graph.declaration import DAY, FLAG, INTEGER, REAL, TEXT, Stage, Table
from flows.graph.inference import IMPULSE_RESPONSES
from flows.graph.inputs import NEWS, PRICES
from flows.graph.market import RESPONSES, RETURNS
from flows.graph.text import DROPPED, STOCKS, TOKENS

CLUSTERS = Table(
    "clusters",
    {
        "cluster": INTEGER,
        "series": TEXT,
        "n_stocks": INTEGER,
        "length_scale": REAL,
        "amplitude": REAL,
        "noise": REAL,
        "at_limit": FLAG,
    },
    published=True,
)
CLUSTER_MEMBERS = Table(
    "cluster_members",
    {"ticker": TEXT, "cluster": INTEGER, "probability": REAL, "independent_points": REAL},
    published=True,
    other_columns=REAL,
)
CLUSTER_CURVES = Table(
    "cluster_curves",
    {
        "cluster": INTEGER,
        "date": DAY,
        "horizon": INTEGER,
        "estimate": REAL,
        "lower": REAL,
        "upper": REAL,
    },
    published=True,
)
"""An impulse response has a horizon and no date; the others a date and no horizon."""
CLUSTER_TABLES = (CLUSTERS, CLUSTER_MEMBERS, CLUSTER_CURVES)

DIRECTION = Table(
    "direction",
    {"ticker": TEXT, "date": DAY, "probability": REAL, "movement": REAL, "rose": FLAG},
    published=True,
)
DIRECTION_SCORES = Table(
    "direction_scores",
    {
        "method": TEXT,
        "accuracy": REAL,
        "accuracy_lower": REAL,
        "accuracy_upper": REAL,
        "mcc": REAL,
        "mcc_lower": REAL,
        "mcc_upper": REAL,
        "log_loss": REAL,
        "n_moves": INTEGER,
        "n_days": INTEGER,
    },
    published=True,
)
DIRECTION_TABLES = (DIRECTION, DIRECTION_SCORES)

STAGES = (
    Stage(
        "clusters",
        inputs=(STOCKS, RETURNS, RESPONSES, IMPULSE_RESPONSES),
        outputs=CLUSTER_TABLES,
        settings=("clusters",),
        switch="clusters",
    ),
    Stage(
        "direction",
        inputs=(NEWS, TOKENS, DROPPED, STOCKS, PRICES),
        outputs=DIRECTION_TABLES,
        settings=("exchange", "direction"),
        switch="direction",
    ),
)
