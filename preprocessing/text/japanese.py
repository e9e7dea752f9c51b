"""Japanese words through MeCab (Section 4.1 of the MLSTM paper)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from preprocessing.text.lists import decode, encode
from preprocessing.text.mecab.library import Model, Morpheme
from preprocessing.text.mecab.tagger import MeCab, is_content_noun
from preprocessing.text.words import WordFilter, remembered

OTHER_CONTENT_CLASSES = ("動詞", "形容詞", "副詞")

_LETTER = "[ぁ-ゖァ-ヺー一-鿿々]"
# Text taken from a PDF breaks its lines inside words.
_WRAP = re.compile(rf"\n(?<={_LETTER}\n)(?={_LETTER})")


@dataclass(frozen=True)
class JapaneseSplitter:
    """Keeps nouns, verbs, adjectives and adverbs, in their base forms.

    ``kept_names`` stay even where names are dropped.
    """

    mecab: MeCab
    filter: WordFilter
    kept_names: frozenset[str]

    def split(self, texts: pa.Array) -> pa.Array:
        """The words of each cleaned text."""
        model = self.mecab.model()
        word = remembered(JapaneseSplitter._word, self, model)
        rows, codes, keys = encode(model.parse(map(unwrap, texts.to_pylist())))
        return decode(rows, codes, list(map(word, keys)), len(texts))

    def keyword(self, keyword: str) -> str | None:
        """The word that a keyword adds to its article."""
        return None if self.filter.drops_company(keyword) else self.filter.apply(keyword)

    def _word(self, model: Model, key: bytes) -> str | None:
        morpheme = model.morpheme(key)
        if not (is_content_noun(morpheme) or morpheme.classes[0] in OTHER_CONTENT_CLASSES):
            return None
        if self.filter.drop_names and _is_name(morpheme) and morpheme.base not in self.kept_names:
            return None
        return self.keyword(morpheme.base)


def unwrap(text: str) -> str:
    """The text without the line breaks that fall between two Japanese letters."""
    return _WRAP.sub("", text)


def ordinary_words(words: Sequence[str]) -> set[str]:
    """Those that IPADIC has as everyday words, as it has the company names いつも and コア."""
    return {
        word
        for word, found in zip(words, MeCab().whole(words), strict=True)
        if found and found.known and found.classes[1] != "固有名詞"
    }


def _is_name(morpheme: Morpheme) -> bool:
    """A person, an organisation or a place. Countries stay, as they tell kinds of news apart."""
    _, noun_class, kind, detail = morpheme.classes
    return morpheme.known and noun_class == "固有名詞" and kind != "一般" and detail != "国"
