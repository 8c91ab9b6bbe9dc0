// The list of cards: its headings, and live changes that leave the reader's place alone.
import { byId, element } from "./common.js";
import { follow } from "./live.js";
import { showPlay } from "./play.js";
import { localize } from "./times.js";

const STATES = { paused: "Connecting…", live: "Live", lost: "Disconnected. Retrying…", ended: "Stopped" };
const MIN_TV_FIT = 0.25;
const MIN_TRACKERS_FIT = 0.42; // any smaller could not be read from across a room
const LIST_MARGIN = 8;
const ROWS_KEPT = 400;
const MAX_ROWS_WHILE_READING = 2000;

const list = byId("rolls");
const fresh = byId("fresh");
const isTv = "keeps" in list.dataset;
const sessions = JSON.parse(byId("session-titles").textContent);
const days = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
let follows = "follows" in list.dataset;
let unseen = 0;
let announcedId;

const cards = (root = list) => [...root.querySelectorAll(".card")];

function parse(html) {
  const { content } = element("template", { innerHTML: html });
  localize(content);
  return content;
}

function addHeadings() {
  for (const old of list.querySelectorAll(".divider")) old.remove();
  // A player is not told a secret roll's session, so it stays under the heading that it finds.
  let session = list.querySelector("[data-session]")?.dataset.session;
  let previous;
  for (const card of cards()) {
    session = card.dataset.session ?? session;
    const day = days.format(new Date(card.querySelector("time").dateTime));
    if (previous === `${session} ${day}`) continue;
    previous = `${session} ${day}`;
    const heading = element("h2", { className: "divider" });
    if (session) heading.append(element("bdi", { textContent: sessions[session] }), " ");
    heading.append(element("span", { textContent: day }));
    card.before(heading);
  }
}

function shrinkToFit(box, smallest) {
  for (let fit = 1; box && fit > smallest; fit *= 0.94) {
    box.style.setProperty("--fit", fit);
    if (box.scrollHeight <= box.clientHeight) break;
  }
}

function fitTv() {
  // The TV already shows whose turn it is, so a card that says no more would only push the last roll aside.
  for (const card of list.querySelectorAll(".card:has(.turn):not(:has(.changes))")) card.remove();
  for (const card of cards().slice(list.dataset.keeps)) card.remove();
  for (const gap of list.querySelectorAll(".gap")) gap.remove();
  shrinkToFit(byId("play-requests"), MIN_TRACKERS_FIT);
  shrinkToFit(byId("play-trackers"), MIN_TRACKERS_FIT);
  document.querySelector(".tracker.acts")?.scrollIntoView({ block: "nearest" }); // in an order too long for any size
  shrinkToFit(cards()[0], MIN_TV_FIT);
}

const arrange = isTv ? fitTv : addHeadings;

function trim() {
  const rows = [...list.querySelectorAll("[data-number]")];
  if (rows.length <= ROWS_KEPT) return;
  for (const row of rows.slice(ROWS_KEPT)) row.remove();
  Object.assign(byId("earlier"), { hidden: false, search: `?before=${Number(rows[ROWS_KEPT].dataset.number) + 1}` });
}

function isReading() {
  const selection = getSelection();
  return list.getBoundingClientRect().top < 0 || (!selection.isCollapsed && list.contains(selection.anchorNode));
}

function keepingPlace(change) {
  const id = cards().find((card) => card.getBoundingClientRect().bottom > 0)?.id;
  const top = () => byId(id)?.getBoundingClientRect().top ?? 0;
  const before = top();
  change();
  scrollBy(0, top() - before);
}

function replace(card) {
  const old = byId(card.id);
  if (!old) return;
  const hadFocus = old.contains(document.activeElement);
  if (old.querySelector("details[open]")) card.querySelector("details")?.toggleAttribute("open", true);
  old.replaceWith(card);
  if (card.id === announcedId) byId("announcer").textContent = ""; // the roll may have been hidden
  if (hadFocus) card.querySelector(".number").focus({ preventScroll: true });
}

function announce(arrived) {
  announcedId = arrived[0].id;
  const parts = arrived[0].querySelectorAll(".number, .who, .label, .veiled, .score, .texts, .changes, .turn, .flag");
  const words = [...parts].map((part) => part.textContent).join(", ");
  byId("announcer").textContent = arrived.length > 1 ? `${arrived.length} new rolls. ${words}` : words;
}

function showUnseen(amount) {
  unseen = amount;
  if (!fresh) return;
  fresh.hidden = !unseen;
  fresh.textContent = `↑ ${unseen} new roll${unseen > 1 ? "s" : ""}`;
}

function onUpdate(update) {
  Object.assign(sessions, update.sessions);
  const rows = parse(update.new);
  const arrived = cards(rows);
  const reading = !isTv && isReading();
  if (reading && list.childElementCount > MAX_ROWS_WHILE_READING) follows = false;
  const change = () => {
    cards(parse(update.amended)).forEach(replace);
    if (follows) list.prepend(rows);
    if (!reading && !isTv) trim();
    arrange();
  };
  if (follows && arrived.length) {
    byId("empty")?.remove();
    announce(arrived);
    if (!reading) arrived[0].classList.add("arrived");
  }
  if (reading || !follows) showUnseen(unseen + arrived.length);
  if (reading) keepingPlace(change);
  else change();
}

function onPlay(html) {
  if (!isTv && isReading()) keepingPlace(() => showPlay(parse(html)));
  else showPlay(parse(html));
}

function onFresh(page) {
  Object.assign(sessions, JSON.parse(page.getElementById("session-titles").textContent));
  keepingPlace(() => {
    for (const id of ["earlier", "session-choices"]) byId(id)?.replaceWith(page.getElementById(id));
    byId("empty")?.remove();
    list.after(page.getElementById("empty") ?? "");
    list.replaceChildren(...page.getElementById("rolls").childNodes);
    localize(list);
    showPlay(page);
    arrange();
  });
  follows = "follows" in list.dataset;
  showUnseen(0);
}

function onState(state) {
  byId("connection").textContent = STATES[state];
  byId("connection").dataset.state = state;
  if (state !== "ended") return;
  byId("ended").hidden = false;
  for (const id of ["tray", "follow"]) byId(id)?.remove();
}

function showLatest() {
  if (!follows) return location.assign("./");
  const { top } = list.getBoundingClientRect();
  const isLowScreen = top + scrollY > innerHeight / 2; // the page's heading would leave no room for the newest card
  scrollTo({ top: isLowScreen ? top + scrollY - LIST_MARGIN - byId("play-turn").offsetHeight : 0 });
}

fresh?.addEventListener("click", (event) => {
  if (!follows) return;
  event.preventDefault();
  showLatest();
  showUnseen(0);
});
addEventListener("scroll", () => follows && unseen && !isReading() && showUnseen(0), { passive: true });
addEventListener("rolled", showLatest);

if (isTv) {
  const stayAwake = () => navigator.wakeLock?.request().catch(() => {}); // refused while hidden, or on low battery
  document.addEventListener("visibilitychange", stayAwake);
  addEventListener("resize", fitTv);
  addEventListener("play", fitTv);
  stayAwake();
}
arrange();
follow({ onUpdate, onFresh, onPlay, onState });
