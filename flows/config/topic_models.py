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
