"""Rows that share an article_id: one for each stock, copies, or revisions."""

from collections import defaultdict

import pandas as pd
import pyarrow.compute as pc

from preprocessing.errors import InputError
from preprocessing.readers.bodies import BodyStore, in_blocks
from preprocessing.readers.places import Places
from preprocessing.tables.table import flags


def merge_versions(rows: pd.DataFrame, places: Places, bodies: BodyStore) -> pd.DataFrame:
    """Keep each article's latest text, with the tickers and keywords of all its rows."""
    is_repeated = rows.duplicated("article_id", keep=False)
    if not is_repeated.any():
        return rows
    repeated = rows[is_repeated].assign(has_body=rows["body_end"] > rows["body_start"])
    repeated = repeated.sort_values(
        ["article_id", "known_at", "updated_at", "has_body", "is_own"],
        kind="stable",
        na_position="first",
    )
    latest = _latest(repeated)
    _check_one_article(repeated[repeated["is_own"]], places, bodies)
    for column in ("tickers", "keywords"):
        items: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for article, own in rows.loc[is_repeated, ["article_id", column]].to_numpy():
            items[article].update(dict.fromkeys(own))
        latest[column] = pd.Series(map(tuple, items.values()), list(items), dtype=object)
    return pd.concat([rows[~is_repeated], latest.reset_index()[rows.columns]])


def _latest(ordered: pd.DataFrame) -> pd.DataFrame:
    return ordered.drop_duplicates("article_id", keep="last").set_index("article_id")


def _check_one_article(repeated: pd.DataFrame, places: Places, bodies: BodyStore) -> None:
    """Refuse texts that no time puts in order, and ids that unrelated articles share."""
    latest = _latest(repeated)
    for block in in_blocks(repeated):
        kept = latest.loc[block["article_id"]].set_axis(block.index)
        same_time = (block["known_at"] == kept["known_at"]) & (
            block["updated_at"].fillna(block["published_at"])
            == kept["updated_at"].fillna(kept["published_at"])
        )
        other_headline = block["headline"] != kept["headline"]
        other_body = block["has_body"] & flags(
            pc.not_equal(bodies.fetch(block), bodies.fetch(kept))
        )
        unrelated = other_headline & (block["published_at"] != kept["published_at"])
        conflicts = unrelated | (same_time & (other_headline | other_body))
        if conflicts.any():
            at = conflicts.idxmax()
            raise InputError(
                f"{places.name(block.at[at, 'place'])} and {places.name(kept.at[at, 'place'])} "
                f"give different articles the article_id {block.at[at, 'article_id']!r}. Give a "
                "revision the same published_at and a later updated_at, and another article "
                'another id. To have ids derived instead, set columns = { article_id = "" }.'
            )
