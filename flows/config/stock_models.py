"""Groups of stocks, and next-day direction."""

from typing import Literal, Self

from pydantic import Field, model_validator

from flows.config.base import Section


class ClusterSettings(Section):
    series: Literal["price", "trading", "impulse"] = Field(
        "price",
        description="Group by price path against the index, abnormal trading or impulse response.",
    )
    days: int | None = Field(
        None, ge=2, description="For price and trading: the last so many trading days, or all."
    )
    topic: int | None = Field(
        None, ge=0, description="For impulse: one topic, or else each stock's mean over topics."
    )
    kind: Literal["total", "drift", "excess"] = Field(
        "excess", description="For impulse: which response."
    )
    max_clusters: int = Field(
        20, ge=1, le=200, description="The most groups. Their number is inferred."
    )
    mixed: bool = Field(False, description="Let a stock follow different groups' curves in turn.")
    seed: int = Field(0, ge=0, description="The seed of the search for groups.")

    @model_validator(mode="after")
    def _refuse_unused(self) -> Self:
        unused = "days" if self.series == "impulse" else "topic"
        if getattr(self, unused) is not None:
            raise ValueError(f'{unused} has no meaning with series = "{self.series}". Remove it.')
        return self


class DirectionSettings(Section):
    text: bool = Field(True, description="Read the news. Off, it is the prices-only ablation.")
    prices: bool = Field(True, description="Read the prices. Off, it is the text-only ablation.")
    auxiliary: float = Field(
        0.1, ge=0, le=1, description="The weight of the window's earlier days; 0 for no auxiliary."
    )
    latent: bool = Field(True, description="Use the latent variable. Off, it is deterministic.")
    window: int = Field(5, ge=1, le=60, description="Trading days read for one prediction.")
    size: int = Field(32, ge=2, le=512, description="The width of the network.")
    max_words: int = Field(30, ge=1, le=500, description="Words read of each article.")
    max_messages: int = Field(
        10, ge=1, le=200, description="Articles read for one stock and day: the latest."
    )
    max_epochs: int = Field(15, ge=1, description="The most passes over the training days.")
    test_share: float = Field(
        0.2, ge=0.05, le=0.8, description="The last share of the days, which alone are predicted."
    )
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of the weights and the batches.")

    @model_validator(mode="after")
    def _require_input(self) -> Self:
        if not (self.text or self.prices):
            raise ValueError("text and prices are both off. Switch one on.")
        return self
