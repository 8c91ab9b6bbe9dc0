// What follows a request's forms once they are sent.
import { rememberName } from "./play.js";

addEventListener("answered", ({ target, detail }) => {
  if (!detail.ok) return;
  if (target.matches?.("#ask form")) for (const name of ["label", "notation"]) target.elements[name].value = "";
  if (!detail.answer.who) return;
  // Whoever answers on a phone that has no name yet is taken to hold it.
  if (!document.body.classList.contains("has-name")) rememberName(detail.answer.who);
  // In a fight the trackers fill a phone's screen, so the page moves to the dice, as it does for a roll from the tray.
  dispatchEvent(new Event("rolled"));
});

// An answer makes the other rows shift. A tap that was aimed at the button that stood there must not roll for another.
const SETTLING_MS = 500;
let places = new Map();

function notePlaces() {
  const buttons = [...document.querySelectorAll(".answer > button")];
  const earlier = places;
  places = new Map(buttons.map((button) => [button.id, button.getBoundingClientRect().top]));
  for (const button of buttons.filter(({ id }) => earlier.has(id) && earlier.get(id) !== places.get(id))) {
    button.classList.add("has-moved");
    setTimeout(() => button.classList.remove("has-moved"), SETTLING_MS);
  }
}

addEventListener("play", notePlaces);
notePlaces();
