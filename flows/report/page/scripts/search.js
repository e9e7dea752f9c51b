// The search box: stocks by code or name, and topics by name or word.

const SUGGESTIONS = 8;

/** Width, letter case and the kind of kana make no difference. */
function folded(text) {
  const toKatakana = (kana) => String.fromCharCode(kana.charCodeAt(0) + 0x60);
  return text
    .normalize("NFKC")
    .toLowerCase()
    .trim()
    .replace(/[ぁ-ゖ]/g, toKatakana);
}

function matchingStocks(query) {
  const text = folded(query);
  const nameOf = (stock) => (stock.folded ??= folded(stockName(stock.ticker)));
  const exact = (stock) => folded(stock.ticker) === text;
  return STOCKS.filter((stock) => nameOf(stock).includes(text)).sort((a, b) => exact(b) - exact(a));
}

function matchingTopics(query) {
  const words = (topic) => [topic.name, ...[...topic.words, ...topic.frex].map((row) => row.word)];
  return RANKED.filter((topic) => folded(words(topic).join(" ")).includes(folded(query)));
}

function searchBox() {
  const found = h("ul.suggestions", { hidden: true });
  const input = h("input", {
    type: "search",
    placeholder: say("search"),
    "aria-label": say("search"),
    oninput: suggest,
  });

  function suggest() {
    const links = [
      ...matchingStocks(input.value)
        .slice(0, SUGGESTIONS)
        .map(({ ticker }) => stockLink(ticker)),
      ...matchingTopics(input.value)
        .slice(0, SUGGESTIONS)
        .map(({ topic }) => topicLink(topic)),
    ];
    fill(found, links.length ? links.map((link) => h("li", link)) : h("li.note", say("no_match")));
    found.hidden = !input.value.trim();
  }

  function close() {
    input.value = "";
    found.hidden = true;
  }

  function onkeydown(event) {
    if (event.isComposing) return; // These keys belong to the Japanese input method.
    const stops = [input, ...(found.hidden ? [] : found.querySelectorAll("a"))];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Enter" && event.target === input) stops[1]?.click();
    else if (event.key === "Escape") close();
  }

  addEventListener("click", (event) => event.target !== input && close());
  return h("div", { onkeydown }, input, found);
}
