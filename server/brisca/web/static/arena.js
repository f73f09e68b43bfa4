// Adds conveniences to an arena's pages: times in the reader's time zone, Copy buttons, and checks on forms.

import { make } from "./dom.js";

/** @param {Date} moment */
function inLocalZone(moment) {
  const text = moment.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return moment.getTimezoneOffset() ? `${text} where you are` : "";
}

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    const local = inLocalZone(new Date(1000 * Number(time.dataset.seconds)));
    if (local) time.dataset.local = ` (${local})`;
  }
}

showLocalTimes();
document.addEventListener("refreshed", showLocalTimes);

const deadline = document.querySelector('input[name="deadline"]');
const localDeadline = document.querySelector('[data-part="local-deadline"]');
if (deadline instanceof HTMLInputElement && localDeadline) {
  deadline.addEventListener("input", () => {
    const local = deadline.value && inLocalZone(new Date(`${deadline.value}Z`));
    localDeadline.textContent = local && `That is ${local}.`;
  });
}

// Behind a proxy the server may not know the site's public address, but the browser does.
for (const shown of document.querySelectorAll("[data-address-of]")) {
  const link = document.getElementById(shown.getAttribute("data-address-of") ?? "");
  if (link instanceof HTMLAnchorElement) shown.textContent = link.href;
}

for (const block of document.querySelectorAll("[data-copy]")) {
  const button = make("button", "button plain", "Copy");
  const row = make("div", "copyable");
  block.replaceWith(row);
  row.append(block, button);
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(block);
    try {
      await navigator.clipboard.writeText(block.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // Browsers deny the clipboard to pages that are served without TLS.
    }
  });
}

// Check a file's size before it is uploaded. A proxy would reject a very large file with its own unhelpful error
// page.
for (const input of document.querySelectorAll("input")) {
  const most = Number(input.dataset.mostBytes);
  if (!most) continue;
  input.addEventListener("change", () => {
    const tooLarge = (input.files?.[0]?.size ?? 0) > most;
    input.setCustomValidity(tooLarge ? `This file is larger than ${most / 2 ** 20} MiB, which is the limit.` : "");
    input.reportValidity();
  });
}

// The server ignores a form that it has already handled. When the Back button restores this page, add a random field
// to each form, so that sending it again counts as a new request.
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  for (const form of document.querySelectorAll('form[method="post"]')) {
    form.querySelector('[name="attempt"]')?.remove();
    form.append(Object.assign(make("input", ""), { type: "hidden", name: "attempt", value: Math.random() }));
  }
});
