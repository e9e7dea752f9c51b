"""Read the list of companies."""

from datetime import datetime

from flows.config.inputs import CompanySettings
from flows.graph.inputs import COMPANIES
from flows.stages.interface import Inputs, Outputs, Progress
from market.calendar import TradingCalendar
from preprocessing.readers.companies import read_companies


def run(
    inputs: Inputs,
    progress: Progress,
    *,
    companies: CompanySettings,
    language: str,
    exchange: str,
    as_of: datetime | None,
) -> Outputs:
    zone = TradingCalendar(exchange).timezone
    through = as_of.astimezone(zone).date() if as_of else None
    style = companies.style(language)
    yield COMPANIES, read_companies(companies.paths(), zone, through=through, style=style)
