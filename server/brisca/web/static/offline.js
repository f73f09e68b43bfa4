// Shows a notice when the server cannot be reached. If the server stops when its referee does, this script also
// checks that it is still running before following a link or sending a form.

/** @param {boolean} offline */
export function setOffline(offline) {
  document.body.classList.toggle("offline", offline);
}

/**
 * Call `go` if the server still answers, and otherwise show the notice. Navigating without this check could replace
 * the results with the browser's error page.
 * @param {Event} event
 * @param {() => void} go
 */
async function goIfServed(event, go) {
  event.preventDefault();
  const answer = await fetch(import.meta.url, { method: "HEAD", cache: "no-store" }).catch(() => null);
  setOffline(!answer?.ok);
  if (answer?.ok) go();
  else document.querySelector(".lost-touch")?.scrollIntoView();
}

if ("temporary" in document.body.dataset) {
  document.addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest('a[href^="."], a[href^="?"]');
    const elsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (link instanceof HTMLAnchorElement && !elsewhere) goIfServed(event, () => location.assign(link.href));
  });
  document.addEventListener("submit", (event) => {
    goIfServed(event, () => /** @type {HTMLFormElement} */ (event.target).submit());
  });
}
