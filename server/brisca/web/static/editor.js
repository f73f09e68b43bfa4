// The code editor on a team's page. It saves the draft in localStorage, and runs trials without leaving the page.

import { make, part } from "./dom.js";
import { pythonEditor } from "./vendor/codemirror.js";

const POLL_MS = 500;
const RETRY_MS = 3000;

const source = part("source", HTMLTextAreaElement);
const form = /** @type {HTMLFormElement} */ (source.form);
const outcome = part("outcome", HTMLElement);
const data = part("files", HTMLScriptElement);
/** @type {{team: string, latest: string, starter: string, typed: boolean}} */
const files = JSON.parse(data.text);
const storageKey = `brisca draft ${location.pathname.replace(/\/team(\/.*)?$/, "")} ${files.team}`;

/** Return the draft that this browser has saved, or null if there is none or storage is unavailable. */
function storedDraft() {
  try {
    return localStorage.getItem(storageKey);
  } catch {
    return null;
  }
}

/** @param {string} text */
function keep(text) {
  source.value = text;
  let remark = text === files.latest ? "" : "Your changes are kept in this browser.";
  try {
    if (text === files.latest) localStorage.removeItem(storageKey);
    else localStorage.setItem(storageKey, text);
  } catch {
    remark = "This browser cannot keep your changes, so copy them before you leave the page.";
  }
  part("kept", HTMLElement).textContent = remark;
}

const place = make("div", "");
source.after(place);
source.hidden = true;
keep(files.typed ? source.value : (storedDraft() ?? files.latest));
if (source.value !== files.latest) part("editing", HTMLDetailsElement).open = true;
const editor = pythonEditor({
  parent: place,
  text: source.value,
  label: "The bot's code. Press Escape and then Tab to leave it.",
  nonce: data.dataset.nonce ?? "",
  onChange: keep,
});

// Load changes made in other tabs. Otherwise typing in a stale tab would overwrite the work done in another.
addEventListener("storage", (event) => {
  if (event.key === storageKey && event.newValue !== null && event.newValue !== source.value) {
    editor.replace(event.newValue);
  }
});

for (const button of form.querySelectorAll("button")) {
  const file = button.dataset.load;
  if (file !== "latest" && file !== "starter") continue;
  button.hidden = false;
  button.addEventListener("click", () => {
    const isSafe = [files.latest, files.starter].includes(source.value);
    if (isSafe || confirm("This replaces your draft. Go on?")) editor.replace(files[file]);
  });
}

// Delete the saved draft on signing out, so that the next person at this computer cannot read the team's code.
part("sign-out", HTMLButtonElement).addEventListener("click", (event) => {
  if (storedDraft() === null) return;
  if (confirm("Signing out removes your draft from this browser, and it is not the active version. Sign out?")) {
    localStorage.removeItem(storageKey);
  } else {
    event.preventDefault();
  }
});

/** @param {string} message */
function complain(message) {
  const notice = make("p", "notice lines", message);
  notice.role = "alert";
  outcome.replaceChildren(notice);
  const line = /^Line (\d+) /.exec(message)?.[1];
  editor.markErrors(line ? [{ line: Number(line), message }] : []);
  if (line) editor.goTo(Number(line));
}

/** Mark the lines at which the trial's errors happened, and give each error a button that jumps to its line. */
function markErrors() {
  const items = [...outcome.querySelectorAll("li")].filter((item) => item.dataset.line);
  const errors = items.map((item) => {
    const [line, cause] = [Number(item.dataset.line), item.querySelector('[data-part="cause"]')];
    const button = make("button", "button plain", `Go to line ${line}`);
    button.addEventListener("click", () => editor.goTo(line));
    cause?.after(button);
    return { line, message: cause?.textContent ?? "" };
  });
  editor.markErrors(errors);
}

/**
 * Parse a response as HTML. Make its links absolute, so that they still work when moved into this page.
 * @param {Response} response
 */
async function pageOf(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const link of page.querySelectorAll("a[href]")) {
    link.setAttribute("href", new URL(link.getAttribute("href") ?? "", response.url).href);
  }
  return page;
}

/** Show the trial from a fetched page, and return whether the page had one. @param {Document} page */
function showTrial(page) {
  const [trial, left] = ["trial", "left"].map((name) => page.querySelector(`[data-part="${name}"]`));
  if (!trial || !left) return false;
  outcome.replaceChildren(trial);
  part("left", HTMLElement).replaceWith(left);
  markErrors();
  return true;
}

/** Poll the trial that is being shown, until it ends or something else replaces it. */
async function followTrial() {
  for (let pause = POLL_MS; ; ) {
    const running = outcome.querySelector('[data-running] [data-part="trial-page"]');
    if (!(running instanceof HTMLAnchorElement)) return;
    await new Promise((resolve) => setTimeout(resolve, pause));
    const response = await fetch(running.href).catch(() => null);
    const page = response?.ok ? await pageOf(response) : null;
    if (!running.isConnected) return;
    if (page && !showTrial(page)) complain("You are no longer signed in. Reload the page to sign in again.");
    pause = page ? POLL_MS : RETRY_MS;
  }
}

let attempt = Math.random();

/** @param {HTMLButtonElement} button */
async function play(button) {
  const body = new FormData(form);
  body.set("attempt", String(attempt));
  button.disabled = true;
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  const page = response && (await pageOf(response).catch(() => null));
  // If the response was lost, keep the same `attempt`, so that a retry cannot start a second trial.
  if (response && response.status < 500) attempt = Math.random();
  if (!(page && response?.ok && showTrial(page))) {
    const cause = page?.querySelector("main [role=alert]")?.textContent;
    complain(cause ?? "The arena did not answer. Your draft is kept, so try again in a minute.");
  }
  outcome.scrollIntoView({ block: "nearest" });
  button.disabled = false;
  await followTrial();
}

form.addEventListener("submit", (event) => {
  if (!(event.submitter instanceof HTMLButtonElement) || event.submitter.dataset.part !== "play") return;
  event.preventDefault();
  play(event.submitter);
});
followTrial();
