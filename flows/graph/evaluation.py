"""The walk-forward test."""

from flows.graph.declaration import DAY, INTEGER, REAL, TEXT, Stage, Table
from flows.graph.inputs import COMPANIES, NEWS, NEWS_VERSIONS
from flows.graph.market import RESPONSES
from flows.graph.text import COVERAGE, TOKENS, USER_DICTIONARY

_KEY = {"target": TEXT, "method": TEXT, "fold": INTEGER}
_DIFFERENCES = [
    f"{measure}_{difference}{end}"
    for measure in ("r2", "rank")
    for difference in ("gain", "lead")
    for end in ("", "_lower", "_upper")
]

EVALUATION = Table(
    "evaluation",
    _KEY
    | {"start": DAY, "end": DAY, "n": INTEGER}
    | dict.fromkeys(["r2", "rank_correlation", "coverage", *_DIFFERENCES], REAL),
    published=True,
)
PREDICTIONS = Table(
    "predictions",
    _KEY
    | {"ticker": TEXT, "date": DAY}
    | dict.fromkeys(["actual", "predicted", "lower", "upper"], REAL),
    published=True,
)

STAGES = (
    Stage(
        "evaluation",
        inputs=(NEWS, NEWS_VERSIONS, COMPANIES, TOKENS, USER_DICTIONARY, RESPONSES, COVERAGE),
        outputs=(EVALUATION, PREDICTIONS),
        settings=("language", "exchange", "text", "corpus", "universe", "model", "evaluation"),
        files=lambda config: config.text.paths(),
        on_demand=True,
    ),
)
