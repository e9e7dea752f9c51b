"""The topic model."""

from pydantic import Field

from flows.config.base import Section


class ModelSettings(Section):
    topics: int = Field(50, ge=2, le=500, description="K. `mlstm select-k` helps to choose it.")
    seed: int = Field(0, ge=0, description="The same seed and data give the same topics.")
