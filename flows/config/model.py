"""The topic model."""

from typing import Annotated

from pydantic import Field

from flows.config.base import Section

TopicCount = Annotated[int, Field(ge=2, le=1000)]


class ModelSettings(Section):
    topics: TopicCount = Field(50, description="K. `mlstm select-k` helps to choose it.")
    seed: int = Field(0, ge=0, description="The same seed and data give the same topics.")
    response_weight: float = Field(
        1.0,
        ge=0,
        le=1e4,
        description="How hard the trading response pulls on the topics. 0 ignores it.",
    )
    word_prior: float = Field(
        0.02, ge=1e-6, le=1e3, description="β: the count that each word has in each topic at first."
    )
    max_iterations: int = Field(
        200, ge=1, description="The fit stops here if it has not converged."
    )
    tolerance: float = Field(
        5e-4, ge=0, description="Converged means that the objective a word moves less an iteration."
    )
    top_words: int = Field(
        50, ge=1, description="Words listed for each topic, by probability and again by FREX."
    )
    typical_articles: int = Field(10, ge=1, description="Articles listed for each topic.")


class SelectionSettings(Section):
    candidates: tuple[TopicCount, ...] = Field(
        (), description="Numbers of topics for `mlstm select-k`. Without any it searches 2 to 200."
    )
    seeds: int = Field(2, ge=2, description="Fits for each number, each with other words held out.")
