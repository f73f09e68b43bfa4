// A bot's page comes at once. Its review takes seconds, and is fetched into it.

import { part } from "./dom.js";

const place = part("review", HTMLElement);
const response = await fetch(place.querySelector("a")?.href ?? "");
const page = new DOMParser().parseFromString(await response.text(), "text/html");
const review = page.querySelector('[data-part="review"]');
if (review) place.replaceWith(review);
