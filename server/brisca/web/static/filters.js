// Prevents invalid combinations in the filters of the list of matches, such as a bot against itself.

import { part } from "./dom.js";

const form = part("filters", HTMLFormElement);
const [bot, opponent, show] = ["bot", "opponent", "show"].map(
  (name) => /** @type {HTMLSelectElement} */ (form.elements.namedItem(name)),
);

function keepSensible() {
  if (!bot.value || opponent.value === bot.value) opponent.value = "";
  if (!bot.value && show.value === "lost") show.value = "";
  opponent.disabled = !bot.value;
  for (const option of opponent.options) option.disabled = option.value !== "" && option.value === bot.value;
  for (const option of show.options) option.disabled = option.value === "lost" && !bot.value;
}

bot.addEventListener("change", keepSensible);
// After the Back button, the browser restores the selected values, but not which options were disabled.
addEventListener("pageshow", keepSensible);
