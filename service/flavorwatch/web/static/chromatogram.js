// A run's chromatogram. Zooming rescales the height, and names as many peaks as there is room for.
"use strict";

const element = document.getElementById("chromatogram");
const LABEL_WIDTH_PX = 14;
const PEAK_WINDOW_MIN = 0.4;
// The share of the height that the trace takes; the rest is for the tallest peak's name.
const FILL = 0.72;

// The reverse of trace.py.
async function unpack() {
  const deflated = Uint8Array.from(atob(data.bytes), (character) => character.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 4;
  const step = (i) => [0, 1, 2, 3].reduce((sum, byte) => sum | (planes[byte * count + i] << (8 * byte)), 0);
  const row = (number, restore) => {
    let sum = 0;
    return Array.from({ length: count / 3 }, (_, i) => restore((sum += step((number * count) / 3 + i))));
  };
  const level = (steps) => Math.sinh(steps / data.stepsAnEFold);
  return { minutes: row(0, (steps) => steps / data.stepsASecond / 60), counts: row(1, level), baseline: row(2, level) };
}

// Returns the method's compounds and then the other peaks, each tallest first.
function labelledPeaks({ minutes, counts }) {
  const place = (seconds, name) => {
    const x = seconds / 60;
    const after = minutes.findIndex((minute) => minute >= x);
    const near = after < 0 ? counts.slice(-1) : counts.slice(Math.max(after - 1, 0), after + 1);
    return { x, y: Math.max(...near), name };
  };
  const rows = [...document.querySelectorAll("#compounds [data-s]")];
  const named = rows.map((row) => place(row.dataset.s, row.cells[0].textContent));
  const tallestFirst = (peaks) => peaks.sort((one, other) => other.y - one.y);
  return [...tallestFirst(named), ...tallestFirst(data.peaksS.map((seconds) => place(seconds)))];
}

function labels(peaks, [start, end], [low, high], log) {
  const gap = (LABEL_WIDTH_PX * (end - start)) / (element.clientWidth - 6 * rem);
  const shown = [];
  const level = (y) => (log ? Math.log10(y) : y);
  const visible = ({ x, y, name }) => start <= x && x <= end && level(y) > low + (name ? 0 : (high - low) / 100);
  for (const peak of peaks.filter(visible)) {
    const room = peak.name ? gap : 2 * gap;
    if (shown.every(({ x }) => Math.abs(x - peak.x) >= room)) shown.push(peak);
  }
  return shown.map(({ x, y, name }) => ({
    x, y: level(y), yanchor: "bottom", yshift: 4, textangle: -90, showarrow: false,
    text: name ? asText(shortened(name, 24)) : x.toFixed(2),
    font: name ? { color: colour("ink"), size: 12 } : { size: 10 },
  }));
}

function heightRange({ minutes, counts, baseline }, [start, end], log) {
  const inView = (_, i) => start <= minutes[i] && minutes[i] <= end;
  const top = counts.filter(inView).reduce((a, b) => Math.max(a, b), 10);
  if (!log) return [0, top / FILL];
  // Empty scans would drag the floor down, so it follows the baseline.
  const floor = Math.log10(baseline.filter(inView).reduce((a, b) => Math.min(a, Math.max(b, 1)), top)) - 0.25;
  return [floor, floor + (Math.log10(top) - floor) / FILL];
}

async function draw() {
  const trace = await unpack();
  const { minutes, counts, baseline } = trace;
  const peaks = labelledPeaks(trace);
  const named = peaks.filter((peak) => peak.name);
  const whole = [minutes[0], minutes.at(-1)];
  const view = { times: whole, log: false };
  const hovertemplate = "%{x:.3f} min<br>%{y:.3s} counts<extra></extra>";
  const axis = (text) => ({ title: { text }, gridcolor: colour("ground"), linecolor: colour("rule"), zeroline: false, ticks: "outside", tickcolor: colour("rule") });
  await plot(element, [
    { name: "Total ion trace", x: minutes, y: counts, mode: "lines", line: { color: colour("line"), width: 1.3 }, hovertemplate },
    { name: "Baseline", x: minutes, y: baseline, mode: "lines", line: { color: "#d9822b", width: 1.3 }, hoverinfo: "skip" },
    {
      name: "Compounds", x: named.map((peak) => peak.x), y: named.map((peak) => peak.y), mode: "markers",
      marker: { color: colour("ink"), size: 5 }, hoverinfo: "text",
      hovertext: named.map((peak) => `${asText(peak.name)}<br>${peak.x.toFixed(3)} min`),
    },
  ], {
    margin: { l: 4.4 * rem, r: rem, t: 0.5 * rem, b: 3 * rem },
    xaxis: axis("Retention time (min)"),
    yaxis: { ...axis("Counts"), exponentformat: "SI", minorloglabels: "complete" },
    showlegend: true,
    legend: { orientation: "h", x: 1, xanchor: "right", y: -0.08, yanchor: "top" },
  }, { doubleClick: false });

  const show = (change) => {
    const { times, log } = Object.assign(view, change);
    const heights = change.heights ?? heightRange(trace, times, log);
    document.getElementById("log").ariaPressed = log;
    document.getElementById("linear").ariaPressed = !log;
    return Plotly.relayout(element, {
      "xaxis.range": [...times],
      "yaxis.type": log ? "log" : "linear",
      "yaxis.range": heights,
      annotations: labels(peaks, times, heights, log),
    });
  };
  element.on("plotly_relayout", (change) => {
    // Our own changes come back here too, and are told by their annotations.
    if (change.annotations) return;
    const { xaxis, yaxis } = element.layout;
    const keepHeights = "yaxis.range[0]" in change || "yaxis.range[1]" in change;
    show({ times: [...xaxis.range], heights: keepHeights ? [...yaxis.range] : null });
  });
  element.on("plotly_doubleclick", () => show({ times: whole }));
  document.getElementById("whole").onclick = () => show({ times: whole });
  document.getElementById("log").onclick = () => show({ log: true });
  document.getElementById("linear").onclick = () => show({ log: false });
  for (const row of document.querySelectorAll("[data-s]")) {
    row.onclick = () => {
      const apex = row.dataset.s / 60;
      show({ times: [apex - PEAK_WINDOW_MIN, apex + PEAK_WINDOW_MIN] });
      element.scrollIntoView({ behavior: "smooth", block: "center" });
    };
  }
  await show({});
}

const drawn = draw();
