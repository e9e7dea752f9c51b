// Sortable tables, and the bars that are drawn in their cells.

const MORE_ROWS = 200;

/** A column has a `label`, a `value(row)` to sort by, a `cell(row)` to show, and a `style`. */
function table(rows, columnList, limit = Infinity) {
  const body = h("tbody");
  const more = h("button.more", { onclick: () => draw(limit + MORE_ROWS) });
  const heads = columnList.map((column) =>
    h(
      `th.${column.style ?? "text"}`,
      { scope: "col" },
      column.value ? h("button", { onclick: () => sortBy(column) }, column.label) : column.label,
    ),
  );

  function sortBy(column) {
    const head = heads[columnList.indexOf(column)];
    const descending = head.ariaSort !== "descending";
    heads.forEach((other) => (other.ariaSort = null));
    head.ariaSort = descending ? "descending" : "ascending";
    rows = [...rows].sort((first, second) => {
      const [a, b] = [column.value(first), column.value(second)];
      if (a == null || b == null) return (a == null) - (b == null);
      return (descending ? -1 : 1) * ((a > b) - (a < b));
    });
    draw(limit);
  }

  function draw(shown) {
    limit = shown;
    const cell = (row, column) =>
      h(`td.${column.style ?? "text"}`, (column.cell ?? column.value)(row) ?? MISSING);
    fill(
      body,
      rows.slice(0, limit).map((row) =>
        h(
          "tr",
          columnList.map((c) => cell(row, c)),
        ),
      ),
    );
    more.hidden = rows.length <= limit;
    more.textContent = say("show_more", { count: integer(rows.length - limit) });
  }

  if (!rows.length) return note(say("nothing"));
  draw(limit);
  return h("div", h(".scroll", h("table", h("thead", h("tr", heads)), body)), more);
}

function numberColumn(label, value, format = fixed) {
  return { label, value, style: "number", cell: (row) => format(value(row)) };
}

/** Draws bars on one scale, wide enough for zero and for every end of `marks`. */
function barScale(marks) {
  const ends = marks.flatMap((mark) => [mark.estimate, mark.lower, mark.upper]).map((x) => x ?? 0);
  const low = ends.reduce((a, b) => Math.min(a, b), 0);
  const width = ends.reduce((a, b) => Math.max(a, b), 0) - low || 1;
  const span = (from, to) => ({
    style: `left:${(100 * (Math.min(from, to) - low)) / width}%;
            width:${(100 * Math.abs(to - from)) / width}%`,
  });
  return ({ estimate, lower, upper, evidence }) => {
    const unsure = evidence === 0 || (lower <= 0 && upper >= 0);
    const tone = lower == null ? "plain" : unsure ? "unsure" : estimate > 0 ? "up" : "down";
    return h(
      ".bar",
      { "aria-hidden": "true" },
      estimate != null && h(`i.size.${tone}`, span(0, estimate)),
      h("i.zero", span(0, 0)),
      lower != null && h("i.whisker", span(lower, upper)),
    );
  };
}

/** A number and its bar. `mark(row)` gives the estimate, and may give `lower` and `upper`. */
function barColumn(label, rows, mark, format = fixed) {
  const bar = barScale(rows.map(mark));
  const cell = (shown) =>
    h(
      ".measured",
      { title: shown.lower == null ? null : interval(shown.lower, shown.upper, format) },
      h("span", format(shown.estimate)),
      bar(shown),
    );
  return { label, style: "bars", value: (row) => mark(row).estimate, cell: (r) => cell(mark(r)) };
}

/** The columns of an estimate with a 95% interval. */
function estimateColumns(label, rows) {
  return [
    barColumn(label, rows, (row) => row, signed),
    { label: say("interval"), style: "number.wide", cell: (row) => interval(row.lower, row.upper) },
  ];
}
