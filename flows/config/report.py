"""The report."""

from typing import Literal

from pydantic import Field, NonNegativeInt

from flows.config.base import Section
from flows.config.text import Ticker


class ReportSettings(Section):
    title: str | None = Field(None, description="The heading of the report.")
    language: Literal["ja", "en"] | None = Field(
        None, description="The language of the report and the figures. Default: that of the news."
    )
    topic_names: dict[NonNegativeInt, str] = Field(
        {}, description='Names to show in place of automatic labels, such as `{ 3 = "Earnings" }`.'
    )
    stocks: tuple[Ticker, ...] = Field(
        (),
        description="Tickers to list first and to export. They keep full detail in a large report.",
    )
    simulated: bool = Field(False, description="Mark the report and the exports as simulated data.")
