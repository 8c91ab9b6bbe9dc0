// The import pages: dropping files, showing how far a PDF has been read, and ticking tables.

import { inWords } from "./common.js";
import { send } from "./sending.js";

const POLL_MS = 500;

function acceptDrops(form, picker) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      const dropped = [...event.dataTransfer.files];
      const kept = [...picker.files].filter((file) => !dropped.some(({ name }) => name === file.name));
      const all = new DataTransfer();
      for (const file of [...kept, ...dropped]) all.items.add(file);
      picker.files = all.files;
    });
  }
}

/** Turns the upload's progress bar into one of pages, for as long as the form is working. */
async function showPagesRead(form) {
  while (form.ariaBusy) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const read = await fetch(form.dataset.progress)
      .then((response) => response.json())
      .catch(() => ({}));
    const bar = document.querySelector(".form-status progress");
    if (!bar || !read.page_count) continue;
    bar.value = read.page / read.page_count;
    bar.nextSibling.textContent = `Reading page ${read.page} of ${read.page_count}…`;
  }
}

/** Files are sent by script, so that they are still chosen after a refusal. */
function sendFiles(form, picker) {
  const problem = form.querySelector("#problem");
  const refuse = (refusal) => {
    Object.assign(problem, { hidden: false, textContent: inWords(refusal) });
    problem.scrollIntoView({ block: "center" });
  };
  form.addEventListener("submit", async (event) => {
    if (!picker.files.length) return;
    event.preventDefault();
    problem.hidden = true;
    // The server would refuse this too, but a browser may show its answer only after the whole upload.
    const bytes = [...picker.files].reduce((sum, { size }) => sum + size, 0);
    if (bytes > Number(picker.dataset.mostBytes)) return refuse({ message: picker.dataset.tooLarge });
    const wasWorking = form.ariaBusy;
    const answered = send(form, event.submitter);
    if (!wasWorking) showPagesRead(form);
    const { ok, answer } = await answered;
    if (ok) location.assign(answer.preview);
    else refuse(answer);
  });
}

function helpToTick(form) {
  const sections = [...form.querySelectorAll(".found")];
  const boxOf = (section) => section.querySelector("[name=ticked]");
  const count = () => {
    const ticked = sections.filter((section) => boxOf(section).checked);
    form.querySelector("output").value = `${ticked.length} of ${sections.length} ticked`;
  };
  form.addEventListener("change", count);
  addEventListener("pageshow", count);
  form.querySelector(".choosing")?.removeAttribute("hidden");
  for (const button of form.querySelectorAll("[data-tick]")) {
    button.addEventListener("click", () => {
      for (const section of sections) if (!section.hidden) boxOf(section).checked = button.dataset.tick === "all";
      count();
    });
  }
  const search = form.querySelector("input[type=search]");
  search?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  search?.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    for (const section of sections) section.hidden = !section.textContent.toLowerCase().includes(wanted);
  });
}

const source = document.querySelector("#import-source");
if (source) {
  acceptDrops(source, source.elements.files);
  sendFiles(source, source.elements.files);
}
const preview = document.querySelector("#import-preview");
if (preview) helpToTick(preview);
