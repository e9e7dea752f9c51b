// Draws the blocks that flows/report/blocks.py declares.

const worded = (names, value) => (Object.hasOwn(names, value) ? names[value] : value);

const CELLS = {
  text: (value, { names }) => [worded(names, value)].flat().join(", "),
  integer: (value) => integer(value),
  number: (value, { digits }) => fixed(value, digits),
  percent: (value, { digits }) => percent(value, Math.min(digits, 1)),
  p_value: pValue,
  date: (value) => value,
  stock: (ticker) => stockLink(ticker),
  topic: (topic) => topicLink(topic),
};

function declaredColumn(column, rows) {
  const { name, label, kind, digits } = column;
  const value = (row) => row[name];
  if (kind === "bar") {
    const [lower, upper] = column.interval ?? [];
    const mark = (row) => ({ estimate: value(row), lower: row[lower], upper: row[upper] });
    return barColumn(label, rows, mark, (number) => fixed(number, digits));
  }
  const style = { text: "text", stock: "name", topic: "name", date: "date" }[kind] ?? "number";
  const cell = (row) => (value(row) == null ? null : CELLS[kind](value(row), column));
  return { label, value, style, cell };
}

function declaredChart(block, rows) {
  const x = [...new Set(rows.map((row) => row[block.x]))].sort((a, b) => (a > b) - (a < b));
  const series = [...groupBy(rows, (row) => row[block.series])];
  const crowded = series.length > COLOURS.length;
  const layers = series.map(([name, own], place) => {
    const rowAt = new Map(own.map((row) => [row[block.x], row]));
    const values = (column) => column && x.map((at) => rowAt.get(at)?.[column] ?? null);
    return {
      name: block.series && !crowded ? String(worded(block.names, name)) : null,
      colour: crowded ? GREY : COLOURS[place],
      thin: crowded || x.length > 200,
      bars: block.bars,
      y: values(block.y),
      lower: values(block.band?.[0]),
      upper: values(block.band?.[1]),
    };
  });
  const { percent, reference, x_label: xLabel, y_label: yLabel } = block;
  return x.length ? chart({ x, layers, percent, reference, xLabel, yLabel }) : note(say("nothing"));
}

function declaredChoice({ by, label, blocks, kind, names }) {
  const name = { stock: stockName, topic: topicName }[kind] ?? ((value) => worded(names, value));
  const options = [...new Set(blocks[0].frame[by])].map((value) => [value, String(name(value))]);
  const panel = h(".stack");
  const show = (chosen) => {
    fill(
      panel,
      blocks.map((block) => drawBlock(block, (row) => row[by] === chosen)),
    );
    releaseRemovedCharts();
  };
  show(options[0]?.[0]);
  return h(".stack", h(".controls", selector(label, options, options[0]?.[0], show)), panel);
}

function drawBlock(block, isChosen = () => true) {
  const rows = block.frame && rowsOf(block.frame).filter(isChosen);
  switch (block.type) {
    case "Paragraph":
      return h(block.warning ? "p.warning" : "p.prose", block.text);
    case "Facts":
      return facts(block.items);
    case "Listing":
      return card(block.title, h("pre", block.text));
    case "Grid": {
      const columnList = block.columns.map((column) => declaredColumn(column, rows));
      return card(block.title, note(block.note), table(rows, columnList, block.rows));
    }
    case "Chart":
      return card(block.title, note(block.note), declaredChart(block, rows));
    case "Choice":
      return declaredChoice(block);
  }
}

const sectionView = (section) => [
  h("h2.printed", section.title),
  section.blocks.map((block) => drawBlock(block)),
];
