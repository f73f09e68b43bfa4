// A person's seat. Events arrive as fast as the bot plays, and are shown at a pace that can be followed.

import { cardName } from "./cards.js";
import { make, part } from "./dom.js";
import { Felt } from "./felt.js";
import { setOffline } from "./offline.js";
import { isLogged, logLine, reveal, showCaption, showScore } from "./panel.js";

const BEAT_MS = 500;
const TRICK_MS = 1400;
const DOUBLE_CLICK_MS = 600;
/** @type {Record<string, string>} */
const LABELS = { black: "Show the Black Hand", round: "Next round", match: "Next match" };

const choices = part("choices", HTMLElement);
const log = part("log", HTMLElement);
const lastTrick = part("last-trick", HTMLElement);
/** @type {{game: Game, felt: Felt} | null} */
let table = null;
/** @type {EventSource | null} */
let stream = null;
let shown = Promise.resolve();
/** Settles once the latest frame has been on view for long enough. */
let seen = Promise.resolve();
let hurry = () => {};
/** Events are counted as they arrive. Those up to `past` are history, and are shown with no pause. */
let [received, past] = [0, 0];
let movedAt = -Infinity;
let byKeyboard = false;

/** @param {number} milliseconds @returns {Promise<void>} */
function linger(milliseconds) {
  return new Promise((resolve) => {
    hurry = resolve;
    setTimeout(resolve, milliseconds);
  });
}

/** @param {Turn} turn @param {string} action */
async function move(turn, action) {
  byKeyboard = document.querySelector(":focus-visible") !== null;
  movedAt = performance.now();
  withdraw();
  const body = JSON.stringify({ turn: turn.id, action });
  const sent = await fetch("move", { method: "POST", body }).catch(() => null);
  if (sent) return;
  offer(turn);
  choices.prepend(make("span", "bad", "That move did not arrive. Is brisca play still running?"));
}

function withdraw() {
  choices.replaceChildren();
  if (table?.felt.frame) table.felt.show(table.felt.frame, false);
}

/** @param {Turn} turn */
function offer(turn) {
  const [felt, frame] = [table?.felt, table?.felt.frame];
  if (!felt || !frame) return;
  const plays = turn.actions.filter((action) => /^\d/.test(action));
  if (plays.length) {
    const which = felt.seats.length === 2 ? "" : frame.to_move === felt.near ? " from the bottom hand" : " from the top hand";
    felt.offer(plays, (card) => move(turn, card));
    choices.replaceChildren(make("b", "", `Your turn: choose a card${which}.`));
    if (byKeyboard) /** @type {HTMLElement | null} */ (felt.root.querySelector(".playable"))?.focus();
  }
  for (const action of turn.actions.filter((action) => !plays.includes(action))) {
    const label = LABELS[action] ?? `Swap the ${cardName(action.slice(1))} for the ${cardName(frame.face_up ?? "")}`;
    const button = choices.appendChild(make("button", "button", label));
    button.onclick = () => move(turn, action);
    if (!plays.length) button.focus({ preventScroll: true });
  }
}

/** @param {Frame} frame @param {boolean} live */
function showFrame(frame, live) {
  if (!table) return;
  const before = table.felt.frame;
  if (before?.taken) lastTrick.textContent = `Last trick: ${before.text.split("\n")[1]}`;
  if (frame.taken || frame.verdict || frame.kind === "deal") lastTrick.textContent = "";
  choices.replaceChildren();
  table.felt.show(frame, live);
  showScore(table.game, frame);
  showCaption(frame);
  if (frame.kind === "deal") log.replaceChildren();
  if (isLogged(frame)) reveal(log.appendChild(logLine(table.game, frame, "div")));
  if (live) seen = linger(isLogged(frame) ? TRICK_MS : BEAT_MS);
}

/** @param {TableEvent} event @param {number} number */
async function handle(event, number) {
  switch (event.type) {
    case "match":
      table = { game: event.game, felt: new Felt(part("felt", HTMLElement), event.game.seats) };
      table.felt.near = event.seat;
      return;
    case "frame":
      await seen;
      return showFrame(event.frame, number > past && !document.hidden);
    case "turn":
      return offer(event.turn);
    case "answered":
      return choices.replaceChildren();
    case "stored": {
      const [replay, review] = ["Watch the replay", "Review your play"].map((label) => make("a", "button", label));
      replay.href = event.url;
      review.href = event.review;
      if (event.failure) part("caption", HTMLElement).append(make("p", "bad lines", event.failure));
      return choices.replaceChildren(replay, review);
    }
    case "over":
      return lastTrick.replaceChildren(event.text);
  }
}

// Each stream begins with the present match so far.
function follow() {
  stream?.close();
  stream = new EventSource("events");
  stream.onopen = () => setOffline(false);
  stream.onerror = () => setOffline(true);
  stream.onmessage = (/** @type {MessageEvent<string>} */ message) => {
    /** @type {TableEvent & {old: boolean}} */
    const event = JSON.parse(message.data);
    const number = ++received;
    // Once the person has answered, in any tab, they have seen all that came before.
    if (event.old || event.type === "answered") {
      past = number;
      hurry();
    }
    if (event.type === "over") stream?.close();
    shown = shown.then(() => handle(event, number));
  };
}

// These also come when Back takes the page from the browser's cache, where it has heard nothing.
addEventListener("pageshow", follow);
addEventListener("pagehide", () => stream?.close());
part("felt", HTMLElement).addEventListener("click", (event) => {
  if (event.detail < 2 && performance.now() > movedAt + DOUBLE_CLICK_MS) hurry();
});
document.addEventListener("keydown", (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.repeat) return;
  /** @type {HTMLElement | undefined} */ (document.querySelectorAll(".playable")[Number(event.key) - 1])?.click();
});
