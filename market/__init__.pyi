from .calendar import TradingCalendar
from .errors import MarketDataError

__all__ = ["MarketDataError", "TradingCalendar"]
