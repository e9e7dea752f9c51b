"""From analysed articles to a corpus: which articles, which stocks, which words."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
