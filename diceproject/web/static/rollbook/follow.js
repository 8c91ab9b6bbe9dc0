// Following a roll from its card: tap dice, then reroll them, push the roll, or add to it.
import { byId, inWords } from "./common.js";
import { send } from "./sending.js";

const WHOLE_WORDS = { push: "Push", again: "Roll it all again", damage: "Roll the damage" };

const [form, tray, list] = ["follow", "tray", "rolls"].map(byId);
const { number, dice, who, add, to, secret } = form.elements;
const picked = new Set();

const card = () => byId(`roll-${number.value}`);

function say(text, isProblem = false) {
  Object.assign(byId("follow-advice"), { textContent: text, className: isProblem ? "problem" : "" });
}

// A live update may replace the card at any time, so its marks are drawn afresh from `picked`.
function markCard() {
  const opener = card()?.querySelector(".follow");
  if (!opener) return close();
  card().classList.add("picked");
  for (const die of card().querySelectorAll("[data-at]")) {
    Object.assign(die, { role: "checkbox", ariaLabel: die.title, tabIndex: 0, ariaChecked: picked.has(die.dataset.at) });
  }
  const whole = WHOLE_WORDS[opener.dataset.whole];
  Object.assign(byId("follow-whole"), { hidden: !whole, textContent: whole ?? "" });
  const amount = picked.size === 1 ? "1 die" : `${picked.size} dice`;
  Object.assign(byId("follow-dice"), { hidden: !picked.size, textContent: `Reroll ${amount}` });
  dice.value = [...picked].join(",");
}

function listTotals() {
  const totals = [...card().querySelectorAll("[data-to]:not([data-to=''])")];
  const name = (total) => total.querySelector("b")?.textContent ?? "Roll";
  const isShared = (total) => totals.some((other) => other !== total && name(other) === name(total));
  const options = totals.map((it) => new Option(isShared(it) ? `${name(it)} (${it.dataset.to})` : name(it), it.dataset.to));
  to.replaceChildren(...options);
  to.hidden = to.disabled = totals.length < 2;
}

function open(chosen) {
  close();
  number.value = chosen.dataset.number;
  byId("follow-number").textContent = `#${number.value}`;
  const hasDice = Boolean(chosen.querySelector("[data-at]"));
  say(hasDice ? "Tap the dice to reroll." : "");
  byId("follow-more").open = !hasDice;
  if (secret) secret.checked = tray.elements.secret.checked;
  listTotals();
  form.hidden = false;
  tray.hidden = true;
}

function close() {
  card()?.classList.remove("picked");
  for (const die of card()?.querySelectorAll("[data-at]") ?? []) {
    Object.assign(die, { role: "img", ariaChecked: null });
    die.removeAttribute("tabindex");
  }
  picked.clear();
  number.value = add.value = "";
  form.hidden = true;
  tray.hidden = false;
}

function tap(target) {
  const die = target.closest("[data-at]");
  const opener = target.closest(".follow");
  const chosen = target.closest(".card:has(.follow)");
  if (!chosen || !(die || opener) || !tray.isConnected) return;
  if (chosen !== card()) open(chosen);
  else if (opener) return close();
  if (die && !picked.delete(die.dataset.at)) {
    picked.add(die.dataset.at);
    to.value = die.closest("[data-to]").dataset.to || to.value;
  }
  markCard();
  if (opener) chosen.scrollIntoView({ block: "nearest" });
}

list.addEventListener("click", ({ target }) => tap(target));
list.addEventListener("keydown", (event) => {
  if (event.key !== " " || !event.target.dataset.at) return;
  event.preventDefault();
  tap(event.target);
});
new MutationObserver(() => number.value && markCard()).observe(list, { childList: true });
addEventListener("keydown", ({ key }) => key === "Escape" && number.value && close());
byId("follow-cancel").addEventListener("click", close);

form.addEventListener("click", ({ target }) => (add.value = target.closest("[data-add]")?.dataset.add ?? add.value));
add.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  form.requestSubmit(byId("follow-add"));
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const sentFor = number.value;
  // A player's phone signs the reroll. A GM's leaves it in the name of whoever made the roll.
  who.value = "remember" in tray.elements.who.dataset ? tray.elements.who.value : "";
  const { ok, answer } = await send(form, event.submitter);
  if (number.value !== sentFor) return;
  if (!ok) return say(inWords(answer), true);
  close();
  dispatchEvent(new Event("rolled"));
});
