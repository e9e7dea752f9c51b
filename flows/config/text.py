"""From text to a corpus."""

from flows.config.base import Section


class TextSettings(Section):
    pass


class CorpusSettings(Section):
    pass


class UniverseSettings(Section):
    pass
