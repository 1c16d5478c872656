// The search of the pages on disk. Each month's runs are a script, loaded only as far as needed.
"use strict";

const AT_ONCE = 100;
const months = JSON.parse(document.getElementById("data").textContent);
const asked = new URLSearchParams(location.search).get("q")?.trim() ?? "";
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const words = folded(asked).split(/\s+/);
const [results, further, outcome] = ["results", "further", "outcome"].map((id) => document.getElementById(id));
const found = [];
const unread = [];

// The fields are those of `_entry` in queue.py.
function indexed(entries) {
  for (const entry of entries) {
    const [when, sample, file, role, , values, , state] = entry;
    const text = folded([when, sample, file, role, state, ...Object.values(values)].join("\n"));
    if (words.every((word) => text.includes(word))) found.push(entry);
  }
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function rowOf([when, sample, file, role, href, values, simulated, state, tone, certificate]) {
  const sheet = Object.entries(values).map(([name, value]) => ` · ${name} ${value}`).join("");
  const chip = state ? make("a", { href: certificate }, make("span", { className: `chip ${tone}` }, state)) : role.replace("qc", "QC");
  return make("tr", {},
    make("td", {}, make("a", { href }, sample || file), " ", make("span", { className: "simulated" }, simulated ? "simulated" : "")),
    make("td", { className: "when" }, when),
    make("td", {}, file, make("small", {}, sheet)),
    make("td", {}, chip));
}

function load(month) {
  return new Promise((onload) => {
    const onerror = () => onload(unread.push(month));
    document.head.append(make("script", { src: month, onload, onerror }));
  });
}

async function showMore() {
  const wanted = results.rows.length + AT_ONCE;
  outcome.textContent = "Searching…";
  while (months.length && found.length <= wanted) await load(months.shift());
  results.append(...found.slice(results.rows.length, wanted).map(rowOf));
  further.hidden = found.length <= wanted;
  results.closest("section").hidden = !found.length;
  const count = further.hidden ? `${found.length || "No"} run${found.length === 1 ? "" : "s"}` : `The newest ${wanted} runs`;
  outcome.textContent = `${count} with “${asked}”.${unread.length ? " Some months could not be read, so there may be more." : ""}`;
}

document.getElementById("q").value = asked;
further.onclick = showMore;
outcome.textContent = "Type any part of a lot, a file name, a sheet's value, a date or a state.";
const drawn = asked ? showMore() : document.getElementById("q").focus();
