// Each unexpected component: its ions over those of the good lots, and its pure spectrum.
"use strict";

function drawIonsOverGoodLots(element, { traces, references, apex }) {
  const [first] = traces;
  const lots = references.map(({ x, y }, index) => ({
    name: `${first.mz} in good lots`, x, y, mode: "lines", line: { color: `${colour("dim")}90`, width: 1 },
    hoverinfo: "skip", showlegend: !index, legendgroup: "good", legendrank: 9,
  }));
  const ions = traces.map(({ mz, x = first.x, y }, index) => ({
    name: `m/z ${mz}`, x, y, mode: "lines", line: { color: ionColour(index), width: index ? 1.2 : 2 }, legendrank: index,
    hovertemplate: `m/z ${mz} at %{x:.1f} s<extra></extra>`,
  }));
  return plot(element, [...lots, ...ions.reverse()], {
    margin: { l: 3.8 * rem, r: 0.5 * rem, t: 1.3 * rem, b: 2.6 * rem },
    showlegend: true, legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    shapes: [{ type: "line", x0: apex, x1: apex, yref: "paper", y0: 0, y1: 1, line: { color: colour("dim"), width: 1, dash: "dot" } }],
    xaxis: titledAxis("Retention time (s)", { range: [first.x[0], first.x.at(-1)], showgrid: false }),
    yaxis: titledAxis("Counts", { rangemode: "tozero" }),
  });
}

for (const section of document.querySelectorAll(".component")) {
  const chart = JSON.parse(section.querySelector("script").textContent);
  if (chart.traces.length) drawIonsOverGoodLots(section.querySelector(".ions"), chart);
  drawSpectrum(section.querySelector(".mirror"), chart.spectrum, chart.library, chart.traces.map((trace) => trace.mz));
}
