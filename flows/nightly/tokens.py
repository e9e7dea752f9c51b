"""Tokens for the articles since a refit, with its dictionary. Each is tokenised once."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from flows.config.root import Config
from flows.errors import UserError
from flows.graph.catalog import PRODUCERS
from flows.graph.declaration import TEXT, Table
from flows.graph.inputs import COMPANIES
from flows.graph.text import TOKENS, USER_DICTIONARY
from flows.nightly.digests import article_digests
from flows.nightly.refit import Refit
from flows.progress import log
from flows.stages.tokens import build_analyser
from flows.workfolder import parquet
from flows.workfolder.disk import move_durably
from flows.workfolder.folder import WorkFolder

_STORED_TOKENS = Table("stored_tokens", {"digest": TEXT, **TOKENS.columns})


def recent_tokens(news: pd.DataFrame, refit: Refit, config: Config) -> pd.DataFrame:
    """The TOKENS columns and each article's `digest`, row for row with `news`."""
    folder = WorkFolder(config.workdir).cache.folder / "recent_tokens"
    path = folder / f"{refit.results[PRODUCERS[TOKENS]].receipt.recipe.key}.parquet"
    wanted = article_digests(news)
    known = _read(path)
    is_new = ~wanted.isin(known["digest"]) & ~wanted.duplicated()
    log.info("tokens: %s new articles", f"{is_new.sum():,}")
    if is_new.any():
        companies, entries = refit.inputs.read(COMPANIES), refit.inputs.read(USER_DICTIONARY)
        analyser = build_analyser(config.language, config.text, companies, entries)
        folder.mkdir(parents=True, exist_ok=True)
        with parquet.TableWriter(_STORED_TOKENS, folder / "unfinished") as writer:
            writer.write(known)
            for tokens in analyser.analyse_blocks([news[is_new]]):
                writer.write(tokens.assign(digest=wanted))
        for earlier in folder.glob("*.parquet"):
            earlier.unlink()
        move_durably(folder / "unfinished", path)
        known = _read(path)
    return known.set_index("digest").loc[wanted].reset_index().set_axis(news.index)


def _read(path: Path) -> pd.DataFrame:
    with suppress(OSError, UserError):  # It is only a cache.
        return parquet.read(_STORED_TOKENS, [path]).to_pandas()
    return parquet.read(_STORED_TOKENS, []).to_pandas()
