// What the scripts of the board and of the run pages share.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const rootStyle = getComputedStyle(document.documentElement);
const rem = parseFloat(rootStyle.fontSize);
const colour = (name) => rootStyle.getPropertyValue(`--${name}`).trim();

// Plotly reads tags and entities in its labels.
const asText = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

function plot(element, traces, layout, config = {}) {
  const theme = {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: getComputedStyle(document.body).fontFamily, color: colour("dim"), size: 0.8 * rem },
    showlegend: false,
  };
  const quiet = { displayModeBar: false, responsive: true, showTips: false, typesetMath: false };
  return Plotly.newPlot(element, traces, { ...theme, ...layout }, { ...quiet, ...config });
}
