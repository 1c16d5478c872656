// A box for each group with a point for each lot, or for a class the count of each.
"use strict";

const places = data.groups.map((_, place) => place);
const measured = places.filter((place) => data.groups[place].quantiles.length);
const quantile = (which) => measured.map((place) => data.groups[place].quantiles[which]);

function boxes() {
  const [lowerfence, q1, median, q3, upperfence] = [0, 1, 2, 3, 4].map(quantile);
  const box = { type: "box", x: measured, lowerfence, q1, median, q3, upperfence, width: 0.5 };
  const points = {
    type: "scatter",
    mode: "markers",
    // Multiples of the golden ratio spread the points evenly across their box.
    x: data.points.map(([place], number) => place + 0.4 * (((number * 0.618) % 1) - 0.5)),
    y: data.points.map(([, value]) => value),
    hovertext: data.points.map(([, value, lot, byHand]) =>
      `${asText(lot)}: ${figure(value)}${byHand ? ", integrated by hand" : ""}`),
    marker: {
      color: colour("line"),
      size: 7,
      opacity: 0.65,
      symbol: data.points.map((point) => (point[3] ? "diamond-open" : "circle")),
    },
    hoverinfo: "text",
  };
  return [{ ...box, line: { color: colour("dim"), width: 1 }, fillcolor: colour("ground"), hoverinfo: "skip" }, points];
}

function bars() {
  const words = new Set(data.groups.flatMap((group) => Object.keys(group.words)));
  const counts = (word) => data.groups.map((group) => group.words[word] ?? 0);
  return [...words].map((word) => ({ type: "bar", name: asText(word), x: places, y: counts(word) }));
}

const every = Math.ceil(places.length / (innerWidth / 60));
const labelled = places.filter((place) => place % every === 0);
const chart = document.getElementById("trend");
const drawn = plot(chart, measured.length ? boxes() : bars(), {
  barmode: "stack",
  showlegend: !measured.length,
  hovermode: "closest",
  margin: { l: 60, r: 10, t: 10, b: 30 },
  xaxis: {
    tickvals: labelled,
    ticktext: labelled.map((place) => asText(shortened(data.groups[place].name || "(not given)", 24))),
    range: [-0.6, places.length - 0.4],
    automargin: true,
    showgrid: false,
    zeroline: false,
  },
  yaxis: titledAxis(measured.length ? asText(data.title) : "Lots"),
}).then(() => {
  const open = (point) => (location.href = `/lot?${new URLSearchParams({ id: data.points[point][2] })}`);
  if (data.points.length) walkable(chart, "Each lot's value", 1, open);
});
