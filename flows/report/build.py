"""From a run's tables to the text of report.html."""

import pandas as pd

from flows.config.root import Config
from flows.graph.inference import SENSITIVITIES, VERDICTS
from flows.graph.model import TOPICS
from flows.graph.nightly import WATCH_LIST
from flows.graph.text import STOCKS
from flows.report.articles import index_articles
from flows.report.blocks import Section
from flows.report.curves import curve_data
from flows.report.encoding import encode
from flows.report.finding import describe_run, finding, pooled_results
from flows.report.html import render
from flows.report.language import phrases
from flows.report.naming import named_topics, ordered_stocks
from flows.report.sections import industries, trust
from flows.report.sections.optional import OPTIONAL_SECTIONS
from flows.report.stocks import stock_data
from flows.report.topics import topic_details
from flows.stages.interface import Inputs

WATCHED_HEADLINES = 5


def build_report(inputs: Inputs, config: Config) -> str:
    language = config.report.language or config.language
    say = phrases(language)
    stocks = ordered_stocks(inputs.read(STOCKS), config.report.stocks)
    sensitivities = inputs.read(SENSITIVITIES)
    topics = named_topics(inputs.read(TOPICS), config.report.topic_names)
    pooled = pooled_results(topics, sensitivities, inputs.read(VERDICTS))
    index = index_articles(inputs, stocks["ticker"])
    sections = _sections(inputs, config)
    data = {
        "phrases": say,
        "finding": finding(pooled, language),
        "warnings": trust.warnings(inputs),
        "false_discovery_rate": f"{100 * config.sensitivities.false_discovery_rate:g}%",
        "min_events": config.projections.min_events,
        "pooled": pooled,
        "topics": topic_details(inputs, sensitivities, index.shares),
        "periods": index.shares.index.strftime("%Y-%m-%d").tolist(),
        **stock_data(inputs, stocks, sensitivities, index),
        "curves": curve_data(inputs, stocks["ticker"]),
        "watch_list": _watch_list(inputs),
        "sections": sections,
    }
    views = ["overview", *["watch"] * (WATCH_LIST in inputs), "topics", "stocks", "prices"]
    return render(
        {
            "language": language,
            "say": say,
            "title": config.report.title or say["title"],
            "simulated": config.report.simulated,
            "subtitle": describe_run(index.articles["date"], len(stocks), len(topics), language),
            "finding": data["finding"],
            "tabs": {view: say[view] for view in views}
            | {section.key: section.title.into(language) for section in sections},
            "data": encode(data, language),
        }
    )


def _sections(inputs: Inputs, config: Config) -> list[Section]:
    optional = [section(inputs) for table, section in OPTIONAL_SECTIONS.items() if table in inputs]
    return [industries.section(inputs), *optional, trust.section(inputs, config)]


def _watch_list(inputs: Inputs) -> pd.DataFrame | None:
    if WATCH_LIST not in inputs:
        return None
    watched = inputs.read(WATCH_LIST)
    return watched.assign(headlines=[all_of[:WATCHED_HEADLINES] for all_of in watched["headlines"]])
