"""The topic model."""

from flows.config.base import Section


class ModelSettings(Section):
    pass
