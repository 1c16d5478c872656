// Levey-Jennings charts: the QCs in order, their frozen limits, and work on the instrument.
"use strict";

// Returns the stretches of QCs that share limits. The last slot is the next QC's.
function stretches(chart) {
  const found = [];
  [...chart.points, chart.next].forEach(({ mean, sd }, slot) => {
    const last = found.at(-1);
    if (last && last.mean === mean && last.sd === sd) last.end = slot + 0.5;
    else found.push({ mean, sd, start: slot - 0.5, end: slot + 0.5 });
  });
  return found.filter((stretch) => stretch.sd);
}

function limitShapes({ mean, sd, start, end }) {
  const across = (low, high) => ({ x0: start, x1: end, y0: mean + low * sd, y1: mean + high * sd, layer: "below" });
  const band = (sds) => ({ type: "rect", ...across(-sds, sds), fillcolor: colour("good"), opacity: 0.09, line: { width: 0 } });
  const line = (sds, name, dash) => ({ type: "line", ...across(sds, sds), line: { color: colour(name), width: 1, dash } });
  return [band(2), band(1), line(0, "good"), line(3, "bad", "dot"), line(-3, "bad", "dot")];
}

// A recovery's limits are the method's tolerance, which may change from one QC to the next.
function toleranceShapes(points) {
  return points.flatMap(({ tolerance }, slot) => {
    if (!tolerance || tolerance === points[slot - 1]?.tolerance) return [];
    const next = points.findIndex((point, later) => later > slot && point.tolerance !== tolerance);
    return limitShapes({ mean: 100, sd: tolerance / 3, start: slot - 0.5, end: next < 0 ? points.length + 0.5 : next - 0.5 })
      .filter((shape) => shape.type === "line");
  });
}

const isBad = (point) => point.rule || point.failed;

function describe(point) {
  const departure = point.sd ? ` (${((point.value - point.mean) / point.sd).toFixed(1)} SD)` : "";
  const rule = point.rule ? `<br>Rule ${point.rule}: ${data.rules[point.rule]}` : "";
  const name = asText(shortened(point.name, 40));
  return `${name}<br>${point.day} ${point.time}<br>${point.value?.toPrecision(4) ?? "no amount"}${departure}${rule}`;
}

function drawChart(element, chart) {
  const { points, events } = chart;
  const slots = points.map((_, slot) => slot);
  const tickEvery = Math.ceil(points.length / 4);
  const ticks = slots.filter((slot) => (points.length - 1 - slot) % tickEvery === Math.min(1, tickEvery - 1));
  const oneDay = points[0].day === points.at(-1).day;
  const trace = {
    x: slots,
    y: points.map((point) => point.value),
    mode: "lines+markers",
    line: { color: colour("dim"), width: 1 },
    marker: {
      color: points.map((point) => colour(isBad(point) ? "bad" : "line")),
      symbol: points.map((point) => (isBad(point) ? "x" : "circle")),
      size: points.map((point) => (isBad(point) ? 0.7 : 0.28) * rem),
      opacity: 1,
      line: { width: 0 },
    },
    cliponaxis: false,
    hovertext: points.map(describe),
    hoverinfo: "text",
  };
  const marks = events.map(({ before }) => ({
    type: "line", x0: before - 0.5, x1: before - 0.5, yref: "paper", y0: 0, y1: 1,
    line: { color: colour("warn"), width: 1.5, dash: "dash" },
  }));
  // Work that was done close together shares the top edge: the latest is named, the rest on hover.
  const labels = events.map(({ before, work, when }, index) => {
    const crowded = (events[index + 1]?.before ?? Infinity) - before < points.length / 2;
    return {
      x: before - 0.5, yref: "paper", y: 1, yanchor: "bottom", showarrow: false, borderpad: 0,
      xanchor: crowded ? "center" : before > points.length / 2 ? "right" : "left",
      text: crowded ? "▾" : asText(shortened(work, 22)),
      hovertext: `${when}<br>${asText(shortened(work, 80))}`,
      font: { color: colour("warn"), size: 0.7 * rem },
    };
  });
  plot(element, [trace], {
    margin: { l: rem, r: 0.4 * rem, t: 1.1 * rem, b: 1.3 * rem },
    xaxis: {
      range: [-0.5, points.length + 0.5], fixedrange: true, showgrid: false, zeroline: false, tickangle: 0,
      tickvals: ticks, ticktext: ticks.map((slot) => points[slot][oneDay ? "time" : "day"]),
      tickfont: { size: 0.7 * rem },
    },
    yaxis: { fixedrange: true, automargin: true, showgrid: false, zeroline: false, nticks: 5, tickfont: { size: 0.7 * rem } },
    shapes: [...stretches(chart).flatMap(limitShapes), ...toleranceShapes(points), ...marks],
    annotations: labels,
  }).then(() => walkable(element, chart.title, 0, (slot) => location.assign(points[slot].address)));
}

document.querySelectorAll(".chart").forEach((element, index) => drawChart(element, data.charts[index]));
