"""Topic scores, the responses of prices to them, and a verdict on each topic."""

from flows.config.market import ProjectionSettings
from flows.graph.inference import IMPULSE_RESPONSES, SCORES, VERDICTS
from flows.graph.market import RETURNS
from flows.stages.interface import Inputs, Outputs, Progress
from flows.stages.news_days import read_news_days
from flows.workers import Cluster, helpers, spare_cores
from market.projections.curves import impulse_responses
from market.projections.scores import score_blocks
from market.projections.verdicts import verdicts

# The curves of fewer stocks are done sooner than workers start.
MIN_STOCKS_FOR_WORKERS = 100


def run(
    inputs: Inputs, progress: Progress, *, projections: ProjectionSettings, cluster: Cluster | None
) -> Outputs:
    news, returns = read_news_days(inputs), inputs.read(RETURNS)
    for block in score_blocks(news, returns):
        yield SCORES, block
    is_large = len(news.tickers) >= MIN_STOCKS_FOR_WORKERS and spare_cores() > 0
    # One on this process's core too, which is free once the pooled curves are done.
    with helpers(cluster, spare_cores() + 1 if is_large else 0) as (executor, _):
        curves = impulse_responses(
            news,
            returns,
            horizon=projections.horizon,
            min_events=projections.min_events,
            placebos=projections.placebos,
            executor=executor,
            progress=progress,
        )
    yield IMPULSE_RESPONSES, curves
    rate = projections.false_discovery_rate
    yield VERDICTS, verdicts(news, returns, horizon=projections.horizon, false_discovery_rate=rate)
