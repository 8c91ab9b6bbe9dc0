// Rolling from the page.
import { byId, inBrowser, inTab, inWords } from "./common.js";
import { spelling } from "./game.js";
import { send } from "./sending.js";

const TYPING_MS = 150;
const MAX_TAPS = 50;
const TAP_TIMEOUT_MS = 10_000;
const NO_ANSWER = { message: "Rollbook did not answer.", hint: "Tap again." };
const YEAR_SECONDS = 365 * 24 * 60 * 60;

const form = byId("tray");
const { notation, who, label, table, total, secret } = form.elements;
const reading = byId("reading");
const more = byId("more");
const idleText = reading.textContent;
const isWide = matchMedia("(min-width: 56rem)");
const nameKey = `rollbook-name-${form.dataset.campaign}`;
const lastRollKey = `rollbook-last-roll-${location.pathname}`;
const taps = [];
let tapping; // while taps are being sent, a promise of whether they all worked
let wasRolled = false; // so the next die that is tapped starts a new roll

function say(text, isProblem = false) {
  reading.textContent = text;
  reading.classList.toggle("problem", isProblem);
}

// Asks once typing pauses. A later question, or `cancel`, drops the answer to an earlier one.
function lookUp(show) {
  let timer, controller;
  const cancel = () => {
    clearTimeout(timer);
    controller?.abort();
  };
  const ask = (path, query) => {
    cancel();
    const { signal } = (controller = new AbortController());
    const get = () => fetch(`${path}?${new URLSearchParams(query)}`, { signal });
    timer = setTimeout(() => get().then((answer) => answer.ok && show(answer)).catch(() => {}), TYPING_MS);
  };
  return { ask, cancel };
}

const readings = lookUp(async (answer) => {
  const { valid, text } = await answer.json();
  say(text, !valid);
});
const tables = lookUp(async (answer) => {
  table.innerHTML = await answer.text();
  showTableFields();
});

// Each table brings the fields for its inputs. What was typed stays when the next table has an input of that name.
function showTableFields() {
  const box = byId("table-fields");
  const typed = new Map([...box.querySelectorAll("[name^=input-]")].map(({ name, value }) => [name, value]));
  box.innerHTML = table.selectedOptions[0]?.dataset.fields ?? "";
  for (const field of box.querySelectorAll("input")) field.value = typed.get(field.name) ?? "";
}
table.addEventListener("change", showTableFields);
showTableFields();

function notationChanged() {
  wasRolled = false;
  if (notation.value.trim()) return readings.ask("reading/", { notation: notation.value });
  readings.cancel();
  say(idleText);
}

// The server knows what a button does to notation. Taps that come while it answers go with the next question.
async function sendTaps() {
  while (taps.length) {
    const before = notation.value;
    const query = new URLSearchParams([["notation", before], ...taps.splice(0, MAX_TAPS).map((tap) => ["tap", tap])]);
    const request = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(TAP_TIMEOUT_MS) };
    const answer = await fetch(`tapped/?${query}`, request).then((response) => response.json()).catch(() => NO_ANSWER);
    if (answer.message) {
      taps.length = 0;
      readings.cancel();
      say(inWords(answer), true);
      return false;
    }
    if (notation.value === before) notation.value = answer.notation; // otherwise it was typed over meanwhile
    notationChanged();
  }
  return true;
}

async function submit(button) {
  if (tapping && !(await tapping)) return; // the box does not hold the roll that was meant
  if (!(await spelling)) return;
  readings.cancel();
  const roll = { who: who.value, label: label.value, wasSecret: secret?.checked };
  const { ok, answer } = await send(form, button);
  if (!ok) return say(inWords(answer), true);
  say(`Logged as #${answer.number}.`);
  wasRolled = true;
  total.value = "";
  if (form.elements.table_total) form.elements.table_total.value = "";
  more.open = isWide.matches;
  inTab.set(lastRollKey, JSON.stringify(roll));
  dispatchEvent(new Event("rolled"));
}

form.addEventListener("click", ({ target }) => {
  const tap = target.closest("[data-tap]")?.dataset.tap;
  if (!tap) return;
  if (wasRolled && target.closest(".dice-buttons")) notation.value = "";
  wasRolled = false;
  taps.push(tap);
  tapping ??= sendTaps().finally(() => (tapping = undefined));
});

form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !event.target.dataset.submits) return;
  event.preventDefault();
  form.requestSubmit(byId(event.target.dataset.submits));
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter.id === "enter" && !total.value) return say("Type the total of your dice.", true);
  submit(event.submitter);
});

form.addEventListener("invalid", () => (more.open = true), { capture: true });
notation.addEventListener("input", notationChanged);
form.addEventListener("spelt", ({ detail }) => {
  notation.value = detail.notation ?? "";
  notationChanged();
  wasRolled = true; // a game's roll is whole, so a die that is tapped next starts a new one
  if (detail.message) say(inWords(detail), true);
});
byId("find-table")?.addEventListener("input", ({ target }) => {
  tables.ask("table-choices/", { q: target.value });
});
isWide.addEventListener("change", () => (more.open = isWide.matches));
more.open = isWide.matches;

if ("remember" in who.dataset) {
  who.value = inBrowser.get(nameKey) ?? "";
  who.addEventListener("input", () => inBrowser.set(nameKey, who.value));
}

// The name and label stay from roll to roll, and through a reload, so that rolling again is marked as a repeat.
// Those of a secret roll go when the tick does, or they would show on the next open roll.
function updateLabel() {
  const last = JSON.parse(inTab.get(lastRollKey));
  if (last?.wasSecret && !secret?.checked) {
    for (const field of [who, label]) if (field.value === last[field.name]) field.value = "";
    inTab.set(lastRollKey, "null");
  }
  byId("label-in-use").textContent = label.value.trim() && `For ${label.value.trim()} ·`;
}
const lastRoll = JSON.parse(inTab.get(lastRollKey));
for (const field of [who, label]) field.value ||= lastRoll?.[field.name] ?? "";
form.addEventListener("input", updateLabel);
updateLabel();

// The tick is kept in a cookie, so that every page of this log is drawn with it already in place.
if (secret) {
  const cookie = `secret-${form.dataset.campaign}`;
  const recall = () => {
    secret.checked = document.cookie.split("; ").includes(`${cookie}=on`);
    updateLabel();
  };
  const keep = () => (document.cookie = `${cookie}=${secret.checked ? "on" : "off"}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`);
  if (secret.checked) keep();
  secret.addEventListener("change", keep);
  addEventListener("pageshow", recall);
  addEventListener("focus", recall);
  document.addEventListener("visibilitychange", recall);
}
