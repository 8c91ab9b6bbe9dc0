// A double click or double tap on a form's button counts once, however soon its first half is answered. By then the
// page may have moved or been replaced, so the second half is known by its time and place, whatever it lands on.
import { inTab } from "./common.js";

const DOUBLE_PRESS_MS = 500;
const NEARBY_PIXELS = 30;
const LAST_SENT = "rollbook-last-press";

let isTouch = false;
let press; // the latest click, which a form's submit event follows

function isSecondHalf({ detail, clientX, clientY }) {
  const first = JSON.parse(inTab.get(LAST_SENT));
  // A mouse counts its clicks. A touch screen may report every tap as a first one, and a key reports 0.
  if (!first || detail === 0 || (detail === 1 && !isTouch)) return false;
  const isSoon = Math.abs(Date.now() - first.at) < DOUBLE_PRESS_MS;
  return isSoon && Math.hypot(clientX - first.x, clientY - first.y) < NEARBY_PIXELS;
}

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onClick(event) {
  if (isSecondHalf(event)) ignore(event);
  else press = { at: Date.now(), x: event.clientX, y: event.clientY };
}

function onSubmit({ target, submitter }) {
  const countsOnce = target.matches("[method=post i]") && !submitter?.closest("[data-repeats]");
  if (press && countsOnce) inTab.set(LAST_SENT, JSON.stringify(press));
}

// A key that is held down would send the form again and again.
function onKey(event) {
  if (event.repeat && event.key === "Enter" && event.target.matches("input, button")) ignore(event);
}

export function ignoreDoublePresses() {
  addEventListener("pointerdown", ({ pointerType }) => (isTouch = pointerType !== "mouse"), { capture: true });
  addEventListener("click", onClick, { capture: true });
  addEventListener("submit", onSubmit, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}
