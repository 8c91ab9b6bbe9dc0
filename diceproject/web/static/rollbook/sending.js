// Sending forms. The server acts once for each token, so a repeat is sent with the token that it had before.
import { element, inWords } from "./common.js";

const PATIENCE_MS = 1500; // a press that comes later than this tries a new connection
const RETRY_WITHIN_MS = 120_000;
const PROBLEM_SHOWN_MS = 8000;
const NO_ANSWER = { message: "Rollbook did not answer.", hint: "Press again: it will be done only once." };
const REFUSED = { message: "That was not accepted.", hint: "Reload the page, and try again." };

const attempts = new Map(); // by what was sent, since a live page may replace a form between two presses

export function newToken() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Gives a form that arrived in a live update the hidden fields that the server gave the page's own. */
export function addHiddenFields(form) {
  for (const name of ["csrfmiddlewaretoken", "_sender", "_once"]) {
    const value = name === "_once" ? newToken() : document.querySelector(`input[name=${name}]`)?.value;
    if (!value || form.elements[name]) continue;
    form.append(element("input", { type: "hidden", name, value }));
  }
}

function showStatus(...content) {
  document.querySelector(".form-status")?.remove();
  const status = element("div", { className: "form-status", role: "status" });
  status.append(...content);
  document.body.append(status);
  return status;
}

export function showProblem(refusal) {
  const status = showStatus(inWords(refusal));
  setTimeout(() => status.remove(), PROBLEM_SHOWN_MS);
}

/** Returns the progress bar, and the function that takes it away. */
export function showWorking(form) {
  const words = form.dataset.working ?? "Working…";
  const progress = element("progress", { ariaLabel: words });
  const status = showStatus(progress, words);
  form.ariaBusy = "true";
  const stop = () => {
    status.remove();
    form.ariaBusy = null;
  };
  return { progress, stop };
}

/**
 * Sends a form without leaving the page, and resolves to `{ok, answer}`. The answer is the view's JSON, or a
 * `{message, hint}`. If the view redirects, as it does when the sign-in has lapsed, the browser goes there.
 */
export function send(form, submitter) {
  addHiddenFields(form);
  const url = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
  const body = new FormData(form, submitter);
  body.delete("_once");
  const key = JSON.stringify([url, ...body], (_, value) => (value instanceof File ? [value.name, value.size] : value));
  const countsEachPress = submitter?.closest("[data-repeats]");
  const earlier = countsEachPress ? undefined : attempts.get(key);
  const age = performance.now() - earlier?.sentAt;
  if (earlier?.isOpen && age < PATIENCE_MS) return earlier.result;
  const isRetry = earlier && !earlier.isAnswered && (earlier.isOpen || age < RETRY_WITHIN_MS);
  const attempt = { token: isRetry ? earlier.token : newToken(), sentAt: performance.now(), isOpen: true };
  if (isRetry) earlier.stopWorking();
  body.set("_once", attempt.token);
  const { progress, stop } = showWorking(form);
  attempt.stopWorking = stop;
  attempt.result = post(url, body, progress).then(({ status, answer }) => {
    stop();
    attempt.isOpen = false;
    attempt.isAnswered = status > 0 && status < 500;
    return { ok: status === 200, answer };
  });
  attempts.set(key, attempt);
  return attempt.result;
}

// Unlike fetch, XMLHttpRequest tells how much of an upload has gone.
function post(url, body, progress) {
  const request = new XMLHttpRequest();
  request.open("POST", url);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.addEventListener("progress", ({ loaded, total }) => {
    if (loaded < total) progress.value = loaded / total;
    else progress.removeAttribute("value");
  });
  request.send(body);
  return new Promise((resolve) => {
    request.addEventListener("loadend", () => {
      if (request.response) resolve({ status: request.status, answer: request.response });
      else if (request.status === 200) location.assign(request.responseURL);
      else resolve({ status: request.status, answer: request.status && request.status < 500 ? REFUSED : NO_ANSWER });
    });
  });
}
