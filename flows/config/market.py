"""The response, sensitivities and projections."""

from flows.config.base import Section


class ResponseSettings(Section):
    pass


class SensitivitySettings(Section):
    pass


class ProjectionSettings(Section):
    pass
