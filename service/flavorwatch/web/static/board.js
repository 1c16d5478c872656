// The board's clock, the daemon's state, and as many cases as the wall has room for.
"use strict";

const byId = (id) => document.getElementById(id);

function showClock() {
  const timeZone = data.zone ?? undefined;
  byId("clock").textContent = new Date().toLocaleString("en-GB", { timeZone, timeStyle: "short" });
  if (!byId("today")) return;
  const [start, end] = data.daySpanS.map((seconds) => 1000 * seconds);
  byId("not-today").hidden = start <= Date.now() && Date.now() < end;
  byId("today").hidden = !byId("not-today").hidden;
}

// Returns a tone and a few words.
function daemonState(beat) {
  const [, , silence] = doubt();
  if (!beat) return ["plain", "No daemon"];
  if (silence) return ["bad", silence];
  if ("folder" in beat.problems) return ["bad", "Folder lost"];
  const doing = beat.queued ? `Working, ${beat.queued} queued` : "Watching";
  const unfinished = Object.keys(beat.waiting).length;
  return [Object.keys(beat.problems).length ? "warn" : "good", doing + (unfinished ? `, ${unfinished} unfinished` : "")];
}

function showDaemon() {
  if (!live.latest) return;
  const beat = live.latest.heartbeat;
  const [tone, words] = daemonState(beat);
  const title = Object.entries(beat?.waiting ?? {}).map(([path, why]) => `${path}: ${why}`).join("\n");
  Object.assign(byId("daemon"), { className: `chip ${tone}`, textContent: words, title, hidden: false });
  const notice = (textContent) => Object.assign(document.createElement("p"), { className: "alert warn", textContent });
  byId("problems").replaceChildren(...Object.values(beat?.problems ?? {}).map(notice));
}

// Nobody scrolls a wall, so what does not fit is counted.
function fitCases() {
  const [list, more] = [byId("cases"), byId("more")];
  const cases = [...list.querySelectorAll("article")];
  const isOut = (each) => each.getBoundingClientRect().bottom > list.getBoundingClientRect().bottom + 1;
  // Reasons are cut to a line before any lot is left out.
  list.className = "";
  list.className = cases.some(isOut) ? "tight" : "";
  for (const each of cases) each.classList.toggle("unseen", isOut(each));
  const left = more.dataset.count - list.querySelectorAll("article:not(.unseen)").length;
  Object.assign(more, { textContent: `${left} more`, hidden: !left });
}

showClock();
setInterval(showClock, 5000);
document.addEventListener("told", showDaemon);
new ResizeObserver(() => requestAnimationFrame(fitCases)).observe(byId("cases"));
fitCases();
