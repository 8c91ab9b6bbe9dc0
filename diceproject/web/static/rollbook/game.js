// A game's roll as blanks to fill in. The server spells it into the tray's box, and the page remembers what was typed.
import { byId, inBrowser } from "./common.js";

const form = byId("tray");
const menu = byId("game");
const blanks = byId("blanks");
const { notation } = form.elements;
const key = `rollbook-game-${form.dataset.campaign}`;
const NO_ANSWER = { message: "Rollbook did not answer.", hint: "Choose the game again." };
let controller;

/** A promise of whether the box holds what the blanks say. A roll waits for it. */
export let spelling = Promise.resolve(true);

const fields = () => [...blanks.querySelectorAll("input, select")];
const remembered = () => JSON.parse(inBrowser.get(key)) ?? { values: {} };

async function ask(values, { showsBlanks = false, fillsBox = true } = {}) {
  controller?.abort();
  const { signal } = (controller = new AbortController());
  const query = new URLSearchParams([["game", menu.value], ...(values ?? []).map((value) => ["value", value])]);
  const request = fetch(`game/?${query}`, { headers: { Accept: "application/json" }, signal });
  const answer = await request.then((response) => response.json()).catch(() => NO_ANSWER);
  if (signal.aborted) return spelling;
  if (showsBlanks) {
    blanks.innerHTML = answer.blanks ?? "";
    if (values?.length === fields().length) fields().forEach((field, at) => (field.value = values[at]));
  }
  if (!fillsBox) return true;
  form.dispatchEvent(new CustomEvent("spelt", { detail: answer }));
  return !answer.message;
}

function start(...asked) {
  const asking = ask(...asked);
  spelling = asking;
  asking.then(() => {
    if (spelling === asking) spelling = Promise.resolve(true); // the box is then the player's again
  });
}

function choose(options) {
  inBrowser.set(key, JSON.stringify({ ...remembered(), game: menu.value }));
  controller?.abort();
  spelling = Promise.resolve(true);
  blanks.replaceChildren();
  if (menu.value) start(remembered().values[menu.value], { showsBlanks: true, ...options });
}

menu.addEventListener("change", () => choose());
blanks.addEventListener("input", () => {
  const kept = remembered();
  kept.values[menu.value] = fields().map((field) => field.value);
  inBrowser.set(key, JSON.stringify(kept));
  start(kept.values[menu.value]);
});
// After other dice were rolled, a touch on the blanks brings the game's roll back into the box.
blanks.addEventListener("focusin", () => start(fields().map((field) => field.value)));

menu.value = remembered().game ?? "";
if (menu.value) choose({ fillsBox: !notation.value });
