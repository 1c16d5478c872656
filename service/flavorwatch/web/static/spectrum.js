// A mass spectrum, with any reference mirrored beneath it.
"use strict";

// Returns the strongest ions that have room for a label.
function namedIons({ mz, percent }, room) {
  const named = [];
  for (const i of [...mz.keys()].sort((one, other) => percent[other] - percent[one])) {
    if (percent[i] >= 4 && named.length < 10 && named.every((j) => Math.abs(mz[j] - mz[i]) > room)) named.push(i);
  }
  return named;
}

// `ions` are drawn in the colours of their traces.
function drawSpectrum(element, spectrum, reference, ions = []) {
  const sides = [[spectrum, 1, "ink"], [reference, -1, "dim"]].filter(([each]) => each);
  const seen = sides.flatMap(([{ mz, percent }]) => mz.filter((_, i) => percent[i] >= 0.5));
  const range = seen.length ? [Math.min(...seen) - 5, Math.max(...seen) + 5] : [30, 300];
  const perPixel = (range[1] - range[0]) / (element.clientWidth - 4 * rem);
  const own = (mass) => ions.findIndex((ion) => Math.floor(ion + 0.35) === mass);
  const bars = sides.map(([{ mz, percent }, sign, shade]) => ({
    type: "bar", x: mz, y: percent.map((each) => sign * each), width: Math.max(0.35, 1.6 * perPixel),
    marker: { color: mz.map((mass) => (own(mass) < 0 ? colour(shade) : ionColour(own(mass)))), line: { width: 0 } },
    hoverinfo: "text", hovertext: mz.map((mass, i) => `${sign < 0 ? "Reference " : ""}m/z ${mass}: ${percent[i]}%`),
  }));
  const annotations = sides.flatMap(([each, sign]) => namedIons(each, 22 * perPixel).map((i) => ({
    x: each.mz[i], y: sign * each.percent[i], text: `${each.mz[i]}`, showarrow: false, borderpad: 0,
    yanchor: sign > 0 ? "bottom" : "top", font: { size: 0.72 * rem },
  })));
  const top = spectrum.top ? `100% is ${figure(spectrum.top)} counts` : "The scan is empty";
  annotations.push({ text: top, xref: "paper", yref: "paper", x: 1, y: 1, yanchor: "bottom", showarrow: false });
  return plot(element, bars, {
    margin: { l: 3.2 * rem, r: 0.5 * rem, t: 1.3 * rem, b: 2.6 * rem },
    barmode: "overlay", hovermode: "x", annotations,
    xaxis: titledAxis("m/z", { range, showgrid: false }),
    yaxis: titledAxis("% of the base peak", {
      range: [reference ? -118 : 0, 118], fixedrange: true, zeroline: true, zerolinecolor: colour("rule"),
      tickvals: [-100, -50, 0, 50, 100], ticktext: ["100", "50", "0", "50", "100"],
    }),
  });
}
