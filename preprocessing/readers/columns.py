"""The columns of each input and the headers they go by, most telling first.

Case, width, spaces, punctuation and a bracketed note make no difference to a header.
"""

from preprocessing.tables.header import Column


def _column(name: str, headers: str, *, required: bool = False) -> Column:
    return Column(name, tuple(headers.split()), required)


_TICKER = (
    "ticker tickers symbol symbols code codes stock_code securities_code local_code ric "
    "証券コード 銘柄コード コード 会社コード 銘柄コード番号 ティッカー"
)
_DAY = (
    "日付 日付け 年月日 取引日 営業日 trade_date trading_date day datetime timestamp 日時 time "
    "row_labels unnamed:0 index_level_0"
)
_CLOSE = "終値 closing_price close_price close/last px_last last c 株価 price"
_VALUE = "売買代金 turnover_value traded_value value_traded dollar_volume va turnover"

NEWS = (
    _column(
        "published_at",
        "公開日時 配信日時 掲載日時 開示日時 発表日時 日時 published publish_time published_time "
        "publication_time date_published pub_date published_date publish_date publication_date "
        "datetime timestamp 公開日 配信日 掲載日 開示日 発表日 日付 年月日 disc_date date "
        "created_at time",
        required=True,
    ),
    _column("time", "時刻 時間 公開時刻 配信時刻 掲載時刻 開示時刻 発表時刻 disc_time"),
    _column(
        "headline", "見出し タイトル 表題 件名 題名 ヘッドライン title headlines", required=True
    ),
    _column("tickers", f"{_TICKER} 関連銘柄 stocks stock"),
    _column("article_id", "記事ID 記事番号 開示番号 news_id story_id disc_no id guid"),
    _column(
        "updated_at", "更新日時 更新日 updated modified modified_at date_modified last_updated"
    ),
    _column("body", "本文 記事本文 記事 内容 text content article story summary description 概要"),
    _column("keywords", "キーワード タグ keyword tags"),
)

PRICES = (
    _column("date", _DAY, required=True),
    _column("ticker", _TICKER),
    _column("close", _CLOSE, required=True),
    _column(
        "adj_close",
        "調整後終値 終値調整値 調整済み終値 調整済終値 調整終値 修正終値 終値(調整後) "
        "adjusted_close adjustment_close close_adj close_adjusted adj_c",
    ),
    _column("trading_value", _VALUE),
    _column("volume", "出来高 売買高 trading_volume px_volume vol vo"),
    _column("open", "始値 open_price opening_price px_open o"),
    _column("high", "高値 high_price px_high h"),
    _column("low", "安値 low_price px_low l"),
)

INDEX = (
    _column("date", _DAY, required=True),
    _column("close", f"{_CLOSE} adj_close 指数値 topix", required=True),
    _column("trading_value", _VALUE),
)

COMPANIES = (
    _column("ticker", _TICKER, required=True),
    _column(
        "name",
        "銘柄名 会社名 企業名 社名 提出者名 銘柄名称 名称 company_name co_name security_name "
        "company security 銘柄",
        required=True,
    ),
    _column(
        "industry",
        "業種 33業種区分 33業種 業種名 業種区分 業種分類 提出者業種 s33_nm sector33_code_name "
        "33_sector industry_name gics_sector sector セクター 17業種区分",
    ),
    _column("date", "as_of 日付 基準日 effective_date"),
)
