"""Where news, prices and companies come from."""

from flows.config.base import Section


class NewsSettings(Section):
    pass


class PriceSettings(Section):
    pass


class CompanySettings(Section):
    pass
