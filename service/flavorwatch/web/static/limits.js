// Moving a peak's limits, by dragging, by the arrow keys or by picking another peak.
// It only fills in the form: the server integrates, and says what would change.
"use strict";

function offerLimits(form, element, chart, draw) {
  const [{ x, y }] = chart.traces;
  const inputs = [form.elements.from_s, form.elements.to_s];
  const nearest = (seconds) => x.reduce((best, time, i) => (Math.abs(time - seconds) < Math.abs(x[best] - seconds) ? i : best), 0);
  const typed = () => inputs.map((input) => parseFloat(input.value));
  const isTyped = () => typed()[0] < typed()[1];
  const due = chart.due ?? (chart.span[0] + chart.span[1]) / 2;
  const recorded = chart.limits ?? [due - 3, due + 3];
  let scans = (isTyped() ? typed() : recorded).map(nearest);

  const plotWidth = () => element.clientWidth - TRACE_MARGIN.l - TRACE_MARGIN.r;
  const handles = ["Start", "End"].map((name) =>
    Object.assign(document.createElement("div"), {
      className: "handle", tabIndex: 0, role: "slider", ariaLabel: `${name} of the peak, in seconds`, ariaValueMin: x[0], ariaValueMax: x.at(-1),
    }));
  const placeHandles = () => handles.forEach((handle, side) => {
    const [start, end] = element.layout.xaxis.range;
    const seconds = x[scans[side]];
    handle.style.left = `${TRACE_MARGIN.l + plotWidth() * Math.max(0, Math.min((seconds - start) / (end - start), 1))}px`;
    handle.ariaValueNow = seconds;
  });
  const preview = (keepAxes) => draw({ proposal: { limits: scans.map((i) => x[i]), baseline: scans.map((i) => (chart.floor ?? y)[i]) } }, keepAxes);
  const propose = (wanted, keepAxes) => {
    scans = wanted;
    inputs.forEach((input, side) => (input.value = x[scans[side]]));
    inputs[0].dispatchEvent(new Event("input", { bubbles: true }));
    const [start, end] = element.layout.xaxis.range;
    preview(keepAxes && start <= x[scans[0]] && x[scans[1]] <= end);
  };
  const move = (side, scan) => {
    const [least, most] = side ? [scans[0] + 2, x.length - 1] : [0, scans[1] - 2];
    propose(scans.with(side, Math.max(0, Math.min(Math.max(least, Math.min(scan, most)), x.length - 1))), true);
  };

  handles.forEach((handle, side) => {
    handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => {
      if (!handle.hasPointerCapture(event.pointerId)) return;
      const [start, end] = element.layout.xaxis.range;
      const share = (event.clientX - element.getBoundingClientRect().left - TRACE_MARGIN.l) / plotWidth();
      move(side, nearest(start + (end - start) * Math.max(0, Math.min(share, 1))));
    };
    handle.onkeydown = (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) move(side, scans[side] + step * (event.shiftKey ? 5 : 1));
      else if (event.key === "Enter") form.querySelector("button")?.click();
      else return;
      event.preventDefault();
    };
    inputs[side].addEventListener("change", () => {
      if (!isTyped()) return;
      scans = typed().map(nearest);
      preview(false);
    });
  });

  const pick = ([, ...limits]) => propose(limits.map(nearest), false);
  const picks = Object.assign(document.createElement("p"), { className: "picks note" });
  picks.append(`Drag a limit, or move it with the arrow keys.${chart.peaks.length ? " Or pick a peak:" : ""}`);
  const tallest = chart.peaks.toSorted((one, other) => y[nearest(other[0])] - y[nearest(one[0])]).slice(0, 8);
  for (const peak of chart.peaks.filter((each) => tallest.includes(each))) {
    picks.append(Object.assign(document.createElement("button"), { type: "button", textContent: `${peak[0].toFixed(1)} s`, onclick: () => pick(peak) }));
  }
  element.on("plotly_click", ({ points: [point] }) => {
    const peak = chart.peaks.find(([, start, end]) => start <= point.x && point.x <= end);
    if (peak) pick(peak);
  });
  element.on("plotly_afterplot", placeHandles);
  element.after(...handles);
  element.parentElement.after(picks);
  placeHandles();
  if (isTyped() && scans.join() !== recorded.map(nearest).join()) preview(false);
}
