// The notice that the server has gone. Pages that end with their referee also check before they follow a link.

/** @param {boolean} offline */
export function setOffline(offline) {
  document.body.classList.toggle("offline", offline);
}

/** The browser's own error page would take the results away. @param {Event} event @param {() => void} go */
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
