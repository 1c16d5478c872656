// A compound's evidence: its ion traces, its spectrum and its place on the calibration curve.
"use strict";

const TRACE_MARGIN = { l: 3.8 * rem, r: 0.6 * rem, t: 2.6 * rem, b: 2.7 * rem };
const tinted = (name, alpha) => colour(name) + alpha;
const highestIn = ({ x, y }, [start, end]) => y.reduce((top, count, i) => (start <= x[i] && x[i] <= end ? Math.max(top, count) : top), 0);

function levelsIn(trace, span) {
  const floor = Math.min(highestIn(trace, span), ...trace.y.filter((_, i) => span[0] <= trace.x[i] && trace.x[i] <= span[1]));
  return { floor, rise: highestIn(trace, span) - floor || NaN };
}

// Returns the outline of what lies between a trace and a straight baseline.
function outline({ x, y }, [start, end], [left, right]) {
  const within = (_, i) => start - 0.01 <= x[i] && x[i] <= end + 0.01;
  return { x: [start, ...x.filter(within), end, start], y: [left, ...y.filter(within), right, left] };
}

function peakTraces(chart, { matched, proposal }) {
  const [quantifier] = chart.traces;
  const body = proposal?.limits ?? chart.limits ?? chart.span;
  const quiet = { mode: "lines", hoverinfo: "skip", showlegend: false };
  const shaded = (shape, fillcolor) => ({ ...quiet, ...shape, fill: "toself", fillcolor, line: { width: 0 } });
  const ions = chart.traces.map((trace, index) => {
    const [own, wanted] = [trace, matched ? quantifier : trace].map((each) => levelsIn(each, body));
    const factor = wanted.rise / own.rise || 1;
    const name = trace.mz ? `m/z ${trace.mz}` : "Total ion trace";
    return {
      name: factor === 1 ? name : `${name} ×${factor.toPrecision(2)}`, legendrank: index,
      x: trace.x, y: trace.y.map((count) => wanted.floor + factor * (count - own.floor)), mode: "lines",
      line: { color: ionColour(index), width: index ? 1.2 : 2 },
      hoverinfo: "text", hovertext: trace.y.map((count, i) => `${name} at ${trace.x[i]} s<br>signal ${figure(count)}, with its baseline`),
    };
  });
  const parts = chart.parts.map(({ y, own }, index) => ({
    ...quiet, x: quantifier.x, y, name: own ? "Its fitted part" : "Neighbour", showlegend: index < 2,
    line: { color: colour(own ? "ink" : "dim"), width: 1.2, dash: own ? "dash" : "dot" },
  }));
  const areas = [], marks = [];
  if (chart.limits) {
    const own = { x: quantifier.x, y: (chart.parts.find((part) => part.own) ?? quantifier).y };
    const fill = proposal ? tinted("dim", "18") : chart.counted ? tinted("line", "30") : tinted("warn", "28");
    areas.push(shaded(outline(own, chart.limits, chart.baseline), fill));
    marks.push({ ...quiet, name: "Baseline", showlegend: true, x: chart.limits, y: chart.baseline, line: { color: colour("baseline"), width: 2 } });
  }
  if (proposal) areas.push(shaded(outline(quantifier, proposal.limits, proposal.baseline), tinted("good", "40")));
  if (chart.counted && chart.apex) {
    const [[start, end], [left, right]] = [chart.limits, chart.baseline];
    const floor = left + ((right - left) * (chart.apex - start)) / (end - start);
    marks.push({
      x: [chart.apex], y: [floor + chart.height], cliponaxis: false, mode: "markers", showlegend: false,
      marker: { color: colour("ink"), size: 7 }, hoverinfo: "text",
      hovertext: [`Apex at ${chart.apex} s<br>height ${figure(chart.height)}<br>area ${figure(chart.area)}`],
    });
  }
  return [...areas, ...ions.reverse(), ...parts, ...marks];
}

function peakLayout(chart, { wide, matched, proposal }) {
  const [quantifier] = chart.traces;
  const whole = [quantifier.x[0], quantifier.x.at(-1)];
  const [start, end] = proposal?.limits ?? chart.span;
  const range = wide ? whole : [Math.max(whole[0], Math.min(chart.span[0], start)), Math.min(whole[1], Math.max(chart.span[1], end))];
  const tallest = (span) => 1.12 * Math.max(1, ...(matched ? [quantifier] : chart.traces).map((trace) => highestIn(trace, span)));
  const top = wide ? tallest(whole) : proposal ? Math.max(chart.top, tallest(proposal.limits)) : matched ? tallest(chart.limits ?? range) : chart.top;
  const upright = (x0, x1, more) => ({ type: x0 === x1 ? "line" : "rect", x0, x1, yref: "paper", y0: 0, y1: 1, layer: "below", ...more });
  const shapes = (chart.limits ?? []).map((x) => upright(x, x, { line: { color: colour("baseline"), width: 1 } }));
  const annotations = [];
  if (chart.due) {
    shapes.push(upright(chart.due, chart.due, { line: { color: colour("dim"), width: 1, dash: "dot" } }));
    annotations.push({ x: chart.due, yref: "paper", y: 1, xanchor: "left", text: chart.limits ? "expected" : "sought here", showarrow: false });
    if (chart.window) shapes.push(upright(chart.due - chart.window, chart.due + chart.window, { fillcolor: tinted("dim", "10"), line: { width: 0 } }));
  }
  return {
    margin: { ...TRACE_MARGIN }, shapes, annotations, showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal", itemdoubleclick: false },
    xaxis: titledAxis("Retention time (s)", { range, showgrid: false }),
    yaxis: titledAxis("Counts", { range: [-0.02 * top, top] }),
  };
}

async function drawPeak(section, chart) {
  const element = section.querySelector(".traces");
  const view = { wide: false, matched: false, proposal: null };
  for (const trace of chart.traces) trace.x ??= chart.traces[0].x;
  // While the limits are moved, the axes stay as the person left them.
  const draw = (change, keepAxes) => {
    const layout = peakLayout(chart, Object.assign(view, change));
    if (keepAxes) for (const axis of ["xaxis", "yaxis"]) layout[axis].range = [...element.layout[axis].range];
    return plot(element, peakTraces(chart, view), layout, { doubleClick: false });
  };
  await draw({});
  element.on("plotly_doubleclick", () => draw({}));
  for (const button of section.querySelectorAll("[data-do]")) {
    const option = { match: "matched", widen: "wide" }[button.dataset.do];
    button.onclick = () => draw({ [option]: (button.ariaPressed = !view[option]) });
  }
  const form = document.getElementById("integrate");
  if (form?.elements.from_s) offerLimits(form, element, chart, draw);
}

async function drawCurve(element, { coefficients: [c0, c1, c2], points, own: [amount, response], unit, ...curve }) {
  const units = unit ? ` ${asText(unit)}` : "";
  const end = 1.08 * Math.max(amount ?? 0, ...points.map((point) => point[2]));
  const along = Array.from({ length: 41 }, (_, i) => (end * i) / 40);
  const line = { x: along, y: along.map((x) => c0 + c1 * x + c2 * x * x), mode: "lines", line: { color: colour("dim"), width: 1.2 }, hoverinfo: "skip", showlegend: false };
  const calibrants = {
    name: "Calibrants", x: points.map((point) => point[2]), y: points.map((point) => point[3]), mode: "markers",
    marker: { color: colour("ink"), size: 7 }, hoverinfo: "text",
    hovertext: points.map(([name, , known, , back]) =>
      `${asText(shortened(name, 40))}<br>known ${figure(known)}${units}<br>reads back ${figure(back)} (${((100 * back) / known).toFixed(1)}%)`),
  };
  const guide = { mode: "lines", line: { color: colour("line"), width: 1, dash: "dot" }, hoverinfo: "skip" };
  const place = amount !== null ? [
    { ...guide, x: [0, amount, amount], y: [response, response, 0], showlegend: false },
    { name: `This vial: ${figure(amount)}${units}`, x: [amount], y: [response], mode: "markers", hoverinfo: "skip", marker: { color: colour("line"), size: 12, symbol: "diamond" } },
  ] : response !== null ? [{ ...guide, name: "This vial's response, which gave no amount", x: [0, end], y: [response, response] }] : [];
  await plot(element, [line, calibrants, ...place], {
    margin: { l: 3.8 * rem, r: 0.5 * rem, t: 1.3 * rem, b: 2.6 * rem },
    showlegend: true, legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: titledAxis(`Amount in the vial${unit ? ` (${asText(unit)})` : ""}`, { range: [0, end] }),
    yaxis: titledAxis(`${curve.response === "area" ? "Area" : "Height"}${curve.relative ? " over the standard's" : ""}`, { rangemode: "tozero", exponentformat: curve.relative ? "none" : "SI" }),
  });
  walkable(element, "Calibration curve", 1, (index) => points[index][1] && location.assign(points[index][1]));
}

// A run's page on disk holds several, and shows the one that its address names.
function drawExhibits() {
  const undrawn = [...document.querySelectorAll(".exhibit:not(.drawn)")].filter((each) => each.offsetParent);
  return Promise.all(undrawn.flatMap((section) => {
    const chart = JSON.parse(section.querySelector("script").textContent);
    section.classList.add("drawn");
    return [
      chart.traces.length && drawPeak(section, chart),
      chart.spectrum && drawSpectrum(section.querySelector(".mirror"), chart.spectrum, chart.reference, chart.traces.map((trace) => trace.mz)),
      chart.curve && drawCurve(section.querySelector(".curve"), chart.curve),
    ];
  }));
}

addEventListener("hashchange", drawExhibits);
const exhibited = new Promise((done) => addEventListener("load", () => done(drawExhibits())));
