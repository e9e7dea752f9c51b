"""Read the prices and the index. A day is known from its close."""

from datetime import datetime

from flows.config.inputs import PriceSettings
from flows.errors import UserError
from flows.graph.inputs import INDEX, PRICES
from flows.stages.interface import Inputs, Outputs, Progress
from market.calendar import TradingCalendar
from preprocessing.readers.prices import read_index, read_prices


def run(
    inputs: Inputs,
    progress: Progress,
    *,
    prices: PriceSettings,
    language: str,
    exchange: str,
    as_of: datetime | None,
) -> Outputs:
    if not prices.files:
        raise UserError(
            'There are no prices. Name your files under [prices], as files = ["prices.csv"].'
        )
    calendar = TradingCalendar(exchange)
    zone = calendar.timezone
    through = calendar.last_closed(as_of).date() if as_of else None
    style = prices.style(language)
    yield PRICES, read_prices(prices.paths(), zone, through=through, style=style, progress=progress)
    style = prices.style(language, prices.index_columns)
    yield INDEX, read_index(prices.index_paths(), zone, through=through, style=style)
