// Keeps a page up to date: the server says when the results have changed, and the page is fetched again.

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {EventSource | null} */
let stream = null;
let refreshed = Promise.resolve();
let wanted = main.dataset.version;

async function refresh() {
  if (wanted === main.dataset.version) return;
  const response = await fetch(location.href);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const fresh = page.querySelector("main");
  if (!response.ok || !fresh) return;
  // The reader keeps their place: the scroll of wide tables, the open rounds, and the keyboard's focus.
  const scrolled = [...main.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  const focused = [...main.querySelectorAll("a, .scroll")].findIndex((link) => link === document.activeElement);
  for (const round of main.querySelectorAll("details[open]")) page.getElementById(round.id)?.setAttribute("open", "");
  document.title = page.title;
  document.querySelector(".masthead nav")?.replaceWith(page.querySelector(".masthead nav") ?? "");
  main.dataset.version = fresh.dataset.version;
  main.replaceChildren(...fresh.childNodes);
  main.querySelectorAll(".scroll").forEach((box, index) => (box.scrollLeft = scrolled[index] ?? 0));
  /** @type {HTMLElement | undefined} */ (main.querySelectorAll("a, .scroll")[focused])?.focus({ preventScroll: true });
}

function hangUp() {
  stream?.close();
  stream = null;
}

// A browser allows a server six connections, so a hidden tab gives its own up.
function follow() {
  hangUp();
  if (document.hidden) return;
  stream = new EventSource(`${location.search || "?"}&live`);
  stream.onopen = () => document.body.classList.remove("offline");
  stream.onerror = () => document.body.classList.add("offline");
  stream.onmessage = (message) => {
    const { version, last } = JSON.parse(message.data);
    wanted = version;
    refreshed = refreshed.then(refresh).catch(() => document.body.classList.add("offline"));
    if (last) refreshed.then(serverStopped);
  };
}

// Final standings stay as they are. Anything else waits for the server's return, as after a resume.
function serverStopped() {
  document.body.classList.add("offline");
  hangUp();
  if (!main.querySelector("[data-final]")) setTimeout(follow, 5000);
}

document.addEventListener("visibilitychange", follow);
follow();

export {};
