"""Read the news."""

from datetime import datetime

from flows.config.inputs import NewsSettings
from flows.errors import UserError
from flows.graph.inputs import NEWS
from flows.stages.interface import Inputs, Outputs, Progress
from market.calendar import TradingCalendar
from preprocessing.readers.news import stream_news


def run(
    inputs: Inputs,
    progress: Progress,
    *,
    news: NewsSettings,
    language: str,
    exchange: str,
    as_of: datetime | None,
) -> Outputs:
    if not news.files:
        raise UserError('There is no news. Name your files under [news], as files = ["news.csv"].')
    zone = TradingCalendar(exchange).timezone
    for block in stream_news(
        news.paths(), zone, as_of=as_of, style=news.style(language), progress=progress
    ):
        yield NEWS, block
