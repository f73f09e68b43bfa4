// Switches a report between its overview and the replay that the URL's fragment names, as in "#1-2-17a/2:17".

import { part } from "./dom.js";
import { Viewer } from "./viewer.js";

/** @type {Viewer | null} */
let viewer = null;
/** How far down the overview the reader was when they opened a replay. */
let overviewTop = 0;
let overviewAddress = "";

/** @param {HashChangeEvent} [event] */
function route(event) {
  const [id, ...place] = location.hash.slice(1).split("/");
  const heading = document.getElementById(`match-${id}`);
  const data = document.getElementById(`replay-${id}`);
  part("not-held", HTMLElement).hidden = data !== null || !/^t?\d/.test(id);
  if (viewer?.replay.id !== id) {
    const wasWatching = viewer !== null;
    if (!wasWatching && data && event) [overviewTop, overviewAddress] = [scrollY, new URL(event.oldURL).hash];
    viewer?.close();
    viewer = null;
    part("overview", HTMLElement).hidden = data !== null;
    part("watching", HTMLElement).hidden = data === null;
    if (heading instanceof HTMLTemplateElement && data instanceof HTMLScriptElement) {
      part("heading", HTMLElement).replaceChildren(heading.content.cloneNode(true));
      viewer = new Viewer(JSON.parse(data.text), `${id}/`);
      scrollTo(0, 0);
    } else if (wasWatching && location.hash === overviewAddress) {
      scrollTo(0, overviewTop);
    } else {
      document.getElementById(id)?.scrollIntoView();
    }
  }
  viewer?.open(place.join("/"));
}

route();
addEventListener("hashchange", route);
