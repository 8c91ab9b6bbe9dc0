// The GM's dialog for one tracker.
import { byId, inWords } from "./common.js";

const dialog = byId("edit-tracker");
const problem = dialog.querySelector(".problem");

function edit(button) {
  const { who: name } = button.closest("[data-who]").dataset;
  byId("edit-tracker-name").textContent = name;
  problem.textContent = "";
  for (const field of dialog.querySelectorAll("input")) {
    const shown = { name, amount: "", ...button.dataset }[field.name.replace(/^was_/, "")];
    if (shown === undefined) continue;
    if (field.type === "checkbox") field.checked = shown === "on";
    else field.value = shown;
  }
  dialog.showModal();
}

addEventListener("click", ({ target }) => {
  if (target.closest("[data-edit]")) edit(target.closest("[data-edit]"));
  if (target.closest("[data-close]")) dialog.close();
});

dialog.addEventListener("answered", (event) => {
  const { ok, answer } = event.detail;
  if (ok) return dialog.close();
  event.preventDefault(); // the usual message would be behind the dialog
  problem.textContent = inWords(answer);
});

// The numbers stay, since the next goblin is usually like the last.
byId("add-tracker").addEventListener("answered", ({ target, detail }) => {
  if (detail.ok) target.elements.name.select();
});
