// A run's chromatogram. Zooming rescales the height, and names as many peaks as there is room for.
"use strict";

const element = document.getElementById("chromatogram");
const LABEL_WIDTH_PX = 14;
const OWN_TRACES = 6;
const PEAK_WINDOW_MIN = 0.4;
// The share of the height that the trace takes; the rest is for the tallest peak's name.
const FILL = element.clientWidth < 600 ? 0.6 : 0.72;

// The reverse of trace.py.
async function unpack() {
  const deflated = Uint8Array.from(atob(data.bytes), (character) => character.charCodeAt(0));
  const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const count = planes.length / 4;
  const step = (i) => [0, 1, 2, 3].reduce((sum, byte) => sum | (planes[byte * count + i] << (8 * byte)), 0);
  const row = (number, restore) => {
    let sum = 0;
    return Array.from({ length: count / data.rows }, (_, i) => restore((sum += step((number * count) / data.rows + i))));
  };
  const level = (steps) => Math.sinh(steps / data.stepsAnEFold);
  const [counts, baseline, least = [], most = []] = Array.from({ length: data.rows - 1 }, (_, i) => row(i + 1, level));
  return { minutes: row(0, (steps) => steps / data.stepsASecond / 60), counts, baseline, least, most };
}

function heightAt({ minutes, counts }, x) {
  const after = minutes.findIndex((minute) => minute >= x);
  return Math.max(...(after < 0 ? counts.slice(-1) : counts.slice(Math.max(after - 1, 0), after + 1)));
}

// Returns the named peaks and then the others, each tallest first, with their recorded sizes.
function labelledPeaks(trace) {
  const place = (name, seconds, height, area, mz, byHand) => {
    const x = seconds / 60;
    const sizes = height === undefined ? "" : `<br>${mz ? `on m/z ${mz}: ` : ""}height ${figure(height)}, area ${figure(area)}${byHand ? ", by hand" : ""}`;
    return { x, y: heightAt(trace, x), name, text: `${name ? asText(name) : "Total ion peak"} at ${x.toFixed(3)} min${sizes}` };
  };
  const tallestFirst = (peaks) => peaks.sort((one, other) => other.y - one.y);
  return [...tallestFirst(data.named.map((peak) => place(...peak))), ...tallestFirst(data.peaks.map((peak) => place(null, ...peak)))];
}

// Returns a point for each apex, in order of time. Peaks that share one share its text.
function apexes(peaks, { minutes }) {
  const scan = (minutes.at(-1) - minutes[0]) / minutes.length;
  const points = [];
  for (const peak of peaks.toSorted((one, other) => one.x - other.x)) {
    const last = points.at(-1);
    if (last && peak.x - last.x < 2 * scan) Object.assign(last, { name: last.name ?? peak.name, text: `${last.text}<br>${peak.text}` });
    else points.push({ ...peak });
  }
  return points;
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

function heightRange({ minutes, counts, baseline, most }, [start, end], log) {
  const inView = (_, i) => start <= minutes[i] && minutes[i] <= end;
  const top = [...counts.filter(inView), ...most.filter(inView)].reduce((a, b) => Math.max(a, b), 10);
  if (!log) return [0, top / FILL];
  // Empty scans would drag the floor down, so it follows the baseline.
  const floor = Math.log10(baseline.filter(inView).reduce((a, b) => Math.min(a, Math.max(b, 1)), top)) - 0.25;
  return [floor, floor + (Math.log10(top) - floor) / FILL];
}

// Where the page is served, any ion's trace and any time's spectrum can be asked for.
function offerScans(show) {
  const [answer, spectrum] = ["answer", "spectrum"].map((id) => document.getElementById(id));
  const [ionForm, timeForm] = ["ask-ions", "ask-spectrum"].map((id) => document.getElementById(id));
  const ask = async (query) => {
    const address = new URL(data.scans, location);
    for (const [name, value] of Object.entries(query)) address.searchParams.set(name, value);
    const response = await fetch(address).catch(() => null);
    const found = response?.ok && (await response.json().catch(() => null));
    if (!found) answer.textContent += query.mz ? ` There is no trace of m/z ${query.mz}.` : " The spectrum could not be fetched.";
    return found;
  };
  const drawIons = async (text) => {
    answer.textContent = "";
    memory.ions = ionForm.elements.mz.value = text;
    const traces = await Promise.all(text.split(/[\s,;]+/).filter(Boolean).slice(0, 5).map((mz) => ask({ mz })));
    await Plotly.deleteTraces(element, [...element.data.keys()].slice(OWN_TRACES));
    await Plotly.addTraces(element, traces.filter(Boolean).map(({ mz, x, y }, index) => ({
      name: `m/z ${mz}`, x: x.map((seconds) => seconds / 60), y, yaxis: "y2", mode: "lines",
      line: { color: ionColour(index + 1), width: 1.3 }, hovertemplate: `m/z ${mz} at %{x:.3f} min<extra></extra>`,
    })));
    await show({});
  };
  const drawScan = async (minute) => {
    answer.textContent = "";
    timeForm.elements.min.value = (memory.minute = minute).toFixed(3);
    const found = await ask({ at_s: 60 * minute });
    if (!found) return;
    answer.textContent = `The scan at ${(found.at_s / 60).toFixed(3)} min, with its background. Click an ion for its trace.`;
    spectrum.hidden = false;
    const isNew = !spectrum.data;
    await Promise.all([drawSpectrum(spectrum, found), show({ minute: found.at_s / 60 })]);
    if (isNew) spectrum.on("plotly_click", ({ points: [{ x }] }) => drawIons(`${x} ${ionForm.elements.mz.value}`.trim()));
  };
  ionForm.onsubmit = (event) => (event.preventDefault(), drawIons(ionForm.elements.mz.value));
  timeForm.onsubmit = (event) => (event.preventDefault(), drawScan(timeForm.elements.min.valueAsNumber));
  element.on("plotly_click", ({ points: [{ x }] }) => drawScan(x));
  if (memory.ions) drawIons(memory.ions);
  if (memory.minute) drawScan(memory.minute);
  return drawScan;
}

async function draw() {
  const trace = await unpack();
  const { minutes, counts, baseline, least, most } = trace;
  const peaks = labelledPeaks(trace);
  const points = apexes(peaks, trace);
  const whole = [minutes[0], minutes.at(-1)];
  const view = (memory.view ??= { times: whole, log: false });
  // The trace holds its baseline too, so its counts are never given as a peak's height.
  const hovertemplate = "%{x:.3f} min<extra></extra>";
  const band = { x: minutes, mode: "lines", line: { color: `${colour("dim")}70`, width: 0.6 }, hoverinfo: "skip", legendgroup: "good", zorder: -1 };
  await plot(element, [
    { name: "Total ion trace", x: minutes, y: counts, mode: "lines", line: { color: colour("line"), width: 1.3 }, hovertemplate },
    { name: "Baseline", x: minutes, y: baseline, mode: "lines", line: { color: colour("baseline"), width: 1.3 }, hoverinfo: "skip" },
    {
      x: points.map((peak) => peak.x), y: points.map((peak) => peak.y), mode: "markers", showlegend: false,
      marker: { color: colour("ink"), size: 12, opacity: 0 }, hoverinfo: "text", hovertext: points.map((peak) => peak.text),
    },
    { ...band, y: least, showlegend: false },
    { ...band, y: most, name: "Good lots", fill: "tonexty", fillcolor: `${colour("dim")}50` },
    {
      name: "Unexpected", x: data.unexpected.map((seconds) => seconds / 60), y: data.unexpected.map((seconds) => heightAt(trace, seconds / 60)),
      mode: "markers", marker: { color: colour("bad"), size: 10, symbol: "triangle-down" }, hoverinfo: "skip",
    },
  ], {
    margin: { l: 3.8 * rem, r: 0.6 * rem, t: 0.5 * rem, b: 2.7 * rem },
    xaxis: titledAxis("Retention time (min)"),
    yaxis: titledAxis("Counts", { minorloglabels: "complete" }),
    yaxis2: titledAxis("Ion counts", { domain: [0, 0.36], anchor: "x" }),
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
  }, { doubleClick: false });

  const show = (change) => {
    const { times, log, minute } = Object.assign(view, change);
    const heights = change.heights ?? heightRange(trace, times, log);
    const ions = element.data.slice(OWN_TRACES);
    const ionTop = Math.max(1, ...ions.map(({ x, y }) => y.reduce((top, count, i) => (times[0] <= x[i] && x[i] <= times[1] ? Math.max(top, count) : top), 0)));
    document.getElementById("log").ariaPressed = log;
    return Plotly.relayout(element, {
      "xaxis.range": [...times],
      "xaxis.anchor": ions.length ? "y2" : "y",
      "yaxis.type": log ? "log" : "linear",
      "yaxis.range": heights,
      "yaxis.domain": [ions.length ? 0.4 : 0, 1],
      "yaxis2.range": [0, 1.05 * ionTop],
      shapes: minute ? [{ type: "line", x0: minute, x1: minute, yref: "paper", y0: 0, y1: 1, line: { color: colour("dim"), width: 1, dash: "dot" } }] : [],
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
  const zoomTo = (apex) => show({ times: [apex - PEAK_WINDOW_MIN, apex + PEAK_WINDOW_MIN] });
  const drawScan = data.scans ? offerScans(show) : null;
  walkable(element, "Total ion chromatogram", 2, (index, byKey) => byKey && (zoomTo(points[index].x), drawScan?.(points[index].x)));
  element.on("plotly_doubleclick", () => show({ times: whole }));
  document.getElementById("whole").onclick = () => show({ times: whole });
  document.getElementById("log").onclick = () => show({ log: !view.log });
  for (const button of document.querySelectorAll("[data-s]")) {
    button.onclick = () => {
      zoomTo(button.dataset.s / 60);
      drawScan?.(button.dataset.s / 60);
      element.scrollIntoView({ behavior: "smooth", block: "center" });
    };
  }
  await show({});
}

const drawn = draw();
