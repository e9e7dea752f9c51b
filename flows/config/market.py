"""The response, sensitivities and projections."""

from pydantic import Field

from flows.config.base import Section


class ResponseSettings(Section):
    window: int = Field(
        20, ge=2, le=250, description="Trading days before each day that set its usual level."
    )
    min_market_stocks: int = Field(
        30, ge=2, description="The fewest stocks that may stand for the market without an index."
    )


class SensitivitySettings(Section):
    false_discovery_rate: float = Field(
        0.05, gt=0, lt=1, description="A sensitivity is a finding if its q-value is at most this."
    )


class ProjectionSettings(Section):
    horizon: int = Field(20, ge=1, le=250, description="Trading days followed after the news.")
    min_events: int = Field(
        20, ge=10, description="Days of news on a topic that a stock needs for a curve of its own."
    )
    placebos: int = Field(
        40, ge=10, le=1000, description="Shifts of the news dates behind each placebo band."
    )
    false_discovery_rate: float = Field(
        0.05,
        gt=0,
        lt=1,
        description="A verdict needs a q-value of at most this.",
    )
