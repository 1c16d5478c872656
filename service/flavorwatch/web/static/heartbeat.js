// Keeps an open board true: its clock, the daemon's state, and a reload when there is news.
//
// A page on a share may not fetch, but it may load a script, and pulse.js calls `pulse`. If the
// share is away that load fails and the board turns stale, where a reload would leave an error page.
"use strict";

const POLL_MS = 5000;
// The daemon beats every five seconds, and a share may serve an old file for ten more.
const STALE_MS = 45000;

let latest = null;
let heardMs = null;

function pulse(news) {
  if (latest && news.revision && news.revision !== data.revision) location.reload();
  const [before, beat] = [latest?.heartbeat?.beat_s, news.heartbeat?.beat_s];
  // Once a beat is seen to change, its age no longer rests on two computers' clocks agreeing.
  if (beat !== before) heardMs = latest ? Date.now() : 1000 * beat;
  latest = news;
  show();
}

function poll() {
  const script = document.createElement("script");
  script.src = `pulse.js?${Date.now()}`;
  script.onload = script.onerror = () => script.remove();
  document.head.append(script);
  show();
}

const format = (ms, style) =>
  new Date(ms).toLocaleString("en-GB", { timeZone: data.zone ?? undefined, ...style });

// Returns a tone, a few words, and an alarm if the board can no longer be trusted.
function daemonState(beat) {
  if (!beat) return ["plain", "No daemon"];
  const since = format(1000 * beat.beat_s, { dateStyle: "medium", timeStyle: "short" });
  const caution = "This board may be out of date.";
  if (!beat.running) return ["bad", "Daemon stopped", `The daemon stopped on ${since}. ${caution}`];
  if (Math.abs(Date.now() - heardMs) > STALE_MS) {
    return ["bad", "Not responding", `No heartbeat from the daemon since ${since}. ${caution}`];
  }
  if ("folder" in beat.problems) return ["bad", "Folder lost"];
  const doing = beat.queued ? `Working, ${beat.queued} queued` : "Watching";
  return [Object.keys(beat.problems).length ? "warn" : "good", doing];
}

function notice(tone, text) {
  return Object.assign(document.createElement("p"), { className: tone, textContent: text });
}

function show() {
  const byId = (id) => document.getElementById(id);
  byId("clock").textContent = format(Date.now(), { timeStyle: "short" });
  if (byId("today")) {
    const [start, end] = data.daySpanS.map((seconds) => 1000 * seconds);
    byId("not-today").hidden = start <= Date.now() && Date.now() < end;
    byId("today").hidden = !byId("not-today").hidden;
  }
  if (!latest) return;
  const beat = latest.heartbeat;
  const [tone, words, alarm] = daemonState(beat);
  const waiting = alarm ? [] : Object.entries(beat?.waiting ?? {});
  const detail = waiting.map(([path, why]) => `${path}: ${why}`).join("\n");
  Object.assign(byId("daemon"), {
    className: `chip ${tone}`,
    textContent: words + (waiting.length ? `, ${waiting.length} unfinished` : ""),
    title: detail,
  });
  document.body.classList.toggle("stale", Boolean(alarm));
  byId("problems").replaceChildren(
    ...(alarm ? [notice("bad", alarm)] : []),
    ...Object.values(beat?.problems ?? {}).map((text) => notice("warn", text)),
    ...(latest.behind ? [notice("wait", "Catching up with the ledger. Some pages are old or missing.")] : []),
  );
}

poll();
setInterval(poll, POLL_MS);
