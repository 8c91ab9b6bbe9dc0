// Keeps a roll's own page up to date when the roll is revealed, hidden, voided or edited.
import { byId } from "./common.js";
import { follow, NEEDS_FRESH_PAGE } from "./live.js";
import { localize } from "./times.js";

const entry = byId("entry");
const cardId = entry.querySelector(".card").id;

follow({
  onUpdate: ({ amended }) => amended.includes(`id="${cardId}"`) && NEEDS_FRESH_PAGE,
  onFresh(page) {
    entry.replaceChildren(...page.getElementById("entry").childNodes);
    localize(entry);
  },
});
