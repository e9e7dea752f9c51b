// Stocks by topics, a page of stocks at a time.

const STOCKS_A_PAGE = 40;
const [MORE_TRADING, LESS_TRADING] = ["213 94 0", "0 114 178"];
// Kept while the reader follows a link and comes back.
const heatmapState = { query: "", sortTopic: null, page: 0 };

/** The size that gets the full colour. A few extreme cells must not wash out the rest. */
function colourLimit() {
  const own = STOCKS.slice(0, 5 * STOCKS_A_PAGE)
    .flatMap(sensitivitiesOf)
    .filter((row) => row.n_days);
  const sizes = [...own, ...RANKED].map((row) => Math.abs(row.estimate)).sort((a, b) => a - b);
  return sizes[Math.floor(0.98 * (sizes.length - 1))] || 1;
}

function heatColour(estimate, limit) {
  const strength = Math.min(1, Math.abs(estimate) / limit).toFixed(2);
  return `rgb(${estimate > 0 ? MORE_TRADING : LESS_TRADING} / ${strength})`;
}

function heatCell(row, limit) {
  const { ticker, topic, estimate, lower, upper, n_days: days } = row;
  const figures = sizeAndDays(estimate, days);
  const owner = ticker ? stockName(ticker) : say("all_stocks");
  return h(
    days ? "td" : "td.no-news",
    h(
      "a",
      {
        href: ticker ? address("stocks", ticker, topic) : address("topics", topic),
        title: `${owner} × ${topicName(topic)}\n${figures}\n${interval(lower, upper)}`,
        style: days ? `background:${heatColour(estimate, limit)}` : null,
      },
      days > 0 && row.evidence > 0 && "•",
    ),
  );
}

function heatTable(stocks, limit) {
  const head = ({ topic }) => h("th", { scope: "col", title: topicName(topic) }, topicLink(topic));
  const line = (name, days, rows) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      h("td.days", days),
      RANKED.map(({ topic }) => heatCell(rows[topic], limit)),
    );
  return h(
    "table.heatmap",
    h(
      "thead",
      h("tr", h("th.corner", say("stock")), h("th.days", say("news_days")), RANKED.map(head)),
    ),
    h(
      "tbody",
      line(say("all_stocks"), "", TOPICS),
      stocks.map((stock) =>
        line(stockLink(stock.ticker), integer(stock.n_days), sensitivitiesOf(stock)),
      ),
    ),
  );
}

function heatLegend(limit) {
  const stops = [-limit, -1e-9, 1e-9, limit].map(
    (value) => `${heatColour(value, limit)} ${50 + (50 * value) / limit}%`,
  );
  return h(
    "ul.legend",
    h(
      "li",
      `${signed(-limit, 1)}σ`,
      h("i.ramp", { style: `background:linear-gradient(90deg,${stops})` }),
      `${signed(limit, 1)}σ`,
    ),
    h("li", h("b", "•"), say("heat_finding")),
    h("li", h("i.key.no-news"), say("heat_no_news")),
  );
}

function chosenStocks({ query, sortTopic }) {
  const stocks = matchingStocks(query);
  if (sortTopic == null) return stocks;
  const size = ({ n_days, estimate }) => (n_days ? estimate : -Number.MAX_VALUE);
  const sized = stocks.map((stock) => [size(sensitivitiesOf(stock)[sortTopic]), stock]);
  return sized.sort(([a], [b]) => b - a).map(([, stock]) => stock);
}

function stocksView() {
  const [limit, panel] = [colourLimit(), h("div")];
  let stocks = [];

  function choose(change) {
    stocks = chosenStocks(Object.assign(heatmapState, change));
    turnTo(heatmapState.page);
  }

  function turnTo(page) {
    heatmapState.page = page;
    const first = page * STOCKS_A_PAGE;
    const last = Math.min(first + STOCKS_A_PAGE, stocks.length);
    const pager = h(
      ".pager",
      h("button", { disabled: page === 0, onclick: () => turnTo(page - 1) }, say("previous")),
      say("page", {
        first: integer(first + 1),
        last: integer(last),
        count: integer(stocks.length),
      }),
      h(
        "button",
        { disabled: last === stocks.length, onclick: () => turnTo(page + 1) },
        say("next"),
      ),
    );
    fill(
      panel,
      h(".scroll", heatTable(stocks.slice(first, last), limit)),
      stocks.length > STOCKS_A_PAGE && pager,
      !stocks.length && note(say("no_match")),
    );
  }

  const filter = h("input", {
    type: "search",
    value: heatmapState.query,
    placeholder: say("filter"),
    "aria-label": say("filter"),
    oninput: () => choose({ query: filter.value, page: 0 }),
  });
  const orders = [
    [null, say("by_coverage")],
    ...RANKED.map(({ topic }) => [topic, topicName(topic)]),
  ];
  const order = selector(say("order"), orders, heatmapState.sortTopic, (sortTopic) =>
    choose({ sortTopic, page: 0 }),
  );
  choose({});
  return card(
    say("heatmap"),
    note(say("heatmap_note")),
    h(".controls", filter, order, heatLegend(limit)),
    panel,
  );
}
