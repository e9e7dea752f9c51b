import pandas as pd


def articles_of(*rows):
    """Articles a0, a1, ... from the fields that differ from the usual, in Tokyo time."""
    usual = {
        "at": "2024-03-04 10:00",
        "has_time": True,
        "tickers": ["A"],
        "reason": None,
        "version": 0,
        "body_hash": 0,
    }
    frame = pd.DataFrame(
        [{"article_id": f"a{n}", "story": f"{n}"} | usual | row for n, row in enumerate(rows)]
    )
    moments = pd.to_datetime(frame["at"], format="mixed").dt.tz_localize("Asia/Tokyo")
    return frame.assign(published_at=moments.dt.tz_convert("UTC"), known_at=moments)
