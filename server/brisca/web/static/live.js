// Keeps a page up to date: the server says when the results have changed, and the page is fetched again.

import { setOffline } from "./offline.js";

const RETRY_MS = 2000;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {EventSource | null} */
let stream = null;
let refreshed = Promise.resolve();
let wanted = main.dataset.version;
let retry = 0;
/**
 * Resolves once no mouse button or finger is down. Updates wait for it, because a link that moved would miss its
 * click.
 */
let released = Promise.resolve();
let release = () => {};

async function refresh() {
  if (wanted === main.dataset.version) return;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!response.ok || !fresh) throw new Error(`the page answered ${response.status}`);
  await released;
  document.title = page.title;
  const restore = readersPlace();
  for (const part of ["main", ".masthead nav"]) {
    Idiomorph.morph(document.querySelector(part), page.querySelector(part), {
      callbacks: { beforeAttributeUpdated: (name) => name !== "open" },
    });
  }
  restore();
  document.dispatchEvent(new Event("refreshed"));
}

/**
 * Save the keyboard focus and the text selection, and return a function that restores them. Both are lost when an
 * update moves a table row.
 */
function readersPlace() {
  const focused = document.activeElement;
  const [href, box] = [focused?.getAttribute("href"), focused?.closest(".scroll") ?? main];
  const selection = /** @type {Selection} */ (getSelection());
  const { anchorNode, anchorOffset, focusNode, focusOffset, isCollapsed } = selection;
  return () => {
    const same = focused?.isConnected && focused.getAttribute("href") === href;
    const link = same ? focused : [...box.querySelectorAll("a")].find((link) => link.getAttribute("href") === href);
    if (link instanceof HTMLElement && link !== document.activeElement) link.focus({ preventScroll: true });
    if (isCollapsed || !anchorNode?.isConnected || !focusNode?.isConnected) return;
    selection.setBaseAndExtent(anchorNode, within(anchorNode, anchorOffset), focusNode, within(focusNode, focusOffset));
  };
}

/** @param {Node} node @param {number} offset */
function within(node, offset) {
  return Math.min(offset, node instanceof Text ? node.length : node.childNodes.length);
}

function update() {
  clearTimeout(retry);
  refreshed = refreshed.then(refresh).then(
    () => setOffline(!stream),
    () => {
      setOffline(true);
      if (stream) retry = setTimeout(update, RETRY_MS);
    },
  );
}

function hangUp() {
  stream?.close();
  stream = null;
}

// Subscribe to the server's events. Browsers allow only six connections to one server, so a hidden tab asks for
// streams that end after one message. It also fetches the page only when the server is about to stop.
function follow() {
  hangUp();
  let heard = false;
  stream = new EventSource(`${location.search || "?"}&live${document.hidden ? "=briefly" : ""}`);
  stream.onerror = () => {
    if (!heard) setOffline(true);
    heard = false;
    // The browser does not reconnect by itself after an HTTP error, such as a proxy sends while the server restarts.
    if (stream?.readyState === EventSource.CLOSED) setTimeout(follow, RETRY_MS);
  };
  stream.onmessage = (message) => {
    const { version, last } = JSON.parse(message.data);
    [wanted, heard] = [version, true];
    if (last || !document.hidden) update();
    if (last) refreshed.then(serverStopped);
  };
}

// Stop listening if the standings are final. Otherwise reconnect later, because the tournament may be resumed.
function serverStopped() {
  setOffline(true);
  hangUp();
  if (main.querySelector("[data-final]")) document.removeEventListener("visibilitychange", follow);
  else setTimeout(follow, 5000);
}

addEventListener("pointerdown", (event) => {
  release();
  if (event.button === 0) released = new Promise((resolve) => (release = resolve));
});
// The click event fires just after the pointer is lifted, so wait a moment before allowing updates.
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => setTimeout(release, 100));
document.addEventListener("visibilitychange", follow);
follow();
