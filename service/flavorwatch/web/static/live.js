// Keeps an open page true. It reloads when there is news, in the reader's place, or says why not.
//
// A page on a share may not fetch, but it may load a script, and pulse.js calls `pulse`. If the
// share is away that load fails and the page turns stale, where a reload would leave an error page.
"use strict";

const POLL_MS = 5000;
// The daemon beats every five seconds, and a share may serve an old file for ten more.
const STALE_MS = 45000;
const live = { ...document.currentScript.dataset, first: null, latest: null, heardMs: null, edited: false };

const formatTime = (ms, style) => new Date(ms).toLocaleString("en-GB", { timeZone: live.zone || undefined, ...style });

function pulse(news) {
  const [before, beat] = [live.latest?.heartbeat?.beat_s, news.heartbeat?.beat_s];
  // Once a beat is seen to change, its age no longer rests on two computers' clocks agreeing.
  if (beat !== before) live.heardMs = live.latest ? Date.now() : 1000 * beat;
  const isFirst = !live.latest;
  live.latest = news;
  if (news.revision) live.first ??= news;
  // The board is written at every turn, and any other page only by the last.
  const isWritten = live.board ? true : !news.behind;
  if (!isFirst && isWritten && hasNews() && !live.edited) reloadInPlace();
  tell();
}

function hasNews() {
  const { board, first, latest } = live;
  if (!latest.revision) return false;
  return board ? latest.revision !== board : latest.revision !== first.revision || first.behind;
}

function poll() {
  const script = document.createElement("script");
  script.src = `${live.pulse}${live.pulse.includes("?") ? "&" : "?"}${Date.now()}`;
  script.onload = script.onerror = (event) => {
    live.lost = event.type === "error";
    script.remove();
    tell();
  };
  document.head.append(script);
}

// Returns a tone and a sentence if the page cannot be trusted, and a few words for the daemon.
function doubt() {
  const { latest } = live;
  const beat = latest?.heartbeat;
  const caution = "This page may be out of date.";
  if (latest?.revision === "gap") return ["bad", "The ledger has a gap. Nothing may ship, whatever this page says."];
  if (live.edited && latest && hasNews()) return ["warn", `The ledger has changed. ${caution} Reloading it loses what you entered.`];
  const since = beat && formatTime(1000 * beat.beat_s, { dateStyle: "medium", timeStyle: "short" });
  if (beat && !beat.running) return ["bad", `The daemon stopped on ${since}. ${caution}`, "Daemon stopped"];
  if (beat && Math.abs(Date.now() - live.heardMs) > STALE_MS) {
    return ["bad", `No heartbeat from the daemon since ${since}. ${caution}`, "Not responding"];
  }
  if (live.lost && !beat) return ["warn", `The ledger cannot be reached. ${caution}`];
  if (latest?.behind) return ["wait", `Pages are being written. ${caution}`];
  if (latest && !beat && !latest.served) return ["plain", `No daemon is running. ${caution} “flavorwatch board” renews it.`];
  return [];
}

function tell() {
  const notice = document.getElementById("currency");
  if (!notice) return;
  const [tone = "", text = ""] = doubt();
  if (notice.textContent !== text) Object.assign(notice, { className: tone, textContent: text, hidden: !text });
  document.body.classList.toggle("stale", tone === "bad");
  document.dispatchEvent(new Event("told"));
}

// A chart notes its zoom here, and finds it again after a reload.
const kept = history.state?.kept ?? {};

function selectorOf(element) {
  if (element.id) return `#${CSS.escape(element.id)}`;
  const owner = element.parentElement;
  return owner ? `${selectorOf(owner)} > :nth-child(${[...owner.children].indexOf(element) + 1})` : "html";
}

function reloadInPlace() {
  // New runs come in at the top of a list, so a place in one is a row, and not a distance.
  const lists = [...document.querySelectorAll(".scroll")].filter((list) => list.scrollTop).flatMap((list) => {
    const rows = [...list.querySelectorAll("tr[id]")];
    const row = rows.find((each) => each.getBoundingClientRect().top >= list.getBoundingClientRect().top);
    return row ? [{ list: list.id, row: row.id, top: row.offsetTop - list.scrollTop }] : [];
  });
  const place = { lists, y: scrollY, focus: selectorOf(document.activeElement), asked: document.getElementById("q")?.value };
  history.replaceState({ kept, place }, "");
  location.reload();
}

addEventListener("load", () => {
  const place = history.state?.place;
  if (!place) return;
  history.replaceState(null, "");
  if (place.asked) document.getElementById("q").value = place.asked;
  document.querySelector(place.focus)?.focus({ preventScroll: true });
  for (const { list, row, top } of place.lists) {
    document.getElementById(list).scrollTop = (document.getElementById(row)?.offsetTop ?? top) - top;
  }
  scrollTo(0, place.y);
});
addEventListener("input", ({ target }) => (live.edited ||= target.form?.method === "post"));
addEventListener("DOMContentLoaded", tell);
poll();
setInterval(poll, POLL_MS);
