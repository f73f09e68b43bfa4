// Filters the list of matches on a published site. A static site has only one list for each tournament, so this
// script hides the rows that do not match the URL's query.

import { part } from "./dom.js";

const asked = new URLSearchParams(location.search);
const [bot, opponent, show, stage] = ["bot", "opponent", "show", "stage"].map((name) => asked.get(name));

/** @param {DOMStringMap} match */
function fits(match) {
  const bots = (match.bots ?? "").split(" ");
  const faulty = (match.faulty ?? "").split(" ").filter(Boolean);
  if ([bot, opponent].some((wanted) => wanted && !bots.includes(wanted))) return false;
  if (stage && match.stage !== stage) return false;
  if (show === "lost") return match.winner !== "" && match.winner !== bot;
  return show !== "faults" || (bot ? faulty.includes(bot) : faulty.length > 0);
}

if (bot || opponent || show || stage) {
  const rows = [...document.querySelectorAll("tr")].filter((row) => "bots" in row.dataset);
  for (const row of rows) row.hidden = !fits(row.dataset);
  const shown = rows.filter((row) => !row.hidden).length;
  part("fitting", HTMLElement).textContent = `Of the matches that you asked for, this site holds ${shown || "none"}.`;
  part("filtered", HTMLElement).hidden = false;
}
