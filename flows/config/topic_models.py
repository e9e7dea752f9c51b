"""The optional topic models. Each is switched on by its section, even an empty one."""

from typing import Literal

from pydantic import Field

from flows.config.base import Section

Period = Literal["week", "month", "quarter", "year"]


class DynamicsSettings(Section):
    period: Period = Field("month", description="The step in which the topics drift.")
    word_drift: float | None = Field(
        None,
        ge=0,
        le=4,
        description="The variance of a log word probability's step. Left out, it is learned.",
    )
    top_words: int = Field(
        10, ge=1, description="Words listed for each topic and period, and as rising or falling."
    )


class TrackingSettings(Section):
    period: Period = Field("month", description="The step in which each stock's mix is followed.")
    depth: int = Field(3, ge=1, le=60, description="L: how many earlier periods a mix leans on.")
    top_words: int = Field(10, ge=1, description="Words listed for each topic and period.")


class HeadlineSettings(Section):
    topics: int = Field(20, ge=2, le=1000, description="The number of headline topics.")
    alpha: float = Field(
        0.1, ge=0, le=1e3, description="The weight of word pairs beside the headlines. 0 is NMF."
    )
    sparsity: float = Field(
        0.0, ge=0, le=10, description="Above 0, each word keeps to fewer topics. Try 0.1."
    )
    seed: int = Field(0, ge=0, description="The same seed and data give the same topics.")
    top_words: int = Field(
        20, ge=1, description="Words listed for each topic, by probability and again by FREX."
    )
    typical_articles: int = Field(10, ge=1, description="Headlines listed for each topic.")
