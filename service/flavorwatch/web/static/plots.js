// What every chart shares: its look, its size in print, and the keyboard.
"use strict";

const data = JSON.parse(document.getElementById("data")?.textContent ?? "null");
const rootStyle = getComputedStyle(document.documentElement);
const rem = parseFloat(rootStyle.fontSize);
const colour = (name) => rootStyle.getPropertyValue(`--${name}`).trim();
const ionColour = (index) => colour(`ion-${index % 6}`);
const memory = typeof kept === "undefined" ? {} : kept;

// Plotly reads tags and entities in its labels.
const asText = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// The end of a name is often all that tells it from the next.
const shortened = (text, most) => (text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text);

const figure = (value) =>
  Math.abs(value) >= 1000 ? Math.round(value).toLocaleString("en-GB").replaceAll(",", "\u202f") : `${+value.toPrecision(4)}`;

const titledAxis = (text, more) => ({
  title: { text, standoff: 6 }, gridcolor: colour("ground"), linecolor: colour("rule"), zeroline: false,
  ticks: "outside", tickcolor: colour("rule"), exponentformat: "SI", ...more,
});

async function plot(element, traces, layout, config = {}) {
  const theme = {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: getComputedStyle(document.body).fontFamily, color: colour("dim"), size: 0.8 * rem },
    hoverlabel: { bgcolor: colour("panel"), bordercolor: colour("dim"), font: { color: colour("ink") }, align: "left" },
    showlegend: false,
    // A finger must be able to scroll the page.
    ...(matchMedia("(pointer: coarse)").matches && { dragmode: false }),
  };
  const quiet = { displayModeBar: false, responsive: true, showTips: false, typesetMath: false };
  const isNew = !element.data;
  await Plotly.react(element, traces, { ...theme, ...layout }, { ...quiet, ...config });
  // With a view box, print can shrink a chart to the paper.
  const frame = () => element.querySelectorAll(".main-svg").forEach((svg) => {
    const [width, height] = ["width", "height"].map((side) => svg.getAttribute(side));
    svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
    element.style.setProperty("--shape", width / height);
  });
  frame();
  if (isNew) element.on("plotly_afterplot", frame);
}

// Lets the arrow keys walk along one trace's points, and Enter or a click open one.
function walkable(element, name, curveNumber, open) {
  const voice = Object.assign(document.createElement("p"), { className: "spoken", role: "status" });
  Object.assign(element, { tabIndex: 0, role: "application", ariaLabel: `${name}. The arrow keys go from point to point, and Enter opens one.` });
  element.after(voice);
  const texts = () => element.data[curveNumber].hovertext;
  let pointNumber = texts().length - 1;
  const goTo = (point) => {
    if (!texts().length) return;
    pointNumber = Math.max(0, Math.min(point, texts().length - 1));
    Plotly.Fx.hover(element, [{ curveNumber, pointNumber }]);
    voice.textContent = new DOMParser().parseFromString(texts()[pointNumber].replaceAll("<br>", ", "), "text/html").body.textContent;
  };
  element.onfocus = () => element.matches(":focus-visible") && goTo(pointNumber);
  element.onblur = () => Plotly.Fx.unhover(element);
  element.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (step) goTo(pointNumber + step);
    else if (event.key === "Enter" && texts().length) open(pointNumber, true);
    else return;
    event.preventDefault();
  };
  element.on("plotly_click", ({ points: [point] }) => point.curveNumber === curveNumber && open(point.pointNumber));
}
