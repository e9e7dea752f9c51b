"""From an article's text to its words, its stocks and the rule that excludes it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
