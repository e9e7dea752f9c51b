"""The report."""

from flows.config.base import Section


class ReportSettings(Section):
    pass
