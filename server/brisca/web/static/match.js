// Starts the replay viewer on a match's page, at the position that the URL's fragment names.

import { part } from "./dom.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer(JSON.parse(part("replay", HTMLScriptElement).text), "");
viewer.open(location.hash.slice(1));
addEventListener("hashchange", () => viewer.open(location.hash.slice(1)));
