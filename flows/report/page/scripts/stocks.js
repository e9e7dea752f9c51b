// One stock, and one topic in one stock.

const LARGEST = 10;

function stockView(stock) {
  const hasNews = (row) => row.n_days > 0;
  const rows = sensitivitiesOf(stock).sort(
    (a, b) => hasNews(b) - hasNews(a) || b.estimate - a.estimate,
  );
  const columnList = [
    topicColumn(({ topic }) => topicLink(topic, address("stocks", stock.ticker, topic))),
    ...sensitivityColumns(rows),
    numberColumn(say("all_stocks"), ({ topic }) => TOPICS[topic].estimate, signed),
  ];
  return [
    heading(
      stockName(stock.ticker),
      note(
        say("stock_summary", { articles: integer(stock.n_articles), days: integer(stock.n_days) }),
      ),
      stock.industry && h("span.badge", stock.industry),
    ),
    card(say("largest"), note(say("largest_note")), table(rows, columnList, LARGEST)),
    timelineCard(stock),
  ];
}

function timelineCard(stock) {
  if (!stock.timeline) return card(say("timeline"), note(say("left_out")));
  const response = unpack(stock.timeline);
  const peaks = rowsOf(DATA.peaks).filter((peak) => peak.stock === stock.place);
  const topicOf = ({ topic }) =>
    h("small", topicLink(topic, address("stocks", stock.ticker, topic)));
  const story = ({ day, headlines, n_articles: count }, rank) =>
    h(
      "li",
      h(
        "div",
        h("span.mark", rank + 1),
        h("time", DATA.days[day]),
        h("strong", `${signed(response[day], 1)}σ`),
      ),
      h(
        "div",
        headlineList(headlines.map(headlineAt), topicOf),
        count > headlines.length &&
          note(
            headlines.length
              ? say("more_articles", { count: count - headlines.length })
              : say("headlines_left_out"),
          ),
        !count && note(say("no_articles")),
      ),
    );
  return card(
    say("timeline"),
    note(say("timeline_note")),
    chart({
      x: DATA.days,
      layers: [{ y: response, colour: COLOURS[0], thin: true }],
      marks: peaks.map(({ day }) => [day, response[day]]),
      reference: 0,
      xLabel: say("date"),
      yLabel: say("response_axis"),
    }),
    h("ol.peaks", peaks.map(story)),
  );
}

function cellView(stock, topic) {
  const own = sensitivitiesOf(stock)[topic.topic];
  const rows = [topic, own];
  const owner = ({ ticker }) => (ticker ? stockLink(ticker) : say("all_stocks"));
  const columnList = [
    { label: say("stock"), style: "name", cell: owner },
    ...sensitivityColumns(rows),
    numberColumn(say("model_estimate"), (row) => row.model_estimate, signed),
  ];
  const headlines = stock.headlines.map(headlineAt).filter((each) => each.topic === topic.topic);
  return [
    heading([stockLink(stock.ticker), " × ", topicLink(topic.topic)]),
    own.n_days < FEW_DAYS && h("p.warning", say("few_days", { days: own.n_days })),
    card(say("trading"), note(say("sensitivity_note")), table(rows, columnList)),
    card(
      say("typical"),
      headlines.length
        ? headlineList(headlines)
        : note(say(own.n_days ? "headlines_left_out" : "heat_no_news")),
    ),
    curveCards(stock.ticker, topic.topic),
  ];
}
