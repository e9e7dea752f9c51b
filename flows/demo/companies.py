"""Invented companies."""

import numpy as np
import pandas as pd

NAME_ENDINGS = {
    "電気機器": "電機",
    "医薬品": "製薬",
    "小売業": "ストア",
    "機械": "精機",
    "情報・通信業": "情報",
}
SYLLABLES = "アオ シラ カザ ツキ ホシ ユキ ミズ ソラ ハナ クモ トキ ナギ スズ コハ ルリ".split()  # noqa: SIM905
FIRST_CODE = 1001  # The exchange's own codes start at 1300.
MAX_STOCKS = 9999 - FIRST_CODE
PRICE_GROUPS = ("rising", "falling", "peaked")


def invent_word(number: int, min_syllables: int) -> str:
    """A different katakana word for each number."""
    word = ""
    shift = 0
    while number or len(word) < 2 * min_syllables:
        number, digit = divmod(number, len(SYLLABLES))
        # A running shift keeps neighbouring numbers from sharing all but one syllable.
        shift = (4 * shift + digit + 1) % len(SYLLABLES)
        word += SYLLABLES[shift]
    return word


def invent_companies(n_stocks: int, rng: np.random.Generator) -> pd.DataFrame:
    """ticker, name, industry, price_group, and responsiveness, which multiplies every lift."""
    numbers = np.arange(n_stocks)
    industries = np.array(list(NAME_ENDINGS))[numbers % len(NAME_ENDINGS)]
    return pd.DataFrame(
        {
            "ticker": (FIRST_CODE + numbers).astype(str),
            "name": [
                invent_word(number, 2) + NAME_ENDINGS[industry]
                for number, industry in enumerate(industries)
            ],
            "industry": industries,
            "price_group": np.array(PRICE_GROUPS)[numbers % len(PRICE_GROUPS)],
            "responsiveness": rng.uniform(0.2, 1.7, n_stocks),
        }
    )
