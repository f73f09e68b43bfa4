// Fetches a bot's review and inserts it into the bot's page. A review takes seconds, so the page does not wait for
// it.

import { make, part } from "./dom.js";
import { fetchPatiently } from "./requests.js";

const place = part("review", HTMLElement);
const address = place.querySelector("a")?.href ?? "";

/**
 * Save the scroll position and the open sections in the history entry. The browser cannot restore them by itself,
 * because the review is loaded after the page.
 */
function rememberPlace() {
  const open = [...document.querySelectorAll("details[open]")].map((details) => details.id);
  history.replaceState({ open, top: scrollY }, "");
}

/** @param {Element} review */
function show(review) {
  place.replaceWith(review);
  /** @type {{open: string[], top: number} | null} */
  const before = history.state;
  for (const details of review.querySelectorAll("details")) details.open = before?.open.includes(details.id) ?? false;
  if (before) scrollTo(0, before.top);
  document.addEventListener("click", (event) => {
    if (event.target instanceof Element && event.target.closest("a")) rememberPlace();
  });
}

async function load() {
  place.replaceChildren(make("span", "quiet", "Its moves are being judged."));
  const text = await (await fetchPatiently(address))?.text().catch(() => "");
  const page = new DOMParser().parseFromString(text ?? "", "text/html");
  const review = page.querySelector('[data-part="review"]');
  if (review) {
    // The review's links are relative to its own address.
    for (const link of review.querySelectorAll("a")) link.href = new URL(link.getAttribute("href") ?? "", address).href;
    return show(review);
  }
  const cause = page.querySelector("main [role=alert]")?.textContent ?? "The server did not answer.";
  const again = make("button", "button plain", "Try again");
  again.onclick = load;
  place.replaceChildren(make("span", "bad", `The review could not be loaded. ${cause} `), again);
}

await load();
