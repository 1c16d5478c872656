// A model against the truth: the latest samples in order, each with its prediction and true value.
"use strict";

function drawAgreement(element, { target, points, ranking }) {
  const isClass = typeof points[0].true === "string";
  const shown = (value) => (isClass ? asText(shortened(value, 40)) : value.toPrecision(3));
  const column = (name) => points.map((point) => (isClass ? asText(point[name]) : point[name]));
  const shared = {
    x: points.map((_, slot) => slot),
    mode: "markers",
    cliponaxis: false,
    hoverinfo: "text",
    hovertext: points.map((point) =>
      `${asText(shortened(point.name, 40))}<br>${ranking ? "Only a ranking:" : "Predicted"} ${shown(point.predicted)}<br>True ${shown(point.true)}`),
  };
  const reach = (end) => points.map((point) => (point[end] === null ? 0 : Math.abs(point[end] - point.predicted)));
  const predicted = {
    ...shared,
    y: column("predicted"),
    // A ranking is not on the scale of the true values.
    yaxis: ranking ? "y2" : "y",
    marker: { color: colour("dim"), symbol: "circle-open", size: 0.45 * rem },
    error_y: { array: reach("upper"), arrayminus: reach("lower"), color: colour("dim"), thickness: 1, width: 0 },
  };
  const truth = {
    ...shared,
    y: column("true"),
    marker: {
      color: points.map((point) => colour(point.outside ? "bad" : "line")),
      symbol: points.map((point) => (point.outside ? "x" : "circle")),
      size: points.map((point) => (point.outside ? 0.55 : 0.3) * rem),
      opacity: 1,
      line: { width: 0 },
    },
  };
  const axis = { fixedrange: true, showgrid: false, zeroline: false };
  plot(element, [predicted, truth], {
    margin: { l: rem, r: 0.4 * rem, t: 0.4 * rem, b: 0.5 * rem },
    xaxis: { ...axis, range: [-0.5, points.length - 0.5], showticklabels: false },
    yaxis: { ...axis, type: isClass ? "category" : "linear", automargin: true, nticks: 5, tickfont: { size: 0.7 * rem } },
    yaxis2: { ...axis, overlaying: "y", visible: false },
  }).then(() => walkable(element, target, 1, (slot) => location.assign(points[slot].address)));
}

document.querySelectorAll(".agreement").forEach((element, index) => drawAgreement(element, data.agreements[index]));
