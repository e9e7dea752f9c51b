"""Precision and recall of tagging by names, against the tickers that the sources give.

The rules were developed on the even rows, so only the odd rows are scored.
"""

import pandas as pd

from benchmarks.harness import publish, shared_data
from preprocessing.text import CompanyTagger
from preprocessing.text.cleaning import clean, clean_terms
from preprocessing.text.names import bare_name


def score(found: list[list[str]], given: pd.Series) -> dict[str, str]:
    right = sum(len(set(some) & set(truth)) for some, truth in zip(found, given, strict=True))
    return {
        "precision": f"{right / sum(map(len, found)):.1%}",
        "recall": f"{right / sum(map(len, given)):.1%}",
    }


def by_substring(texts: pd.Series, names: dict[str, str], language: str) -> list[list[str]]:
    bare = [bare_name(name, language) for name in clean_terms(list(names.values()))]
    pairs = list(zip(names, bare, strict=True))
    return [[t for t, name in pairs if name in text] for text in clean(texts).to_pylist()]


def rows_for(title: str, folder: str, language: str) -> list[dict[str, object]]:
    data = shared_data() / folder
    names = pd.read_parquet(data / "companies.parquet").set_index("ticker")["name"].to_dict()
    news = pd.read_parquet(data / "news.parquet").query("body != ''").iloc[1::2]
    news = news[[tickers[0] in names for tickers in news["tickers"]]]
    texts = news["headline"] + "\n\n" + news["body"]
    methods = {
        "mlstm": CompanyTagger.of(language, names).tag(texts),
        "any substring": by_substring(texts, names, language),
    }
    return [
        {"news": title, "articles": f"{len(news):,}", "method": method}
        | score(found, news["tickers"])
        for method, found in methods.items()
    ]


if __name__ == "__main__":
    publish(
        "tagging", rows_for("TDnet bodies", "tdnet", "ja") + rows_for("Reuters", "reuters", "en")
    )
