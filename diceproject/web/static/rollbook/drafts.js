// Keeps what was typed and not saved in this browser, and offers it when the same account opens the same form again.
import { element } from "./common.js";

const PREFIX = "rollbook-draft ";
const SENT = "rollbook-draft-sent"; // the draft that this tab sent last
const LIFETIME_MS = 7 * 24 * 3600 * 1000;
const PREVIEW_LENGTH = 2000;
const NOT_TYPED = ["hidden", "password", "file", "submit", "button", "fieldset"];

// A browser may forbid storage, or have no room left. The page must then ask before a draft is left.
function tryStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

const read = (key) => tryStorage(() => JSON.parse(localStorage.getItem(key)));
const forget = (key) => tryStorage(() => localStorage.removeItem(key));
const storedKeys = () => tryStorage(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
const isTick = (field) => field.type === "checkbox" || field.type === "radio";
const nameOf = (field) => (isTick(field) ? `${field.name}=${field.value}` : field.name);
const valueOf = (field) => (isTick(field) ? field.checked : field.value);
const valuesOf = (fields) => Object.fromEntries(fields.map((field) => [nameOf(field), valueOf(field)]));

function setValue(field, value) {
  field[isTick(field) ? "checked" : "value"] = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

class FormDraft {
  #offered = {}; // an earlier visit's values, until they are brought back or discarded
  #offeredVersions = {};
  #isSent = false;

  constructor(form, key) {
    this.form = form;
    this.key = key;
    form.autocomplete = "off"; // or Back would put old text into a form that is marked as the newest version
    this.fields = [...form.elements].filter(({ name, type, multiple }) => name && !multiple && !NOT_TYPED.includes(type));
    // These say which version was edited. They come back with the text, so that the server can tell if it is stale.
    this.versions = [...form.querySelectorAll("[data-version]")];
    this.opened = valuesOf(this.fields);
    this.#offer(read(key));
    for (const type of ["input", "change"]) form.addEventListener(type, () => this.#keep());
    form.addEventListener("submit", () => {
      this.#isSent = true;
      tryStorage(() => sessionStorage.setItem(SENT, key));
    });
    addEventListener("pageshow", () => (this.#isSent = false));
    addEventListener("beforeunload", (event) => this.#mustAsk() && event.preventDefault());
  }

  get #edits() {
    return valuesOf(this.fields.filter((field) => valueOf(field) !== this.opened[nameOf(field)]));
  }

  #mustAsk() {
    const hasEdits = Object.keys(this.#edits).length > 0 || "unsaved" in this.form.dataset;
    return !this.#isSent && hasEdits && ("askBeforeLeaving" in this.form.dataset || this.couldNotKeep);
  }

  #keep() {
    this.#isSent = false;
    const values = { ...this.#offered, ...this.#edits };
    if (!Object.keys(values).length) return forget(this.key);
    const draft = { values, versions: { ...valuesOf(this.versions), ...this.#offeredVersions }, at: Date.now() };
    this.couldNotKeep = !tryStorage(() => (localStorage[this.key] = JSON.stringify(draft)));
  }

  #offer(draft) {
    if (!draft) return;
    const kept = this.fields.filter((field) => nameOf(field) in draft.values);
    const missing = kept.filter((field) => draft.values[nameOf(field)] !== valueOf(field));
    if (!missing.length) {
      // The page already holds it, as one that came back with errors does. It is still unsaved.
      for (const field of kept) delete this.opened[nameOf(field)];
      return;
    }
    this.#offered = draft.values;
    this.#offeredVersions = draft.versions;
    const typed = missing.filter(({ type }) => type === "text" || type === "textarea");
    const preview = typed.map((field) => draft.values[field.name].slice(0, PREVIEW_LENGTH)).join("\n");
    const notice = element("div", { className: "panel notice warning draft", role: "status" });
    const button = (textContent, act) => {
      const onclick = () => {
        notice.remove();
        this.#offered = this.#offeredVersions = {};
        act();
        this.#keep();
      };
      return element("button", { type: "button", className: "button", textContent, onclick });
    };
    const bringBack = () => {
      for (const field of this.versions) field.value = draft.versions[field.name] ?? field.value;
      for (const field of missing) setValue(field, draft.values[nameOf(field)]);
    };
    notice.append("You left this page with changes that were not saved.");
    notice.append(element("div", { className: "as-typed", dir: "auto", textContent: preview }));
    notice.append(button("Bring them back", bringBack), " ", button("Discard them", () => {}));
    this.form.before(notice);
    this.form.closest("details")?.setAttribute("open", "");
  }
}

// A view redirects once it has saved. The sign-in and the pages marked `data-continues` lie on the way there.
function forgetWhatWasSaved() {
  if (document.querySelector("[data-continues], #login-form")) return;
  if (performance.getEntriesByType("navigation")[0]?.redirectCount > 0) forget(sessionStorage.getItem(SENT));
  sessionStorage.removeItem(SENT);
}

export function forgetDrafts() {
  storedKeys().forEach(forget);
}

/** Covers each form that edits something stored or has a box for long text. */
export function keepDrafts() {
  tryStorage(forgetWhatWasSaved);
  for (const key of storedKeys()) if (!(Date.now() - read(key)?.at < LIFETIME_MS)) forget(key);
  for (const form of document.querySelectorAll("form[method=post]:not([data-send], [data-continues])")) {
    if (!form.querySelector("textarea, [data-version]")) continue;
    const sender = form.elements._sender?.value ?? ""; // on a share link, the address tells people apart
    const names = [...form.querySelectorAll("textarea, input[type=text], input:not([type])")].map(({ name }) => name);
    new FormDraft(form, PREFIX + [sender, location.pathname, ...names].join(" "));
  }
}
