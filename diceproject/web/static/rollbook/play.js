// The state of play: replacing its parts as they change, and marking what concerns the holder of this phone.
import { byId, inBrowser } from "./common.js";

const FIELD_STATE = { INPUT: ["value", "checked"], SELECT: ["value"], TEXTAREA: ["value"], DETAILS: ["open"] };

const shown = new Map(); // each part's markup as the server last sent it
const nameBox = document.querySelector("#tray [data-remember]");
const nameKey = `rollbook-name-${byId("tray")?.dataset.campaign}`; // tray.js keeps it
const folded = (name) => name.normalize("NFKC").toLowerCase().trim().split(/\s+/).join(" ");

function markMine() {
  const name = nameBox ? folded(inBrowser.get(nameKey) ?? "") : "";
  document.body.classList.toggle("has-name", name !== "");
  for (const named of document.querySelectorAll(".play-part [data-who]")) {
    named.classList.toggle("mine", name !== "" && folded(named.dataset.who) === name);
  }
}

/** Remembers who holds this phone, as typing in the tray's name box does. */
export function rememberName(name) {
  if (!nameBox) return;
  nameBox.value = name;
  nameBox.dispatchEvent(new Event("input", { bubbles: true }));
}

// Whatever someone has typed, opened or focused is carried over to the element with the same id.
// A row that has not changed comes as its id alone.
function replacePart(part) {
  const old = byId(part.id);
  const markup = part.outerHTML;
  if (!old || shown.get(part.id) === markup) return;
  shown.set(part.id, markup);
  const focused = old.contains(document.activeElement) && document.activeElement.id;
  for (const field of part.querySelectorAll("[id]")) {
    const before = byId(field.id);
    for (const name of (before && FIELD_STATE[field.tagName]) ?? []) field[name] = before[name];
  }
  for (const kept of part.querySelectorAll("[data-kept]")) kept.replaceWith(byId(kept.dataset.kept));
  old.replaceChildren(...part.childNodes);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

export function showPlay(root) {
  root.querySelectorAll(".play-part").forEach(replacePart);
  markMine();
  dispatchEvent(new Event("play"));
}

addEventListener("input", ({ target }) => target === nameBox && markMine());
addEventListener("change", ({ target }) => target.id === "which-is-you" && rememberName(target.value));
markMine();
