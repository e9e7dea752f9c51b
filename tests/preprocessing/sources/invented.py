"""Invented text in the markup of feeds and of Nikkei's pages."""

import json


def rss(*items):
    body = "".join(
        "<item>" + "".join(f"<{tag}>{text}</{tag}>" for tag, text in item.items()) + "</item>"
        for item in items
    )
    return (
        f'<?xml version="1.0"?><rss version="2.0"><channel><title>t</title>{body}</channel></rss>'
    )


def article(
    headline="架空電機、新工場", tickers=("9001",), modified="", locked=False, paragraphs=2
):
    facts = {
        "@type": "NewsArticle",
        "headline": headline,
        "datePublished": "2025-01-14T20:00:00+09:00",
        "dateModified": modified,
    }
    paywall = {"paywallProps": {"isLockedArticle": locked, "lockStatus": {"isLocked": locked}}}
    text = ['<p><a href="/nkd/company/?scode=9999">取引先</a>と組む。</p>', "<p>来春に動かす。</p>"]
    tags = "".join(f'<li><a href="/nkd/company/?scode={code}">社</a></li>' for code in tickers)
    return f"""<html><head><title>別の題</title>
<script type="application/ld+json">{json.dumps([facts, {"@type": "BreadcrumbList"}])}</script>
<script id="js-k2-hydrate-client-exposed-context">{json.dumps(paywall)}</script></head><body>
<nav><a href="/x">#メニュー</a> 有料会員限定</nav><article><h1>{headline}</h1>
<section data-track-article-content="">{"".join(text[:paragraphs])}<div><p>【関連記事】</p></div>
</section><a data-rn-track="related-keyword" aria-label="設備投資">#設備投資</a><ul>{tags}</ul>
</article></body></html>"""


def news_list(ids, onward=None, label="9/16"):
    rows = "".join(
        f'<li class="m-listFormat_item"><div class="m-listItem_time">{label}</div>'
        f'<div class="m-listItem_text_text"><a href="/nkd/company/article/?ng={id_}'
        '&amp;scode=9001">見出し</a></div></li>'
        for id_ in ids
    )
    rows = rows or '<li class="m-listFormat_item">表示できる情報はありません。</li>'
    link = f'<a href="{onward}">次へ</a>' if onward else ""
    return f'<html><body><div class="m-listFormat"><ul>{rows}</ul></div>{link}</body></html>'


def industries(*codes):
    return "".join(f'<a href="/nkd/industry/?n_m_code={code}">業種</a>' for code in codes)


def members(industry, names):
    rows = "".join(
        f'<tr><td><a href="/nkd/company/?scode={code}">{code}</a></td>'
        f'<td><a href="/nkd/company/?scode={code}">{name}</a></td></tr>'
        for code, name in names.items()
    )
    return f'<h1>{industry}</h1><table>{rows}</table><a href="/nkd/company/?scode=1111">人気</a>'
